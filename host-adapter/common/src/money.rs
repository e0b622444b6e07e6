//! Amounts of money as users read them.

/// Dollars to the cent, such as `$1.50`. An amount of under a cent keeps two digits, such as `$0.0042`.
pub fn dollars(amount: f64) -> String {
    let size = amount.abs();
    let sign = if amount < 0.0 { "-" } else { "" };
    if size > 0.0 && size < 0.00995 { format!("{sign}${size:.4}") } else { format!("{sign}${size:.2}") }
}
