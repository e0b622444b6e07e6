//! What wrappers such as Compose, BuildKit, Ant, Maven and Valgrind put before every line.

use super::tools::{LEVEL_TAGS, TAGS};
use crate::text::{first_bytes, has_layout, is_number, leading_digits, opens_with};

/// A time is looked for this far into a line.
const TIME_REACH: usize = 48;
/// Longer than a service's or a task's name.
const MAX_NAME_BYTES: usize = 48;

/// Whether the line opens with a time, and the line without its prefixes.
pub(super) fn strip(text: &str) -> (bool, &str) {
    let rest = without_source(text).unwrap_or(text);
    let opening = first_bytes(rest, TIME_REACH);
    let is_clock =
        |colon: usize| colon > 0 && opening.get(colon - 1..).is_some_and(|time| has_layout(time, "0:00:00"));
    let is_timed = memchr::memchr_iter(b':', opening.as_bytes()).any(is_clock);
    let rest = if is_timed { without_time(rest).unwrap_or(rest) } else { rest };
    (is_timed, without_tag(rest).unwrap_or(rest))
}

fn without_time(text: &str) -> Option<&str> {
    fn after_stamp(text: &str) -> Option<&str> {
        let length =
            text.bytes().take_while(|byte| byte.is_ascii_digit() || b"-:.,/TZ+[]".contains(byte)).count();
        if length >= "00:00:00".len() { text[length..].strip_prefix(' ') } else { None }
    }
    let rest = after_stamp(text)?;
    // The date may stand apart from the time.
    Some(after_stamp(rest).unwrap_or(rest))
}

/// Drops the name of the service, build step or task that printed the line.
fn without_source(text: &str) -> Option<&str> {
    if let Some(numbered) = text.strip_prefix('#').filter(|rest| leading_digits(rest) > 0) {
        // BuildKit gives the step's number and the seconds since it began. A debugger's frames have no decimals.
        let rest = numbered[leading_digits(numbered)..].strip_prefix(' ')?;
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let is_seconds =
            first.split_once('.').is_some_and(|(whole, part)| is_number(whole) && is_number(part));
        return if is_seconds { Some(after) } else { rest.starts_with('[').then_some(rest) };
    }
    let trimmed = text.trim_ascii_start();
    let name_end =
        trimmed.bytes().take(MAX_NAME_BYTES).position(|byte| byte == b' ').unwrap_or(trimmed.len());
    let (name, rest) = trimmed.split_at(name_end);
    let is_indented = trimmed.len() < text.len();
    let is_task = match name.as_bytes() {
        [b'[', task @ .., b']'] => is_indented && task.iter().all(u8::is_ascii_lowercase),
        [.., b':'] => !is_indented && is_package_task(name),
        _ => false,
    };
    if is_task {
        return Some(rest.strip_prefix(' ').unwrap_or(rest));
    }
    if text.starts_with(char::is_alphabetic) { rest.trim_ascii_start().strip_prefix("| ") } else { None }
}

/// As in `@shop/web:test:`.
fn is_package_task(name: &str) -> bool {
    !name.contains('.') && name.split_once(':').is_some_and(|(_, task)| task.starts_with(char::is_lowercase))
}

fn without_tag(text: &str) -> Option<&str> {
    if text == "E" {
        return Some("");
    }
    if let Some(tag) = LEVEL_TAGS.iter().find(|tag| opens_with(text, tag)) {
        return Some(&text[tag.len()..]);
    }
    let rest = match text.trim_start().chars().next()? {
        '│' | '|' => without_box(text.trim_start())?,
        '=' => text.strip_prefix("==")?.split_once("==").filter(|(process, _)| is_number(process))?.1,
        '[' | 'n' | '#' => TAGS.iter().find_map(|tag| text.strip_prefix(tag))?,
        _ => return None,
    };
    if rest.is_empty() { Some("") } else { rest.strip_prefix(' ') }
}

/// Drops the sides of a box around a message, but not the margin beside quoted code.
fn without_box(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['│', '|'])?;
    if let Some(inner) = rest.strip_suffix('│')
        && (inner.starts_with("  ") || inner.starts_with(" ❱") || !inner.contains('│'))
    {
        return Some(inner.trim_end());
    }
    let is_message = !rest.starts_with("  ")
        && !rest.trim_start().starts_with(['^', '~', '|', '│', '_'])
        && rest.matches(['|', '│']).count() < 2;
    (is_message || rest.trim_start().starts_with("File \"")).then_some(rest)
}
