//! The ways in which a result can be sent.

/// How a result reaches the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    Whole,
    Pointer,
    Trimmed,
    Short,
    Stub,
    /// The host has put a placeholder in its place.
    Cleared,
    /// Its call is left out.
    Recorded,
    Folded,
}

impl Shown {
    pub fn is_gone(self) -> bool {
        matches!(self, Self::Recorded | Self::Folded)
    }
}
