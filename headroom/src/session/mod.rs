//! One conversation: drives its [`Planner`], and carries out the writes that it asks for.

mod listing;
mod originals;
mod sync;

use std::time::SystemTime;

use rustc_hash::FxHashSet;

pub use self::listing::{RestoreError, Shortening};
use crate::{
    Config, Edit, FoldError, FoldRange, Plan, Request, Shortener, Store, StoreError, ToMessage, Usage,
    conversation::{Conversation, Key},
    folds::FoldFile,
    planner::{Batch, Decision, Drafts, Planner, State},
    store::{Owner, handle::StoreHandle},
};

/// What every session works with.
pub(crate) struct Shared {
    pub config: Config,
    pub store_handle: StoreHandle,
    /// Estimated tokens of our instruction and tool definitions.
    pub prompt_tokens: u64,
}

pub(crate) struct Session {
    id: String,
    pub planner: Planner,
    pub conversation: Conversation,
    /// Estimated tokens that are taken off the host's tool definitions.
    pub spared_tokens: u64,
    pub last_used: SystemTime,
    /// Whether `conversation` may hold turns that the user has since taken back.
    pub is_undone: bool,
    fold_file: FoldFile,
    synced: Option<sync::Synced>,
    /// How many finished turns the store knows the keys of.
    turns_on_record: usize,
    /// The turns that the compaction now being planned has stored.
    archived: FxHashSet<Key>,
    has_requested: bool,
    /// Whether the latest request asked for a summary.
    is_compacting: bool,
}

/// Runs a write on a session's behalf, and says whether what it was for may now be sent.
fn write(
    session: &str,
    config: &Config,
    store_handle: &mut StoreHandle,
    now: SystemTime,
    mut work: impl FnMut(&mut Store, Owner) -> Result<(), StoreError>,
) -> bool {
    let owner = Owner::new(config, session, now);
    store_handle.is_absent() || store_handle.attempt(now, |store| work(store, owner)).is_some()
}

/// Stores a batch's originals, and returns its drafts and whether more are to be made.
fn store_batch(
    session: &str,
    Batch { drafts, originals, is_unfinished, .. }: Batch,
    config: &Config,
    store_handle: &mut StoreHandle,
    now: SystemTime,
) -> Option<(Drafts, bool)> {
    let save = |store: &mut Store, owner: Owner| store.save(owner, &originals.as_list());
    if !originals.is_empty() && !write(session, config, store_handle, now, save) {
        return None;
    }
    Some((drafts, is_unfinished))
}

impl Session {
    pub fn new(id: &str, shared: &mut Shared, now: SystemTime) -> Self {
        let (mut planner, mut fold_file) = (Planner::default(), FoldFile::of(&shared.config.folds_dir, id));
        if !shared.store_handle.is_absent() {
            match fold_file.read() {
                Ok(folds) => planner.folds = folds,
                Err(warning) => shared.store_handle.warnings.push(warning),
            }
        }
        if let Some(state) = shared.store_handle.attempt(now, |store| store.state(id)).flatten() {
            planner.state = State::parse(&state);
        }
        Self {
            id: id.into(),
            planner,
            conversation: Conversation::default(),
            spared_tokens: 0,
            last_used: now,
            is_undone: false,
            fold_file,
            synced: None,
            turns_on_record: 0,
            archived: FxHashSet::default(),
            has_requested: false,
            is_compacting: false,
        }
    }

    pub fn plan(
        &mut self,
        request: &Request,
        history: &[impl ToMessage],
        shortener: &mut dyn Shortener,
        shared: &mut Shared,
    ) -> Plan {
        if !self.read_history(request, history, shared) {
            return Plan::Send(Vec::new());
        }
        if request.is_compaction {
            return self.plan_summary(request, shared);
        }
        if !self.draft(request, shortener, shared) {
            return Plan::Unfinished;
        }

        let Shared { config, store_handle, prompt_tokens } = shared;
        let Decision { originals, mut outcome } =
            self.planner.decide(request, &self.conversation, config, true);
        let save =
            |store: &mut Store, owner: Owner| store.save_forms(owner, &originals.as_list(), &outcome.forms);
        if !outcome.forms.is_empty() && !write(&self.id, config, store_handle, request.now, save) {
            outcome = self.planner.decide(request, &self.conversation, config, false).outcome;
        }
        let must_save_state = outcome.must_save_state;
        self.planner.overhead = *prompt_tokens as f64 - self.spared_tokens as f64;
        let edits = self.planner.adopt(outcome);

        (self.has_requested, self.is_compacting) = (true, false);
        if std::mem::take(&mut self.planner.folds.is_changed)
            && let Err(error) = self.fold_file.write(&self.planner.folds)
        {
            store_handle.warnings.push(format!("A fold cannot be saved: {error}."));
        }
        if must_save_state {
            self.save(shared, request.now);
        }
        Plan::Send(edits)
    }

