//! Diffs and commit logs: which commits, which files, how much changed, and the smallest changes whole.

use std::ops::Range;

use super::{Origin, is_mostly_a_report, keep_strays};
use crate::{
    crop,
    document::{Document, starts_with_any},
    tally::{counted, tally, with_counts},
    view::{Style, View},
};

#[derive(Default)]
struct File {
    /// The line that best names it.
    title: usize,
    /// The line that says it is new, deleted, renamed or binary.
    fate: Option<usize>,
    added: usize,
    removed: usize,
}

/// Removed and added lines that touch, which are shown all or not at all.
struct Change {
    file: usize,
    hunk: usize,
    lines: Range<usize>,
}

#[derive(Default)]
struct Changes<'a> {
    /// Each commit's first line and its subject's.
    commits: Vec<(usize, Option<usize>)>,
    authors: Vec<&'a str>,
    files: Vec<File>,
    changes: Vec<Change>,
    strays: Vec<usize>,
}

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    if document.path.is_some() && !origin.shows("diff patch txt") || origin.shows("md") {
        return None;
    }
    if document
        .share(|text| is_one_line_commit(text) || text.trim_matches(['|', '/', '\\', '_', ' ']).is_empty())
        > 0.8
        && document.share(is_one_line_commit) > 0.3
    {
        return Some(newest_first(document));
    }
    let found = Changes::read(document);
    let too_little =
        found.files.is_empty() && found.commits.is_empty() || found.strays.len() * 2 > document.lines.len();
    if too_little || is_mostly_a_report(document, found.strays.iter().copied()) {
        return None;
    }
    let mut view = View::new(document, if found.files.is_empty() { Style::Numbered } else { Style::Gaps });
    keep_strays(&mut view, found.strays.iter().copied());
    found.show(&mut view);
    Some(view)
}

fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_one_line_commit(text: &str) -> bool {
    let commit = text.trim_start_matches(['*', '|', '/', '\\', ' ']).split_once(' ');
    commit.is_some_and(|(hash, subject)| {
        is_hash(hash)
            && matches!(hash.len(), 7..=12 | 40)
            && !hash.starts_with("000")
            && !subject.starts_with(' ')
            && hash.contains(char::is_alphabetic)
    })
}

fn newest_first<'a>(document: &'a Document<'a>) -> View<'a> {
    let mut view = View::new(document, Style::Gaps);
    let is_stray = |&line: &usize| {
        document
            .text(line)
            .trim_start_matches(['*', '|', '/', '\\', ' '])
            .split(' ')
            .next()
            .is_some_and(|word| !word.is_empty() && !is_hash(word))
    };
    keep_strays(&mut view, (0..document.lines.len()).filter(is_stray));
    (0..document.lines.len())
        .take_while(|&line| view.offer(100, [(line, crop::head(&crop::bulk(document.text(line)), 110))]))
        .count();
    view
}

fn is_import(text: &str) -> bool {
    starts_with_any(&text[1..], &["import ", "from ", "use ", "#include"])
}

fn is_spacing(document: &Document<'_>, change: &Change) -> bool {
    let side = |sign: char| {
        change
            .lines
            .clone()
            .filter_map(move |line| document.text(line).strip_prefix(sign))
            .flat_map(str::chars)
            .filter(|c| !c.is_whitespace())
    };
    side('-').eq(side('+'))
}

/// How many old and new lines follow `@@ -1,5 +1,6 @@`.
fn hunk_size(text: &str) -> Option<(usize, usize)> {
    let mut sides = text
        .strip_prefix("@@ -")?
        .split(' ')
        .map(|side| side.split_once(',').map_or(Some(1), |side| side.1.parse().ok()));
    Some((sides.next()??, sides.next()??))
}

