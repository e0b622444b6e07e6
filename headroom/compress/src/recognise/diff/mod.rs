//! Diffs and commit logs: which commits, which files, how much changed, and the smallest changes whole.

mod marked;
mod read;

use read::{Change, Diff, File};

use super::{DOCUMENTS, Region, Search, commits::CROP, strays};
use crate::{
    crop::Crop,
    document::Lines,
    tally::{listed, tally, with_count},
    text::{counted, is_wordless, starts_with_any},
    unit::{Class, Unit},
    view::Style,
};

/// Among more files than this, notes on the gaps would cost as much as the names.
const MAX_FILES_WITH_GAPS: usize = 8;
/// A larger change is never shown whole.
const MAX_CHANGE_BYTES: usize = 2_000;
/// Room for the few most active authors.
const AUTHORS_TOKENS: usize = 20;
/// So many of the first commits are shown even if that overdraws the budget.
const MAIN_COMMITS: usize = 3;
/// Wide enough for a file's old and new paths.
const TITLE_CROP: Crop = Crop::Lean(240);

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let origin = search.origin;
    let may_open =
        |text: &str| starts_with_any(text, &["@@ -", "diff -", "commit ", "* commit ", "*****", "< ", "> "]);
    if origin.shows(DOCUMENTS) && origin.only_shows_files() || !lines.texts().any(may_open) {
        return None;
    }
    let whole = Diff::read(lines);
    let belongs: Vec<_> =
        lines.texts().zip(&whole.belongs).map(|(text, &is)| is || text.starts_with("Only in ")).collect();
    let run = lines.slice(strays::run_with_strays(lines, &belongs));
    let is_unreadable = whole.changes.is_empty() && whole.commits.is_empty() && run.len() * 2 < lines.len();
    if is_unreadable || marked::is_word_diff(lines, &whole, &origin.command) {
        return marked::recognise(lines, &whole, &origin.command);
    }
    let diff = if run.len() == lines.len() { whole } else { Diff::read(run) };
    if !search.is_enough(run) || diff.files.is_empty() && diff.commits.is_empty() {
        return None;
    }
    let has_few_files = (1..=MAX_FILES_WITH_GAPS).contains(&diff.files.len());
    let mut region = Region::new(run, if has_few_files { Style::Gaps } else { Style::Numbered });
    strays::offer(&mut region, (0..run.len()).filter(|&line| !diff.belongs[line]));
    region.offer(Class::Summary, Unit::footer(diff.totals()));
    diff.offer_commits(&mut region);
    diff.offer_files(&mut region);
    diff.offer_changes(&mut region);
    Some(region)
}

impl Diff<'_> {
    fn totals(&self) -> String {
        let mut parts = Vec::new();
        if self.commits.len() > 1 || self.files.is_empty() {
            let authors = tally(self.authors.iter().copied());
            let names = listed(authors.iter().map(with_count), authors.len(), AUTHORS_TOKENS);
            parts.push(
                counted(self.commits.len(), "commit") + if names.is_empty() { "" } else { ": " } + &names,
            );
        }
        if !self.files.is_empty() {
            let added: usize = self.files.iter().map(|file| file.added).sum();
            let removed: usize = self.files.iter().map(|file| file.removed).sum();
            parts.push(format!("{}, lines +{added} -{removed}", counted(self.files.len(), "file diff")));
        }
        parts.join("; ")
    }

    /// The first commits, with none left out between them.
    fn offer_commits(&self, region: &mut Region<'_>) {
        let mut newer = None;
        for (place, commit) in self.commits.iter().enumerate() {
            let unit = Unit::line(commit.line, CROP).with(commit.subject, CROP).with(commit.totals, CROP);
            region.offer(
                if place < MAIN_COMMITS { Class::Outline } else { Class::Context },
                unit.only_with(newer),
            );
            region.offer_all(
                Class::Sample,
                commit.files.iter().map(|&line| Unit::line(line, CROP).only_with(commit.line)),
            );
            newer = Some(commit.line);
        }
    }

    fn commits_before(&self, file: &File) -> usize {
        self.commits.partition_point(|commit| commit.line < file.title)
    }

    /// Its name and fate. Without its commit, it would seem to belong to the one before.
    fn title_of(&self, file: &File) -> Unit {
        let commit = self.commits_before(file).checked_sub(1).map(|place| self.commits[place].line);
        Unit::line(file.title, TITLE_CROP).with(file.fate, CROP).only_with(commit)
    }

    fn offer_files(&self, region: &mut Region<'_>) {
        for file in &self.files {
            let commits = self.commits_before(file);
            let unit = self.title_of(file);
            let is_counted = file.added + file.removed > 0 && !file.is_unnamed;
            let unit =
                if is_counted { unit.remark(format!("+{} -{}", file.added, file.removed)) } else { unit };
            region.offer(if commits <= MAIN_COMMITS { Class::Outline } else { Class::Context }, unit);
        }
        region.items = Some(("file diff", self.files.iter().map(|file| file.title).collect()));
    }

    fn offer_changes(&self, region: &mut Region<'_>) {
        let lines = region.lines;
        let text = |change: &Change| lines.slice(change.lines.clone());
        let mut changes: Vec<_> =
            self.changes.iter().filter(|change| !text(change).texts().all(is_wordless)).collect();
        // Spacing and imports go last, however small.
        changes.sort_by_cached_key(|change| {
            (is_spacing(text(change)) || text(change).texts().any(is_import), text(change).bytes())
        });
        let title = |change: &Change| self.files[change.file].title;
        let small = changes.iter().filter(|change| text(change).bytes() < MAX_CHANGE_BYTES);
        let whole = small.map(|change| {
            Unit::lines(change.lines.clone(), Crop::Whole).with([change.hunk], CROP).only_with(title(change))
        });
        region.offer_all(Class::Sample, whole);
        // Of the largest changes, at least where they are.
        region.offer_all(
            Class::Filler,
            changes.iter().rev().map(|change| Unit::line(change.hunk, CROP).only_with(title(change))),
        );
    }
}

fn is_import(text: &str) -> bool {
    starts_with_any(text[1..].trim_start(), &["import ", "from ", "use ", "#include"])
}

fn is_spacing(change: Lines<'_>) -> bool {
    let side = |symbols: [char; 2]| {
        let texts =
            change.texts().filter_map(move |text| text.strip_prefix(symbols)).filter(|rest| *rest != "--");
        texts.flat_map(str::chars).filter(|c| !c.is_whitespace())
    };
    side(['-', '<']).eq(side(['+', '>']))
}
