//! The timestamp that a CI service puts before every line, with the job's and step's names before it.

use crate::text::{first_bytes, has_layout, leading_digits};

const DATE_AND_TIME: &str = "0000-00-00T00:00:00.";
/// GitHub and Azure give seven decimals, which programs' own logs seldom do.
const CI_DECIMALS: usize = 7;
/// Room for a matrix job's name and a step's.
const MAX_LABEL_BYTES: usize = 300;
/// A text is stamped if `MIN_STAMPED` of its first `SAMPLE` lines are.
const SAMPLE: usize = 200;
const MIN_STAMPED: usize = 10;

pub(crate) fn is_stamped(text: &str) -> bool {
    let stamped = text.lines().take(SAMPLE).filter_map(split).filter(|(_, rest)| !rest.is_empty());
    stamped.count() >= MIN_STAMPED
}

/// The label before a line's timestamp, and the text after it.
pub(crate) fn split(line: &str) -> Option<(&str, &str)> {
    if let Some(rest) = after_stamp(line) {
        return Some(("", rest));
    }
    let opening = first_bytes(line, MAX_LABEL_BYTES).split('\r').next()?;
    let mut tabs = memchr::memchr_iter(b'\t', opening.as_bytes());
    tabs.find_map(|tab| Some((&line[..=tab], after_stamp(&line[tab + 1..])?)))
}

fn after_stamp(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('\u{feff}');
    let (is_bracketed, text) = text.strip_prefix('[').map_or((false, text), |text| (true, text));
    if !has_layout(text, DATE_AND_TIME) {
        return None;
    }
    let fraction = &text[DATE_AND_TIME.len()..];
    let decimals = leading_digits(fraction);
    let rest = fraction[decimals..].strip_prefix('Z')?;
    let rest = if is_bracketed {
        rest.strip_prefix(']')?
    } else if has_layout(rest, " 00O") || has_layout(rest, " 00E") {
        // GitLab names the stream.
        return Some(rest[" 00O".len()..].strip_prefix([' ', '+']).unwrap_or(""));
    } else if decimals == CI_DECIMALS {
        rest
    } else {
        return None;
    };
    if rest.trim_end().is_empty() { Some("") } else { rest.strip_prefix(' ') }
}
