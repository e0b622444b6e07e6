//! The part that a line plays in an output.

use super::{
    Level, Role, diagnostics,
    places::{self, Place},
    tools::{FAIL_MARKS, ROLES, SIDES},
    words::Reading,
};
use crate::text::{is_drawn, is_number, is_wordless, starts_with_any, starts_with_digit};

/// Banners' styles are numbered after those of the tools' patterns.
const FIRST_BANNER_STYLE: u16 = 1_000;
const BANNER_SYMBOLS: [char; 8] = ['=', '-', '#', '*', '~', '>', '━', '═'];
/// Two symbols may be an option or a comment.
const MIN_BANNER_SYMBOLS: usize = 3;
/// Fewer drawn characters may be the branches of a tree.
const MIN_BAR_CELLS: usize = 8;
/// A table's row has at least this many bars, and a margin fewer.
const TABLE_ROW_BARS: usize = 3;

/// The role, and the style if it is a heading.
pub(super) fn role(body: &str, reading: &Reading, place: Option<Place<'_>>) -> (Role, u16) {
    if is_wordless(body) {
        return (Role::Decoration, 0);
    }
    match ROLES.find(body) {
        // `PASS 3, FAIL 1` is a total.
        Some((Role::Passing, _))
            if reading.has_totals && reading.level == Level::Failure && body.starts_with("PASS") => {}
        Some((Role::Step, _)) if reading.level > Level::Plain => {}
        Some((Role::Quote, _)) if reading.is_shouted && !body.contains("\t ") => {}
        Some((Role::Title, _)) if reading.has_totals && body.ends_with(" FAILED") => {}
        Some((Role::Announcement, _)) if closing_result(body, reading).is_some() => {}
        Some(found) => return found,
        None => {}
    }
    let role = role_by_layout(body, reading, place);
    match banner_style(body) {
        Some(style) if role == Role::Text => (Role::Heading, style),
        _ => (role, 0),
    }
}

fn role_by_layout(body: &str, reading: &Reading, place: Option<Place<'_>>) -> Role {
    if let Some(role) = closing_result(body, reading) {
        role
    } else if is_quote(body) && (!reading.is_shouted || body.contains("│   ")) {
        Role::Quote
    } else if places::is_frame(body, place.is_some()) && (!reading.is_shouted || body.starts_with("at ")) {
        Role::Frame
    } else if diagnostics::message(body, place).is_some() {
        Role::Diagnostic
    } else if is_comparison(body) {
        Role::Comparison
    } else if reading.has_totals {
        Role::Totals
    } else if reading.level == Level::Plain && is_progress(body) {
        Role::Progress
    } else {
        Role::Text
    }
}

/// Words after a run of one symbol, as in `===== #101` or `--- comments ---`.
fn banner_style(body: &str) -> Option<u16> {
    let style = BANNER_SYMBOLS.iter().position(|&symbol| body.starts_with(symbol))?;
    let symbol = BANNER_SYMBOLS[style];
    let is_open = body.chars().take_while(|&c| c == symbol).count() >= MIN_BANNER_SYMBOLS;
    // Unclosed, these open a diff's header, an arrow or a crash report.
    let needs_closing = matches!(symbol, '-' | '*');
    (is_open && (!needs_closing || body.ends_with(symbol))).then_some(FIRST_BANNER_STYLE + style as u16)
}

/// A line whose last word, apart from timings, is a test's result.
fn closing_result(body: &str, reading: &Reading) -> Option<Role> {
    if !reading.tells_success && !reading.tells_skip
        || reading.is_negated
        || starts_with_any(body, FAIL_MARKS)
    {
        return None;
    }
    if !reading.has_totals && (body.contains(" SKIPPED") || body.contains(" XFAIL")) {
        return Some(Role::Skipped);
    }
    // A test may be named after an error, which only these endings make certain.
    if reading.is_shouted && !body.ends_with("... ok") && !body.ends_with(": passed") {
        return None;
    }
    let is_word = |field: &&str| {
        field.contains(char::is_alphabetic)
            && !field.contains(|c: char| c.is_ascii_digit())
            && *field != "sec"
    };
    let last = body.rsplit(' ').find(is_word)?.trim_matches(['.', '[', ']']);
    let last = last.rsplit("...").next()?;
    if !body.contains([' ', '.']) {
        return None;
    }
    let (before, _) = body.rsplit_once(last)?;
    // In lower case, only a word set off from the rest is a result.
    let is_set_off = ["..", ".. ", ": ", "- ", "  ", "\t", "["].iter().any(|joint| before.ends_with(joint));
    let passes = matches!(last, "OK" | "PASSED" | "PASS" | "Passed")
        || matches!(last, "ok" | "passed") && !reading.has_totals && is_set_off;
    passes.then_some(Role::Passing)
}

fn is_quote(body: &str) -> bool {
    let code = body.strip_prefix("> ").or(body.strip_prefix(">>> ")).unwrap_or(body);
    let rest = code.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(' ');
    // Bars also draw the indentation of numbered code, and the columns of tables.
    let has_margin = rest.starts_with(['|', '│'])
        && (rest.matches(['|', '│']).count() < TABLE_ROW_BARS
            || rest.len() < code.len() && rest.starts_with("│   "));
    // A compiler's suggested edit.
    let is_edit = rest.len() < code.len()
        && starts_with_any(rest, &["- ", "+ ", "~ "])
        && rest.ends_with([';', '{', '}', ',']);
    let is_listed =
        body.trim_start_matches("=> ").split_once(":  ").is_some_and(|(number, _)| is_number(number));
    has_margin
        || is_edit
        || is_listed && !body.contains("0x")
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
    let body = body.strip_prefix("E ").or(body.strip_prefix("= note:")).unwrap_or(body);
    let body = body.trim_start_matches(['#', ' ']).trim_start_matches('$');
    if let Some(rest) = body.strip_prefix(['+', '-']) {
        return !rest.starts_with(['-', '+', '>']) && !rest.starts_with(char::is_alphabetic)
            || is_legend(body);
    }
    let label = body.split([':', ' ', '-']).next().unwrap_or(body);
    body.len() > label.len()
        && SIDES.iter().any(|side| label.eq_ignore_ascii_case(side))
        && !body.starts_with("Found ")
}

fn is_progress(body: &str) -> bool {
    if body.contains('%') && ["%|", "==>", "####", "█", "....."].iter().any(|bar| body.contains(bar)) {
        return true;
    }
    !body.is_ascii()
        && !body.starts_with(['│', '├', '└'])
        && body.split('/').skip(1).any(starts_with_digit)
        && body.chars().filter(|&c| is_drawn(c)).count() >= MIN_BAR_CELLS
}
