//! What the planner keeps of a session through restarts, besides its forms and folds.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{
    cache::Cache,
    fingerprint::Fingerprint,
    item::Item,
    ledger::Ledger,
    pressure::{Pressure, RemindedTier},
};
use crate::{
    Bill, Counts, Model, Policy, Request, Saving, Status,
    conversation::{Conversation, Key},
    model::Rates,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub model: Model,
    pub last: Option<LastRequest>,
    /// The prompt size that the provider last reported; zero when that no longer describes the history.
    pub(super) context: u64,
    pub(super) cache: Cache,
    pub(super) ledger: Ledger,
    /// What waiting has cost since the last rewrite.
    #[serde(rename = "forgone")]
    pub(super) cost_of_waiting: f64,
    #[serde(rename = "reminder_latch")]
    pub(super) reminded_tier: RemindedTier,
    /// Our own additions to prompts, exactly as they were sent.
    pub(super) reminders: Vec<(Key, Arc<str>)>,
    #[serde(rename = "trace")]
    pub(super) fingerprint: Option<Fingerprint>,
    /// Whether the history holds signed reasoning that follows a change, which only another model has accepted.
    pub(super) has_stale_reasoning: bool,
    pub counts: Counts,
    /// What the last request carried shortened, each with the tokens that it would take whole.
    pub shortened: Arc<[(Item, u64)]>,
    /// What the user has asked to be sent whole.
    pub wanted_whole: Vec<Item>,
    /// What the numbers that the user has been shown stand for.
    pub numbered: Arc<[Item]>,
    /// What trimming would have saved, and after how many requests that was worked out.
    pub(super) trim_forecast: Option<(u64, Option<Saving>)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LastRequest {
    pub time: SystemTime,
    /// The first message, which a compaction replaces.
    pub root: Key,
    pub messages: usize,
}

/// How a request relates to the one before.
#[derive(Clone, Copy)]
pub(super) struct Continuity {
    /// The time since the previous request, if this one extends it for the same model.
    pub idle: Option<Duration>,
    pub is_warm: bool,
    /// The first message that no request has carried yet.
    pub first_unsent: usize,
}

impl State {
    /// Figures are not worth failing for: unreadable ones start afresh.
    pub fn parse(json: &str) -> Self {
        let mut state: Self = serde_json::from_str(json).unwrap_or_default();
        let ledger = &mut state.ledger;
        ledger.bill.is_partial |= ledger.requests > 0 && ledger.bill.tokens == 0;
        state
    }

    /// A fork shares the cache and the tokenizer, but not the bill.
    pub fn for_fork(self) -> Self {
        Self { ledger: self.ledger.for_fork(), counts: Counts::default(), trim_forecast: None, ..self }
    }

    pub fn scale(&self) -> f64 {
        self.ledger.scale()
    }

    pub fn bill_mut(&mut self) -> &mut Bill {
        &mut self.ledger.bill
    }

    /// The bill as it was at the last call, and as it is now.
    pub fn pass_on_bill(&mut self) -> (Bill, Bill) {
        (std::mem::replace(&mut self.ledger.passed_on, self.ledger.bill), self.ledger.bill)
    }

    /// Whether the prompt could grow by `tokens` without a compaction.
    pub fn has_room_for(&self, tokens: u64) -> bool {
        self.model.largest_prompt().is_none_or(|limit| (self.context.saturating_add(tokens) as f64) < limit)
    }

    /// Whether the provider ties the reasoning in this history to all that comes before it.
    pub(super) fn has_bound_reasoning(&self, conversation: &Conversation) -> bool {
        conversation.has_signed_reasoning() && self.model.binds_reasoning()
    }

    pub(super) fn pressure(&self) -> Pressure {
        Pressure::of(self.context, self.model.window)
    }

    /// The prices of a prompt of this size. Without a cache, a token that was sent before is paid in full.
    pub(super) fn rates(&self, prompt: f64) -> Rates {
        let rates = self.model.rates(prompt, self.cache.reports_writes);
        if self.cache.is_in_use(&self.model) { rates } else { Rates { cached: rates.fresh, ..rates } }
    }

    pub(super) fn assumed_lifetime(&self, policy: &Policy) -> Duration {
        policy.cache_lifetime.unwrap_or_else(|| self.model.likely_cache_lifetime())
    }

    /// Nothing that follows a compaction extends what came before.
    pub(super) fn start_afresh(&mut self) {
        self.ledger.note_compaction(&self.model, self.cache.reports_writes);
        self.last = None;
        self.context = 0;
        self.reminders.clear();
        self.shortened = Arc::default();
    }

    /// Moves on to `request`, and drops what the previous one showed as far as it no longer holds.
    pub(super) fn follow_on(
        &mut self,
        request: &Request,
        conversation: &Conversation,
        policy: &Policy,
    ) -> Continuity {
        let root = conversation.root();
        if self.last.is_some_and(|last| last.root != root) {
            self.start_afresh();
        }
        if self.model.id != request.model.id {
            self.cache = Cache::default();
            self.last = None;
        }
        self.model.clone_from(request.model);

        let (messages, first_unanswered) = (conversation.entries.len(), conversation.unanswered_start());
        let Some(last) = self.last.replace(LastRequest { time: request.now, root, messages }) else {
            return Continuity { idle: None, is_warm: false, first_unsent: first_unanswered };
        };
        let idle = request.now.duration_since(last.time).unwrap_or_default();
        let is_warm =
            self.cache.is_in_use(&self.model) && !self.cache.has_expired(idle, self.assumed_lifetime(policy));
        let is_undone = messages < last.messages;
        if is_undone {
            self.context = 0;
            return Continuity { idle: None, is_warm, first_unsent: first_unanswered };
        }
        // Requests may have gone out while the engine was down, but a reply shows that all before it was sent.
        let first_unsent = last.messages.max(conversation.last_reply().unwrap_or(0));
        Continuity { idle: Some(idle), is_warm, first_unsent }
    }

    pub fn status(&self) -> Status {
        let ledger = &self.ledger;
        let mut counts = self.counts;
        counts.pending_tokens = (counts.pending_tokens as f64 * ledger.scale()) as u64;
        Status {
            requests: ledger.requests,
            usage: ledger.usage,
            context: self.context,
            window: self.model.window,
            counts,
            net_saving: Saving { tokens: ledger.saved.round() as i64, dollars: ledger.saved_dollars },
            bill: ledger.bill,
            trim_would_save: self
                .trim_forecast
                .filter(|(after, _)| *after == ledger.requests)
                .and_then(|(_, saving)| saving),
            store_problem: None,
        }
    }
}
