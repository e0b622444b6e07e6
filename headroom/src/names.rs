//! The names in a text that a model is likely to want again once the text is gone.
//!
//! What real sessions copy from old output is mostly a file's name or an identifier. A short list of those
//! costs far less than the request that would fetch one.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::text;

/// Shorter names are easily guessed, and longer ones are data.
const LENGTHS: std::ops::RangeInclusive<usize> = 8..=64;
/// The words that introduce a definition in common languages.
const DEFINERS: [&str; 14] = [
    "fn",
    "def",
    "func",
    "function",
    "class",
    "struct",
    "enum",
    "trait",
    "interface",
    "type",
    "const",
    "static",
    "let",
    "var",
];

/// A definition counts as this many uses.
const DEFINITION_USES: usize = 4;

/// A table, since testing each range of bytes in turn is mispredicted all through a text.
static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-');
        byte += 1;
    }
    table
};

struct Sightings {
    first: usize,
    uses: usize,
}

/// The names in `original` that `shown` lacks, within `budget` tokens: the defined and the most used first.
pub(crate) fn missing_from(shown: &str, original: &str, budget: u64) -> Option<String> {
    let mut names = FxHashMap::<&str, Sightings>::default();
    for (at, word) in words(original).filter(|(_, word)| word.len() <= *LENGTHS.end()) {
        let is_defined = opens_a_body(&original[at + word.len()..]) && follows_definer(&original[..at]);
        if is_defined || is_compound(word) {
            names.entry(word).or_insert(Sightings { first: at, uses: 0 }).uses +=
                if is_defined { DEFINITION_USES } else { 1 };
        }
    }
    for (_, word) in words(shown) {
        names.remove(word);
    }
    let mut ranked: Vec<_> = names.into_iter().collect();
    ranked.sort_unstable_by_key(|(_, seen)| (Reverse(seen.uses), seen.first));
    let (mut listed, mut spent) = (Vec::new(), 0);
    for (name, _) in ranked {
        spent += text::tokens(name);
        if spent > budget {
            break;
        }
        listed.push(name);
    }
    (!listed.is_empty()).then(|| listed.join(" "))
}

fn follows_definer(before: &str) -> bool {
    let Some(before) = before.as_bytes().strip_suffix(b" ") else { return false };
    let ends_with = |definer: &&str| {
        let rest = before.strip_suffix(definer.as_bytes());
        rest.is_some_and(|rest| matches!(rest.last(), None | Some(b' ' | b'\n' | b'\t')))
    };
    DEFINERS.iter().any(ends_with)
}

/// Tells `class Parser:` from the prose "a class of its own".
fn opens_a_body(after_name: &str) -> bool {
    matches!(after_name.bytes().find(|byte| *byte != b' '), Some(b'(' | b'<' | b'{' | b':' | b'=' | b';'))
}

/// Each word with its offset. A file's name is one word with its extension.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const LONGEST_EXTENSION: usize = 4;
    let bytes = text.as_bytes();
    let run =
        move |from: usize| bytes[from..].iter().take_while(|byte| IS_IN_WORD[usize::from(**byte)]).count();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|byte| byte.is_ascii_alphabetic() || *byte == b'_')?;
        at = start + run(start);
        if bytes.get(at) == Some(&b'.') {
            let extension = &bytes[at + 1..at + 1 + run(at + 1)];
            let is_call = bytes.get(at + 1 + extension.len()) == Some(&b'(');
            if (1..=LONGEST_EXTENSION).contains(&extension.len())
                && extension.iter().all(u8::is_ascii_lowercase)
                && !is_call
            {
                at += 1 + extension.len();
            }
        }
        Some((start, &text[start..at]))
    })
}

/// Whether `word` is made of several, as `retryQueue`, `retry_queue` and `queue.rs` are. Ids and digests are not.
fn is_compound(word: &str) -> bool {
    const MOST_DIGITS: usize = 2;
    if !LENGTHS.contains(&word.len()) {
        return false;
    }
    let bytes = word.trim_matches(['_', '-']).as_bytes();
    let has_hump = bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    (has_hump || bytes.iter().any(|byte| matches!(byte, b'_' | b'-' | b'.')))
        && bytes.iter().filter(|byte| byte.is_ascii_digit()).count() <= MOST_DIGITS
}
