//! Plans a session's requests. It has no clock, store or host: it takes its state and a conversation, and
//! returns edits, with the writes that must come first.
//!
//! For each request its driver calls [`Planner::observe`], [`Planner::draft`], [`Planner::decide`] and, once
//! the decision's writes are stored, [`Planner::adopt`].

mod cache;
mod decision;
mod drafts;
mod fingerprint;
mod first_send;
mod folding;
mod forecast;
mod forms;
mod item;
mod ledger;
mod needs;
mod originals;
mod pending;
mod pending_change;
mod planning;
mod pointers;
mod pressure;
mod reasoning;
mod records;
mod remake;
mod reminder;
mod restoring;
mod schedule;
mod shown;
mod state;
mod view;

use std::time::SystemTime;

use rustc_hash::FxHashSet;

pub(crate) use self::{
    decision::{Decision, Outcome},
    drafts::{BYTES_PER_BATCH, Batch, Drafts},
    forms::{Form, FormChanges, FormKind, FormsByKey},
    item::Item,
    originals::Originals,
    planning::is_large,
    state::State,
    view::View,
};
use self::{forms::Forms, ledger::Sent, planning::Planning, view::Sources};
use crate::{
    BuiltIn, Config, Edit, Hash, Request, Shortener, Usage, conversation::Conversation, folds::Folds,
};

/// Usage can arrive after the next request has left, but no later.
const MOST_AWAITED: usize = 2;

#[derive(Default)]
pub(crate) struct Planner {
    pub state: State,
    pub forms: FormsByKey,
    pub folds: Folds,
    pub drafts: Drafts,
    /// Estimated tokens that we add to each request outside its history, less those that we take off it.
    pub overhead: f64,
    /// Names all that is added to each request outside its history.
    pub preamble: Option<Hash>,
    /// Whether it shortens nothing new.
    pub is_paused: bool,
    /// Requests without usage yet, oldest first.
    awaiting: Vec<Sent>,
}

impl Planner {
    /// Works out what follows from a new history alone. `is_partial` says that it may lack its newest part.
    pub fn observe(&mut self, conversation: &Conversation, is_partial: bool, config: &Config) {
        match is_partial {
            true => self.folds.place_in_part(conversation),
            false => self.folds.place(conversation),
        }
        remake::missing_texts(&mut self.forms, conversation, config);
    }

