//! Finds the commits, files and changes in a diff or a log.

use std::ops::Range;

use crate::{
    document::Lines,
    recognise::commits::GRAPH,
    text::{is_hash, starts_with_any, starts_with_digit},
};

const FATES: &[&str] = &["new file", "deleted file", "rename from", "Binary files", "new mode"];
const FILE_HEADERS: &[&str] = &["--- ", "+++ ", "index ", "similarity ", "old mode", "copy "];
const COMMIT_HEADERS: &[&str] =
    &["Author:", "AuthorDate:", "Date:", "Merge:", "Commit:", "CommitDate:", "Notes:"];
/// A test runner's lines that would pass for removed ones, after a diff that was cut short.
const TEST_RESULTS: &[&str] = &["--- FAIL: ", "--- PASS: ", "--- SKIP: "];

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
pub(super) struct Commit {
    pub line: usize,
    pub subject: Option<usize>,
    /// The line that counts its files and changed lines.
    pub totals: Option<usize>,
    /// The lines that each name one of its files.
    pub files: Vec<usize>,
}

/// A hunk's header, and how many old and new lines are still to come.
struct Hunk {
    line: usize,
    old: usize,
    new: usize,
    has_change: bool,
}

#[derive(Default)]
enum Place {
    #[default]
    Outside,
    Commit,
    FileHeader,
    Hunk(Hunk),
}

#[derive(Default)]
pub(super) struct Diff<'a> {
    pub commits: Vec<Commit>,
    pub authors: Vec<&'a str>,
    pub files: Vec<File>,
    pub changes: Vec<Change>,
    /// For each line, whether it is part of the diff.
    pub belongs: Vec<bool>,
    /// How many hunks have a change and the lines that their header announces, and how many do not.
    pub sound_hunks: usize,
    pub unsound_hunks: usize,
    place: Place,
}

fn without_graph(text: &str) -> &str {
    if text.starts_with(['*', '|']) { text.trim_start_matches(GRAPH) } else { text }
}

/// How many old and new lines follow `@@ -1,5 +1,6 @@`, or `3,4c3` in `diff`'s default format.
fn hunk_size(text: &str, next: &str) -> Option<(usize, usize)> {
    if starts_with_digit(text) && next.starts_with(['<', '>']) {
        let (old, new) = text.split_once(['a', 'c', 'd'])?;
        let size = |range: &str, absent: char| {
            let (first, last) = range.split_once(',').unwrap_or((range, range));
            let size = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)? as usize + 1;
            Some(if text.contains(absent) { 0 } else { size })
        };
        return Some((size(old, 'a')?, size(new, 'd')?));
    }
    let size = |side: &str| side.split_once(',').map_or(Some(1), |side| side.1.parse().ok());
    let mut sides = text.strip_prefix("@@ -")?.split(' ').map(size);
    Some((sides.next()??, sides.next()??))
}

fn opens_file(lines: Lines<'_>, line: usize) -> bool {
    lines.text(line).starts_with("--- ")
        && lines.text(line + 1).starts_with("+++ ")
        && lines.text(line + 2).starts_with("@@")
}

impl<'a> Diff<'a> {
    pub fn read(lines: Lines<'a>) -> Self {
        let mut diff = Self::default();
        for line in 0..lines.len() {
            let is_in_hunk = diff.read_hunk_line(lines, line);
            if !is_in_hunk {
                diff.judge_hunk(false);
            }
            let belongs = is_in_hunk || diff.read_other_line(lines, line);
            if !belongs {
                diff.place = Place::Outside;
            }
            diff.belongs.push(belongs);
        }
        diff.judge_hunk(true);
        diff
    }

    /// Counts the hunk that has just ended, if any. One that `ends_text` may only have been cut short.
    fn judge_hunk(&mut self, ends_text: bool) {
        let Place::Hunk(Hunk { old, new, has_change, .. }) = self.place else { return };
        if has_change && old == 0 && new == 0 {
            self.sound_hunks += 1;
        } else if !has_change || !ends_text {
            self.unsound_hunks += 1;
        }
    }

