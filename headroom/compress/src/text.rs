//! Small questions about a piece of text.

pub(crate) use host_adapter_common::counted;

pub(crate) const HALF_PERCENT: usize = 50;
const TAB_WIDTH: usize = 4;
/// Git abbreviates to no fewer digits.
const MIN_HASH_DIGITS: usize = 7;

pub(crate) fn indent(text: &str) -> usize {
    let padding = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    padding.map(|byte| if byte == b'\t' { TAB_WIDTH } else { 1 }).sum()
}

/// As `str::starts_with`, but quicker where most prefixes differ in their first bytes.
pub(crate) fn opens_with(text: &str, prefix: &str) -> bool {
    text.len() >= prefix.len() && text.bytes().zip(prefix.bytes()).all(|(own, wanted)| own == wanted)
}

pub(crate) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| opens_with(text, prefix))
}

pub(crate) fn starts_with_digit(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

pub(crate) fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && leading_digits(text) == text.len()
}

pub(crate) fn is_hash(word: &str) -> bool {
    word.len() >= MIN_HASH_DIGITS && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a line is only drawn: a rule, a row of carets or a lone bracket.
pub(crate) fn is_wordless(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
}

/// Box, block and rule characters.
pub(crate) fn is_drawn(c: char) -> bool {
    matches!(c, '\u{2500}'..='\u{259f}' | '⎯')
}

/// At most the first `bytes` bytes.
pub(crate) fn first_bytes(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Whether `text` opens like `layout`, in which `0` stands for any digit.
pub(crate) fn has_layout(text: &str, layout: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    text.len() >= layout.len() && text.bytes().zip(layout.bytes()).all(fits)
}

/// Whether `part` is at least `percent` of `whole`.
pub(crate) fn is_share(part: usize, whole: usize, percent: usize) -> bool {
    part * 100 >= whole * percent
}

pub(crate) fn is_most(part: usize, whole: usize) -> bool {
    part * 2 > whole
}
