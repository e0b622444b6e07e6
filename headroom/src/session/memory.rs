//! Keeps a session and the store in step: after a restart, for a fork, and before a compaction.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use super::{Session, Shared, State, originals_of};
use crate::{Config, Hash, Part, Store, StoreError, conversation::ToolResult, folds::Folds, store::Original};

/// How often a running session tells the store that it still needs its originals.
const RENEWAL: Duration = Duration::from_hours(12);
/// The most that one request restores ahead of need. A retrieval restores the rest.
const MOST_RESTORED: usize = 4 << 20;

impl Session {
    pub(super) fn sync(&mut self, shared: &mut Shared, now: SystemTime) {
        if self.went_on_elsewhere() {
            let conversation = std::mem::take(&mut self.conversation);
            let forms = std::mem::take(&mut self.forms);
            *self = Self { conversation, forms, ..Self::new(&self.id, shared, now) };
        }
        let is_recent = |at| now.duration_since(at).unwrap_or_default() < RENEWAL;
        if self.synced.is_some_and(|(generation, at)| generation == shared.keeper.generation && is_recent(at))
        {
            return;
        }
        let Shared { config, keeper, .. } = shared;
        if keeper.attempt(now, |store| self.exchange(store, config, now)).is_some() {
            self.synced = Some((keeper.generation, now));
            keeper.attempt(now, |store| self.restore_originals(store, config, now));
        }
    }

    /// Two replies to our one request mean that another process has had the session.
    fn went_on_elsewhere(&self) -> bool {
        let messages = self.conversation.entries.len();
        let last = self.state.last.filter(|_| self.has_requested);
        last.is_some_and(|last| self.conversation.steps(last.messages.min(messages)..messages) > 1)
    }

    /// Reads the session's record, or for a fork its source's, and writes the forms that are not on record.
    fn exchange(&mut self, store: &mut Store, config: &Config, now: SystemTime) -> Result<(), StoreError> {
        let (mut on_record, mut source) = (0, None);
        match store.record(&self.id)? {
            Some(record) => {
                if self.state.model.id.is_empty() {
                    self.state = State::parse(&record.state);
                }
                on_record = record.forms.len();
                self.forms.extend(record.forms);
            }
            None if self.has_requested => {}
            None => source = self.adopt_source(store, config)?,
        }
        self.turns_on_record = 0;
        if self.forms.len() == on_record && source.is_none() {
            return Ok(());
        }
        let forms: Vec<_> = self.forms.iter().map(|(key, form)| (*key, form.clone())).collect();
        store.inherit(self.owner(config, now), source.as_deref(), &forms)
    }

    /// If this is a fork, goes on from what its source has sent, and returns that session.
    fn adopt_source(&mut self, store: &Store, config: &Config) -> Result<Option<String>, StoreError> {
        let conversation = &self.conversation;
        let turns = conversation.finished_turns().iter().map(|turn| turn.key);
        let keys: Vec<_> = turns.chain(conversation.results.iter().map(|result| result.key)).collect();
        let Some(source) = store.find_source(&config.project, &keys)? else { return Ok(None) };
        let Some(mut record) = store.record(&source)? else { return Ok(None) };
        self.forms.extend(keys.iter().filter_map(|key| record.forms.remove_entry(key)));
        let state = State::parse(&record.state);
        self.state = State { ledger: state.ledger.for_fork(), counts: Default::default(), ..state };
        self.folds.inherit(Folds::load(&config.folds_dir, &source).0, conversation)?;
        Ok(Some(source))
    }

    /// Renews every original that the history points to, and stores again those that were evicted.
    fn restore_originals(
        &self,
        store: &mut Store,
        config: &Config,
        now: SystemTime,
    ) -> Result<(), StoreError> {
        let conversation = &self.conversation;
        let shortened = || conversation.results.iter().filter(|result| self.forms.contains_key(&result.key));
        // Summaries keep the hashes of results that a compaction dropped.
        let quoted = conversation.parts(conversation.all()).filter_map(Part::as_text).flat_map(quoted_hashes);
        let hashes: Vec<_> =
            shortened().map(|result| result.hash).chain(quoted).chain(self.folds.hashes()).collect();
        if hashes.is_empty() {
            return Ok(());
        }
        let owner = self.owner(config, now);
        let missing = store.touch(owner, &hashes)?;
        let mut bytes = 0;
        let lost = shortened()
            .rev()
            .filter(|result| missing.contains(&result.hash) && config.limits.admits(&result.text));
        let lost = lost.take_while(|result| {
            bytes += result.text.len();
            bytes <= MOST_RESTORED
        });
        store.save(owner, &originals_of(lost))
    }

    /// An original that the host's history still holds, with its label.
    pub fn recover(&self, hash: Hash) -> Option<(String, Arc<str>)> {
        let result = self.conversation.results.iter().find(|result| result.hash == hash);
        result
            .map(|result| (result.label.clone(), Arc::clone(&result.text)))
            .or_else(|| self.recover_fold(hash))
    }

    /// The hash of the original whose short form quotes another compressor's hash.
    pub fn original_quoting(&self, foreign: &str) -> Option<Hash> {
        let quotes = |result: &&ToolResult| {
            self.forms.get(&result.key).is_some_and(|form| form.text.contains(foreign))
        };
        self.conversation.results.iter().find(quotes).map(|result| result.hash)
    }

    pub fn save(&mut self, shared: &mut Shared, now: SystemTime) {
        // Writing before reading would hide a fork from its source, or overwrite figures that were not read.
        if self.synced.is_none_or(|(generation, _)| generation != shared.keeper.generation) {
            return;
        }
        let Ok(state) = serde_json::to_string(&self.state) else { return };
        let finished = self.conversation.finished_turns();
        let turns: Vec<_> = finished.iter().skip(self.turns_on_record).map(|turn| turn.key).collect();
        let owner = self.owner(&shared.config, now);
        if shared.keeper.attempt(now, |store| store.save_state(owner, &state, &turns)).is_some() {
            self.turns_on_record = finished.len();
        }
    }

    /// Stores the text of every turn, so that search finds whatever the summary leaves out.
    pub(super) fn archive(&self, shared: &mut Shared, now: SystemTime) {
        let conversation = &self.conversation;
        let is_apart =
            |result: &ToolResult| self.forms.contains_key(&result.key) || self.is_large(result, shared);
        let texts =
            conversation.turns.iter().map(|turn| conversation.transcript(turn.messages.clone(), is_apart));
        let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
        let turns = texts.iter().map(|text| Original { hash: Hash::of(text), label: "compacted turn", text });
        let mut originals = originals_of(conversation.results.iter().filter(|result| is_apart(result)));
        originals.extend(turns);
        originals.retain(|original| shared.config.limits.admits(original.text));
        let owner = self.owner(&shared.config, now);
        shared.keeper.attempt(now, |store| store.save(owner, &originals));
    }
}

fn quoted_hashes(text: &str) -> impl Iterator<Item = Hash> {
    let digits = |rest: &str| rest.split(|c: char| !c.is_ascii_hexdigit()).next()?.parse().ok();
    text.split("hash=").skip(1).filter_map(digits)
}
