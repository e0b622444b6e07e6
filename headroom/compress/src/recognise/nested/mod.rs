//! Settings, records, markup and trees: the outer levels, and the names and alarms within.

mod structure;

use std::{cmp::Reverse, ops::Range};

use rustc_hash::{FxHashMap, FxHashSet};
use structure::{BRANCHES, is_branch, is_section, is_setting, key, names, parents, records, value};

use super::{Region, Search, prose::is_sentence, strays};
use crate::{
    budget::part,
    columns::{self, Column, Contrast, MIN_ROWS},
    crop::Crop,
    document::Lines,
    line::{self, Role, Traits},
    tally::{List, Occurrences, round_robin, runs, tally, with_count},
    text::{HALF_PERCENT, first_bytes, indent, is_most, is_share, is_wordless, starts_with_any},
    unit::{Class, Unit},
    view::Style,
};

/// With fewer lines under another, the text has no levels to outline.
const MIN_CHILDREN_PERCENT: usize = 25;
/// The least that `UNNAMED_PERCENT` can be of a text that has other commands' lines at its ends.
const UNNAMED_AMID_REPORTS_PERCENT: usize = 65;
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "html", "htm", "svg", "css", "scss", "less", "lock", "json",
    "jsonc", "Makefile", "mk", "Dockerfile",
];
const NAMING_KEYS: &[&str] = &["name", "kind", "image", "version"];
/// Fewer lines are shown better as they are.
const MIN_LINES: usize = 12;
/// How many lines must be settings, branches or tags: with a file's name or records to go by, and without.
const NAMED_PERCENT: usize = 40;
const UNNAMED_PERCENT: usize = 85;
/// With fewer different keys, `key: value` lines are a log's levels and messages.
const MIN_KEYS: usize = 6;
/// So many lines say which keys recur.
const KEY_SAMPLE: usize = 400;
/// With more passes, the levels are a test runner's outline.
const MAX_PASSING_PERCENT: usize = 3;
/// With fewer names than this, their own lines show them.
const MIN_LISTED_NAMES: usize = 6;
/// A key is rare if no more than one item in this many has it.
const RARE_ONE_IN: usize = 5;
/// Trouble further into a sentence than this is its topic, and no report.
const ALARM_REACH: usize = 24;
/// So many lines with the same key or trouble show the pattern.
const FEW_REPEATS: usize = 3;
/// A line brings no more of its ancestors, which keeps the work linear.
const MAX_LEVELS: usize = 12;
/// Counts of what is cut come on top of the budget, so they must be few.
const MAX_COUNTED_LISTS: usize = 4;
/// Room for the few commonest elements.
const ELEMENTS_TOKENS: usize = 16;
/// Wide enough for a key with an address or an image.
const CROP: Crop = Crop::Lean(140);

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let is_named = search.origin.shows(EXTENSIONS);
    let is_file = is_named && search.origin.is_content;
    let percent = lines.percent(is_nested);
    let is_unlikely =
        || percent < NAMED_PERCENT || percent < UNNAMED_AMID_REPORTS_PERCENT && records(lines).is_none();
    if lines.len() < MIN_LINES || !is_named && is_unlikely() {
        return None;
    }
    // `make: *** Error 2` looks like a setting, but only one that recurs is.
    let keys = tally(lines.texts().take(KEY_SAMPLE).filter_map(key));
    let recurs = |text: &str| {
        key(text).is_some_and(|key| keys.iter().take_while(|count| count.1 > 1).any(|count| count.0 == key))
    };
    let lines = strays::content(lines, search, is_named, |text| !recurs(text) && strays::is_report(text))?;
    let records = records(lines);
    let is_flat = records.is_some();
    if !is_file
        && lines.percent(is_nested) < if is_named || is_flat { NAMED_PERCENT } else { UNNAMED_PERCENT }
    {
        return None;
    }
    let parents = records.unwrap_or_else(|| parents(lines));
    let has_levels = is_share(parents.iter().flatten().count(), parents.len(), MIN_CHILDREN_PERCENT);
    let is_run = || {
        lines.percent(|text| Traits::of(text).role == Role::Passing) > MAX_PASSING_PERCENT
            || !is_flat && keys.len() < MIN_KEYS && lines.percent(|text| key(text).is_some()) > HALF_PERCENT
    };
    if !is_named && (!has_levels || is_run()) {
        return None;
    }
    let names = names(lines, &parents);
    let outline = Outline {
        lines,
        parents,
        name_of: names.iter().map(|&(name, item)| (item, name)).collect(),
        is_flat,
    };
    let mut region = Region::new(lines, Style::Numbered);
    if !search.origin.is_content {
        let is_stray = |&line: &usize| {
            let text = lines.text(line);
            indent(text) == 0
                && !is_nested(text)
                && !text.starts_with('#')
                && !is_flat
                && outline.parents.get(line + 1) != Some(&Some(line))
                || line + MIN_LINES > lines.len() && is_final_count(text)
        };
        strays::offer(&mut region, (0..lines.len()).filter(is_stray));
    }
    if names.len() >= MIN_LISTED_NAMES {
        let values = names.iter().map(|name| value(lines.text(name.0)).trim_matches('"'));
        let opening = format!("{}: ", key(lines.text(names[0].0)).unwrap_or(""));
        region.offer(
            Class::Heading,
            Unit::list(List::of_names(opening, values, part::for_list(search.budget()))),
        );
    }
    let settings = settings(lines);
    outline.offer_counts(&mut region, &settings, search.budget());
    outline.offer_what_stands_out(&mut region, &settings);
    outline.offer_levels(&mut region);
    // Markup has its count of elements.
    if !search.origin.is_content && !lines.text(0).trim_start().starts_with('<') {
        region.lists = outline.lists();
    }
    Some(region)
}

