//! Which old reads and changes the model is likely to need again, and which it cannot.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{shown::Shown, view::View};
use crate::{
    ToolKind,
    conversation::{Conversation, FileUse, Prose},
};

/// How often a turn of a real session edits a file without reading it again. For any other file it is about 1%.
const CHANCE_IF_CHANGED_LAST_TURN: f64 = 0.17;
const CHANCE_IF_CHANGED_TURN_BEFORE: f64 = 0.11;
const CHANCE_IF_HINTED_AT: f64 = 0.12;
/// All that is this many turns old or older is treated alike.
const TURNS_TOLD_APART: usize = 3;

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
    /// It is the newest text of a document that the model is to follow.
    Followed,
}

const UNLIKELY: Need = Need::Possible { chance: 0.0, tokens: 0 };

/// What the history says of a file.
#[derive(Default)]
struct File<'a> {
    path: &'a str,
    /// The newest result that changes it.
    last_change: Option<usize>,
    /// The newest result that makes the earlier ones needless.
    last_complete: usize,
    /// The tokens of its results from that one on.
    tokens: u64,
    is_followed: bool,
}

/// Calls give a path in full or relative, so only its last parts can be compared.
#[derive(Default)]
struct Files<'a> {
    all: Vec<File<'a>>,
    /// By the name of a file and of its folder. Under no folder's name are all that share a file's name.
    namesakes: FxHashMap<(&'a str, Option<&'a str>), Vec<usize>>,
    /// Each spelling that has been looked up.
    by_path: FxHashMap<&'a str, usize>,
}

impl<'a> Files<'a> {
    fn get(&mut self, path: &'a str) -> &mut File<'a> {
        if let Some(&at) = self.by_path.get(path) {
            return &mut self.all[at];
        }
        let mut parts = last_parts(path);
        let (name, folder) = (parts.next().unwrap_or_default(), parts.next());
        let find =
            |key| self.namesakes.get(&key)?.iter().copied().find(|at| is_same_file(self.all[*at].path, path));
        let at = find((name, folder)).or_else(|| find((name, Some("")))).unwrap_or(self.all.len());
        if at == self.all.len() {
            self.all.push(File { path, ..File::default() });
            for folder in [None, folder.or(Some(""))] {
                self.namesakes.entry((name, folder)).or_default().push(at);
            }
        }
        self.by_path.insert(path, at);
        &mut self.all[at]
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
            file.is_followed = file.is_followed || is_followed(used, conversation);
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
        conversation
            .turns
            .iter()
            .rev()
            .take_while(|turn| turn.messages.start > message)
            .take(TURNS_TOLD_APART)
            .count()
    };
    let need_of = |at: usize| {
        let result = &conversation.results[at];
        if read_again[at] {
            return Need::ReadAgain;
        }
        let mut need = UNLIKELY;
        let used_files = if result.has_failed { &[][..] } else { &result.files };
        for used in used_files {
            let file = files.get(&used.path);
            if at < file.last_complete {
                continue;
            }
            if file.is_followed {
                return Need::Followed;
            }
            let chance = match file.last_change.map(|change| (change, turns_ago(change))) {
                // A turn that has moved on from a file may lose its changes to it, but never its reads.
                Some((change, 0)) if change >= first_recent || result.kind != ToolKind::Change => {
                    return Need::InUse;
                }
                _ if (turns_ago(at) > 0 || result.kind != ToolKind::Change)
                    && is_named(&used.path, words) =>
                {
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
        let (ToolKind::Read, Some(file)) = (result.kind, &result.frame.file) else {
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

fn last_parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).take_while(|part| !matches!(*part, "." | ".."))
}

fn is_same_file(a: &str, b: &str) -> bool {
    a == b || last_parts(a).zip(last_parts(b)).all(|(a, b)| a == b)
}

/// Whether this shows a plan, or a document that any prompt names.
pub(super) fn is_followed(used: &FileUse, conversation: &Conversation) -> bool {
    let Some(Prose::Other) = used.prose else { return used.prose.is_some() };
    conversation.judge_by_prompts(&used.path, |prompts| names_document(prompts, &used.path))
}

fn names_document(prompts: &str, path: &str) -> bool {
    let name = path.split_once("://").map_or(file_name(path), |(_, page)| page.trim_end_matches('/'));
    let stem = name.split('.').next().unwrap_or(name);
    // People write "the README", but "the notes" need not mean `notes.md`.
    let name = if stem.len() > 2 && !stem.contains(char::is_lowercase) { stem } else { name }.to_lowercase();

    let is_in_word = |next: Option<char>| next.is_some_and(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    memchr::memmem::find_iter(prompts.as_bytes(), &name).filter(|at| prompts.is_char_boundary(*at)).any(
        |at| {
            !is_in_word(prompts[..at].chars().next_back())
                && !is_in_word(prompts[at + name.len()..].chars().next())
        },
    )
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
