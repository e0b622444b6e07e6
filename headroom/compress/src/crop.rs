//! Which bytes of a line are shown.

use std::ops::Range;

use crate::{
    line,
    text::{first_bytes, is_drawn},
};

/// A crop that saves fewer bytes than this is not worth its mark.
const SLACK: usize = 12;
/// How far a cut moves to fall between words, since half a number reads as another number.
const WORD_REACH: usize = 24;
/// An absolute path longer than this loses all but its last `PATH_PARTS` parts.
const DEEP_PATH_BYTES: usize = 44;
const PATH_PARTS: usize = 3;
/// An id of this many hex digits is cropped to `SHORT_ID_DIGITS`, which still tell it from others.
const LONG_ID_DIGITS: usize = 32;
const SHORT_ID_DIGITS: usize = 12;
/// Eight drawn characters, each of which may cost a token.
const LONG_BAR_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Crop {
    Whole,
    /// Exactly these bytes.
    Bytes(usize, usize),
    /// About this many bytes from the start.
    Start(usize),
    /// About this many bytes: the start, the end, and the words that report trouble.
    Gist(usize),
    /// As `Gist`, and without what costs tokens and says little: deep paths' starts, long ids and drawn bars.
    Lean(usize),
}

impl Crop {
    pub fn apply(self, text: &str) -> Vec<Range<usize>> {
        let one = |range| Vec::from_iter(Some(range));
        match self {
            Self::Whole => one(0..text.len()),
            Self::Bytes(start, end) => one(start..end),
            Self::Start(width) => one(0..start_end(text, width)),
            Self::Gist(width) => gist(text, width),
            Self::Lean(width) => {
                let bulk = bulk(first_bytes(text, 2 * width));
                let saved: usize = bulk.iter().map(Range::len).sum();
                gist(text, width + saved).into_iter().flat_map(|range| without(range, &bulk)).collect()
            }
        }
    }
}

/// The start of `text` in about `width` bytes, for a note.
pub(crate) fn quoted(text: &str, width: usize) -> String {
    let end = start_end(text, width);
    if end == text.len() { text.to_owned() } else { format!("{}…", &text[..end]) }
}

/// Where the start of `text` in about `width` bytes ends.
pub(crate) fn start_end(text: &str, width: usize) -> usize {
    if text.len() <= width + SLACK { text.len() } else { break_before(text, width) }
}

/// A message names its subject first, so the start gets most of the room.
fn gist(text: &str, width: usize) -> Vec<Range<usize>> {
    if text.len() <= width + SLACK {
        return Vec::from_iter(Some(0..text.len()));
    }
    let (half, quarter) = (width / 2, width / 4);
    let end = break_after(text, text.len() - quarter)..text.len();
    match line::trouble_at(text).filter(|&at| at > half && at < end.start) {
        Some(at) => {
            let start = break_after(text, at - quarter).min(at);
            let middle = start..break_before(text, at + half).max(at);
            vec![0..break_before(text, quarter), middle, end]
        }
        None => vec![0..break_before(text, width - quarter), end],
    }
}

fn break_before(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    at - text.as_bytes()[..at].iter().rev().take(WORD_REACH).position(is_break).unwrap_or(0)
}

fn break_after(text: &str, at: usize) -> usize {
    let at = text.ceil_char_boundary(at);
    at + text.as_bytes()[at..].iter().take(WORD_REACH).position(is_break).unwrap_or(0)
}

fn is_break(byte: &u8) -> bool {
    b" \t,;/(\"".contains(byte)
}

fn bulk(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for piece in text.split_inclusive([' ', '"', '\'', '(', '=', '|', '`', ':']) {
        if piece.len() > LONG_BAR_BYTES {
            found.extend(bulk_of_word(piece).map(|bulk| start + bulk.start..start + bulk.end));
        }
        start += piece.len();
    }
    found
}

fn bulk_of_word(word: &str) -> Option<Range<usize>> {
    let hex_digits = word.bytes().take_while(u8::is_ascii_hexdigit).count();
    let bar = word.len() - word.trim_start_matches(is_drawn).len();
    let is_absolute = word.starts_with('/') && (!word.starts_with("//") || word.starts_with("///"));
    if is_absolute && word.len() > DEEP_PATH_BYTES {
        let (at, _) = word.rmatch_indices('/').nth(PATH_PARTS - 1)?;
        (at > 2 * SLACK).then_some(0..at)
    } else if hex_digits >= LONG_ID_DIGITS {
        Some(SHORT_ID_DIGITS..hex_digits)
    } else {
        (bar > LONG_BAR_BYTES).then(|| word.ceil_char_boundary(1)..bar)
    }
}

fn without(range: Range<usize>, holes: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), range.start);
    for hole in holes.iter().filter(|hole| hole.end > range.start && hole.start < range.end) {
        parts.push(start..hole.start);
        start = hole.end;
    }
    parts.push(start..range.end);
    parts.retain(|part| !part.is_empty());
    parts
}
