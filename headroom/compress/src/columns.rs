//! What is ordinary and what stands out in one column of a table, a log or a list of records.

use rustc_hash::FxHashMap;

use crate::{
    budget::estimate,
    crop,
    quantity::{self, Dimension},
    tally::{Occurrences, tally, with_count},
    text::{is_share, starts_with_digit},
};

/// A value with this many digits in it is an id, and a column with this many different other values has names.
const ID_DIGITS_PERCENT: usize = 25;
const DISTINCT_NAMES_PERCENT: usize = 66;
/// With fewer rows, nothing can be called ordinary.
pub(crate) const MIN_ROWS: usize = 10;
/// How many of a line's fields are compared with other lines'.
pub(crate) const MAX_FIELDS: usize = 24;
/// A value in no more than one row in this many is rare.
const RARE_ONE_IN: usize = 16;
/// A column is of categories if it has at most this many common values, and they fill this share of its rows.
const MAX_COMMON_VALUES: usize = 10;
const COMMON_PERCENT: usize = 80;
/// With more values than this on either side, being rare says little.
const FEW_VALUES: usize = 5;
/// Bounds the memory that counting a long column takes.
const MAX_RARE_VALUES: usize = 200;
/// How many rows are offered for one rare value, or from one end of a range.
const MAX_EXAMPLES: usize = 8;
/// A column of quantities may have a few cells such as `NA`.
const NUMERIC_PERCENT: usize = 90;
/// A value stands out if it lies this many times the bulk's spread beyond the bulk.
const CLEAR_DISTANCE: f64 = 3.0;
/// Values below a step of this factor are of another order, and are counted apart.
const ORDER_STEP: f64 = 1_000.0;
/// A disk or quota this full matters, however the others are spread.
const NEARLY_FULL_PERCENT: f64 = 90.0;
/// A longer value is a sentence, which a note has no room to repeat.
const MAX_VALUE_BYTES: usize = 60;
/// So many cells say what kind of column it is.
const NAME_SAMPLE: usize = 60;
/// The bulk of a column is all but a tenth at each end, where outliers would be.
const TAIL_DIVISOR: usize = 10;
/// Nearly equal values must not make every other one an outlier, so their spread counts as a tenth of their size.
const MIN_SPREAD_DIVISOR: f64 = 10.0;
/// The same for values near zero.
const MIN_SPREAD: f64 = 0.1;

/// How much a row stands out, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Contrast {
    Clear,
    /// As clear as another row that comes first.
    Repeated,
    Faint,
}

#[derive(Default)]
pub(crate) struct Column<'a> {
    /// Every value with its count, when a few values fill most rows.
    pub counts: Vec<(&'a str, usize)>,
    /// The counts are of how values begin.
    counts_openings: bool,
    range: Option<ValueRange<'a>>,
    pub outliers: Vec<(Contrast, usize)>,
    /// The row of the greatest value, unless the column only numbers the rows.
    pub greatest: Option<usize>,
    /// The rows are sorted by this column, largest first.
    pub is_ranking: bool,
}

struct ValueRange<'a> {
    least: &'a str,
    greatest: &'a str,
    /// How many values are of a far smaller order than the rest, and the greatest of them.
    tiny: Option<(usize, &'a str)>,
    /// How many cells hold no quantity.
    others: usize,
}

impl<'a> Column<'a> {
    pub fn analysis(cells: &[&'a str]) -> Self {
        let mut column = Self::default();
        if cells.len() >= MIN_ROWS
            && !cells.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| is_time(cell))
        {
            column.study_quantities(cells);
            column.study_values(cells);
        }
        column
    }

