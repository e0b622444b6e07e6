//! Decides what one request is sent with.

use std::time::{Duration, SystemTime};

use super::{LastRequest, Session, Shared, shorten::Pending, view::View};
use crate::{
    CurrentTurn, Plan, Request, Schedule, Shortener, ToMessage,
    ledger::Rewrite,
    schedule::{Bet, Pressure},
    status::Hold,
};

/// How a request relates to the one before.
#[derive(Clone, Copy)]
pub(super) struct Continuity {
    /// The time since the previous request, if this one extends it for the same model.
    pub idle: Option<Duration>,
    pub is_warm: bool,
    /// How many of its messages have been sent before.
    pub already_sent: usize,
}

impl Session {
    pub fn plan(
        &mut self,
        request: &Request,
        history: &[impl ToMessage],
        shortener: &mut dyn Shortener,
        shared: &mut Shared,
    ) -> Plan {
        let now = request.now;
        self.conversation.update(history, request.unchanged, &shared.config);
        let Some(root) = self.conversation.turns.first().map(|turn| turn.prompt) else {
            return Plan::Send(Vec::new());
        };
        if request.is_compaction || self.conversation.is_at_prompt() {
            shared.keeper.wake();
        }
        let has_synced = self.sync(request, root, shared);
        match request.is_compaction {
            true => self.folds.place_in_part(&self.conversation),
            false => self.folds.place(&self.conversation),
        }
        if has_synced {
            shared.keeper.attempt(now, |store| self.restore_originals(store, &shared.config, now));
        }
        self.state.is_compacted |= request.is_compaction || self.conversation.has_summary();
        if request.is_compaction && !self.archive(shared, now) {
            return Plan::Unfinished;
        }
        self.archived.clear();
        if request.is_compaction {
            self.is_compacting = true;
            self.save(shared, now);
            return Plan::Send(self.view(false).edits);
        }

        if self.state.last.is_some_and(|last| last.root != root) {
            self.start_afresh();
        }
        let continuity = self.follow_on(request, shared);
        self.drop_forms_of_unread(shared, now);
        let candidates = self.candidates(shared);
        if !self.draft(&candidates, shortener, shared, now) {
            return Plan::Unfinished;
        }
        if shared.config.policy.current_turn == CurrentTurn::Trim {
            self.trim_unsent(continuity.already_sent, shared, now);
        }

        let first_edit = self.rewrite(self.pending(&candidates), continuity, shared, now);
        let has_reminded = self.remind(continuity, first_edit);
        let view = self.view(true);
        let rewrite = first_edit.map(|first| Rewrite {
            kept: view.tokens(0..first) as f64,
            depth: self.conversation.blocks_from(first),
        });
        self.await_usage(&view, continuity, rewrite, shared);
        self.state.counts.shortened = view.shortened;
        self.state.counts.folds = self.folds.applied().len();
        self.state.last = Some(LastRequest { time: now, root, messages: history.len() });
        (self.has_requested, self.is_compacting) = (true, false);
        if first_edit.is_some() || has_reminded {
            self.save(shared, now);
        }
        Plan::Send(view.edits)
    }

    /// Drops what the previous request showed, as far as it no longer holds.
    fn follow_on(&mut self, request: &Request, shared: &Shared) -> Continuity {
        let messages = self.conversation.entries.len();
        if self.state.model.id != request.model.id {
            self.state.cache = Default::default();
            self.state.last = None;
            self.awaiting.clear();
        }
        self.state.model.clone_from(request.model);
        let Some(last) = self.state.last else {
            return Continuity { idle: None, is_warm: false, already_sent: 0 };
        };
        let is_undone = messages < last.messages;
        if is_undone {
            self.state.context = 0;
            self.awaiting.clear();
        }
        let idle = request.now.duration_since(last.time).unwrap_or_default();
        let cache = &self.state.cache;
        Continuity {
            idle: (!is_undone).then_some(idle),
            is_warm: cache.is_in_use() && !cache.has_expired(idle, shared.config.policy.cache_lifetime),
            already_sent: if is_undone { self.conversation.unanswered_start() } else { last.messages },
        }
    }

    /// Applies everything pending if the time has come, and returns the first message that changes.
    fn rewrite(
        &mut self,
        pending: Vec<Pending>,
        continuity: Continuity,
        shared: &mut Shared,
        now: SystemTime,
    ) -> Option<usize> {
        let pressure = self.state.pressure();
        self.state.rewrite_latch.rearm(pressure);
        if pressure == Pressure::Critical {
            self.folds.shrink();
        }
        let folded = self.folds.first_unsent();
        if let Err(error) = self.folds.mark_sent(&self.conversation) {
            shared.keeper.warnings.push(format!("A fold cannot be saved: {error}."));
        }

        let counts = &mut self.state.counts;
        (counts.pending, counts.pending_tokens) = (pending.len(), pending.iter().map(|p| p.gain).sum());
        let hold = match self.must_spare_reasoning() {
            true => Some(Hold::SignedReasoning),
            false if pending.is_empty() || folded.is_some() => None,
            false => self.reason_to_wait(&pending, continuity, shared),
        };
        self.state.counts.hold = hold;
        let first = pending.first().map(|pending| pending.message);
        let forms = pending.into_iter().map(|pending| (pending.result, pending.form)).collect();
        let shortened = first.filter(|_| hold.is_none() && self.commit(forms, shared, now));
        if shortened.is_some() {
            self.state.rewrite_latch.fire(pressure);
            self.state.forgone = 0.0;
            (self.state.counts.pending, self.state.counts.pending_tokens) = (0, 0);
        }
        let first_edit = shortened.into_iter().chain(folded).min();
        self.state.counts.rewrites += u64::from(first_edit.is_some());
        first_edit
    }

    fn reason_to_wait(
        &mut self,
        pending: &[Pending],
        continuity: Continuity,
        shared: &Shared,
    ) -> Option<Hold> {
        let is_due = shared.config.policy.schedule == Schedule::Always && self.conversation.is_at_prompt();
        if is_due || !continuity.is_warm || self.state.rewrite_latch.is_due(self.state.pressure()) {
            return None;
        }
        let bet = self.bet(pending, &self.view(true), continuity);
        if bet.is_worth_taking() {
            return None;
        }
        self.state.forgone += bet.saving;
        Some(Hold::WarmCache)
    }

    fn bet(&self, pending: &[Pending], view: &View, continuity: Continuity) -> Bet {
        let (conversation, state) = (&self.conversation, &self.state);
        let first = pending.iter().map(|pending| pending.message).min().unwrap_or(0);
        let keeps_prefix = state.cache.keeps_prefix(&state.model, conversation.blocks_from(first));
        let lost = if keeps_prefix { first } else { 0 }..continuity.already_sent;
        let gain: u64 = pending.iter().map(|pending| pending.gain).sum();

        let scaled = |tokens: u64| tokens as f64 * state.ledger.scale();
        let before = scaled(view.tokens(conversation.all())).max(state.context as f64);
        let after = before - scaled(gain);
        let rates = |prompt| state.model.rates(prompt, state.cache.reports_writes);
        let current = conversation.current_start();
        let finished = conversation.finished_turns().len().max(1);
        Bet {
            cost: scaled(view.tokens(lost).saturating_sub(gain)) * (rates(after).fresh - rates(after).cached),
            saving: before * rates(before).cached - after * rates(after).cached,
            forgone: state.forgone,
            steps: conversation.steps(current..conversation.entries.len()) as f64,
            usual_steps: conversation.steps(0..current) as f64 / finished as f64,
            saved: state.ledger.saved,
            spent: state.ledger.spent,
        }
    }
}