    /// The edits in force, for a request that only repeats the conversation.
    pub fn repeat(
        &mut self,
        request: &Request,
        history: &[impl ToMessage],
        shared: &mut Shared,
    ) -> Vec<Edit> {
        if !self.read_history(request, history, shared) {
            return Vec::new();
        }
        self.planner.mark_cache_read(request);
        self.planner.repeat(request, &self.conversation, &shared.config)
    }

    /// Takes a request's history, and says whether there is anything in it to plan.
    fn read_history(&mut self, request: &Request, history: &[impl ToMessage], shared: &mut Shared) -> bool {
        self.conversation.update(history, request.unchanged, &shared.config);
        self.is_undone = false;
        if self.conversation.turns.is_empty() {
            return false;
        }
        if request.is_compaction || self.conversation.is_at_prompt() {
            shared.store_handle.wake();
        }
        let has_synced = self.sync(request, shared);
        self.planner.observe(&self.conversation, request.is_compaction, &shared.config);
        if has_synced {
            shared
                .store_handle
                .attempt(request.now, |store| self.restore_originals(store, &shared.config, request.now));
        }
        true
    }

    fn plan_summary(&mut self, request: &Request, shared: &mut Shared) -> Plan {
        if !self.archive(shared, request.now) {
            return Plan::Unfinished;
        }
        self.archived.clear();
        self.is_compacting = true;
        write(&self.id, &shared.config, &mut shared.store_handle, request.now, Store::mark_compacted);
        self.save(shared, request.now);
        shared.store_handle.request_maintenance();
        let extends_turn = request.model.compaction.is_some_and(|compaction| compaction.is_cached);
        Plan::Send(match extends_turn {
            true => self.planner.repeat(request, &self.conversation, &shared.config),
            false => self.planner.view(&self.conversation, true).edits,
        })
    }

    /// Makes a batch of drafts and stores their originals. Returns whether the request need wait no longer.
    fn draft(&mut self, request: &Request, shortener: &mut dyn Shortener, shared: &mut Shared) -> bool {
        let Shared { config, store_handle, .. } = shared;
        if store_handle.is_resting(request.now) {
            return true;
        }
        let batch = self.planner.draft(request, &self.conversation, config, shortener);
        let Some((drafts, is_unfinished)) = store_batch(&self.id, batch, config, store_handle, request.now)
        else {
            return true;
        };
        self.planner.drafts.extend(drafts);
        !is_unfinished
    }

    /// Does now what the next request would otherwise wait for.
    pub fn draft_ahead(&mut self, Shared { config, store_handle, .. }: &mut Shared, now: SystemTime) {
        if self.is_undone || self.planner.is_paused || store_handle.is_resting(now) {
            return;
        }
        let batch = self.planner.draft_ahead(&self.conversation, config);
        if let Some((drafts, _)) = store_batch(&self.id, batch, config, store_handle, now) {
            self.planner.drafts.extend(drafts);
        }
    }

    /// Folds every range or none, and says what was gained.
    pub fn fold(
        &mut self,
        ranges: &[FoldRange],
        shared: &mut Shared,
        now: SystemTime,
    ) -> Result<String, FoldError> {
        let folding = self.planner.fold(ranges, &self.conversation, &shared.config.policy)?;
        let owner = self.owner(&shared.config, now);
        shared.store_handle.run(|store| store.save(owner, &folding.originals.as_list()))?;
        self.fold_file.write(&folding.folds)?;
        self.planner.folds = folding.folds;
        Ok(folding.report)
    }

    pub fn record_usage(&mut self, reply: &str, usage: &Usage, shared: &mut Shared, now: SystemTime) {
        let position = self.conversation.entries.iter().rposition(|entry| entry.message.id == reply);
        if self.planner.record_usage(position, usage, &shared.config) {
            self.save(shared, now);
        }
    }

    pub fn mark_postponed(&mut self, until: SystemTime, config: &Config) {
        if !self.is_compacting {
            self.planner.mark_postponed(until, config);
        }
    }

    /// The news may come after the next request, which has then seen the new first message for itself.
    pub fn note_compaction(&mut self, shared: &mut Shared, now: SystemTime) {
        if std::mem::take(&mut self.is_compacting) {
            self.planner.mark_compacted();
            self.turns_on_record = 0;
            self.save(shared, now);
        }
    }

    fn owner<'a>(&'a self, config: &'a Config, now: SystemTime) -> Owner<'a> {
        Owner::new(config, &self.id, now)
    }
}
