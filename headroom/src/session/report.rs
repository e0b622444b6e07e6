//! A session's figures.

use super::{Session, Shared, State};
use crate::{
    BuiltIn, CurrentTurn, Part, Role, Shortened, Shortener,
    conversation::{Turn, one_line},
    folds::Span,
    schedule::Bet,
    status::{Saving, Status, TurnSize},
    tokens, trim_noise,
};

/// The most that the estimate of `currentTurn: "trim"` compresses.
const MOST_REHEARSED: usize = 2 << 20;

impl State {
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
            trim_would_save: None,
            store_problem: None,
        }
    }
}

impl Session {
    pub fn status(&self) -> Status {
        self.state.status()
    }

    /// The finished turns as they are sent, with folded ones together.
    pub fn turn_sizes(&self) -> Vec<TurnSize> {
        let (view, finished) = (self.view(true), self.conversation.finished_turns());
        let mut sizes = Vec::new();
        let mut at = 0;
        while let Some(turn) = finished.get(at) {
            let fold = self.folds.applied().find(|(placed, _)| placed.turns.start == at);
            let (turns, messages, opening) = match fold {
                Some((placed, fold)) => (placed.turns.clone(), placed.messages.clone(), Some(&*fold.summary)),
                None => {
                    let opening = self.conversation.parts(turn.messages.clone()).find_map(Part::as_text);
                    (at..at + 1, turn.messages.clone(), opening)
                }
            };
            sizes.push(TurnSize {
                refs: Span(&turns).to_string(),
                tokens: (view.tokens(messages) as f64 * self.state.ledger.scale()) as u64,
                is_folded: fold.is_some(),
                opening: one_line(opening.unwrap_or_default()),
            });
            at = turns.end;
        }
        sizes
    }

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
        let mut bet =
            Bet { cost: 0.0, saving: 0.0, forgone: 0.0, steps: 0.0, usual_steps: 0.0, saved, spent: 0.0 };
        for at in turn.messages.clone().filter(|at| conversation.entries[*at].message.role == Role::Assistant)
        {
            let mut noise = 0.0;
            for result in conversation.results_in(&(at..at + 1)) {
                let (mut trimmed, mut short) = (result.tokens, result.tokens);
                if self.is_large(result, shared) && bytes < MOST_REHEARSED {
                    bytes += result.text.len();
                    if let Ok(Some(form)) = trim_noise(&result.text, result.call.hints()) {
                        trimmed = tokens::estimate(&form.text);
                    }
                    if let Shortened::To(form) =
                        BuiltIn.shorten(&result.text, result.hash, result.call.hints())
                    {
                        short = tokens::estimate(&form);
                    }
                }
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
