//! A leaner layout of a result, from which nothing is missing.
//!
//! The store records only that a result was sent lean, and the text is made again after a restart. So what
//! [`lay_out`] gives must never change: a new layout needs a new kind of form.

use std::fmt::Write;

use crate::{FileView, Output, ToolKind, text};

/// Of a file's lines, those whose number is a multiple of this keep it.
const NUMBERED_EVERY: usize = 10;
const SEPARATORS: [char; 2] = ['/', '\\'];
/// Programs and options whose output is a file's own text, where an escape sequence is content that an edit must match.
const QUOTING_PROGRAMS: [&str; 14] = [
    "cat", "sed", "awk", "nl", "head", "tail", "grep", "rg", "diff", "show", "blame", "-p", "--patch", "bat",
];

/// `output` with sparse line numbers, a shared folder named once, or no colour codes; `None` if none applies.
pub fn lay_out(output: Output<'_>) -> Option<String> {
    match (output.kind, &output.frame.file) {
        (ToolKind::Read, Some(file)) => Some(with_sparse_numbers(output, file)),
        (ToolKind::List | ToolKind::Search, _) => with_folder_once(output),
        (ToolKind::Shell, _) if only_lists_paths(output.subject) => with_folder_once(output),
        (ToolKind::Shell, _) if colour_is_decoration(output.subject) => without_colour(output.text),
        _ => None,
    }
}

/// One short heading stands for the host's wrapping. The call has the path already.
fn with_sparse_numbers(output: Output<'_>, file: &FileView) -> String {
    let name = if file.path == output.subject { file.path.rsplit(SEPARATORS).next() } else { None };
    let extent = if file.reaches_end { ", to its end" } else { "" };
    let mut lean = String::with_capacity(output.text.len());
    let _ = write!(lean, "[[{}{extent}]]", name.unwrap_or(&file.path));
    for (number, line) in file.numbered(output.text) {
        let is_last = number + 1 == file.lines.end;
        lean.push('\n');
        // A line that opens like a number or a note keeps its own number, so that it is not taken for one.
        let is_ambiguous = opens_with_number(line) || line.starts_with("[[");
        if number == file.lines.start || is_last || number.is_multiple_of(NUMBERED_EVERY) || is_ambiguous {
            let _ = write!(lean, "{number}{}", FileView::SEPARATOR);
        }
        lean += line;
    }
    lean.extend(output.frame.notices_in(output.text).flat_map(|notice| ["\n", notice]));
    lean
}

fn opens_with_number(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && rest.starts_with(':')
}

/// Paths stand at the margin, and a search's hits are indented under them.
fn with_folder_once(output: Output<'_>) -> Option<String> {
    let lines: Vec<_> = output.text.split('\n').collect();
    let start = lines.iter().position(|line| line.contains(SEPARATORS))?;
    let end = output.frame.notices.iter().copied().find(|notice| *notice >= start).unwrap_or(lines.len());
    let is_path = |line: &str| line.starts_with(|c: char| !c.is_whitespace()) && !opens_with_number(line);
    let (paths, hits): (Vec<_>, Vec<_>) = lines[start..end]
        .iter()
        .copied()
        .filter(|line| !line.trim().is_empty())
        .partition(|line| !line.starts_with(' '));

    let first = *paths.first()?;
    let folders = first.match_indices(SEPARATORS).map(|(at, _)| &first[..=at]);
    let is_shared = |folder: &&str| paths.iter().all(|path| path.strip_prefix(*folder).is_some_and(is_path));
    let folder = folders.rev().find(is_shared)?;
    // Whatever every hit has before its line's number says nothing.
    let label = hits.first().and_then(|hit| Some(&hit[..hit.find(|c: char| c.is_ascii_digit())?]));
    let is_label =
        |label: &&str| hits.iter().all(|hit| hit.strip_prefix(*label).is_some_and(opens_with_number));
    let label = label
        .filter(is_label)
        .filter(|label| label.trim().chars().all(char::is_alphabetic))
        .unwrap_or_default();

    let heading = format!("[[{} under {folder}]]", text::counted(paths.len(), "path"));
    let bare = lines[start..end]
        .iter()
        .map(|line| line.strip_prefix(folder).or(line.strip_prefix(label)).unwrap_or(line));
    let (before, after) = (lines[..start].iter().copied(), lines[end..].iter().copied());
    Some(before.chain([heading.as_str()]).chain(bare).chain(after).collect::<Vec<_>>().join("\n"))
}

fn only_lists_paths(command: &str) -> bool {
    let runs_another = ["exec", "xargs", " -x", " -X", "printf", ";", "&", "\n"]
        .iter()
        .any(|fragment| command.contains(fragment));
    (command.starts_with("find ") || command.starts_with("fd ")) && !runs_another
}

fn colour_is_decoration(command: &str) -> bool {
    // What follows a pipe quotes another program, not a file.
    let mut sources = command.split([';', '&', '\n']).filter_map(|pipeline| pipeline.split('|').next());
    let is_quoting =
        |word: &str| word.rsplit('/').next().is_some_and(|name| QUOTING_PROGRAMS.contains(&name));
    let quotes_a_file = sources.any(|source| source.split_whitespace().any(is_quoting));
    // A word diff says by colour alone what has changed.
    let is_word_diff = command.contains("color-words") || command.contains("word-diff");
    !is_word_diff && (!quotes_a_file || command.contains("--color"))
}

/// Drops the sequences that set a colour or a style, and no others.
fn without_colour(text: &str) -> Option<String> {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next()?.to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':').strip_prefix('m')
        {
            Some(rest) => plain += rest,
            None => plain.extend(["\x1b[", piece]),
        }
    }
    (plain.len() < text.len()).then_some(plain)
}
