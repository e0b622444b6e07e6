//! CSV and aligned tables: the header, the row count, what is ordinary and the rows that are not.

mod layout;

use layout::{Layout, Table};

use super::{Region, Search, strays};
use crate::{
    budget::part,
    columns::{self, Column, Contrast},
    crop::Crop,
    document::Lines,
    line,
    tally::{List, round_robin},
    text::{counted, is_most},
    unit::{Class, Unit},
    view::Style,
};

/// Wider than a terminal, since a row's padding costs few tokens.
const ROW_CROP: Crop = Crop::Lean(260);
/// Rows cannot be read without the names of all their columns.
const HEADER_CROP: Crop = Crop::Start(600);
/// Columns further right are not studied.
const MAX_STUDIED_COLUMNS: usize = 64;
/// Rows' names are in one of the first columns.
const NAME_COLUMNS: usize = 2;
/// So many first rows of a ranking are what it was made for.
const TOP_ROWS: usize = 8;
/// No budget holds more rows.
const MAX_ALARMS: usize = 200;
/// How many rows that report the same trouble are shown before the merely unusual.
const LEADING_ALARMS: usize = 3;

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let table = layout::find(lines, |table| search.is_enough(lines.slice(table.lines.clone())))?;
    let start = table.lines.start;
    let row = |row: usize| Unit::line(table.rows[row] - start, ROW_CROP);
    let mut region = Region::new(lines.slice(table.lines.clone()), Style::Numbered);
    let analysis = Analysis::new(lines, &table, search.budget());

    region.offer_all(Class::Summary, table.header.map(|header| Unit::line(header - start, HEADER_CROP)));
    let named = analysis
        .names
        .iter()
        .map(String::as_str)
        .zip(&analysis.columns)
        .filter(|column| !column.0.is_empty());
    // What is said of a column would be taken for true of the strays too.
    let is_regular = table.strays.is_empty();
    let details = if is_regular {
        columns::describe(named, part::for_columns(search.budget()))
    } else {
        format!(" that fit the header, and {} among them", counted(table.strays.len(), "other line"))
    };
    let summary = format!("{} rows{details}", table.rows.len());
    region.offer(Class::Summary, Unit::footer(summary));
    strays::offer(&mut region, table.strays.iter().map(|line| line - start));
    region.offer_all(
        Class::Unusual,
        table.strays.iter().take(LEADING_ALARMS).map(|line| Unit::line(line - start, ROW_CROP)),
    );
    region.offer(Class::Outline, row(0));
    for (round, (alarm, _)) in round_robin(analysis.alarms, |alarm| alarm.1) {
        region.offer(if round < LEADING_ALARMS { Class::FurtherFailure } else { Class::Context }, row(alarm));
    }
    region.offer_all(Class::Heading, analysis.removals.into_iter().map(row));
    // Columns take turns, so that one with many rare values cannot hide another's one.
    let outliers = analysis
        .columns
        .iter()
        .enumerate()
        .flat_map(|(place, column)| column.outliers.iter().map(move |&outlier| (outlier, place)));
    let mut outliers = Vec::from_iter(outliers);
    outliers.sort_by_key(|&((contrast, _), _)| contrast);
    let are_few = outliers.len() <= 2 * TOP_ROWS;
    for (round, ((contrast, outlier), _)) in round_robin(outliers, |outlier| outlier.1) {
        let class = match contrast {
            Contrast::Faint => Class::Filler,
            _ if are_few || contrast == Contrast::Clear && round < LEADING_ALARMS => Class::Unusual,
            _ => Class::Filler,
        };
        region.offer(class, row(outlier));
    }
    if analysis.columns.iter().any(|column| column.is_ranking) {
        region.offer_all(Class::Context, (0..TOP_ROWS).map(row));
    }
    // One row of each common value, so that the first row's does not pass for all.
    region.offer_all(Class::Context, analysis.examples.into_iter().map(row));
    region.offer(Class::Context, row(table.rows.len() - 1));
    if is_regular {
        region.offer_all(Class::Sample, analysis.list.map(Unit::list));
    }
    region.offer_all(Class::Filler, analysis.columns.iter().filter_map(|column| column.greatest).map(row));
    Some(region)
}

