//! What is ordinary and what stands out in one column of a table, a log or a list of records.

use rustc_hash::FxHashMap;

use crate::{
    crop,
    tally::{tally, with_counts},
    tokens,
};

/// With fewer rows, nothing can be called ordinary.
pub(crate) const MIN_ROWS: usize = 10;

/// How many of a line's fields are compared.
pub(crate) const MAX_FIELDS: usize = 24;

/// A column's name, its cells and what they show.
pub(crate) type Named<'a> = (&'a str, Vec<&'a str>, Column<'a>);

#[derive(Default)]
pub(crate) struct Column<'a> {
    /// Every value with its count, when a few values fill most rows.
    pub counts: Vec<(&'a str, usize)>,
    /// The rows of the least and greatest value, when the column holds numbers.
    pub extremes: Option<(usize, usize)>,
    /// The rows that stand out, each with a weight of up to 1.
    pub odd: Vec<(usize, f32)>,
}

impl<'a> Column<'a> {
    pub fn study(cells: &[&'a str]) -> Self {
        let mut column = Self::default();
        // A clock that ticks over is no event.
        let is_time = |cell: &&str| {
            cell.starts_with(|c: char| c.is_ascii_digit() || c == '[')
                && cell.matches([':', '-']).count() >= 2
        };
        if cells.len() >= MIN_ROWS && !cells.iter().find(|cell| !cell.is_empty()).is_some_and(is_time) {
            column.study_numbers(cells);
            column.study_values(cells);
        }
        column
    }

    /// `done ×238, stalled ×2` or `12 to 950`.
    pub fn summary(&self, cells: &[&str], budget: usize) -> Option<String> {
        match (self.counts.as_slice(), self.extremes) {
            ([], Some((least, most))) => Some(format!("{} to {}", cells[least], cells[most])),
            ([], None) => None,
            ([(only, _)], _) => Some(format!("all {}", crop::ends(only, 80, None))),
            (counts, _) => {
                // Rare values that are long show better in their rows.
                let brief = counts.iter().take_while(|count| count.0.len() <= 32 || count.1 > 2).count();
                let others: usize = counts[brief..].iter().map(|count| count.1).sum();
                Some(
                    with_counts(&counts[..brief], budget)
                        + &if others > 0 { format!(", other ×{others}") } else { String::new() },
                )
            }
        }
    }

    fn study_values(&mut self, cells: &[&'a str]) {
        let rare_limit = (cells.len() / 16).max(1);
        let mut seen = FxHashMap::<&str, usize>::default();
        let few_values = cells.iter().all(|cell| {
            *seen.entry(cell).or_default() += 1;
            seen.len() <= 10 + rare_limit.min(200)
        });
        let common_rows: usize = seen.values().filter(|&&count| count > rare_limit).sum();
        let measured =
            self.extremes.is_some() && (seen.len() > 6 || seen.keys().any(|cell| cell.contains('.')));
        if !few_values || measured || common_rows * 100 < cells.len() * 80 {
            return self.study_holes(cells, rare_limit);
        }
        self.counts = tally(cells.iter().copied());
        let rare_values = self.counts.iter().filter(|count| count.1 <= rare_limit).count();
        let common_values = self.counts.len() - rare_values;
        let weight = (3.0 / (rare_values as f32).max(3.0)).sqrt() * if common_values > 4 { 0.6 } else { 1.0 };
        let mut taken = FxHashMap::<&str, usize>::default();
        for (row, cell) in cells.iter().enumerate().filter(|(_, cell)| seen[*cell] <= rare_limit) {
            let earlier = taken.entry(cell).or_default();
            if *earlier < 8 {
                self.odd.push((row, weight / (1.0 + 0.3 * *earlier as f32)));
            }
            *earlier += 1;
        }
    }

    /// Rows without a value, or with a word among numbers.
    fn study_holes(&mut self, cells: &[&str], rare_limit: usize) {
        let is_hole = |cell: &str| match self.extremes {
            Some(_) => quantity(cell).is_none(),
            None => matches!(cell, "" | "null" | "NULL"),
        };
        let holes: Vec<_> =
            (0..cells.len()).filter(|&row| is_hole(cells[row])).take(rare_limit + 1).collect();
        if holes.len() <= rare_limit {
            self.odd.extend(holes.into_iter().take(4).map(|row| (row, 0.7)));
        }
    }

    fn study_numbers(&mut self, cells: &[&str]) {
        if cells.iter().take(MIN_ROWS).filter_map(|cell| quantity(cell)).count() < MIN_ROWS / 2 {
            return;
        }
        let mut values: Vec<_> =
            (0..cells.len()).filter_map(|row| Some((quantity(cells[row])?, row))).collect();
        let count = values.len();
        if count * 10 < cells.len() * 9 {
            return;
        }
        let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1));
        let low = values.select_nth_unstable_by(count / 10, order).1.0;
        let high = values.select_nth_unstable_by(count - 1 - count / 10, order).1.0;
        values.retain(|value| value.0 <= low || value.0 >= high);
        values.sort_unstable_by(order);
        self.extremes = values.first().zip(values.last()).map(|(least, most)| (least.1, most.1));
        let spread = (high - low).max(high.abs() / 10.0).max(0.1);
        let far_above = values.iter().rev().take(4).map(|&(value, row)| (row, (value - high) / spread / 3.0));
        let far_below = values
            .iter()
            .take(3)
            .map(|&(value, row)| (row, if value < 0.0 && low >= 0.0 { 8.0 } else { (low - value) / spread }));
        let far = far_above.chain(far_below).filter(|far| far.1 > 1.0);
        self.odd.extend(far.map(|(row, distance)| (row, (0.5 + distance.log2() as f32 / 6.0).min(1.0))));
    }
}

