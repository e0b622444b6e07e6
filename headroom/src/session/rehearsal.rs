//! Estimates what `currentTurn: "trim"` would have saved.

use super::{Session, Shared};
use crate::{
    CurrentTurn, Role,
    conversation::{ToolResult, Turn},
    schedule::Bet,
    status::Saving,
    tokens,
};

/// The most bytes of results that one estimate compresses.
const MOST_REHEARSED: usize = 2 << 20;

impl Session {
    /// What trimming would have saved in the latest long turn, if it is off and would have saved anything.
    pub fn trim_would_save(&self, shared: &Shared) -> Option<Saving> {
        let policy = &shared.config.policy;
        let is_long = |turn: &&Turn| self.conversation.results_in(&turn.messages).len() > policy.keep_recent;
        let turn = self
            .conversation
            .turns
            .iter()
            .rfind(is_long)
            .filter(|_| policy.current_turn == CurrentTurn::Keep)?;
        let saved = self.rehearse_trim(turn, shared) * self.state.ledger.scale();
        let dollars = self.state.model.dollars_per_token().map(|price| saved * price);
        (saved >= 1.0).then_some(Saving { tokens: saved as i64, dollars })
    }

    /// Plays a turn again under the rules of `currentTurn: "trim"`, with the cache warm throughout.
    fn rehearse_trim(&self, turn: &Turn, shared: &Shared) -> f64 {
        let (conversation, state) = (&self.conversation, &self.state);
        let mut rates = state.model.rates(state.context as f64, state.cache.reports_writes);
        if !state.cache.is_in_use() {
            rates.cached = rates.fresh;
        }
        let may_rewrite = !self.must_spare_reasoning();
        let earlier = match state.cache.keeps_prefix(&state.model, usize::MAX) {
            true => 0,
            false => self.view(true).tokens(0..turn.messages.start),
        };
        let (mut sent, mut removed, mut saved) = (earlier as f64, 0.0, 0.0);
        let (mut gains, mut shortened, mut bytes) = (Vec::new(), 0, 0);
        let mut bet = Bet::default();
        for at in turn.messages.clone().filter(|at| conversation.entries[*at].message.role == Role::Assistant)
        {
            let mut noise = 0.0;
            for result in conversation.results_in(&(at..at + 1)) {
                if !self.is_large(result, shared) || bytes >= MOST_REHEARSED {
                    gains.push(0.0);
                    continue;
                }
                bytes += result.text.len();
                let (trimmed, short) = trimmed_and_short(result);
                noise += result.tokens.saturating_sub(trimmed) as f64;
                gains.push(trimmed.saturating_sub(short) as f64);
            }
            let old = gains.len().saturating_sub(shared.config.policy.keep_recent);
            let gain: f64 = gains[shortened..old].iter().sum();
            bet.cost = (sent - gain) * (rates.fresh - rates.cached);
            bet.saving = gain * rates.cached;
            bet.steps += 1.0;
            if may_rewrite && gain > 0.0 && bet.is_worth_taking() {
                (sent, removed, saved) = (sent - gain, removed + gain, saved - bet.cost);
                (shortened, bet.forgone) = (old, 0.0);
            } else {
                bet.forgone += bet.saving;
            }
            saved += removed * rates.cached + noise * rates.fresh;
            removed += noise;
            sent += conversation.entries[at].tokens as f64 - noise;
        }
        saved
    }
}

/// A result's tokens with its noise cut, and as a short form.
fn trimmed_and_short(result: &ToolResult) -> (u64, u64) {
    let forms = [result.output().trim_noise(), result.output().compress()];
    forms.map(|form| form.ok().flatten().map_or(result.tokens, |form| tokens::estimate(&form.text))).into()
}
