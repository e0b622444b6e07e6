//! Diffs and commit logs: which commits, which files, how much changed, and the smallest changes whole.

mod read;

use read::{Change, Changes};

use super::{Origin, is_mostly_a_report, keep_strays, source::is_report};
use crate::{
    crop,
    document::{Document, starts_with_any},
    tally::{counted, tally, with_counts},
    view::{Style, View},
};

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    if document.path.is_some() && !origin.shows("diff patch txt") || origin.shows("md") {
        return None;
    }
    let found = Changes::read(document);
    let strays = || found.strays.iter().copied();
    if strays().len() * 2 > document.lines.len() {
        let has_report = strays().any(|line| is_report(document.text(line)));
        return (!found.files.is_empty() && found.files[0].title < 8 && !has_report)
            .then(|| found.headers_only(document));
    }
    if found.files.is_empty() && found.commits.is_empty() || is_mostly_a_report(document, strays()) {
        return None;
    }
    // Among many files, notes on the gaps would cost as much as the names.
    let mut view =
        View::new(document, if (1..=8).contains(&found.files.len()) { Style::Gaps } else { Style::Numbered });
    keep_strays(&mut view, strays());
    found.show(&mut view);
    Some(view)
}

fn is_import(text: &str) -> bool {
    starts_with_any(text[1..].trim_start(), &["import ", "from ", "use ", "#include"])
}

fn is_spacing(document: &Document<'_>, change: &Change) -> bool {
    let side = |sign: [char; 2]| {
        change
            .lines
            .clone()
            .filter_map(move |line| document.text(line).strip_prefix(sign).filter(|rest| *rest != "--"))
            .flat_map(str::chars)
            .filter(|c| !c.is_whitespace())
    };
    side(['-', '<']).eq(side(['+', '>']))
}

impl<'a> Changes<'a> {
    fn show(&self, view: &mut View<'_>) {
        let document = view.document;
        let verbatim = |line: usize| (line, document.text(line).to_owned());
        let cropped = |line: usize| (line, crop::line(document.text(line), 110));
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
            if file.added + file.removed > 0 && !file.is_unnamed {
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

    /// For a format whose changes cannot be counted, such as a word or context diff.
    fn headers_only(&self, document: &'a Document<'a>) -> View<'a> {
        let mut view = View::new(document, Style::Numbered);
        let cropped = |line: usize| (line, crop::line(document.text(line), 110));
        view.footer(counted(self.files.len(), "file diff"));
        view.offer_each(170, self.files.iter().map(|file| cropped(file.title)));
        view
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