    /// Also counts values that differ only in their numbers, such as `Up 2 hours` and `Up 3 days`.
    pub fn study_with_openings(cells: &[&'a str]) -> Self {
        let column = Self::analysis(cells);
        let is_plain = column.range.is_some() || (1..=FEW_VALUES).contains(&column.counts.len());
        if is_plain || cells.iter().take(NAME_SAMPLE).all(|cell| opening(cell) == *cell) {
            return column;
        }
        let openings: Vec<_> = cells.iter().map(|cell| opening(cell)).collect();
        let by_opening = Self { counts_openings: true, ..Self::analysis(&openings) };
        if by_opening.counts.len() > 1 { by_opening } else { column }
    }

    /// `done ×238, stalled ×2` or `12 to 950`, in about `tokens` tokens. It accounts for every row.
    fn summary(&self, tokens: usize) -> Option<String> {
        if let [(only, _)] = self.counts[..] {
            return (!only.is_empty()).then(|| format!("all {}", crop::quoted(only, MAX_VALUE_BYTES)));
        }
        if self.counts.is_empty() {
            let ValueRange { least, greatest, tiny, others } = self.range.as_ref()?;
            let tiny = tiny.map_or(String::new(), |(count, greatest)| format!(" ({count} up to {greatest})"));
            let others = if *others > 0 { format!(", other ×{others}") } else { String::new() };
            return Some(format!("{least} to {greatest}{tiny}{others}"));
        }
        let (mut named, mut spent, mut others) = (Vec::new(), 0, 0);
        for &(value, count) in &self.counts {
            // A long value shows better in its row, and one with the note's own separator would garble it.
            if spent > tokens || value.len() > MAX_VALUE_BYTES || value.contains("; ") {
                others += count;
                continue;
            }
            let mark = if self.counts_openings && value.ends_with(' ') { "…" } else { "" };
            let item = with_count(&(&format!("{value}{mark}"), count));
            spent += estimate(&item) + 1;
            named.push(item);
        }
        if others > 0 && !named.is_empty() {
            named.push(format!("other ×{others}"));
        }
        (!named.is_empty()).then(|| named.join(", "))
    }

    fn study_values(&mut self, cells: &[&'a str]) {
        let rare_limit = (cells.len() / RARE_ONE_IN).max(1);
        let mut seen = FxHashMap::<&str, usize>::default();
        let has_few_values = cells.iter().all(|cell| {
            *seen.entry(cell).or_default() += 1;
            seen.len() <= MAX_COMMON_VALUES + rare_limit.min(MAX_RARE_VALUES)
        });
        let common_rows: usize = seen.values().filter(|&&count| count > rare_limit).sum();
        let is_measured = self.range.is_some()
            && seen.len() > 1
            && (seen.len() > FEW_VALUES
                || seen.keys().any(|cell| cell.contains(|c: char| !c.is_ascii_digit())));
        if !has_few_values || is_measured || !is_share(common_rows, cells.len(), COMMON_PERCENT) {
            return self.study_holes(cells, rare_limit);
        }
        self.counts = tally(cells.iter().copied());
        let rare_values = self.counts.iter().filter(|count| count.1 <= rare_limit).count();
        let is_varied = rare_values > 2 * FEW_VALUES || self.counts.len() - rare_values > FEW_VALUES;
        let mut examples = Occurrences::new();
        for (row, cell) in
            cells.iter().enumerate().filter(|(_, cell)| rare_values > 0 && seen[*cell] <= rare_limit)
        {
            match examples.take(cell) {
                0 if is_varied => self.outliers.push((Contrast::Faint, row)),
                0 => self.outliers.push((Contrast::Clear, row)),
                1..MAX_EXAMPLES if !is_varied => self.outliers.push((Contrast::Repeated, row)),
                _ => {}
            }
        }
    }

    /// Rows without a value, or with a word among numbers.
    fn study_holes(&mut self, cells: &[&str], rare_limit: usize) {
        let is_hole = |&row: &usize| match &self.range {
            Some(range) => range.others > 0 && quantity::read(cells[row]).is_none(),
            None => matches!(cells[row], "" | "null" | "NULL"),
        };
        let holes: Vec<_> = (0..cells.len()).filter(is_hole).take(rare_limit + 1).collect();
        if holes.len() <= rare_limit {
            self.add_outliers(holes);
        }
    }

    fn add_outliers(&mut self, rows: impl IntoIterator<Item = usize>) {
        let contrasts = std::iter::once(Contrast::Clear).chain([Contrast::Repeated; MAX_EXAMPLES / 2]);
        self.outliers.extend(contrasts.zip(rows));
    }

    fn study_quantities(&mut self, cells: &[&'a str]) {
        let Some((dimension, mut values)) = quantities(cells) else { return };
        let count = values.len();
        let is_serial = values.is_sorted_by(|a, b| a.0 < b.0) && dimension == Dimension::Number;
        self.is_ranking = values.is_sorted_by(|a, b| a.0 >= b.0) && values[0].0 > values[count / 2].0;
        values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        let step =
            (1..count).find(|&at| values[at - 1].0 > 0.0 && values[at].0 > values[at - 1].0 * ORDER_STEP);
        let tiny = step.filter(|&below| below > 1 && below < count / 2);
        let (least, greatest) = (cells[values[0].1], cells[values[count - 1].1]);
        let is_ambiguous =
            has_other_ends_as_versions(values.iter().map(|value| cells[value.1]), least, greatest);
        self.range = (!is_ambiguous).then(|| ValueRange {
            least,
            greatest,
            tiny: tiny.map(|below| (below, cells[values[below - 1].1])),
            others: cells.len() - count,
        });
        let (low, high) = (values[count / TAIL_DIVISOR].0, values[count - 1 - count / TAIL_DIVISOR].0);
        self.greatest = (!is_serial && values[0].0 < values[count - 1].0).then_some(values[count - 1].1);
        let spread = (high - low).max(high.abs() / MIN_SPREAD_DIVISOR).max(MIN_SPREAD);
        let is_nearly_full = |value: f64| {
            dimension == Dimension::Percent && value >= NEARLY_FULL_PERCENT && high < NEARLY_FULL_PERCENT
        };
        let is_high = |value: f64| value > high + CLEAR_DISTANCE * spread || is_nearly_full(value);
        let is_low = |value: f64| value < low - spread || value < 0.0 && low >= 0.0;
        self.add_outliers(values.iter().rev().take_while(|value| is_high(value.0)).map(|value| value.1));
        let lows = values.iter().take_while(|value| is_low(value.0)).count().max(tiny.unwrap_or(0));
        self.add_outliers(values[..lows].iter().map(|value| value.1));
    }
}

/// The values with their rows, if nearly all cells hold quantities that can be compared.
fn quantities(cells: &[&str]) -> Option<(Dimension, Vec<(f64, usize)>)> {
    if cells.iter().take(MIN_ROWS).filter_map(|cell| quantity::read(cell)).count() < MIN_ROWS / 2 {
        return None;
    }
    let (mut values, mut unit, mut has_bare_number) = (Vec::with_capacity(cells.len()), None, false);
    for (row, cell) in cells.iter().enumerate() {
        let Some(quantity) = quantity::read(cell) else { continue };
        if quantity.dimension == Dimension::Number {
            has_bare_number |= quantity.value != 0.0;
        } else if *unit.get_or_insert(quantity.dimension) != quantity.dimension {
            return None;
        }
        values.push((quantity.value, row));
    }
    // Among sizes a bare number is bytes. Beside `500m` it could be seconds or whole cores.
    let is_comparable = !has_bare_number || matches!(unit, None | Some(Dimension::Bytes));
    (is_comparable && is_share(values.len(), cells.len(), NUMERIC_PERCENT))
        .then_some((unit.unwrap_or(Dimension::Number), values))
}

/// `3.10` is below `3.9` as a number and above it as a version, and the cells do not say which they are.
fn has_other_ends_as_versions<'a>(
    mut cells: impl Iterator<Item = &'a str>,
    least: &str,
    greatest: &str,
) -> bool {
    let version = |cell: &str| {
        let (major, minor) = cell.split_once('.').unwrap_or((cell, "0"));
        let is_padded = minor.len() > 1 && minor.starts_with('0');
        if is_padded {
            return None;
        }
        Some((major.parse::<u32>().ok()?, minor.parse::<u8>().ok()?))
    };
    let Some((least, greatest)) = version(least).zip(version(greatest)) else { return false };
    let differs = |differs, cell| Some(differs | !(least..=greatest).contains(&version(cell)?));
    cells.try_fold(false, differs).unwrap_or(false)
}

/// A clock that ticks over is no event.
fn is_time(cell: &str) -> bool {
    starts_with_digit(cell.trim_start_matches('[')) && cell.matches([':', '-']).count() >= 2
}

/// A cell up to its first word that opens with a digit.
fn opening(cell: &str) -> &str {
    let mut spaces = cell.match_indices(' ').map(|(at, _)| at + 1);
    spaces.find(|&at| starts_with_digit(&cell[at..])).map_or(cell, |at| &cell[..at])
}

/// `; state: done ×238, stalled ×2; size: 12 to 950`, the columns that say most first, in about `tokens` tokens.
pub(crate) fn describe<'a>(
    columns: impl IntoIterator<Item = (&'a str, &'a Column<'a>)>,
    tokens: usize,
) -> String {
    /// One column may take half of the room, but is never cut to less than a few values.
    const MIN_COLUMN_TOKENS: usize = 24;
    let mut ranked = Vec::from_iter(columns);
    ranked.sort_by_key(|(_, column)| {
        let is_serial = column.counts.is_empty() && column.greatest.is_none();
        (
            is_serial,
            column.counts.len() == 1,
            column.counts.is_empty(),
            column.outliers.is_empty(),
            column.counts.len(),
        )
    });
    let (mut note, mut spent) = (String::new(), 0);
    for (name, column) in ranked {
        let Some(summary) = column.summary(MIN_COLUMN_TOKENS.max(tokens / 2)) else { continue };
        let part = format!("; {}: {summary}", crop::quoted(name, MAX_VALUE_BYTES));
        let cost = estimate(&part);
        if spent == 0 || spent + cost <= tokens {
            spent += cost;
            note += &part;
        }
    }
    note
}

/// The rows that stand out in any of their first fields, the clearest first.
pub(crate) fn outliers_by_field<'a>(mut rows: Vec<impl Iterator<Item = &'a str>>) -> Vec<(Contrast, usize)> {
    let (mut found, mut cells) = (Vec::new(), Vec::new());
    for _ in 0..MAX_FIELDS {
        cells.clear();
        cells.extend(rows.iter_mut().map(|row| row.next().unwrap_or("")));
        if cells.iter().all(|cell| cell.is_empty()) {
            break;
        }
        found.extend(Column::analysis(&cells).outliers);
    }
    merge_outliers(found)
}

/// The rows that stand out in any column, each once, the clearest first.
pub(crate) fn merge_outliers(mut outliers: Vec<(Contrast, usize)>) -> Vec<(Contrast, usize)> {
    outliers.sort_unstable_by_key(|&(contrast, row)| (row, contrast));
    outliers.dedup_by_key(|outlier| outlier.1);
    outliers.sort_unstable();
    outliers
}

/// Whether these values are names to list, and not serial numbers or one value repeated.
pub(crate) fn are_names(cells: &[&str]) -> bool {
    let stems =
        cells.iter().take(NAME_SAMPLE).map(|cell| cell.trim_end_matches(|c: char| !c.is_alphabetic()));
    let is_wordy = |stem: &&str| {
        !is_share(stem.bytes().filter(u8::is_ascii_digit).count(), stem.len(), ID_DIGITS_PERCENT)
    };
    is_share(tally(stems.filter(is_wordy)).len(), cells.len().min(NAME_SAMPLE), DISTINCT_NAMES_PERCENT)
}