fn is_nested(text: &str) -> bool {
    is_setting(text)
        || is_branch(text)
        || is_section(text)
        || text.trim_start().starts_with(['<', '}', ']', '{'])
}

fn is_final_count(text: &str) -> bool {
    let traits = Traits::of(text.trim_start().trim_start_matches("<!-- ").trim_end_matches(" -->"));
    traits.role == Role::Totals && (traits.tells_success || traits.level == line::Level::Failure)
}

fn is_comment_or_closing(text: &str) -> bool {
    let body = text.trim_start_matches(BRANCHES);
    is_wordless(body)
        || starts_with_any(body, &["#", "//", ";", "</", "<!--", "/*", "* "]) && !body.ends_with('{')
}

/// A key that recurs, with its lines and what their values show.
struct Setting<'a> {
    key: &'a str,
    lines: Vec<usize>,
    column: Column<'a>,
}

fn settings(lines: Lines<'_>) -> Vec<Setting<'_>> {
    let mut keyed: Vec<_> =
        lines.texts().enumerate().filter_map(|(line, text)| Some((key(text)?, line))).collect();
    keyed.sort_unstable();
    let recurring = keyed.chunk_by(|a, b| a.0 == b.0).filter(|uses| uses.len() > FEW_REPEATS);
    let mut settings: Vec<_> = recurring
        .map(|uses| {
            let cells: Vec<_> = uses.iter().map(|&(_, line)| value(lines.text(line))).collect();
            Setting {
                key: uses[0].0,
                lines: uses.iter().map(|keyed| keyed.1).collect(),
                column: Column::analysis(&cells),
            }
        })
        .collect();
    settings.sort_by_key(|setting| setting.lines[0]);
    settings
}

struct Outline<'a> {
    lines: Lines<'a>,
    parents: Vec<Option<usize>>,
    /// The line that names each item, by the line that opens it.
    name_of: FxHashMap<usize, usize>,
    /// The lines are records of settings, with no levels.
    is_flat: bool,
}

