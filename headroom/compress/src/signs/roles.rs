//! The part that a line plays in an output.

use super::{
    FAIL_MARKS, Level, Role, diagnostics,
    places::{self, Place},
    words::Reading,
};
use crate::{
    crop,
    document::{is_number, starts_with_any},
};

#[rustfmt::skip]
const PASS_MARKS: &[&str] = &["✓", "✔", "√", "ok ", "ok\t", "PASS ", "PASS: ", "PASSED ", "--- PASS", "[       OK ]", "(pass)"];
const ANNOUNCEMENTS: &[&str] = &["Subtest: ", "# Subtest: ", "=== RUN", "=== CONT", "=== PAUSE", "[ RUN "];
#[rustfmt::skip]
const SIDES: &[&str] = &[
    "expected", "actual", "received", "left", "right", "got", "want", "found", "required", "but", "wanted", "which",
];

pub(super) fn role(body: &str, reading: &Reading, place: Option<Place<'_>>) -> Role {
    if is_passing(body, reading) {
        Role::Passing
    } else if starts_with_any(body, ANNOUNCEMENTS) {
        Role::Announcement
    } else if !body.contains(char::is_alphanumeric) {
        Role::Decoration
    } else if is_quote(body) && (!reading.shouted || body.contains("│   ")) {
        Role::Quote
    } else if places::is_frame(body, place.is_some()) && !reading.shouted {
        Role::Frame
    } else if diagnostics::message(body, place).is_some() {
        Role::Diagnostic
    } else if is_comparison(body) {
        Role::Comparison
    } else if reading.totals {
        Role::Totals
    } else if reading.level == Level::Plain && is_progress(body) {
        Role::Progress
    } else if is_verdict(body) || is_title(body) {
        Role::Title
    } else {
        Role::Text
    }
}

fn is_passing(body: &str, reading: &Reading) -> bool {
    if starts_with_any(body, PASS_MARKS) {
        return !(reading.totals && reading.level == Level::Failure && body.starts_with("PASS"));
    }
    if !reading.success
        || reading.shouted && !body.ends_with("... ok") && !body.ends_with(": passed")
        || starts_with_any(body, FAIL_MARKS)
    {
        return false;
    }
    let ending = |field: &&str| {
        field.contains(char::is_alphabetic)
            && !field.contains(|c: char| c.is_ascii_digit())
            && *field != "sec"
    };
    let mut fields = body.rsplit(' ').filter(ending);
    let verdict = fields.next().unwrap_or("").trim_matches(['.', '[', ']']);
    // In lower case, only a word set off from the rest is a verdict.
    let is_set_off = || {
        body.rsplit_once(verdict).is_some_and(|(before, _)| {
            [".. ", "..", ": ", "- ", "  ", "\t", "["].iter().any(|joint| before.ends_with(joint))
        })
    };
    body.contains(' ')
        && (matches!(verdict, "OK" | "PASSED" | "PASS" | "Passed")
            || matches!(verdict, "ok" | "passed") && !reading.totals && is_set_off())
}

fn is_quote(body: &str) -> bool {
    let code = body.strip_prefix("> ").unwrap_or(body);
    let rest = code.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(' ');
    // Bars also draw the indentation of numbered code, and the columns of tables.
    rest.starts_with(['|', '│'])
        && (rest.matches(['|', '│']).count() < 3 || rest.len() < code.len() && rest.starts_with("│   "))
        || body.starts_with('❱')
        || body.starts_with(":  ")
}

/// A line such as `- Expected` or `+ actual - expected`.
pub(crate) fn is_legend(text: &str) -> bool {
    let is_side =
        |word: &str| ["expected", "actual", "received"].iter().any(|side| word.eq_ignore_ascii_case(side));
    let mut words =
        text.split([' ', '+', '-']).filter(|word| !word.is_empty() && !is_number(word)).peekable();
    text.trim_start().starts_with(['+', '-']) && words.peek().is_some() && words.all(is_side)
}

fn is_comparison(body: &str) -> bool {
    let body = body
        .strip_prefix("E ")
        .or(body.strip_prefix("= note:"))
        .unwrap_or(body)
        .trim_start_matches(['#', ' ']);
    let body = body.trim_start_matches('$');
    let label = body.split([':', ' ', '-']).next().unwrap_or(body);

    let signed = body
        .strip_prefix(['+', '-'])
        .is_some_and(|rest| !rest.starts_with(['-', '+']) && !rest.starts_with(char::is_alphabetic));
    signed && !body.starts_with("->")
        || is_legend(body)
        || body.len() > label.len()
            && SIDES.iter().any(|side| label.eq_ignore_ascii_case(side))
            && !body.starts_with("Found ")
}

fn is_progress(body: &str) -> bool {
    let drawn = || body.chars().filter(|&c| crop::is_drawn(c)).count() >= 8 && body.contains('/');
    body.contains('%') && ["%|", "==>", "####", "█", "....."].iter().any(|bar| body.contains(bar))
        || !body.is_ascii() && !body.starts_with(['│', '├', '└']) && drawn()
}

/// A failed test's name, under which its details may follow.
fn is_verdict(body: &str) -> bool {
    starts_with_any(body, &["FAIL ", "FAIL: ", "--- FAIL", "not ok ", "[  FAILED  ]"])
        || body.starts_with("ERROR: test")
}

fn is_title(body: &str) -> bool {
    let numbered = body.split_once(") ").is_some_and(|(number, _)| number.len() < 4 && is_number(number));
    numbered
        || body.starts_with("● ")
        || [("__", "__"), ("───", "───"), ("---- ", " ----")]
            .iter()
            .any(|(open, close)| body.starts_with(open) && body.ends_with(close) && body.contains(' '))
}