pub(crate) fn named<'a>(name: &'a str, cells: Vec<&'a str>) -> Named<'a> {
    let column = Column::study(&cells);
    (name, cells, column)
}

/// The rows that stand out in any of their first fields, with a weight each time.
pub(crate) fn odd_rows<'a>(mut rows: Vec<impl Iterator<Item = &'a str>>) -> Vec<(usize, f32)> {
    let mut odd = Vec::new();
    for _ in 0..MAX_FIELDS {
        let cells: Vec<_> = rows.iter_mut().map(|row| row.next().unwrap_or("")).collect();
        if cells.iter().all(|cell| cell.is_empty()) {
            break;
        }
        odd.extend(Column::study(&cells).odd);
    }
    odd
}

/// The size of a cell such as `12`, `"4.5"`, `took=30ms` or `1.2G`.
pub(crate) fn quantity(cell: &str) -> Option<f64> {
    let cell = cell.bytes().rposition(|byte| byte == b'=').map_or(cell, |at| &cell[at + 1..]);
    let cell = cell.trim_matches(['"', '(', ')', '[', ']', '<', '>', ',', '$']);
    let digits = cell.bytes().take_while(|byte| byte.is_ascii_digit() || b".-".contains(byte)).count();
    let scale = match &cell[digits..] {
        "" | "%" | "ms" | "B" | "m" => 1.0,
        "us" | "µs" => 1e-3,
        "s" | "k" | "K" | "kB" | "KB" | "Ki" | "KiB" => 1e3,
        "M" | "MB" | "Mi" | "MiB" => 1e6,
        "G" | "GB" | "Gi" | "GiB" => 1e9,
        _ => return None,
    };
    Some(cell[..digits].parse::<f64>().ok()? * scale)
}

/// A note on the columns that say something, those with odd rows first, in about `budget` tokens.
pub(crate) fn describe<'a>(columns: impl IntoIterator<Item = &'a Named<'a>>, budget: usize) -> String {
    let mut ranked = Vec::from_iter(columns);
    ranked.sort_by_key(|(_, _, column)| {
        (column.counts.len() < 2, column.odd.is_empty(), column.counts.is_empty(), column.counts.len())
    });
    let notes = ranked.into_iter().filter_map(|(name, cells, column)| {
        Some(format!("; {}: {}", crop::head(name, 40), column.summary(cells, (budget / 2).clamp(24, 60))?))
    });
    let mut spent = 0;
    let fits = |note: &String| {
        let fits = spent == 0 || spent + tokens::estimate(note) <= budget;
        spent += if fits { tokens::estimate(note) } else { 0 };
        fits
    };
    notes.filter(fits).collect()
}

/// Whether the rows were sorted by this column, largest first.
pub(crate) fn is_ranking(cells: &[&str]) -> bool {
    let values: Vec<_> = cells.iter().take(30).map_while(|cell| quantity(cell)).collect();
    values.len() >= MIN_ROWS && values.is_sorted_by(|a, b| a >= b) && values[0] > values[values.len() - 1]
}

/// Whether these values are names worth listing, and not serial numbers or one value repeated.
pub(crate) fn are_names(cells: &[&str]) -> bool {
    let stems = cells.iter().take(60).map(|cell| cell.trim_end_matches(|c: char| !c.is_alphabetic()));
    let wordy = |stem: &&str| stem.bytes().filter(u8::is_ascii_digit).count() * 4 < stem.len();
    tally(stems.filter(wordy)).len() * 3 >= cells.len().min(60) * 2
}
