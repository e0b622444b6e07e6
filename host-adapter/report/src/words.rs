//! How figures and names are written for people.

use host_adapter::printable;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use crate::amount::Amount;

/// The width of a terminal that has not been resized.
pub(crate) const COLUMNS: usize = 80;
const UNITS: [&str; 4] = ["", "k", "M", "B"];

/// With commas between its thousands.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Such as `950`, `8.5k` and `120M`.
pub(crate) fn tokens(number: f64) -> String {
    let (mut value, mut unit) = (number, 0);
    while value.abs() >= 999.5 && unit + 1 < UNITS.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = usize::from(unit > 0 && value.abs() < 99.95);
    format!("{value:.decimals$}{}", UNITS[unit])
}

/// In cents, with more digits for what would round to none.
pub(crate) fn dollars(value: f64) -> String {
    let (sign, size) = (if value < 0.0 { "-" } else { "" }, value.abs());
    if size > 0.0 && size < 0.005 {
        return format!("{sign}${size:.4}");
    }
    let cents = (size * 100.0).round() as u64;
    format!("{sign}${}.{:02}", grouped(cents / 100), cents % 100)
}

pub(crate) fn money(amount: Amount) -> String {
    let in_tokens = format!("{} tokens", tokens(amount.tokens));
    if amount.tokens == 0.0 {
        dollars(amount.dollars)
    } else if amount.dollars == 0.0 {
        in_tokens
    } else {
        format!("{} and {in_tokens}", dollars(amount.dollars))
    }
}

pub(crate) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.005 { "<1%".into() } else { format!("{}%", (share * 100.0).round() as i64) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        assert_eq!(
            [999.0, 999.6, 99_960.0, 999_600.0, -1500.0].map(tokens),
            ["999", "1.0k", "100k", "1.0M", "-1.5k"]
        );
        assert_eq!([0.0, 0.0012, 0.999, -1234.5].map(dollars), ["$0.00", "$0.0012", "$1.00", "-$1,234.50"]);
        assert_eq!([0.0, 0.001, -0.001, -0.25].map(percent), ["0%", "<1%", "0%", "-25%"]);
    }
}
