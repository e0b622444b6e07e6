//! A text as the store keeps it.

use crate::Hash;

/// The labels of originals that are transcripts of turns. They are stored.
pub(crate) const FOLD_LABEL: &str = "folded turns";
pub(crate) const COMPACTED_LABEL: &str = "compacted turn";

/// A text to keep.
#[derive(Clone, Copy, Debug)]
pub struct Original<'a> {
    /// [`Hash::of`] the text.
    pub hash: Hash,
    /// Where it came from, as search results show it.
    pub label: &'a str,
    /// The text.
    pub text: &'a str,
}
