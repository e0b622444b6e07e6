//! Keeps a session and its record in step: after a restart or a compaction, and for a fork.

use std::time::{Duration, SystemTime};

use super::{Session, Shared};
use crate::{Config, Request, Store, StoreError, conversation::Key, folds::FoldFile, planner::State};

/// How often a running session tells the store that it still needs its originals.
const RENEWAL: Duration = Duration::from_hours(12);

/// The last time that the session's record was read and written in full.
#[derive(Clone, Copy)]
pub(super) struct Synced {
    generation: u32,
    root: Key,
    time: SystemTime,
}

impl Session {
    /// Reads and writes the record if that is due, and says whether it has.
    pub(super) fn sync(&mut self, request: &Request, shared: &mut Shared) -> bool {
        let (now, root) = (request.now, self.conversation.root());
        if self.went_on_elsewhere() {
            let Self { conversation, planner, spared_tokens, .. } =
                std::mem::replace(self, Self::new(&self.id, shared, now));
            (self.conversation, self.spared_tokens) = (conversation, spared_tokens);
            (self.planner.forms, self.planner.preamble) = (planner.forms, planner.preamble);
            self.planner.is_paused = planner.is_paused;
        }
        let Shared { config, store_handle, .. } = shared;
        store_handle.check_file();
        let is_current = |synced: Synced| {
            (synced.generation, synced.root) == (store_handle.generation, root)
                && now.duration_since(synced.time).unwrap_or_default() < RENEWAL
        };
        if self.synced.is_some_and(is_current) {
            return false;
        }
        let exchange =
            |store: &mut Store| self.exchange(store, config, now).and_then(|()| store.has_deletions());
        match store_handle.attempt(now, exchange) {
            None => return false,
            // A deleted source may have waited for this fork alone.
            Some(true) => store_handle.request_maintenance(),
            Some(false) => {}
        }
        self.synced = Some(Synced { generation: store_handle.generation, root, time: now });
        // A summariser may be given only part of the history.
        if !request.is_compaction {
            self.planner.forget_absent(&self.conversation);
        }
        true
    }

    /// Two replies to our one request mean that another process has had the session.
    fn went_on_elsewhere(&self) -> bool {
        let messages = self.conversation.entries.len();
        self.has_requested
            && self
                .planner
                .state
                .last
                .is_some_and(|last| self.conversation.steps(last.messages.min(messages)..messages) > 1)
    }

    /// Reads the session's record, or for a fork its source's, and writes the forms that are not on record.
    fn exchange(&mut self, store: &mut Store, config: &Config, now: SystemTime) -> Result<(), StoreError> {
        let (mut on_record, mut source) = (None, None);
        match store.record(&self.id)? {
            Some(record) => {
                if self.planner.state.model.id.is_empty() {
                    self.planner.state = State::parse(&record.state);
                }
                on_record = Some(record.forms.len());
                self.planner.forms.extend(record.forms);
            }
            None if self.has_requested => {}
            None => source = self.adopt_source(store, config)?,
        }
        self.turns_on_record = 0;
        if on_record == Some(self.planner.forms.len()) {
            return Ok(());
        }
        source.take_if(|_| !self.conversation.has_summary());
        store.inherit(self.owner(config, now), source.as_deref(), &self.planner.forms)
    }

    /// If this is a fork, goes on from what its source has sent, and returns that session.
    fn adopt_source(&mut self, store: &Store, config: &Config) -> Result<Option<String>, StoreError> {
        let conversation = &self.conversation;
        let turns = conversation.finished_turns().iter().map(|turn| turn.key);
        let keys: Vec<_> = turns.chain(conversation.results.iter().map(|result| result.key)).collect();
        let finished = &conversation.entries[..conversation.current_start()];
        let requests: Vec<_> = finished.iter().map(|entry| entry.history_key).collect();
        let Some(source) = store.find_source(config.project_key(), &keys, &requests)? else {
            return Ok(None);
        };
        let Some(mut record) = store.record(&source)? else { return Ok(None) };
        self.planner.forms.extend(conversation.form_keys().filter_map(|key| record.forms.remove_entry(&key)));
        self.planner.state = State::parse(&record.state).for_fork();
        let file = FoldFile::of(&config.folds_dir, &source).text().or(store.folds_left_by(&source)?);
        if self.planner.folds.is_empty()
            && let Some(folds) = file.and_then(|json| FoldFile::parse(json.as_bytes()))
        {
            self.planner.folds = folds.for_fork(conversation);
            self.fold_file.write(&self.planner.folds)?;
        }
        Ok(Some(source))
    }

    pub fn save(&mut self, shared: &mut Shared, now: SystemTime) {
        // Writing before reading would hide a fork from its source, or overwrite figures that were not read.
        let is_read = match self.synced {
            Some(synced) => synced.generation == shared.store_handle.generation,
            None => !self.has_requested && !self.planner.state.model.id.is_empty(),
        };
        if !is_read {
            return;
        }
        let Ok(state) = serde_json::to_string(&self.planner.state) else { return };
        let finished = self.conversation.finished_turns();
        let turns = finished.iter().skip(self.turns_on_record).map(|turn| turn.key);
        let request = if self.is_compacting { None } else { self.conversation.entries.last() };
        let history_keys: Vec<_> = turns.chain(request.map(|entry| entry.history_key)).collect();
        let owner = self.owner(&shared.config, now);
        if shared.store_handle.attempt(now, |store| store.save_state(owner, &state, &history_keys)).is_some()
        {
            self.turns_on_record = finished.len();
        }
    }
}
