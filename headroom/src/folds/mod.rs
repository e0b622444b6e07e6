//! Finished turns that the model has replaced by summaries of its own.

mod file;
mod refs;

use std::{collections::HashMap, ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

pub(crate) use self::file::FoldFile;
#[cfg(feature = "plugin")]
pub(crate) use self::file::own_files;
pub use self::refs::{FoldError, FoldRange};
pub(crate) use self::refs::{Span, resolve};
use crate::{
    Hash,
    conversation::{Call, Conversation, Key},
    own_tools, text,
};

/// Folds that no longer apply are kept for undo and forks, up to this many.
const MOST_DORMANT: usize = 64;
/// The newest summaries are never shrunk, since the work goes on from them.
const SUMMARIES_SPARED: usize = 2;
const SHRUNK_SUMMARY: &str = "[[Left out.]]";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fold {
    turns: Vec<Key>,
    /// Retrieves the summary and the turns' full text.
    pub hash: Hash,
    pub marker: Arc<str>,
    pub summary: Arc<str>,
    /// Whether the summary is left out of requests.
    shrunk: bool,
    /// The id of the call that made it. Undoing that call undoes the fold.
    call: Option<String>,
    /// The hash of that call's arguments, since some providers repeat ids.
    arguments: Option<Hash>,
    /// Whether a request has yet to show it as it is now.
    unsent: bool,
    pub tokens: u64,
    /// Stored, because a summariser's part of the history does not show it.
    #[serde(default)]
    undone: bool,
}

impl Fold {
    pub fn new(turns: Vec<Key>, summary: &str, hash: Hash) -> Self {
        let marker =
            text::marker(&format!("{} folded into a summary", text::counted(turns.len(), "turn")), hash);
        let tokens = text::tokens(&marker) + text::tokens(summary);
        let (marker, summary) = (marker.into(), summary.into());
        Self {
            turns,
            hash,
            marker,
            summary,
            shrunk: false,
            call: None,
            arguments: None,
            unsent: true,
            tokens,
            undone: false,
        }
    }

    /// What the model is shown as its own words.
    pub fn shown(&self) -> Arc<str> {
        if self.shrunk { SHRUNK_SUMMARY.into() } else { Arc::clone(&self.summary) }
    }

    fn is_made_by(&self, call: &Call) -> bool {
        self.call.as_ref() == Some(&call.id)
            && self.arguments.is_none_or(|hash| hash == Hash::of(&call.input))
    }
}

/// Where a fold applies.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    index: usize,
    pub turns: Range<usize>,
    pub messages: Range<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Folds {
    /// Oldest first.
    all: Vec<Fold>,
    /// In the order of the history.
    placed: Vec<Placed>,
    /// Whether they differ from their file.
    pub is_changed: bool,
}

impl Folds {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Keeps those of a source's folds that apply to its fork.
    pub fn for_fork(mut self, conversation: &Conversation) -> Self {
        self.place(conversation);
        self.all.retain(|fold| !fold.undone);
        self.place(conversation);
        self
    }

    pub fn applied(&self) -> impl ExactSizeIterator<Item = (&Placed, &Fold)> {
        self.placed.iter().map(|placed| (placed, &self.all[placed.index]))
    }

    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        self.all.iter().map(|fold| fold.hash)
    }

    pub fn find(&self, hash: Hash) -> Option<&Fold> {
        self.all.iter().rfind(|fold| fold.hash == hash)
    }

    /// Undoes a fold in force, with the narrower ones that it has swallowed, and returns its messages.
    pub fn remove(&mut self, hash: Hash, conversation: &Conversation) -> Option<Range<usize>> {
        let (placed, fold) = self.applied().find(|(_, fold)| fold.hash == hash)?;
        let (messages, turns) = (placed.messages.clone(), fold.turns.clone());
        self.all.retain(|fold| !fold.turns.iter().all(|turn| turns.contains(turn)));
        self.placed.clear();
        self.place(conversation);
        self.is_changed = true;
        Some(messages)
    }

    pub fn covers(&self, message: usize) -> bool {
        self.placed.iter().any(|placed| placed.messages.contains(&message))
    }

    /// Works out which folds apply to a turn's request.
    pub fn place(&mut self, conversation: &Conversation) {
        if self.all.is_empty() {
            return;
        }
        let calls: Vec<_> = fold_calls(conversation).collect();
        for fold in &mut self.all {
            let undone = fold.call.is_some() && !calls.iter().any(|call| fold.is_made_by(call));
            self.is_changed |= fold.undone != undone;
            fold.undone = undone;
        }
        self.place_where(conversation, false, |fold| !fold.undone);
    }

    /// Takes the folds that no request has shown yet out of this one.
    pub fn hold_back_unsent(&mut self, conversation: &Conversation, is_part: bool) {
        if self.first_unsent().is_some() {
            self.place_where(conversation, is_part, |fold| !fold.undone && !fold.unsent);
        }
    }

    /// As [`Self::place`], for the older part of a history, which may end inside a fold or before its call.
    pub fn place_in_part(&mut self, conversation: &Conversation) {
        self.place_where(conversation, true, |fold| !fold.undone);
    }

    fn place_where(&mut self, conversation: &Conversation, is_part: bool, applies: fn(&Fold) -> bool) {
        let (all_turns, finished) = (&conversation.turns, conversation.finished_turns().len());
        let positions: HashMap<_, _> =
            all_turns.iter().enumerate().map(|(at, turn)| (turn.key, at)).collect();
        self.placed.clear();
        // Newest first, since a wider fold swallows earlier ones.
        for (index, fold) in self.all.iter().enumerate().rev().filter(|(_, fold)| applies(fold)) {
            let Some(&start) = fold.turns.first().and_then(|first| positions.get(first)) else { continue };
            let turns = start..(start + fold.turns.len()).min(all_turns.len());
            let whole = &all_turns[start..turns.end.min(finished)];
            let fits = (is_part || turns.end <= finished)
                && whole.iter().zip(&fold.turns).all(|(turn, key)| turn.key == *key);
            // The last message of a request always stays.
            let end = all_turns[turns.end - 1].messages.end.min(conversation.entries.len() - 1);
            if fits && self.placed.iter().all(|other| !overlap(&other.turns, &turns)) {
                self.placed.push(Placed { index, turns, messages: all_turns[start].messages.start..end });
            }
        }
        self.placed.sort_by_key(|placed| placed.turns.start);
    }

    /// These folds and `new`.
    pub fn with(&self, new: Vec<Fold>, conversation: &Conversation) -> Self {
        let mut surplus = (self.all.len() - self.placed.len()).saturating_sub(MOST_DORMANT);
        let remaining = self.all.iter().enumerate().filter(|(index, _)| {
            let is_dropped = surplus > 0 && self.placed.iter().all(|placed| placed.index != *index);
            surplus -= usize::from(is_dropped);
            !is_dropped
        });
        let mut folds =
            Self { all: remaining.map(|(_, fold)| fold.clone()).chain(new).collect(), ..Self::default() };
        folds.place(conversation);
        folds
    }

    /// Shrinks all but the newest summaries to their markers.
    pub fn shrink(&mut self) {
        let mut indices: Vec<_> = self.placed.iter().map(|placed| placed.index).collect();
        indices.sort_unstable();
        for &index in indices.iter().rev().skip(SUMMARIES_SPARED) {
            let fold = &mut self.all[index];
            if !fold.shrunk {
                (fold.shrunk, fold.unsent) = (true, true);
                fold.tokens = text::tokens(&fold.marker) + text::tokens(SHRUNK_SUMMARY);
            }
        }
    }

    /// The first message that a fold changes in the coming request.
    pub fn first_unsent(&self) -> Option<usize> {
        self.applied().find(|(_, fold)| fold.unsent).map(|(placed, _)| placed.messages.start)
    }

    /// Notes that the folds are being sent, and ties new ones to the call that has just made them.
    pub fn mark_sent(&mut self, conversation: &Conversation) {
        if self.all.iter().all(|fold| !fold.unsent) {
            return;
        }
        self.is_changed = true;
        let call = fold_calls(conversation).last();
        for fold in self.all.iter_mut().filter(|fold| fold.unsent) {
            fold.unsent = false;
            if let (None, Some(call)) = (&fold.call, call) {
                (fold.call, fold.arguments) = (Some(call.id.clone()), Some(Hash::of(&call.input)));
            }
        }
    }
}

fn fold_calls(conversation: &Conversation) -> impl Iterator<Item = &Call> {
    conversation.calls(conversation.all()).filter(|call| call.tool == own_tools::FOLD)
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