#[derive(Default)]
struct Analysis<'a> {
    names: Vec<String>,
    columns: Vec<Column<'a>>,
    /// The rows with a cell that reports trouble, and that cell.
    alarms: Vec<(usize, &'a str)>,
    /// The rows that delete or replace something, where most do not.
    removals: Vec<usize>,
    examples: Vec<usize>,
    /// The rows' folders or names.
    list: Option<List>,
}

impl<'a> Analysis<'a> {
    /// One column at a time, so that the cells of a large table are never all held.
    fn new(lines: Lines<'a>, table: &Table, budget: usize) -> Self {
        let names = match table.header {
            Some(header) => {
                table.layout.cells(lines.text(header), table.width).into_iter().map(str::to_owned).collect()
            }
            None => (1..=table.width).map(|place| format!("column {place}")).collect(),
        };
        let mut analysis = Self { names, ..Self::default() };
        let mut rests: Vec<_> = table.rows.iter().map(|&line| lines.text(line)).collect();
        let mut was_blurred = false;
        for place in 0..table.width.min(MAX_STUDIED_COLUMNS) {
            let cells: Vec<_> = rests.iter_mut().map(|rest| table.layout.take_cell(rest, place)).collect();
            // Padding within a cell means that it has taken in part of the next, so neither column is understood.
            let is_blurred = matches!(table.layout, Layout::Aligned(_))
                && place + 1 < table.width
                && cells.iter().any(|cell| cell.contains("  "));
            let follows_blurred = std::mem::replace(&mut was_blurred, is_blurred);
            let column = if is_blurred || follows_blurred {
                Column::default()
            } else {
                Column::study_with_openings(&cells)
            };
            let alarm = |cell: &'a str| match is_blurred {
                true => cell.split("  ").map(str::trim).find(|part| is_alarm(part)),
                false => Some(cell).filter(|cell| is_alarm(cell)),
            };
            let alarms = cells.iter().enumerate().filter_map(|(row, cell)| Some((row, alarm(cell)?)));
            analysis.alarms.extend(alarms.take(MAX_ALARMS));
            let is_minor_removal = |&&(value, count): &&(&str, usize)| {
                line::tells_removal(value) && !is_most(count, cells.len())
            };
            for (value, _) in column.counts.iter().filter(is_minor_removal) {
                analysis
                    .removals
                    .extend((0..cells.len()).filter(|&row| cells[row] == *value).take(MAX_ALARMS));
            }
            if analysis.examples.is_empty() && (2..=LEADING_ALARMS).contains(&column.counts.len()) {
                let first_with =
                    |count: &(&str, usize)| cells.iter().position(|cell| cell.starts_with(count.0));
                analysis.examples.extend(column.counts.iter().filter_map(first_with));
            }
            let name = &analysis.names[place];
            if let Some(folders) = List::by_folder(&cells, part::for_list(budget)) {
                analysis.list = Some(folders);
            } else if analysis.list.is_none()
                && place < NAME_COLUMNS
                && !name.is_empty()
                && !is_blurred
                && columns::are_names(&cells)
            {
                analysis.list =
                    Some(List::of_names(format!("{name}: "), cells.into_iter(), part::for_list(budget)));
            }
            analysis.columns.push(column);
        }
        analysis
    }
}

/// A cell that reports trouble, and is no description that mentions some.
fn is_alarm(cell: &str) -> bool {
    cell.len() > "err".len()
        && cell.starts_with(char::is_alphabetic)
        && (!cell.contains(' ') || cell.contains([':', '(']))
        && (line::trouble_at(cell) == Some(0) || cell.contains(' ') && line::Traits::of(cell).tells_bad_exit)
}
