//! Token counts without a vocabulary. The ledger scales them by what the provider reports.

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    Break,
    Symbol,
    Wide,
}

fn class(byte: u8) -> Class {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' => Class::Letter,
        b'0'..=b'9' => Class::Digit,
        b' ' | b'\t' => Class::Space,
        b'\n' | b'\r' => Class::Break,
        0x80.. => Class::Wide,
        _ => Class::Symbol,
    }
}

/// Roughly how many tokens `text` takes.
///
/// Tokenizers split where the kind of character changes, so counting runs follows logs, code and prose
/// far more evenly than a fixed number of bytes per token.
pub fn estimate(text: &str) -> u64 {
    let (mut tenths, mut current, mut run) = (0, Class::Space, 0);
    for next in text.bytes().map(class) {
        if next != current {
            tenths += tenths_of_run(current, run, next);
            (current, run) = (next, 0);
        }
        run += 1;
    }
    (tenths + tenths_of_run(current, run, Class::Break)).div_ceil(10)
}

fn tenths_of_run(class: Class, bytes: u64, next: Class) -> u64 {
    match (class, bytes, next) {
        (_, 0, _) => 0,
        (Class::Letter, ..) => 10 + bytes.saturating_sub(6) * 2,
        (Class::Digit, ..) => bytes.div_ceil(3) * 10,
        // One space or symbol usually joins the word after it, but never a number.
        (Class::Space, 1, Class::Digit) => 10,
        (Class::Space, 1, _) => 0,
        (Class::Space, _, Class::Digit) => 20,
        (Class::Symbol, 1, Class::Letter) => 4,
        (Class::Symbol, ..) => 10 + bytes.saturating_sub(2).min(8) * 2 + bytes / 8,
        (Class::Break, ..) => 6 + bytes / 8,
        (Class::Space, ..) => 10 + bytes / 8,
        (Class::Wide, ..) => 3 + bytes * 5 / 2,
    }
}
