//! What a recorded model copied from its context, and so would have had to look up had it been left out.

use std::collections::HashSet;

use super::wire::{Wire, values_of};
use crate::{Dialect, Message, Part, ToolStatus};

/// Anything shorter could be written without having been seen.
const SHORTEST_LINE: usize = 16;
const SHORTEST_NAME: usize = 8;
const LONGEST_EXTENSION: usize = 4;

#[derive(Default)]
pub(super) struct Lookups {
    pub count: u64,
    fetched: HashSet<String>,
}

impl Lookups {
    /// Whether `reply` copies anything that the request has lost, and that no earlier lookup has fetched.
    pub fn is_needed(&mut self, reply: &Message, request: &Wire, dialect: &dyn Dialect) -> bool {
        let mut copied = HashSet::new();
        for part in &reply.parts {
            let Part::Tool(tool) = part else { continue };
            copied.extend(compound_names(&values_of(&tool.input)).map(str::to_owned));
            if tool.status != ToolStatus::Completed {
                continue;
            }
            for change in dialect.changes(&tool.name, &tool.input) {
                let matched = change.removed.lines().chain(change.context.lines()).map(str::trim);
                copied.extend(matched.filter(|line| line.len() >= SHORTEST_LINE).map(str::to_owned));
            }
        }
        copied.retain(|text| !self.fetched.contains(text) && request.has_lost(text));
        let is_needed = !copied.is_empty();
        self.count += u64::from(is_needed);
        self.fetched.extend(copied);
        is_needed
    }
}

/// The words that are made of several, such as `retryQueue`, `retry_queue` and `settings.json`.
fn compound_names(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let is_compound = |name: &&str| {
        let bytes = name.as_bytes();
        bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            || bytes[1..bytes.len() - 1].iter().any(|byte| b"_-.".contains(byte))
    };
    let names = text.split(move |c| !is_in_name(c) && c != '.').flat_map(|dotted| {
        let starts = [0].into_iter().chain(dotted.match_indices('.').map(|(at, _)| at + 1));
        starts.filter_map(move |start| {
            let rest = dotted[start..].trim_start_matches(|c: char| c.is_numeric() || c == '-');
            let mut words = rest.split('.');
            let stem = words.next().filter(|stem| stem.len() >= SHORTEST_NAME)?;
            let is_extension = |word: &&str| {
                (1..=LONGEST_EXTENSION).contains(&word.len())
                    && word.bytes().all(|byte| byte.is_ascii_lowercase())
            };
            Some(
                &rest[..stem.len()
                    + words.next().filter(is_extension).map_or(0, |extension| 1 + extension.len())],
            )
        })
    });
    names.filter(is_compound)
}