impl Outline<'_> {
    fn lineage(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(line), |&line| self.parents[line]).take(MAX_LEVELS)
    }

    /// Without its item's name, a line would seem to belong to the item before.
    fn unit(&self, line: usize) -> Unit {
        let name = self.lineage(line).find_map(|item| self.name_of.get(&item));
        Unit::lines(self.lineage(line).chain(name.into_iter().flat_map(|&name| self.lineage(name))), CROP)
    }

    /// The longest runs of lines under one parent that repeat a key or have none.
    fn lists(&self) -> Vec<Range<usize>> {
        let mut lists = Vec::new();
        for run in runs(&self.parents) {
            let keys = || tally(run.clone().map(|line| key(self.lines.text(line))));
            let has_children = self.parents.get(run.end) == Some(&Some(run.end - 1));
            if self.parents[run.start].is_some_and(|parent| parent + 1 == run.start)
                && run.len() >= MIN_ROWS
                && !has_children
                && is_most(keys()[0].1, run.len())
            {
                lists.push(run);
            }
        }
        lists.sort_by_key(|list| Reverse(list.len()));
        lists.truncate(MAX_COUNTED_LISTS);
        lists
    }

    fn offer_counts(&self, region: &mut Region<'_>, settings: &[Setting<'_>], budget: usize) {
        let varied = settings.iter().filter(|setting| setting.column.counts.len() > 1);
        let counts =
            columns::describe(varied.map(|setting| (setting.key, &setting.column)), part::for_aside(budget));
        if self.is_flat {
            let records = self.parents.iter().flatten().collect::<FxHashSet<_>>().len();
            region.offer(Class::Summary, Unit::footer(format!("{records} records{counts}")));
        } else if let Some(counts) = counts.strip_prefix("; ") {
            region.offer(Class::Summary, Unit::footer(counts.to_owned()));
        }
        // A key that only some items have, always with one value, is a state that they are in.
        let most = settings.iter().map(|setting| setting.lines.len()).max().unwrap_or(0);
        for setting in settings.iter().filter(|setting| setting.lines.len() < most.min(MIN_ROWS)) {
            let values = tally(setting.lines.iter().map(|&line| value(self.lines.text(line))));
            if values.len() == 1 && values[0].0.contains(' ') {
                region.offer(
                    Class::Context,
                    Unit::footer(format!("{}: {}", setting.key, with_count(&values[0]))),
                );
            }
        }
        let tags = self
            .lines
            .texts()
            .flat_map(|text| text.split('<').skip(1))
            .filter_map(|tag| tag.split([' ', '>', '/']).next());
        let tags = tally(tags.filter(|tag| tag.starts_with(char::is_alphabetic)));
        if tags.first().is_some_and(|tag| tag.1 >= MIN_ROWS)
            && self.lines.text(0).trim_start().starts_with('<')
        {
            region.offer(
                Class::Summary,
                Unit::list(List::of_counts("elements: ".to_owned(), &tags, ELEMENTS_TOKENS)),
            );
        }
    }

    fn offer_what_stands_out(&self, region: &mut Region<'_>, settings: &[Setting<'_>]) {
        let said = |line: usize| {
            let body = self.lines.text(line).trim_start_matches(BRANCHES);
            if is_branch(self.lines.text(line)) || body.starts_with('<') { body } else { value(body) }
        };
        let is_alarm = |&line: &usize| {
            !is_comment_or_closing(self.lines.text(line))
                && line::trouble_at(first_bytes(said(line), KEY_SAMPLE))
                    .is_some_and(|at| at <= ALARM_REACH || !is_sentence(said(line)))
        };
        let alarms = (0..self.lines.len()).filter(is_alarm).take(KEY_SAMPLE);
        for (round, line) in
            round_robin(alarms, |&line| (key(self.lines.text(line)), line::trouble_word(said(line))))
        {
            region.offer(if round < FEW_REPEATS { Class::Unusual } else { Class::Filler }, self.unit(line));
        }
        for setting in settings {
            let clear = setting.column.outliers.iter().filter(|outlier| outlier.0 != Contrast::Faint);
            let lines = clear.map(|outlier| setting.lines[outlier.1]).filter(|&line| !said(line).is_empty());
            region.offer_all(Class::Unusual, lines.map(|line| self.unit(line)));
        }
        region.offer_all(
            Class::Member,
            self.lines_with_rare_keys(settings).into_iter().map(|line| self.unit(line)),
        );
    }

    /// Among items that mostly have the same keys, one that has others is different in kind.
    fn lines_with_rare_keys(&self, settings: &[Setting<'_>]) -> Vec<usize> {
        let Some(commonest) = settings.iter().max_by_key(|setting| setting.lines.len()) else {
            return Vec::new();
        };
        let items: FxHashSet<_> = commonest.lines.iter().filter_map(|&line| self.parents[line]).collect();
        let common: FxHashSet<_> = settings
            .iter()
            .filter(|setting| setting.lines.len() * RARE_ONE_IN > items.len())
            .map(|setting| setting.key)
            .collect();
        let is_rare = |&line: &usize| {
            let text = self.lines.text(line);
            self.parents[line].is_some_and(|item| items.contains(&item))
                && key(text).is_some_and(|key| !common.contains(key))
                && !value(text).is_empty()
        };
        let rare: Vec<_> = (0..self.lines.len()).filter(is_rare).take(MIN_ROWS + 1).collect();
        if items.len() >= RARE_ONE_IN && rare.len() <= MIN_ROWS { rare } else { Vec::new() }
    }

    /// Outer levels first. A name or a parent counts as one level further out, and each use of a key as further in,
    /// since one record in full says more than one key of every record.
    fn offer_levels(&self, region: &mut Region<'_>) {
        let mut uses = Occurrences::new();
        let mut ranked = Vec::new();
        for (line, text) in self.lines.texts().enumerate().filter(|(_, text)| !is_comment_or_closing(text)) {
            let key = key(text);
            if self.is_flat && self.parents[line].is_some() && (key.is_none() || value(text).is_empty()) {
                continue;
            }
            let is_name =
                key.is_some_and(|key| NAMING_KEYS.iter().any(|name| key.eq_ignore_ascii_case(name)));
            let is_parent = self.parents.get(line + 1) == Some(&Some(line));
            let earlier = uses.take(if is_name { text } else { key.unwrap_or(text) });
            let wear = earlier.min(MAX_LEVELS).div_ceil(FEW_REPEATS - 1);
            ranked.push((
                (self.lineage(line).count() + wear + usize::from(!is_name && !is_parent)) as u32,
                line as u32,
            ));
        }
        ranked.sort_unstable();
        region.offer_all(Class::Sample, ranked.into_iter().map(|(_, line)| self.unit(line as usize)));
    }
}
