//! A quick estimate of o200k tokens.

/// Longer texts are estimated from evenly spaced samples.
const EXACT_BYTES: usize = 64 << 10;
const SAMPLES: usize = 64;

/// About how many o200k tokens `text` takes. It needs no vocabulary.
pub fn estimate_tokens(text: &str) -> usize {
    let bytes = text.as_bytes();
    if bytes.len() <= EXACT_BYTES {
        return count(bytes);
    }
    let scaled = |part: &[u8]| {
        let sample = &part[..part.len().min(EXACT_BYTES / SAMPLES)];
        count(sample) * part.len() / sample.len()
    };
    bytes.chunks(bytes.len().div_ceil(SAMPLES)).map(scaled).sum()
}

/// Follows the tokenizer's splitting: a word takes the one sign before it, and digits go in threes.
fn count(bytes: &[u8]) -> usize {
    let run = |from: usize, within: fn(&u8) -> bool| bytes[from..].iter().take_while(|b| within(b)).count();
    let (mut at, mut tenths) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let (length, cost) = match byte {
            b'a'..=b'z' | b'A'..=b'Z' => {
                let upper = run(at, u8::is_ascii_uppercase);
                let length = upper + run(at + upper, u8::is_ascii_lowercase);
                (length, 10 + length.saturating_sub(7) * 2 + upper.saturating_sub(3) * 2)
            }
            b'0'..=b'9' => {
                let length = run(at, u8::is_ascii_digit);
                (length, length.div_ceil(3) * 10)
            }
            b' ' | b'\t' => {
                let length = run(at, |b| matches!(b, b' ' | b'\t'));
                let before_digit = bytes.get(at + length).is_some_and(u8::is_ascii_digit);
                (length, (usize::from(length > 1) + usize::from(before_digit)) * 10)
            }
            b'\n' | b'\r' => (1, if at > 0 && !bytes[at - 1].is_ascii_alphanumeric() { 1 } else { 10 }),
            0x80.. => {
                let length = run(at, |b| !b.is_ascii());
                let varied = (at..at + length).filter(|&i| i < at + 3 || bytes[i] != bytes[i - 3]).count();
                (length, 5 + varied * 3 + length / 3)
            }
            _ => {
                let length = run(at, u8::is_ascii_punctuation).max(1);
                let joins_word = length == 1
                    && bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic)
                    && (at == 0 || bytes[at - 1] != b' ');
                let changes = bytes[at..at + length].windows(2).filter(|pair| pair[0] != pair[1]).count();
                (length, if joins_word { 3 } else { 10 + changes.saturating_sub(1) * 4 + length / 4 })
            }
        };
        at += length;
        tenths += cost;
    }
    tenths.div_ceil(10)
}
