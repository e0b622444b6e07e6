//! Corrects what a line alone gets wrong.

use crate::{
    document::Lines,
    line::{self, Level, Role, Traits},
    text::{starts_with_any, starts_with_digit},
};

const STATEMENTS: &[&str] =
    &["raise ", "throw ", "except ", "catch ", "def ", "return ", "if ", "with ", "self."];
/// How far apart the two sides of a comparison, or a numbered title and its failure, may be.
const NEAR: usize = 8;

pub(super) fn settle(lines: Lines<'_>, traits: &mut [Traits]) {
    mark_diffs(lines, traits);
    let mut has_failed = false;
    for line in 0..traits.len() {
        let text = lines.text(line);
        if traits[line].level > Level::Plain && is_no_report(lines, traits, line) {
            traits[line].level = Level::Plain;
        }
        if traits[line].role == Role::Text && is_source_of_frame(lines, traits, line) {
            traits[line] = Traits { role: Role::Quote, indent: traits[line].indent, ..Traits::default() };
        }
        // Go names a frame's function on the line above its location.
        if traits[line].indent == 0 && text.ends_with(')') && lines.text(line + 1).contains(" +0x") {
            traits[line] = Traits {
                role: Role::Frame,
                is_in_library: traits[line + 1].is_in_library,
                ..Traits::default()
            };
        }
        if opens_trace(lines, traits, line) {
            traits[line].level = traits[line].level.max(Level::Trouble);
        }
        if traits[line].role == Role::Comparison && !has_other_side(lines, traits, line) {
            traits[line].role = Role::Text;
        }
        has_failed |= traits[line].level == Level::Failure;
        // Where nothing fails, `1) …` is an item of a list, and `__ a __` a heading.
        let fails_below = || traits[line..].iter().take(NEAR).any(|below| below.level == Level::Failure);
        if traits[line].role == Role::Title && !has_failed && !fails_below() {
            traits[line].role = if starts_with_digit(line::body(text)) { Role::Text } else { Role::Heading };
        }
    }
}

/// The lines of a diff are compared or quoted, whatever their words.
fn mark_diffs(lines: Lines<'_>, traits: &mut [Traits]) {
    let mut in_hunk = false;
    for (text, traits) in lines.texts().zip(traits) {
        let is_changed = text.starts_with(['+', '-']) && !starts_with_any(text, &["--- ", "+++ "]);
        in_hunk = text.starts_with("@@ -") || in_hunk && (is_changed || text.starts_with(' '));
        if in_hunk {
            *traits =
                Traits { role: if is_changed { Role::Change } else { Role::Quote }, ..Traits::default() };
        }
    }
}

fn is_no_report(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    is_quoted_code(lines, traits, line)
        || names_a_test(lines, traits, line)
        || echoes_line_above(lines, traits, line)
}

fn is_under_frame(traits: &[Traits], line: usize) -> bool {
    line > 0 && traits[line - 1].role == Role::Frame && traits[line].indent > traits[line - 1].indent
}

/// Python quotes each frame's line under it.
fn is_source_of_frame(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    is_under_frame(traits, line) && line::body(lines.text(line - 1)).starts_with("File ")
}

/// Code may say "error" without reporting one.
fn is_quoted_code(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    let code = line::body(lines.text(line)).trim_start_matches(['>', ' ']);
    let is_above_caret =
        line > 0 && traits[line - 1].role == Role::Diagnostic && lines.text(line + 1).trim_start() == "^";
    is_under_frame(traits, line)
        || is_above_caret
        || traits[line].indent > 0 && starts_with_any(code, STATEMENTS)
}

/// In TAP, a comment just above a result names the test, whatever its words.
fn names_a_test(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    let is_words = |name: &str| {
        name.starts_with(char::is_lowercase)
            && name.bytes().all(|byte| byte == b' ' || byte.is_ascii_alphabetic())
    };
    traits[line].level == Level::Trouble
        && traits.get(line + 1).is_some_and(|next| matches!(next.role, Role::Passing | Role::Title))
        && lines.text(line).strip_prefix("# ").is_some_and(is_words)
}

/// A failure said twice is one report, and its details belong to the first line.
fn echoes_line_above(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    line > 0
        && traits[line].level == Level::Failure
        && traits[line - 1].level == Level::Failure
        && traits[line].indent > traits[line - 1].indent
        && lines.text(line - 1).contains(lines.text(line).trim_start())
}

/// A sentence with a stack under it tells of trouble, whatever its words.
fn opens_trace(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    if traits[line].role != Role::Text || traits.get(line + 1).is_none_or(|next| next.role != Role::Frame) {
        return false;
    }
    let stands_alone = lines.follows_blank(line)
        || traits[line - 1].role != Role::Frame
            && traits[line - 1].level == Level::Plain
            && traits[line].indent == 0;
    stands_alone
        && line::body(lines.text(line)).split(' ').nth(2).is_some()
        && !lines.text(line).contains("Traceback")
}

/// Tells a diff from a bullet, and "expected" in a pair from the word in passing.
fn has_other_side(lines: Lines<'_>, traits: &[Traits], line: usize) -> bool {
    let symbol = |line: usize| line::body(lines.text(line)).trim_start_matches(['E', ' ']).chars().next();
    let mut near =
        (line.saturating_sub(NEAR)..traits.len().min(line + NEAR + 1)).filter(|&near| near != line);
    match symbol(line) {
        Some('-') => near.any(|near| symbol(near) == Some('+')),
        Some('+') => near.any(|near| symbol(near) == Some('-')),
        _ => near.any(|near| traits[near].role == Role::Comparison),
    }
}
