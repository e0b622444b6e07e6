//! Numbers as users read them.

const UNITS: [&str; 4] = ["", "k", "M", "B"];

/// A number with commas between its thousands.
pub fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    match number.abs() {
        ..1000 => number.to_string(),
        size => format!("{},{:03}", grouped(number / 1000), size % 1000),
    }
}

/// A count with its noun, such as `1 line` or `2 lines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A large number in few characters, such as `950`, `8.5k` and `120M`.
pub fn abbreviated(number: f64) -> String {
    let (mut value, mut unit) = (number, 0);
    while value.abs() >= 999.5 && unit + 1 < UNITS.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = usize::from(unit > 0 && value.abs() < 99.95);
    format!("{value:.decimals$}{}", UNITS[unit])
}

/// Dollars to the cent, such as `$1.50`. An amount of under a cent has two more digits, such as `$0.0042`.
pub fn dollars(amount: f64) -> String {
    let (sign, size) = (if amount < 0.0 { "-" } else { "" }, amount.abs());
    if size > 0.0 && size < 0.00995 {
        return format!("{sign}${size:.4}");
    }
    let cents = (size * 100.0).round() as u64;
    format!("{sign}${}.{:02}", grouped(cents / 100), cents % 100)
}

/// A share as a whole percentage. One that is above nothing never reads as `0%`.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.005 { "<1%".into() } else { format!("{}%", (share * 100.0).round() as i64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        assert_eq!(
            [999.0, 999.6, 99_960.0, 999_600.0, -1500.0].map(abbreviated),
            ["999", "1.0k", "100k", "1.0M", "-1.5k"]
        );
        assert_eq!([0.0, 0.0012, 0.999, -1234.5].map(dollars), ["$0.00", "$0.0012", "$1.00", "-$1,234.50"]);
        assert_eq!([0.0, 0.001, -0.001, -0.25].map(percent), ["0%", "<1%", "0%", "-25%"]);
        assert_eq!([999, -1000, 1_002_003].map(grouped), ["999", "-1,000", "1,002,003"]);
    }
}