    /// The next batch of drafts. Once its originals are stored, add them to [`Self::drafts`].
    pub fn draft<'a>(
        &'a self,
        request: &Request,
        conversation: &'a Conversation,
        config: &'a Config,
        shortener: &mut dyn Shortener,
    ) -> Batch<'a> {
        let planning = self.planning(request, conversation, config);
        let view = planning.view();
        Batch::make(conversation, config, &view, planning.first_recent_result(&view), &self.drafts, shortener)
    }

    /// As [`Self::draft`], but for the last turn too, which a new prompt has just made old.
    pub fn draft_ahead<'a>(&'a self, conversation: &'a Conversation, config: &'a Config) -> Batch<'a> {
        let (view, all) = (self.view(conversation, false), conversation.results.len());
        Batch::make(conversation, config, &view, all, &self.drafts, &mut BuiltIn)
    }

    /// What a turn's request is sent with. With `can_store` off, the decision has nothing that must be stored.
    pub fn decide<'a>(
        &'a self,
        request: &Request,
        conversation: &'a Conversation,
        config: &'a Config,
        can_store: bool,
    ) -> Decision<'a> {
        decision::decide(self.planning(request, conversation, config), &self.drafts, can_store)
    }

    /// Puts a decision in force, and returns its edits.
    pub fn adopt(&mut self, outcome: Outcome) -> Vec<Edit> {
        let Outcome { forms, state, edits, folds, sent, .. } = outcome;
        for (key, form) in forms {
            let Some(form) = form else {
                self.forms.remove(&key);
                continue;
            };
            self.drafts.remove(&(key, form.kind));
            self.forms.insert(key, form);
        }
        (self.state, self.folds) = (state, folds);
        self.await_usage(Sent { overhead: self.overhead, ..sent });
        edits
    }

    /// The history with the edits in force, and no new ones.
    pub fn view(&self, conversation: &Conversation, crops_results: bool) -> View {
        let forms = &Forms { before: &self.forms, changes: FormChanges::default() };
        let State { reminders, model, .. } = &self.state;
        View::of(&Sources { conversation, forms, folds: &self.folds, reminders, model, crops_results })
    }

    /// The edits for a request beside the turns that extends the last of them.
    pub fn repeat(&self, request: &Request, conversation: &Conversation, config: &Config) -> Vec<Edit> {
        let mut planning = self.planning(request, conversation, config);
        planning.folds.hold_back_unsent(conversation, request.is_compaction);
        let view = planning.view();
        let is_stale = || planning.state.has_stale_reasoning || reasoning::has_drifted(&planning, &view);
        if planning.state.has_bound_reasoning(conversation) && is_stale() {
            reasoning::leave_out(&mut planning);
            return planning.view().edits;
        }
        view.edits
    }

    /// Takes a provider's report, and says whether it counts. `reply` is the position of the reply that it came
    /// with, if that is in the history already.
    pub fn record_usage(&mut self, reply: Option<usize>, usage: &Usage, config: &Config) -> bool {
        let answers = |sent: &Sent| reply.is_none_or(|position| sent.messages <= position);
        let Some(at) = self.awaiting.iter().rposition(answers) else { return false };
        let Some(sent) = self.awaiting.drain(..=at).next_back() else { return false };

        let state = &mut self.state;
        if sent.is_replayed || usage.prompt() == 0 {
            state.ledger.skip();
            return false;
        }
        let lifetime = state.assumed_lifetime(&config.policy);
        state.cache.observe(&state.model, usage, state.ledger.cacheable(&sent).as_ref(), lifetime);
        state.ledger.record(&sent, usage, &state.model, state.cache.reports_writes);
        state.context = usage.prompt();
        state.reminded_tier.lower_to(state.pressure());
        true
    }

    pub fn record_summary(&mut self, usage: &Usage) {
        let state = &mut self.state;
        state.ledger.record_summary(usage, &state.model, state.cache.reports_writes);
    }

    pub fn mark_replayed(&mut self) {
        if let Some(sent) = self.awaiting.last_mut() {
            sent.is_replayed = true;
        }
    }

    /// Notes that the latest request reaches the provider only at this time.
    pub fn mark_postponed(&mut self, until: SystemTime, config: &Config) {
        let lifetime = self.state.assumed_lifetime(&config.policy);
        let Some(last) = &mut self.state.last else { return };
        let delay = until.duration_since(last.time).unwrap_or_default();
        last.time += delay;
        if let Some(Sent { idle: Some(idle), was_warm, .. }) = self.awaiting.last_mut() {
            *idle += delay;
            *was_warm &= !self.state.cache.has_expired(*idle, lifetime);
        }
    }

    /// Notes a request beside the turns that has read the cache, and so kept it alive.
    pub fn mark_cache_read(&mut self, request: &Request) {
        if self.state.model.id == request.model.id
            && let Some(last) = self.state.last.as_mut()
        {
            last.time = request.now;
        }
    }

    pub fn mark_compacted(&mut self) {
        self.state.start_afresh();
        self.awaiting.clear();
    }

    /// Bounds the memory of a session that runs through many compactions. The store keeps the forms.
    pub fn forget_absent(&mut self, conversation: &Conversation) {
        let present: FxHashSet<_> = conversation.form_keys().collect();
        self.forms.retain(|key, _| present.contains(key));
        self.drafts.retain(|(key, _), _| present.contains(key));
    }

    fn planning<'a>(
        &'a self,
        request: &Request,
        conversation: &'a Conversation,
        config: &'a Config,
    ) -> Planning<'a> {
        let mut state = self.state.clone();
        let continuity = state.follow_on(request, conversation, &config.policy);
        let forms = Forms { before: &self.forms, changes: FormChanges::default() };
        let preamble = self.preamble.unwrap_or_else(|| Hash::of(""));
        let (folds, is_paused) = (self.folds.clone(), self.is_paused);
        Planning { conversation, config, preamble, is_paused, continuity, state, folds, forms }
    }

    fn await_usage(&mut self, sent: Sent) {
        if sent.idle.is_none() {
            self.awaiting.clear();
        }
        // A retry is still the request that it repeats.
        if sent.rewrite.is_none() && self.awaiting.last().is_some_and(|last| last.messages == sent.messages) {
            return;
        }
        self.awaiting.retain(|earlier| earlier.messages < sent.messages);
        self.awaiting.push(sent);
        self.awaiting.drain(..self.awaiting.len().saturating_sub(MOST_AWAITED));
    }
}
