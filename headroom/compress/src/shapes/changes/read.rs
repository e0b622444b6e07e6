//! Finds the commits, files and changes in a diff or a log.

use std::ops::Range;

use crate::{
    document::{Document, starts_with_any},
    shapes::commits::{GRAPH, is_hash},
};

#[derive(Default)]
pub(super) struct File {
    /// The line that best names it.
    pub title: usize,
    /// The line that says it is new, deleted, renamed or binary.
    pub fate: Option<usize>,
    pub is_unnamed: bool,
    pub added: usize,
    pub removed: usize,
}

/// Removed and added lines that touch, which are shown all or not at all.
pub(super) struct Change {
    pub file: usize,
    pub hunk: usize,
    pub lines: Range<usize>,
}

#[derive(Default)]
pub(super) struct Changes<'a> {
    /// Each commit's first line and its subject's.
    pub commits: Vec<(usize, Option<usize>)>,
    pub authors: Vec<&'a str>,
    pub files: Vec<File>,
    pub changes: Vec<Change>,
    pub strays: Vec<usize>,
}

fn without_graph(text: &str) -> &str {
    if text.starts_with(['*', '|']) { text.trim_start_matches(GRAPH) } else { text }
}

/// How many old and new lines follow `@@ -1,5 +1,6 @@`, or `3,4c3` in `diff`'s default format.
fn hunk_size(text: &str) -> Option<(usize, usize)> {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        let (old, new) = text.split_once(['a', 'c', 'd'])?;
        let size = |range: &str, absent: char| {
            let (first, last) = range.split_once(',').unwrap_or((range, range));
            let size = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)? as usize + 1;
            Some(if text.contains(absent) { 0 } else { size })
        };
        return Some((size(old, 'a')?, size(new, 'd')?));
    }
    let mut sides = text
        .strip_prefix("@@ -")?
        .split(' ')
        .map(|side| side.split_once(',').map_or(Some(1), |side| side.1.parse().ok()));
    Some((sides.next()??, sides.next()??))
}

impl<'a> Changes<'a> {
    pub fn read(document: &Document<'a>) -> Self {
        let mut found = Self::default();
        let (mut hunk, mut in_header, mut in_commit) = (None, false, false);
        let mut remaining = (0, 0);
        for (line, text) in document.texts().enumerate() {
            let new_file = text.starts_with("--- ")
                && document.text(line + 1).starts_with("+++ ")
                && document.text(line + 2).starts_with("@@");
            if let (Some(hunk), Some(file)) = (hunk, found.files.last_mut())
                && text.starts_with(['+', '-', ' ', '\\', '<', '>'])
                && !new_file
                && (remaining != (0, 0) || text.starts_with('\\'))
            {
                let is_divider = text == "---" && !document.text(hunk).starts_with('@');
                let (added, removed) =
                    (text.starts_with(['+', '>']), text.starts_with(['-', '<']) && !is_divider);
                if !is_divider && !text.starts_with('\\') {
                    remaining = (
                        usize::saturating_sub(remaining.0, usize::from(!added)),
                        usize::saturating_sub(remaining.1, usize::from(!removed)),
                    );
                }
                file.added += usize::from(added);
                file.removed += usize::from(removed);
                match found.changes.last_mut() {
                    _ if !added && !removed && !is_divider => {}
                    Some(change) if change.lines.end == line => change.lines.end += 1,
                    _ => found.changes.push(Change {
                        file: found.files.len() - 1,
                        hunk,
                        lines: line..line + 1,
                    }),
                }
                continue;
            }
            hunk = None;
            if text.starts_with("diff -")
                || text.starts_with("*** ") && document.text(line + 2).starts_with("*****")
                || new_file && !in_header
            {
                found.files.push(File { title: line, ..File::default() });
                (in_header, in_commit) = (true, false);
            } else if let Some(size) = hunk_size(text)
                .filter(|_| text.starts_with('@') || document.text(line + 1).starts_with(['<', '>']))
            {
                // `diff` names no file, and the host may have cut off the name.
                if found.files.is_empty() {
                    found.files.push(File { title: line, is_unnamed: true, ..File::default() });
                }
                (hunk, remaining, in_header) = (Some(line), size, false);
            } else if without_graph(text)
                .strip_prefix("commit ")
                .is_some_and(|rest| rest.split(' ').next().is_some_and(is_hash))
            {
                found.commits.push((line, None));
                (in_header, in_commit) = (false, true);
            } else if !(in_header && found.read_file_header(line, text)
                || in_commit && found.read_commit(line, text))
            {
                found.strays.push(line);
                in_header = false;
            }
        }
        found
    }

    fn read_file_header(&mut self, line: usize, text: &str) -> bool {
        let Some(file) = self.files.last_mut() else { return false };
        if starts_with_any(text, &["new file", "deleted file", "rename from", "Binary files", "new mode"]) {
            file.fate = Some(line);
        } else if starts_with_any(text, &["--- ", "+++ ", "rename to"]) && !text.contains(" /dev/null") {
            file.title = line;
        } else {
            return starts_with_any(text, &["--- ", "+++ ", "index ", "similarity ", "old mode", "copy "]);
        }
        true
    }

    fn read_commit(&mut self, line: usize, text: &'a str) -> bool {
        let (bare, in_graph) =
            (without_graph(text), self.commits.len() > 1 && text.starts_with("  ") || text.starts_with('|'));
        let bare = if in_graph { bare.trim_start() } else { bare };
        let is_header = starts_with_any(
            bare,
            &["Author:", "AuthorDate:", "Date:", "Merge:", "Commit:", "CommitDate:", "Notes:"],
        );
        if let Some(author) = bare.strip_prefix("Author:") {
            self.authors.extend(author.trim().split(" <").next());
        } else if let Some(commit) = self
            .commits
            .last_mut()
            .filter(|_| (in_graph || text.starts_with("    ")) && !is_header && !bare.is_empty())
        {
            commit.1.get_or_insert(line);
        }
        is_header || in_graph || text.starts_with(' ') || text.contains('\t') || !text.contains(' ')
    }
}
