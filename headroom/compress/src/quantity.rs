//! Reads a cell such as `12`, `3e-12`, `1.2G` or `2d4h` as a size that can be compared with others.

use crate::text::{leading_digits, starts_with_digit};

/// Only quantities of one dimension can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dimension {
    Number,
    Percent,
    Time,
    Bytes,
}

#[derive(Clone, Copy)]
pub(crate) struct Quantity {
    pub value: f64,
    pub dimension: Dimension,
}

const KIB: f64 = 1024.0;
const DAY: f64 = 86_400.0;

pub(crate) fn read(cell: &str) -> Option<Quantity> {
    let (number, rest) = split_number(cell.strip_prefix('$').unwrap_or(cell))?;
    let rest = rest.strip_prefix(' ').unwrap_or(rest);
    let (unit, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
    let (dimension, scale) = unit_of(unit)?;
    if rest.is_empty() {
        return Some(Quantity { value: number * scale, dimension });
    }
    // A duration may go on in smaller units.
    if dimension != Dimension::Time {
        return None;
    }
    let (smaller, unit) = split_number(rest)?;
    let (_, smaller_scale) = unit_of(unit).filter(|unit| unit.0 == Dimension::Time)?;
    Some(Quantity { value: number * scale + smaller * smaller_scale, dimension })
}

fn split_number(text: &str) -> Option<(f64, &str)> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !starts_with_digit(unsigned.strip_prefix('.').unwrap_or(unsigned)) {
        return None;
    }
    // Digits that are padded with zeros are a code, and may not be decimal.
    if unsigned.starts_with("000") {
        return None;
    }
    let mut rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
        if starts_with_digit(digits) {
            rest = &digits[leading_digits(digits)..];
        }
    }
    let number: f64 = text[..text.len() - rest.len()].parse().ok()?;
    number.is_finite().then_some((number, rest))
}

fn unit_of(unit: &str) -> Option<(Dimension, f64)> {
    use Dimension::{Bytes, Number, Percent, Time};
    Some(match unit {
        "" => (Number, 1.0),
        "%" => (Percent, 1.0),
        "ns" => (Time, 1e-9),
        "us" | "µs" => (Time, 1e-6),
        "ms" => (Time, 1e-3),
        "s" | "sec" => (Time, 1.0),
        "m" | "min" => (Time, 60.0),
        "h" => (Time, 3_600.0),
        "d" => (Time, DAY),
        "w" => (Time, 7.0 * DAY),
        "y" => (Time, 365.0 * DAY),
        "B" => (Bytes, 1.0),
        "k" | "kB" | "KB" => (Bytes, 1e3),
        "MB" => (Bytes, 1e6),
        "GB" => (Bytes, 1e9),
        "TB" => (Bytes, 1e12),
        "K" | "Ki" | "KiB" => (Bytes, KIB),
        "M" | "Mi" | "MiB" => (Bytes, KIB.powi(2)),
        "G" | "Gi" | "GiB" => (Bytes, KIB.powi(3)),
        "T" | "Ti" | "TiB" => (Bytes, KIB.powi(4)),
        _ => return None,
    })
}
