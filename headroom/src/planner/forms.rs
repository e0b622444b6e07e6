//! What is sent in place of parts of the history. A form is stored before it is first sent.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{conversation::Key, text};

/// What a form stands for. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FormKind {
    /// A result, of which only what matters is left.
    Short = 0,
    /// A result without its noise, which may still be shortened.
    Trimmed = 1,
    /// A whole result in a leaner layout. Its text is not stored, but made again.
    Lean = 2,
    /// A result that is identical to an earlier one, for as long as that is sent whole.
    Pointer = 3,
    /// A call and its result, both left out.
    Record = 4,
    /// The host's reminder on a prompt that it has since taken it off.
    Reminder = 5,
    /// The reasoning of a finished turn, left out. It has no text.
    NoReasoning = 6,
    /// A result, of which little but the marker is left.
    Stub = 7,
}

impl FormKind {
    /// Whether it has a marker with its result's hash.
    pub fn is_cut(self) -> bool {
        matches!(self, Self::Short | Self::Trimmed | Self::Stub)
    }

    pub fn from_number(number: u8) -> Option<Self> {
        let all = [
            Self::Short,
            Self::Trimmed,
            Self::Lean,
            Self::Pointer,
            Self::Record,
            Self::Reminder,
            Self::NoReasoning,
            Self::Stub,
        ];
        all.into_iter().find(|kind| *kind as u8 == number)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Form {
    pub kind: FormKind,
    pub text: Arc<str>,
    pub tokens: u64,
}

impl Form {
    pub fn new(kind: FormKind, text: &str) -> Self {
        Self { kind, text: text.into(), tokens: text::tokens(text) }
    }

    pub fn stored_text(&self) -> &str {
        if self.kind == FormKind::Lean { "" } else { &self.text }
    }
}

pub(crate) type FormsByKey = FxHashMap<Key, Form>;
/// Forms to put in force, and with `None` those to withdraw.
pub(crate) type FormChanges = FxHashMap<Key, Option<Form>>;

/// The forms in force, as a plan under way has changed them.
pub(super) struct Forms<'a> {
    pub before: &'a FormsByKey,
    pub changes: FormChanges,
}

impl Forms<'_> {
    pub fn get(&self, key: Key) -> Option<&Form> {
        self.changes.get(&key).map_or_else(|| self.before.get(&key), Option::as_ref)
    }

    pub fn set(&mut self, key: Key, form: Form) {
        self.changes.insert(key, Some(form));
    }

    pub fn withdraw(&mut self, key: Key) {
        if self.get(key).is_some() {
            self.changes.insert(key, None);
        }
    }
}
