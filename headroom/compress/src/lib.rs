//! Turns a long tool output into a short form that a model can work from.
//!
//! ```
//! use headroom_compress::{Hints, Selection, compress, excerpt};
//!
//! let mut output: String = (1..=200).map(|n| format!("test case_{n} ... ok\n")).collect();
//! output += "test rounds_half_even ... FAILED\ntest result: FAILED. 200 passed; 1 failed\n";
//!
//! let short = compress(&output, Hints { tool: "bash", command: "cargo test" })?.expect("worth shortening");
//! assert!(short.text.contains("[[1-200 cut: 200 passing]]\ntest rounds_half_even ... FAILED"));
//!
//! // The caller keeps the original under `short.hash`, and serves parts of it on request.
//! assert!(excerpt(&output, &Selection::lines("7-8")?)?.ends_with("7: test case_7 ... ok\n8: test case_8 ... ok"));
//! # Ok::<(), headroom_compress::Error>(())
//! ```
//!
//! In a short form, `[[…]]` is computed, `…` is a crop, and the rest is verbatim and in order.

mod columns;
mod crop;
mod document;
mod excerpt;
mod hash;
mod host;
mod log;
mod marker;
mod shapes;
mod signs;
mod tally;
mod tokens;
mod trim;
mod view;

pub use document::numbered_lines;
pub use excerpt::{Selection, excerpt, is_excerpt};
pub use hash::Hash;
pub use marker::{is_short_form, marker};

use document::Document;
use view::View;

/// The largest input that is accepted.
pub const MAX_INPUT_BYTES: usize = 64 << 20;

/// A result larger than this share of the original, in percent, is not worth a retrieval.
const MAX_REMAINING_PERCENT: usize = 75;

/// Where an output came from. The content decides how it is shortened; hints settle close calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints<'a> {
    /// The tool's name, such as `bash`, `shell`, `read`, `grep` or `webfetch`.
    pub tool: &'a str,
    /// The shell command, or the path, pattern or URL that another tool was given.
    pub command: &'a str,
}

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
    #[error("{0:?} is not a line range: expected a form like 12, 12-40 or 12-, counting from 1")]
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

/// Shortens `text` to about a tenth of its tokens.
///
/// Returns `None` when the gain would be small, and for a short form or a retrieved original.
pub fn compress(text: &str, hints: Hints<'_>) -> Result<Option<ShortForm>, Error> {
    shorten(text, hints, |document| Some(shapes::shorten(document, hints)))
}

/// Cuts only plain noise: passing tests, progress bars and repeated log lines.
///
/// Source, diffs, data and failure details stay whole. Returns `None` when there is little noise.
pub fn trim_noise(text: &str, hints: Hints<'_>) -> Result<Option<ShortForm>, Error> {
    shorten(text, hints, |document| trim::trim(document, hints))
}

fn shorten(
    text: &str,
    hints: Hints<'_>,
    choose: impl for<'a> FnOnce(&'a Document<'a>) -> Option<View<'a>>,
) -> Result<Option<ShortForm>, Error> {
    if text.len() > MAX_INPUT_BYTES {
        return Err(Error::TooLarge);
    }
    if is_short_form(text) || is_excerpt(text) || hints.tool.ends_with("headroom_retrieve") {
        return Ok(None);
    }
    let plain = document::without_colour(text);
    let document = Document::new(&plain, tokens::estimate(text));
    if document.lines.is_empty() {
        return Ok(None);
    }
    let Some(view) = choose(&document) else { return Ok(None) };
    let hash = Hash::of(text);
    let short = view.render(hash);
    let gains =
        short.len() < text.len() && tokens::estimate(&short) * 100 <= document.tokens * MAX_REMAINING_PERCENT;
    Ok(gains.then_some(ShortForm { text: short, hash }))
}
