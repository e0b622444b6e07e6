//! Matches each usage report to its request.

use std::time::SystemTime;

use super::{Session, Shared, plan::Continuity, view::View};
use crate::{
    Usage,
    ledger::{Rewrite, Sent},
    protect,
};

/// Usage can arrive after the next request has left, but no later.
const MOST_AWAITED: usize = 2;

impl Session {
    pub(super) fn await_usage(
        &mut self,
        view: &View,
        continuity: Continuity,
        rewrite: Option<Rewrite>,
        shared: &Shared,
    ) {
        let conversation = &self.conversation;
        let messages = conversation.entries.len();
        // A retry is still the request that it repeats.
        if rewrite.is_none() && self.awaiting.last().is_some_and(|(sent, _)| *sent == messages) {
            return;
        }
        let tokens = view.tokens(conversation.all()) as f64;
        let bare: u64 = conversation.entries.iter().map(|entry| entry.tokens - entry.own_tokens).sum();
        let newest = conversation.unanswered_start()..messages;
        let mut calls = conversation.calls(newest.clone()).peekable();
        let sent = Sent {
            tokens,
            removed: bare as f64 - tokens - shared.prompt_tokens as f64,
            idle: continuity.idle,
            was_warm: continuity.is_warm,
            rewrite,
            own_written: conversation.entries[newest].iter().map(|entry| entry.own_written as f64).sum(),
            is_extra: calls.peek().is_some() && calls.all(|call| protect::is_own_tool(&call.tool)),
            is_replayed: false,
        };
        self.awaiting.retain(|(earlier, _)| *earlier < messages);
        self.awaiting.push((messages, sent));
        self.awaiting.drain(..self.awaiting.len().saturating_sub(MOST_AWAITED));
    }

    pub fn mark_replayed(&mut self) {
        if let Some((_, sent)) = self.awaiting.last_mut() {
            sent.is_replayed = true;
        }
    }

    pub fn record_usage(&mut self, reply: &str, usage: &Usage, shared: &mut Shared, now: SystemTime) {
        // A reply that is in the history already answers the request that ended just before it.
        let position = self.conversation.entries.iter().rposition(|entry| entry.message.id == reply);
        let answers = |(messages, _): &(usize, Sent)| position.is_none_or(|position| *messages <= position);
        let Some(at) = self.awaiting.iter().rposition(answers) else { return };
        let Some((_, sent)) = self.awaiting.drain(..=at).next_back() else { return };

        let state = &mut self.state;
        if sent.is_replayed || usage.prompt() == 0 {
            return state.ledger.skip();
        }
        state.cache.observe(
            &state.model,
            usage,
            state.ledger.offer(&sent).as_ref(),
            shared.config.policy.cache_lifetime,
        );
        state.ledger.record(&sent, usage, &state.model, state.cache.reports_writes);
        state.context = usage.prompt();
        state.rewrite_latch.rearm(state.pressure());
        state.reminder_latch.rearm(state.pressure());
        self.save(shared, now);
    }
}
