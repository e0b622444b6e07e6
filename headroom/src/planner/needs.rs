//! Which old reads and changes the model is likely to need again, and which it cannot.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::view::{Shown, View};
use crate::{ToolKind, conversation::Conversation};

/// How often a turn of a real session edits a file without reading it again. For any other file it is about 1%.
const CHANCE_IF_CHANGED_LAST_TURN: f64 = 0.17;
const CHANCE_IF_CHANGED_TURN_BEFORE: f64 = 0.11;
const CHANCE_IF_HINTED_AT: f64 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    /// Every one of its lines was read again later.
    ReadAgain,
    /// The chance that this turn needs it, and the tokens of all that it would need with it.
    Possible { chance: f64, tokens: u64 },
    /// The running turn's prompt gives its file's name.
    Named,
    /// The running turn is changing its file.
    InUse,
}

const UNLIKELY: Need = Need::Possible { chance: 0.0, tokens: 0 };

/// What the history says of the files that share a name. Calls give a path in full or relative, so only its
/// last parts can be compared.
#[derive(Default)]
struct File<'a> {
    path: &'a str,
    /// The newest result that changes it.
    last_change: Option<usize>,
    /// The newest result that makes the earlier ones needless.
    last_complete: usize,
    /// The tokens of its results from that one on.
    tokens: u64,
}

#[derive(Default)]
struct Files<'a>(FxHashMap<&'a str, Vec<File<'a>>>);

impl<'a> Files<'a> {
    fn get(&mut self, path: &'a str) -> &mut File<'a> {
        let namesakes = self.0.entry(file_name(path)).or_default();
        let at = namesakes.iter().position(|file| is_same_file(file.path, path)).unwrap_or(namesakes.len());
        if at == namesakes.len() {
            namesakes.push(File { path, ..File::default() });
        }
        &mut namesakes[at]
    }
}

/// The need for each result. Those from `first_recent` on are too new to be left out.
pub(super) fn assess(conversation: &Conversation, view: &View, first_recent: usize) -> Vec<Need> {
    let mut files = Files::default();
    for (at, (result, (shown, tokens))) in conversation.results.iter().zip(&view.results).enumerate() {
        for used in &result.files {
            let file = files.get(&used.path);
            if result.kind == ToolKind::Change {
                file.last_change = Some(at);
            }
            // A pointer shows nothing itself, so it is no new read.
            if *shown == Shown::Whole && used.is_complete {
                (file.last_complete, file.tokens) = (at, 0);
            }
            if *shown == Shown::Whole {
                file.tokens += tokens + result.argument_tokens;
            }
        }
    }

    let (words, read_again) = (conversation.words_of_request(), read_again(conversation, view));
    let turns_ago = |at: usize| {
        let message = conversation.results[at].message;
        conversation.turns.iter().rev().take_while(|turn| turn.messages.start > message).take(3).count()
    };
    let need_of = |at: usize| {
        let result = &conversation.results[at];
        if read_again[at] {
            return Need::ReadAgain;
        }
        let mut need = UNLIKELY;
        for used in result.files.iter().filter(|_| !result.has_failed) {
            let file = files.get(&used.path);
            if at < file.last_complete {
                continue;
            }
            let chance = match file.last_change.map(|change| (change, turns_ago(change))) {
                // A turn that has moved on from a file may lose its changes to it, but never its reads.
                Some((change, 0)) if change >= first_recent || result.kind != ToolKind::Change => {
                    return Need::InUse;
                }
                _ if turns_ago(at) > 0 && is_named(&used.path, words) => {
                    need = Need::Named;
                    continue;
                }
                Some((_, 0 | 1)) => CHANCE_IF_CHANGED_LAST_TURN,
                _ if is_hinted_at(&used.path, words) => CHANCE_IF_HINTED_AT,
                Some((_, 2)) => CHANCE_IF_CHANGED_TURN_BEFORE,
                _ => continue,
            };
            if matches!(need, Need::Possible { chance: lower, .. } if lower < chance) {
                need = Need::Possible { chance, tokens: file.tokens };
            }
        }
        need
    };
    (0..conversation.results.len()).map(need_of).collect()
}

/// For each result, whether it is a read whose every line a later read shows again.
fn read_again(conversation: &Conversation, view: &View) -> Vec<bool> {
    let mut later = FxHashMap::<&str, Vec<Range<usize>>>::default();
    let mut pointed_to = FxHashSet::default();
    let mut flags = vec![false; conversation.results.len()];
    for (at, (result, (shown, _))) in conversation.results.iter().zip(&view.results).enumerate().rev() {
        let Some(file) = result.frame.file.as_ref().filter(|_| result.kind == ToolKind::Read) else {
            continue;
        };
        if *shown == Shown::Pointer {
            pointed_to.insert(result.hash);
        }
        if *shown != Shown::Whole {
            continue;
        }
        let ranges = later.entry(&file.path).or_default();
        let covered_to = ranges
            .iter()
            .fold(file.lines.start, |end, range| if range.start <= end { end.max(range.end) } else { end });
        flags[at] = covered_to >= file.lines.end && !pointed_to.contains(&result.hash);
        if !flags[at] {
            let end = if file.reaches_end { usize::MAX } else { file.lines.end };
            ranges.insert(
                ranges.partition_point(|range| range.start < file.lines.start),
                file.lines.start..end,
            );
        }
    }
    flags
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_same_file(a: &str, b: &str) -> bool {
    let parts = |path| str::rsplit(path, ['/', '\\']).take_while(|part| !matches!(*part, "." | ".."));
    a == b || parts(a).zip(parts(b)).all(|(a, b)| a == b)
}

fn is_named(path: &str, words: &FxHashSet<String>) -> bool {
    let name = file_name(path);
    name.contains('.') && words.contains(&name.trim_start_matches('.').to_lowercase())
}

/// People also speak of a file without its extension, and of an `index.ts` by its folder.
fn is_hinted_at(path: &str, words: &FxHashSet<String>) -> bool {
    const KNOWN_BY_FOLDER: [&str; 6] = ["index", "mod", "lib", "main", "__init__", "page"];
    let mut parts = path.rsplit(['/', '\\']);
    let stem =
        parts.next().and_then(|name| name.trim_start_matches('.').split('.').next()).unwrap_or_default();
    let known_as = if KNOWN_BY_FOLDER.contains(&stem) { parts.next().unwrap_or_default() } else { stem };
    words.contains(&known_as.to_lowercase())
}
