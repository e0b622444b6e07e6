//! Matches lines against the patterns in `tools`.

use crate::text::{leading_digits, opens_with};

/// How many places are tried for the text after a `{}`, which keeps matching linear.
const MAX_TRIES: usize = 6;

/// Patterns with what each stands for. The first that matches a whole line wins.
pub(super) struct Patterns<T> {
    patterns: Vec<(Vec<Piece>, T)>,
    /// For each first byte of a line, the patterns that may match it, each with the last byte that it needs.
    by_first_byte: Vec<Vec<(u16, Option<u8>)>>,
}

#[derive(Clone, Copy)]
enum Piece {
    Text(&'static str),
    Anything,
    /// Any text without a space.
    Word,
    Number,
}

impl<T: Copy> Patterns<T> {
    pub fn new(groups: &[(T, &[&'static str])]) -> Self {
        let each = groups
            .iter()
            .flat_map(|(value, patterns)| patterns.iter().map(|pattern| (parse(pattern), *value)));
        let patterns: Vec<_> = each.collect();
        let mut by_first_byte = vec![Vec::new(); 256];
        for (index, (pieces, _)) in (0..).zip(&patterns) {
            let bytes = match pieces[0] {
                Piece::Text(text) => text.as_bytes()[0]..=text.as_bytes()[0],
                Piece::Number => b'0'..=b'9',
                Piece::Anything | Piece::Word => 0..=u8::MAX,
            };
            let ending = if let Some(Piece::Text(text)) = pieces.last() { text.bytes().last() } else { None };
            bytes.for_each(|byte| by_first_byte[byte as usize].push((index, ending)));
        }
        Self { patterns, by_first_byte }
    }

    /// What the line stands for, and the number of the pattern that says so.
    pub fn find(&self, line: &str) -> Option<(T, u16)> {
        let (&first, &last) = line.as_bytes().first().zip(line.as_bytes().last())?;
        let candidates = self.by_first_byte[first as usize]
            .iter()
            .filter(|(_, ending)| ending.is_none_or(|ending| ending == last));
        let index = candidates
            .map(|candidate| candidate.0)
            .find(|&index| matches(&self.patterns[index as usize].0, line))?;
        Some((self.patterns[index as usize].1, index))
    }
}

fn parse(mut pattern: &'static str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while !pattern.is_empty() {
        let (piece, length) = if pattern.starts_with("{}") {
            (Piece::Anything, "{}".len())
        } else if pattern.starts_with("{w}") {
            (Piece::Word, "{w}".len())
        } else if pattern.starts_with("{n}") {
            (Piece::Number, "{n}".len())
        } else {
            let length = pattern.find('{').filter(|&at| at > 0).unwrap_or(pattern.len());
            (Piece::Text(&pattern[..length]), length)
        };
        pieces.push(piece);
        pattern = &pattern[length..];
    }
    pieces
}

fn matches(pieces: &[Piece], line: &str) -> bool {
    match pieces {
        [] => line.is_empty(),
        [Piece::Text(text), rest @ ..] => opens_with(line, text) && matches(rest, &line[text.len()..]),
        [Piece::Number, rest @ ..] => {
            leading_digits(line) > 0 && matches(rest, &line[leading_digits(line)..])
        }
        [Piece::Anything] => true,
        [Piece::Word] => !line.contains(' '),

        [Piece::Anything, Piece::Text(end)] => line.ends_with(end),
        [gap, Piece::Text(text), rest @ ..] => {
            let (is_word, mut tries) = (matches!(gap, Piece::Word), 0);
            for (at, byte) in line.bytes().enumerate() {
                if byte == text.as_bytes()[0] && opens_with(&line[at..], text) {
                    if matches(rest, &line[at + text.len()..]) {
                        return true;
                    }
                    tries += 1;
                }
                if is_word && byte == b' ' || tries == MAX_TRIES {
                    break;
                }
            }
            false
        }
        _ => false,
    }
}
