//! One conversation: what has been sent in it, and what is sent next.

mod billing;
mod folding;
mod originals;
mod plan;
mod rehearsal;
mod reminder;
mod report;
mod shorten;
mod sync;
mod view;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::{
    Config, Model,
    cache::Cache,
    conversation::{Conversation, Key, ToolResult},
    folds::Folds,
    ledger::{Ledger, Sent},
    schedule::{Latch, Pressure},
    status::Counts,
    store::{Original, Owner, keeper::Keeper, sessions::Form},
};

/// One call compresses and indexes about this much, which takes some tens of milliseconds.
const BYTES_PER_CALL: usize = 512 << 10;

/// What every session works with.
pub(crate) struct Shared {
    pub config: Config,
    pub keeper: Keeper,
    /// Estimated tokens of our instruction and tool definitions.
    pub prompt_tokens: u64,
}

/// What a session keeps through restarts, besides its short forms and folds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    model: Model,
    last: Option<LastRequest>,
    /// The prompt size that the provider last reported; zero when that no longer describes the history.
    context: u64,
    cache: Cache,
    ledger: Ledger,
    /// What waiting has cost since the last rewrite.
    forgone: f64,
    rewrite_latch: Latch,
    reminder_latch: Latch,
    /// Text added to prompts, exactly as it was sent.
    reminders: Vec<(Key, Arc<str>)>,
    counts: Counts,
    /// Whether it refers to originals that its history no longer holds.
    pub is_compacted: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct LastRequest {
    time: SystemTime,
    /// The first message, which a compaction replaces.
    root: Key,
    messages: usize,
}

impl State {
    /// Figures are not worth failing for: unreadable ones start afresh.
    pub fn parse(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    fn pressure(&self) -> Pressure {
        Pressure::of(self.context, self.model.window)
    }
}

pub(crate) struct Session {
    id: String,
    state: State,
    conversation: Conversation,
    folds: Folds,
    /// What is sent in place of results.
    forms: HashMap<Key, Form>,
    /// Short forms that wait for a rewrite, with their originals stored. `None` where there is no gain.
    drafts: HashMap<Key, Option<Form>>,
    /// Requests without usage yet, oldest first, each with its number of messages.
    awaiting: Vec<(usize, Sent)>,
    synced: Option<sync::Synced>,
    /// How many finished turns the store knows the keys of.
    turns_on_record: usize,
    /// The turns that the compaction now being planned has stored.
    archived: HashSet<Key>,
    has_requested: bool,
    /// Whether the latest request asked for a summary.
    is_compacting: bool,
}

impl Session {
    pub fn new(id: &str, shared: &mut Shared, now: SystemTime) -> Self {
        let (folds, warning) = Folds::load(&shared.config.folds_dir, id);
        shared.keeper.warnings.extend(warning);
        let state = shared.keeper.attempt(now, |store| store.state(id)).flatten();
        Self {
            id: id.into(),
            state: state.as_deref().map(State::parse).unwrap_or_default(),
            conversation: Conversation::default(),
            folds,
            forms: HashMap::new(),
            drafts: HashMap::new(),
            awaiting: Vec::new(),
            synced: None,
            turns_on_record: 0,
            archived: HashSet::new(),
            has_requested: false,
            is_compacting: false,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.conversation.bytes()
    }

    pub fn last_request(&self) -> Option<SystemTime> {
        self.state.last.map(|last| last.time)
    }

    pub fn count_retrieval(&mut self) {
        self.state.counts.retrievals += 1;
    }

    /// The news may come after the next request, which has then seen the new first message for itself.
    pub fn note_compaction(&mut self, shared: &mut Shared, now: SystemTime) {
        if std::mem::take(&mut self.is_compacting) {
            self.start_afresh();
            self.save(shared, now);
        }
    }

    /// Nothing that follows a compaction extends what came before.
    fn start_afresh(&mut self) {
        self.state.last = None;
        self.state.context = 0;
        self.state.reminders.clear();
        self.awaiting.clear();
        self.turns_on_record = 0;
    }

    fn owner<'a>(&'a self, config: &'a Config, now: SystemTime) -> Owner<'a> {
        Owner { project: &config.project, session: &self.id, now }
    }

    /// Whether an edit now would cost the model its reasoning, for no pressing need.
    fn must_spare_reasoning(&self) -> bool {
        self.state.pressure() < Pressure::High
            && self.state.model.drops_reasoning_after_edits()
            && self.conversation.has_signed_reasoning()
    }
}

fn originals_of<'a>(results: impl IntoIterator<Item = &'a ToolResult>) -> Vec<Original<'a>> {
    let original =
        |result: &'a ToolResult| Original { hash: result.hash, label: &result.label, text: &result.text };
    results.into_iter().map(original).collect()
}
