//! Makes folds, and the originals that they point to.

use std::ops::Range;

use super::{Originals, Planner, reasoning};
use crate::{
    FoldError, FoldRange, Hash, Part, Policy, TurnSize,
    conversation::Conversation,
    folds::{self, Fold, Folds, Span},
    original::FOLD_LABEL,
    text::one_line,
};

/// A session's folds with some new ones, which may be used once they and their originals are stored.
pub(crate) struct Folding {
    pub folds: Folds,
    pub originals: Originals<'static>,
    /// What is gained, in words.
    pub report: String,
}

impl Planner {
    pub fn fold(
        &self,
        ranges: &[FoldRange],
        conversation: &Conversation,
        policy: &Policy,
    ) -> Result<Folding, FoldError> {
        if self.is_paused {
            return Err(FoldError::Paused);
        }
        let finished = conversation.finished_turns();
        let resolved = folds::resolve(ranges, finished.len(), &self.folds)?;
        if reasoning::is_spared(&self.state, conversation, policy) {
            return Err(FoldError::SignedReasoning);
        }
        let view = self.view(conversation, false);
        let (mut new, mut originals, mut report) = (Vec::new(), Originals::default(), Vec::new());
        for (range, turns) in ranges.iter().zip(resolved) {
            let messages = finished[turns.start].messages.start..finished[turns.end - 1].messages.end;
            let summary = range.summary.trim();
            let text = folded_text(conversation, messages.clone(), summary);
            let keys = finished[turns.clone()].iter().map(|turn| turn.key).collect();
            let fold = Fold::new(keys, summary, Hash::of(&text));
            let is_folded = |at: &usize| conversation.entries[*at].message.role.is_foldable();
            let (before, after) = (messages.filter(is_folded).map(|at| view.sizes[at]).sum(), fold.tokens);
            let range = Span(&turns).to_string();
            if after >= before {
                return Err(FoldError::NoGain { range, before, after });
            }
            report.push(format!("Folded {range}: about {before} tokens became {after}."));
            new.push(fold);
            originals.add_text(FOLD_LABEL, text);
        }
        if self.state.has_bound_reasoning(conversation) {
            report.push("This takes effect at the user's next prompt.".into());
        }
        Ok(Folding { folds: self.folds.with(new, conversation), originals, report: report.join("\n") })
    }

    /// The original of a fold in force, unless the host has since pruned its turns.
    pub fn recover_fold(&self, conversation: &Conversation, hash: Hash) -> Option<String> {
        let (placed, fold) = self.folds.applied().find(|(_, fold)| fold.hash == hash)?;
        Some(folded_text(conversation, placed.messages.clone(), &fold.summary))
            .filter(|text| Hash::of(text) == hash)
    }

    /// The finished turns as they are sent, with folded ones together.
    pub fn turn_sizes(&self, conversation: &Conversation) -> Vec<TurnSize> {
        let (view, finished) = (self.view(conversation, false), conversation.finished_turns());
        let mut sizes = Vec::new();
        let mut at = 0;
        while let Some(turn) = finished.get(at) {
            let fold = self.folds.applied().find(|(placed, _)| placed.turns.start == at);
            let (turns, messages, opening) = match fold {
                Some((placed, fold)) => (placed.turns.clone(), placed.messages.clone(), Some(&*fold.summary)),
                None => {
                    let opening = conversation.parts(turn.messages.clone()).find_map(Part::as_text);
                    (at..at + 1, turn.messages.clone(), opening)
                }
            };
            sizes.push(TurnSize {
                refs: Span(&turns).to_string(),
                tokens: (view.tokens(messages) as f64 * self.state.scale()) as u64,
                is_folded: fold.is_some(),
                opening: one_line(opening.unwrap_or_default()),
            });
            at = turns.end;
        }
        sizes
    }
}

/// The summary is part of the original, since it may later shrink to a marker.
fn folded_text(conversation: &Conversation, messages: Range<usize>, summary: &str) -> String {
    format!("[[summary]]\n{summary}\n{}", conversation.transcript(messages, |_| false))
}