impl<'a> Changes<'a> {
    fn read(document: &Document<'a>) -> Self {
        let mut found = Self::default();
        let (mut hunk, mut in_header, mut in_commit) = (None, false, false);
        let mut remaining = (0, 0);
        for (line, text) in document.texts().enumerate() {
            let new_file = text.starts_with("--- ")
                && document.text(line + 1).starts_with("+++ ")
                && document.text(line + 2).starts_with("@@");
            if let (Some(hunk), Some(file)) = (hunk, found.files.last_mut())
                && text.starts_with(['+', '-', ' ', '\\'])
                && !new_file
                && (remaining != (0, 0) || text.starts_with('\\'))
            {
                let (added, removed) = (text.starts_with('+'), text.starts_with('-'));
                remaining = (
                    usize::saturating_sub(remaining.0, usize::from(!added)),
                    usize::saturating_sub(remaining.1, usize::from(!removed)),
                );
                file.added += usize::from(added);
                file.removed += usize::from(removed);
                match found.changes.last_mut() {
                    _ if !added && !removed => {}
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
            if text.starts_with("diff -") || new_file && !in_header {
                found.files.push(File { title: line, ..File::default() });
                (in_header, in_commit) = (true, false);
            } else if let Some(size) = hunk_size(text).filter(|_| !found.files.is_empty()) {
                (hunk, remaining, in_header) = (Some(line), size, false);
            } else if text
                .strip_prefix("commit ")
                .is_some_and(|rest| rest.split(' ').next().is_some_and(is_hash))
            {
                found.commits.push((line, None));
                (in_header, in_commit) = (false, true);
            } else if !(in_header && found.read_file_header(line, text)
                || in_commit && found.read_commit(line, text))
            {
                found.strays.push(line);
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
        if let Some(author) = text.strip_prefix("Author:") {
            self.authors.extend(author.trim().split(" <").next());
        } else if let Some(commit) = self.commits.last_mut().filter(|_| text.starts_with("    ")) {
            commit.1.get_or_insert(line);
        }
        starts_with_any(text, &[" ", "Author", "Date:", "Merge:", "Commit", "Notes:"])
            || text.contains('\t')
            || !text.contains(' ')
    }

    fn show(&self, view: &mut View<'_>) {
        let document = view.document;
        let verbatim = |line: usize| (line, document.text(line).to_owned());
        let cropped = |line: usize| (line, crop::head(&crop::bulk(document.text(line)), 110));
        view.footer(self.totals());
        let allowance = if self.files.is_empty() { 100 } else { 60 };
        let commit = |&(line, subject): &(usize, Option<usize>)| {
            [Some(line), subject].into_iter().flatten().map(cropped)
        };
        let shown = self.commits.iter().take_while(|found| view.offer(allowance, commit(found))).count();
        // A file under a commit that is cut would seem to belong to the one before.
        let horizon = self.commits.get(shown).map_or(usize::MAX, |commit| commit.0);
        for file in self.files.iter().take_while(|file| file.title < horizon) {
            if !view.offer(170, [file.fate, Some(file.title)].into_iter().flatten().map(cropped)) {
                let unseen = self.files.iter().filter(|file| !view.has(file.title)).count();
                view.footer(format!("{} cut", counted(unseen, "more file")));
                break;
            }
            if file.added + file.removed > 0 {
                view.remark(file.title, format!("+{} -{}", file.added, file.removed));
            }
        }
        let mut changes: Vec<_> =
            self.changes.iter().filter(|change| view.has(self.files[change.file].title)).collect();
        let size =
            |change: &Change| change.lines.clone().map(|line| document.text(line).len()).sum::<usize>();
        changes.retain(|change| {
            change.lines.clone().any(|line| document.text(line).contains(char::is_alphanumeric))
        });
        // Spacing and imports go last, however small.
        changes.sort_by_cached_key(|change| {
            (
                is_spacing(document, change)
                    || change.lines.clone().any(|line| is_import(document.text(line))),
                size(change),
            )
        });
        for change in changes.iter().take(300).filter(|change| size(change) < 2_000) {
            let lines = change.lines.clone().map(verbatim);
            view.offer(85, std::iter::once(cropped(change.hunk)).chain(lines));
        }
        for change in changes.iter().rev().take(100) {
            view.offer(95, [cropped(change.hunk)]);
        }
    }

    fn totals(&self) -> String {
        let mut parts = Vec::new();
        if self.commits.len() > 1 {
            parts.push(format!(
                "{} commits: {}",
                self.commits.len(),
                with_counts(&tally(self.authors.iter().copied()), 20)
            ));
        }
        if !self.files.is_empty() || parts.is_empty() {
            let (added, removed) =
                self.files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
            parts.push(format!("{}, lines +{added} -{removed}", counted(self.files.len(), "file diff")));
        }
        parts.join("; ")
    }
}
