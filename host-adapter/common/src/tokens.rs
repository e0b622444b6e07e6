//! A quick estimate of o200k tokens.

/// Longer texts are estimated from evenly spaced samples.
const EXACT_BYTES: usize = 64 << 10;
const SAMPLES: usize = 64;

/// Costs are in tenths of a token.
const TOKEN: usize = 10;
/// Each letter of a word after this many, and each capital in a row after this many, costs a little more.
const LETTERS_IN_TOKEN: usize = 7;
const CAPITALS_IN_TOKEN: usize = 3;
const FURTHER_LETTER: usize = 2;
const DIGITS_IN_TOKEN: usize = 3;
/// A lone symbol that a word takes into its token, and a line break that joins the symbol or break before it.
const JOINED_SIGN: usize = 3;
const JOINED_BREAK: usize = 1;

/// A byte's cost follows from its neighbours, so a window of bytes is priced at once, as the bits of a number. That
/// has few branches to mispredict, and is several times as fast as walking from word to word.
const WINDOW: usize = 64;
const BEFORE: usize = LETTERS_IN_TOKEN;
const PRICED: usize = WINDOW - BEFORE - DIGITS_IN_TOKEN;

/// For each byte, eight bytes that are 1 or 0: the kinds that [`kinds_in`] tells apart.
static KINDS: [u64; 256] = {
    let (mut kinds, mut at) = ([0; 256], 0);
    while at < kinds.len() {
        let byte = at as u8;
        kinds[at] = u64::from_le_bytes([
            byte.is_ascii_uppercase() as u8,
            byte.is_ascii_alphabetic() as u8,
            byte.is_ascii_digit() as u8,
            (byte == b' ') as u8,
            (byte == b'\t') as u8,
            matches!(byte, b'\n' | b'\r') as u8,
            byte.is_ascii_punctuation() as u8,
            !byte.is_ascii() as u8,
        ]);
        at += 1;
    }
    kinds
};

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

/// Follows the tokenizer's splitting: a word takes the one symbol before it, and digits go in threes.
fn count(bytes: &[u8]) -> usize {
    let opens_with_break = matches!(bytes.first(), Some(b'\n' | b'\r'));
    let mut tenths = if opens_with_break { TOKEN - JOINED_BREAK } else { 0 };
    for start in (0..bytes.len()).step_by(PRICED) {
        let (from, to) = (start.saturating_sub(BEFORE), bytes.len().min(start + WINDOW - BEFORE));
        let priced = ((1 << PRICED.min(to - start)) - 1) << (start - from);
        let (cost, mut long_runs) = price(&bytes[from..to], priced);
        tenths += cost;
        while long_runs != 0 {
            tenths += rest_of_run(&bytes[from + long_runs.trailing_zeros() as usize..]);
            long_runs &= long_runs - 1;
        }
    }
    tenths.div_ceil(TOKEN)
}

/// For each kind of byte, a bit for each place in `window` that has one.
fn kinds_in(window: &[u8]) -> [u64; 8] {
    let mut full = [0; WINDOW];
    full[..window.len()].copy_from_slice(window);
    let mut kinds = [[0; 8]; 8];
    for (eighth, bytes) in full.as_chunks::<8>().0.iter().enumerate().take(window.len().div_ceil(8)) {
        let bits = (0..8).fold(0, |bits, place| bits | KINDS[usize::from(bytes[place])] << place);
        for (kind, bits) in kinds.iter_mut().zip(bits.to_le_bytes()) {
            kind[eighth] = bits;
        }
    }
    kinds.map(u64::from_le_bytes)
}

/// The cost of the `priced` places, and those among them where a run begins whose further cost depends on all of it.
fn price(window: &[u8], priced: u64) -> (usize, u64) {
    let [upper, letter, digit, space, tab, line_break, symbol, wide] = kinds_in(window);
    let (after, before) = (|kind: u64| kind << 1, |kind: u64| kind >> 1);
    let ends_run = |kind: u64, length: usize| (1..length).fold(kind, |run, back| run & kind << back);
    let opens_run =
        |kind: u64, length: usize| (1..length).fold(kind & !after(kind), |run, ahead| run & kind >> ahead);
    let count = |places: u64| (places & priced).count_ones() as usize;

    let blank = space | tab;
    let control = !(letter | digit | blank | line_break | symbol | wide);
    // A capital after a small letter begins a new word.
    let goes_on = letter & after(letter) & (!upper | after(upper));
    let first_symbol = opens_run(symbol, 1) | control;
    let joins_word = first_symbol & before(letter) & !after(space);
    let ends_word = line_break & after(letter | digit);
    let second_blank = after(opens_run(blank, 2));
    let opens_token =
        letter & !goes_on | opens_run(digit, 1) | first_symbol & !joins_word | ends_word | second_blank;

    let further_letters =
        count(ends_run(goes_on, LETTERS_IN_TOKEN)) + count(ends_run(upper, CAPITALS_IN_TOKEN + 1));
    let cost = TOKEN * (count(opens_token) + count(digit & after(blank)))
        + FURTHER_LETTER * further_letters
        + JOINED_SIGN * count(joins_word)
        + JOINED_BREAK * count(line_break & !ends_word);
    (cost, priced & (opens_run(digit, DIGITS_IN_TOKEN + 1) | opens_run(symbol, 3) | opens_run(wide, 1)))
}

/// What the run that `bytes` open with costs, beyond its first byte: of digits, of symbols, or of other scripts.
fn rest_of_run(bytes: &[u8]) -> usize {
    let run = |within: fn(&u8) -> bool| &bytes[..bytes.iter().take_while(|byte| within(byte)).count()];
    if bytes[0].is_ascii_digit() {
        return (run(u8::is_ascii_digit).len() - 1) / DIGITS_IN_TOKEN * TOKEN;
    }
    if bytes[0].is_ascii() {
        let symbols = run(u8::is_ascii_punctuation);
        let changes = symbols.windows(2).filter(|pair| pair[0] != pair[1]).count();
        return changes.saturating_sub(1) * 4 + symbols.len() / 4;
    }
    // A line drawn with one character of three bytes is cheap.
    let wide = run(|byte| !byte.is_ascii());
    let varied = (0..wide.len()).filter(|&at| at < 3 || wide[at] != wide[at - 3]).count();
    5 + varied * 3 + wide.len() / 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_costs_the_same_wherever_a_window_ends_in_it() {
        let samples = [
            ("internationalisation parseHTMLDocument", 7),
            ("1234567  89\t\tx", 9),
            ("a.b .c\");==>\u{1}d\r\n\nend\n", 12),
            ("┌──────┐ été", 6),
        ];
        for (sample, tokens) in samples {
            for offset in 1..2 * WINDOW {
                // Indentation is one token, however deep.
                let text = format!("{} a {sample}", " ".repeat(offset));
                assert_eq!(count(text.as_bytes()) - 2, tokens, "{sample} after {offset}");
            }
        }
    }
}
