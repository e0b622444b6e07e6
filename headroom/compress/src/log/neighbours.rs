//! Corrects what a line alone gets wrong.

use crate::{
    document::{Document, starts_with_any},
    signs::{self, Level, Role, Signs},
};

const STATEMENTS: &[&str] =
    &["raise ", "throw ", "except ", "catch ", "def ", "return ", "if ", "with ", "self."];

pub(super) fn settle(document: &Document<'_>, signs: &mut [Signs]) {
    for line in 0..signs.len() {
        if signs[line].level > Level::Plain && is_quoted_code(document, signs, line) {
            signs[line].level = Level::Plain;
        }
        if names_a_test(document, signs, line) || echoes_line_above(document, signs, line) {
            signs[line].level = Level::Plain;
        }
        // Go names a frame's function on the line above its location.
        if signs[line].indent == 0
            && document.text(line).ends_with(')')
            && document.text(line + 1).contains(" +0x")
        {
            signs[line] = Signs { role: Role::Frame, library: signs[line + 1].library, ..Signs::default() };
        }
        if opens_trace(document, signs, line) {
            signs[line].level = signs[line].level.max(Level::Trouble);
        }
        if signs[line].role == Role::Comparison && !has_other_side(document, signs, line) {
            signs[line].role = Role::Text;
        }
    }
}

/// Code may say "error" without reporting one.
fn is_quoted_code(document: &Document<'_>, signs: &[Signs], line: usize) -> bool {
    let under_frame =
        line > 0 && signs[line - 1].role == Role::Frame && signs[line].indent > signs[line - 1].indent;
    let code = signs::body(document.text(line)).trim_start_matches(['>', ' ']);
    under_frame || signs[line].indent > 0 && starts_with_any(code, STATEMENTS)
}

/// In TAP, a comment just above a verdict names the test, whatever its words.
fn names_a_test(document: &Document<'_>, signs: &[Signs], line: usize) -> bool {
    let is_words = |name: &str| {
        name.starts_with(char::is_lowercase)
            && name.bytes().all(|byte| byte == b' ' || byte.is_ascii_alphabetic())
    };
    signs[line].level == Level::Trouble
        && signs.get(line + 1).is_some_and(|next| matches!(next.role, Role::Passing | Role::Title))
        && document.text(line).strip_prefix("# ").is_some_and(is_words)
}

/// A sentence with a stack under it tells of trouble, whatever its words.
fn opens_trace(document: &Document<'_>, signs: &[Signs], line: usize) -> bool {
    let follows_calm = || {
        signs[line - 1].role != Role::Frame
            && signs[line - 1].level == Level::Plain
            && signs[line].indent == 0
    };
    signs[line].role == Role::Text
        && signs.get(line + 1).is_some_and(|next| next.role == Role::Frame)
        && (document.follows_blank(line) || follows_calm())
        && signs::body(document.text(line)).split(' ').nth(2).is_some()
        && !document.text(line).contains("Traceback")
}

/// Tells a diff from a bullet, and "expected" in a pair from the word in passing.
fn has_other_side(document: &Document<'_>, signs: &[Signs], line: usize) -> bool {
    let sign = |line: usize| signs::body(document.text(line)).trim_start_matches(['E', ' ']).chars().next();
    let mut near = (line.saturating_sub(8)..signs.len().min(line + 9)).filter(|&near| near != line);
    match sign(line) {
        Some('-') => near.any(|near| sign(near) == Some('+')),
        Some('+') => near.any(|near| sign(near) == Some('-')),
        _ => near.any(|near| signs[near].role == Role::Comparison),
    }
}

/// A failure said twice is one report, and its details belong to the first line.
fn echoes_line_above(document: &Document<'_>, signs: &[Signs], line: usize) -> bool {
    line > 0
        && signs[line].level == Level::Failure
        && signs[line - 1].level == Level::Failure
        && signs[line].indent > signs[line - 1].indent
        && document.text(line - 1).contains(document.text(line).trim_start())
}
