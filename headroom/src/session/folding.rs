//! Makes folds, and the originals that they point to.

use std::{ops::Range, time::SystemTime};

use super::{Session, Shared};
use crate::{
    FoldError, FoldRange, Hash,
    folds::{self, Fold, Span},
    store::Original,
};

pub(super) const LABEL: &str = "folded turns";

impl Session {
    /// Folds every range or none, and says what was gained.
    pub fn fold(
        &mut self,
        ranges: &[FoldRange],
        shared: &mut Shared,
        now: SystemTime,
    ) -> Result<String, FoldError> {
        let finished = self.conversation.finished_turns();
        let resolved = folds::resolve(ranges, finished.len(), &self.folds)?;
        if self.must_spare_reasoning() {
            return Err(FoldError::SignedReasoning);
        }
        let view = self.view(true);
        let (mut new, mut texts, mut report) = (Vec::new(), Vec::new(), Vec::new());
        for (range, turns) in ranges.iter().zip(resolved) {
            let messages = finished[turns.start].messages.start..finished[turns.end - 1].messages.end;
            let summary = range.summary.trim();
            let text = self.folded_text(messages.clone(), summary);
            let keys = finished[turns.clone()].iter().map(|turn| turn.key).collect();
            let fold = Fold::new(keys, summary, Hash::of(&text));
            let is_folded = |at: &usize| self.conversation.entries[*at].message.role.is_foldable();
            let (before, after) = (messages.filter(is_folded).map(|at| view.sizes[at]).sum(), fold.tokens);
            let range = Span(&turns).to_string();
            if after >= before {
                return Err(FoldError::NoGain { range, before, after });
            }
            report.push(format!("Folded {range}: about {before} tokens became {after}."));
            new.push(fold);
            texts.push(text);
        }
        let originals =
            new.iter().zip(&texts).map(|(fold, text)| Original { hash: fold.hash, label: LABEL, text });
        let originals: Vec<_> = originals.collect();
        let owner = self.owner(&shared.config, now);
        shared.keeper.run(|store| store.save(owner, &originals))?;
        self.folds.add(new, &self.conversation)?;
        Ok(report.join("\n"))
    }

    /// The summary is part of the original, since it may later shrink to a marker.
    fn folded_text(&self, messages: Range<usize>, summary: &str) -> String {
        format!("[[summary]]\n{summary}\n{}", self.conversation.transcript(messages, |_| false))
    }

    /// The original of a fold in force, unless the host has since pruned its turns.
    pub(super) fn recover_fold(&self, hash: Hash) -> Option<String> {
        let (placed, fold) = self.folds.applied().find(|(_, fold)| fold.hash == hash)?;
        Some(self.folded_text(placed.messages.clone(), &fold.summary)).filter(|text| Hash::of(text) == hash)
    }
}
