//! A session's figures.

use super::{Session, State};
use crate::{
    Part,
    conversation::one_line,
    folds::Span,
    status::{Saving, Status, TurnSize},
};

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
}
