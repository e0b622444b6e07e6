//! How figures and names are written for people.

use host_adapter::{abbreviated, dollars, grouped, printable};
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use crate::amount::Amount;

/// The width of a terminal that has not been resized.
pub(crate) const COLUMNS: usize = 80;

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn money(amount: Amount) -> String {
    let in_tokens = format!("{} tokens", abbreviated(amount.tokens));
    if amount.tokens == 0.0 {
        dollars(amount.dollars)
    } else if amount.dollars == 0.0 {
        in_tokens
    } else {
        format!("{} and {in_tokens}", dollars(amount.dollars))
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The user's text on one line of at most `columns`, where a terminal shows it and does not obey it.
pub(crate) fn cut(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns { text } else { format!("{}…", text.unicode_truncate(columns - 1).0) }
}

/// The same for a path or a model's name, whose end says most.
pub(crate) fn cut_start(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns { text } else { format!("…{}", text.unicode_truncate_start(columns - 1).0) }
}
