//! The names in a text that a model is likely to want again once the text is gone.
//!
//! What real sessions copy from old output is mostly a file's name or an identifier. A short list of those
//! costs far less than the request that would fetch one.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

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

struct Sightings {
    first: usize,
    uses: usize,
}

/// The names in `original` that `shown` lacks, within `budget` tokens: the defined and the most used first.
pub(crate) fn missing_from(shown: &str, original: &str, budget: u64) -> Option<String> {
    let is_shown: FxHashSet<_> = words(shown).map(|(_, word)| word).collect();
    let mut names = FxHashMap::<&str, Sightings>::default();
    for (at, word) in words(original) {
        let before =
            original[..at].strip_suffix(' ').and_then(|before| before.rsplit([' ', '\n', '\t']).next());
        let is_defined = before.is_some_and(|before| DEFINERS.contains(&before))
            && opens_a_body(&original[at + word.len()..]);
        if (is_defined || is_compound(word)) && word.len() <= *LENGTHS.end() && !is_shown.contains(word) {
            names.entry(word).or_insert(Sightings { first: at, uses: 0 }).uses +=
                if is_defined { DEFINITION_USES } else { 1 };
        }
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

/// Tells `class Parser:` from the prose "a class of its own".
fn opens_a_body(after_name: &str) -> bool {
    after_name.trim_start_matches(' ').starts_with(['(', '<', '{', ':', '=', ';'])
}

/// Each word with its offset. A file's name is one word with its extension.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    const LONGEST_EXTENSION: usize = 4;
    let bytes = text.as_bytes();
    let run = move |from: usize| {
        bytes[from..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).count()
    };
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
    let bytes = word.trim_matches(['_', '-']).as_bytes();
    let has_hump = bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    LENGTHS.contains(&word.len())
        && (has_hump || bytes.iter().any(|byte| b"_-.".contains(byte)))
        && bytes.iter().filter(|byte| byte.is_ascii_digit()).count() <= MOST_DIGITS
}
