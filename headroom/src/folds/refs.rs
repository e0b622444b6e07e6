//! Checks the ranges that the model asks to fold.

use std::{io, ops::Range};

use serde::Deserialize;

use super::{Folds, overlap};
use crate::{StoreError, text::one_line};

/// Turns to fold, named by their refs: `m1` is the oldest turn in the history.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct FoldRange {
    /// The first turn.
    pub from: String,
    /// The last turn, which may be the same.
    pub to: String,
    /// What stands for them.
    pub summary: String,
}

/// Why nothing was folded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FoldError {
    #[error("no ranges were given")]
    NoRanges,
    #[error("there is no finished turn to fold")]
    NoTurns,
    #[error("{name:?} is an unknown ref; the finished turns are m1 to m{finished}")]
    UnknownRef { name: String, finished: usize },
    #[error("m{0} is the current turn, and only finished turns can be folded")]
    CurrentTurn(usize),
    #[error("m{from}-m{to} is reversed: `from` must not come after `to`")]
    Reversed { from: usize, to: usize },
    #[error("{0} has an empty summary")]
    EmptySummary(String),
    #[error("{0} overlaps {1} in the same call")]
    Overlap(String, String),
    #[error("{0} cuts through the earlier fold {1}; cover all of that or none")]
    SplitsFold(String, String),
    #[error("{range} gains nothing: it takes about {before} tokens now, and would take {after}")]
    NoGain { range: String, before: u64, after: u64 },
    #[error("this model drops its signed reasoning after an edit, so folding waits until 75% of the window")]
    SignedReasoning,
    #[error("the user has switched headroom off in this session")]
    Paused,
    #[error("the turns' text cannot be stored: {0}")]
    Store(#[from] StoreError),
    #[error("the fold cannot be saved: {0}")]
    File(#[from] io::Error),
}

/// Turns by position, shown as refs.
pub(crate) struct Span<'a>(pub &'a Range<usize>);

impl std::fmt::Display for Span<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.len() {
            1 => write!(f, "m{}", self.0.end),
            _ => write!(f, "m{}-m{}", self.0.start + 1, self.0.end),
        }
    }
}

/// The turns of each range, among `finished` ones.
pub(crate) fn resolve(
    ranges: &[FoldRange],
    finished: usize,
    folds: &Folds,
) -> Result<Vec<Range<usize>>, FoldError> {
    if ranges.is_empty() {
        return Err(FoldError::NoRanges);
    }
    let mut resolved: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let (from, to) = (number(&range.from, finished)?, number(&range.to, finished)?);
        if from > to {
            return Err(FoldError::Reversed { from, to });
        }
        let turns = from - 1..to;
        let name = Span(&turns).to_string();
        if range.summary.trim().is_empty() {
            return Err(FoldError::EmptySummary(name));
        }
        if let Some(other) = resolved.iter().find(|other| overlap(other, &turns)) {
            return Err(FoldError::Overlap(name, Span(other).to_string()));
        }
        let sticks_out = |other: &Range<usize>| other.start < turns.start || other.end > turns.end;
        let mut earlier = folds.applied().map(|(placed, _)| &placed.turns);
        if let Some(other) = earlier.find(|other| overlap(other, &turns) && sticks_out(other)) {
            return Err(FoldError::SplitsFold(name, Span(other).to_string()));
        }
        resolved.push(turns);
    }
    Ok(resolved)
}

fn number(name: &str, finished: usize) -> Result<usize, FoldError> {
    match name.trim().trim_matches(['[', ']']).trim_start_matches(['m', 'M']).parse() {
        Ok(number) if (1..=finished).contains(&number) => Ok(number),
        Ok(number) if number == finished + 1 => Err(FoldError::CurrentTurn(number)),
        _ if finished == 0 => Err(FoldError::NoTurns),
        _ => Err(FoldError::UnknownRef { name: one_line(name), finished }),
    }
}