    fn read_hunk_line(&mut self, lines: Lines<'_>, line: usize) -> bool {
        let (Place::Hunk(hunk), Some(file)) = (&mut self.place, self.files.last_mut()) else { return false };
        let text = lines.text(line);
        // An unchanged line that is empty is one space, and so was taken for blank.
        let blanks = lines.blanks_before(line);
        (hunk.old, hunk.new) = (hunk.old.saturating_sub(blanks), hunk.new.saturating_sub(blanks));
        if text.starts_with("\\ ") {
            return true;
        }
        let is_unified = lines.text(hunk.line).starts_with('@');
        let [plus, minus] = if is_unified { ['+', '-'] } else { ['>', '<'] };
        let is_added = text.starts_with(plus) && hunk.new > 0;
        let is_removed = text.starts_with(minus)
            && hunk.old > 0
            && !opens_file(lines, line)
            && !starts_with_any(text, TEST_RESULTS);
        let is_unchanged = is_unified && text.starts_with(' ') && hunk.old > 0 && hunk.new > 0;
        let is_divider = !is_unified && text == "---" && hunk.new > 0;
        hunk.old -= usize::from(is_removed || is_unchanged);
        hunk.new -= usize::from(is_added || is_unchanged);
        file.added += usize::from(is_added);
        file.removed += usize::from(is_removed);
        if !(is_added || is_removed || is_divider) {
            return is_unchanged;
        }
        hunk.has_change = true;
        match self.changes.last_mut() {
            Some(change) if change.lines.end == line && blanks == 0 => change.lines.end += 1,
            _ => self.changes.push(Change {
                file: self.files.len() - 1,
                hunk: hunk.line,
                lines: line..line + 1,
            }),
        }
        true
    }

    fn read_other_line(&mut self, lines: Lines<'a>, line: usize) -> bool {
        let text = lines.text(line);
        let opens_context_diff = text.starts_with("*** ") && lines.text(line + 2).starts_with("*****");
        let commit = without_graph(text).strip_prefix("commit ").and_then(|rest| rest.split(' ').next());
        if text.starts_with("diff -")
            || opens_context_diff
            || opens_file(lines, line) && !matches!(self.place, Place::FileHeader)
        {
            self.files.push(File { title: line, ..File::default() });
            self.place = Place::FileHeader;
        } else if let Some((old, new)) = hunk_size(text, lines.text(line + 1)) {
            // `diff` names no file, and the host may have cut off the name.
            if self.files.is_empty() {
                self.files.push(File { title: line, is_unnamed: true, ..File::default() });
            }
            self.place = Place::Hunk(Hunk { line, old, new, has_change: false });
        } else if commit.is_some_and(is_hash) {
            self.commits.push(Commit { line, ..Commit::default() });
            self.place = Place::Commit;
        } else {
            return match self.place {
                Place::FileHeader => self.read_file_header(line, text),
                Place::Commit => self.read_commit(line, text),
                _ => false,
            };
        }
        true
    }

    fn read_file_header(&mut self, line: usize, text: &str) -> bool {
        if starts_with_any(text, TEST_RESULTS) {
            return false;
        }
        let Some(file) = self.files.last_mut() else {
            return false;
        };
        if starts_with_any(text, FATES) {
            file.fate = Some(line);
        } else if starts_with_any(text, &["--- ", "+++ ", "rename to"]) && !text.contains(" /dev/null") {
            file.title = line;
        } else {
            return starts_with_any(text, FILE_HEADERS);
        }
        true
    }

    fn read_commit(&mut self, line: usize, text: &'a str) -> bool {
        let is_in_graph = self.commits.len() > 1 && text.starts_with("  ") || text.starts_with('|');
        let bare = without_graph(text).trim_start();
        let Some(commit) = self.commits.last_mut() else { return false };
        let is_totals =
            starts_with_digit(bare) && (bare.contains(" file changed") || bare.contains(" files changed"));
        if starts_with_any(bare, COMMIT_HEADERS) && !text.starts_with("    ") {
            self.authors
                .extend(bare.strip_prefix("Author:").and_then(|author| author.trim().split(" <").next()));
        } else if is_totals {
            commit.totals = Some(line);
        } else if (is_in_graph || text.starts_with("    ")) && !bare.is_empty() {
            commit.subject.get_or_insert(line);
        } else if text.starts_with(' ')
            || text.contains('\t')
            || !text.contains(' ') && text.contains(['.', '/'])
        {
            commit.files.push(line);
        } else {
            return bare.is_empty() || !text.contains(' ') && text.contains(char::is_lowercase);
        }
        true
    }
}
