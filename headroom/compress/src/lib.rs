//! Turns a long tool output into a short form that a model can work from.
//!
//! ```
//! use headroom_compress::{Hints, Selection, compress, excerpt};
//!
//! let mut output: String = (1..=200).map(|n| format!("test case_{n} ... ok\n")).collect();
//! output += "test rounds_half_even ... FAILED\ntest result: FAILED. 200 passed; 1 failed\n";
//!
//! let short = compress(&output, Hints { tool: "bash", command: "cargo test" })?.expect("worth shortening");
//! assert!(short.text.contains("[[1-200 cut: 200× ok]]\ntest rounds_half_even ... FAILED"));
//!
//! // The caller keeps the original under `short.hash`, and serves parts of it on request.
//! assert!(excerpt(&output, &Selection::lines("7-8")?)?.ends_with("7: test case_7 ... ok\n8: test case_8 ... ok"));
//! # Ok::<(), headroom_compress::Error>(())
//! ```
//!
//! In a short form, `[[…]]` is computed, `…` is a crop, and the rest is verbatim and in order.

mod budget;
mod colour;
mod columns;
mod command;
mod crop;
mod document;
mod excerpt;
mod hash;
mod line;
mod marker;
mod origin;
mod output;
mod quantity;
mod recognise;
mod regions;
mod select;
mod shorten;
mod stamp;
mod steps;
mod tally;
mod text;
mod trim;
mod unit;
mod view;

pub use excerpt::{Selection, is_excerpt};
pub use hash::Hash;
pub use host_adapter_common::{FileView, Frame, ToolKind};
pub use marker::is_short_form;
pub use output::{Hints, Output};

/// The largest input that is accepted.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// What the model is sent in place of an original.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortForm {
    /// The marker line, then what was kept.
    pub text: String,
    /// The original's hash, as the marker gives it.
    pub hash: Hash,
}

/// Why a call was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input is over [`MAX_INPUT_BYTES`].
    #[error("the input is over the limit of 64 MiB; shorten it in parts")]
    TooLarge,
    /// The text is not a [`struct@Hash`].
    #[error("{0:?} is not a hash: expected the 16 hex digits after `hash=` in a marker")]
    BadHash(String),
    /// The text is not a line range.
    #[error("{0:?} is not a line range: expected a form like 12, 12-40, 12- or 1-5,40-42, counting from 1")]
    BadRange(String),
    /// The range holds none of the original's lines.
    #[error("no such lines: the original has lines {first}-{last}")]
    OutOfRange {
        /// The original's first line number.
        first: usize,
        /// The original's last line number.
        last: usize,
    },
    /// The pattern is empty.
    #[error("the pattern is empty: give the text to look for")]
    EmptyPattern,
}

/// [`Output::compress`], for a text that no host has framed.
pub fn compress(text: &str, hints: Hints<'_>) -> Result<Option<ShortForm>, Error> {
    if hints.is_retrieval() { Ok(None) } else { hints.describe(text).compress() }
}

/// [`Output::trim_noise`], for a text that no host has framed.
pub fn trim_noise(text: &str, hints: Hints<'_>) -> Result<Option<ShortForm>, Error> {
    if hints.is_retrieval() { Ok(None) } else { hints.describe(text).trim_noise() }
}

/// [`Output::excerpt`], for a text that no host has framed.
pub fn excerpt(original: &str, selection: &Selection) -> Result<String, Error> {
    Output::plain(original).excerpt(selection)
}

/// [`Output::numbered_lines`], for a text that no host has framed.
pub fn numbered_lines(original: &str) -> impl Iterator<Item = (usize, &str)> {
    Output::plain(original).numbered_lines()
}

/// [`Output::marker`], for a text that no host has framed.
pub fn marker(original: &str) -> String {
    Output::plain(original).marker()
}
