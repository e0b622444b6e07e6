//! CSV and aligned tables: the header, the row count, what is ordinary and the rows that are not.

use super::{Origin, is_mostly_a_report, keep_strays};
use crate::{
    columns::{self, Column, MIN_ROWS},
    crop,
    document::Document,
    log,
    signs::{self, Level, Signs},
    tally::{listed, tally, with_counts},
    view::{Style, View},
};

/// How far down a header is looked for.
const MAX_PREAMBLE: usize = 12;
const MAX_COLUMNS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Sign(char),
    /// Two spaces or more.
    Gap,
    Space,
}

const SEPARATORS: [Separator; 7] = {
    use Separator::{Gap, Sign, Space};
    [Sign('\t'), Sign('|'), Sign('│'), Sign(','), Sign(';'), Gap, Space]
};

impl Separator {
    fn split(self, text: &str) -> Vec<&str> {
        let mut quoted = false;
        match self {
            Self::Sign(sign) => {
                let splits = |c: char| {
                    quoted ^= c == '"' && matches!(sign, ',' | ';');
                    c == sign && !quoted
                };
                text.split(splits).take(MAX_COLUMNS).map(str::trim).collect()
            }
            Self::Gap => {
                text.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).take(MAX_COLUMNS).collect()
            }
            Self::Space => text.split_ascii_whitespace().take(MAX_COLUMNS).collect(),
        }
    }

    /// The cells of `text`, if it is a row of a table this wide.
    fn row(self, text: &str, width: usize) -> Option<Vec<&str>> {
        let cells = self.split(text);
        let fits = match self {
            Self::Sign('\t') => cells.len() <= width && cells.len() * 2 > width,
            Self::Space => cells.len() + usize::from(width > 3) >= width,
            _ => cells.len() == width,
        };
        (fits && !is_rule(text)).then_some(cells)
    }
}

fn is_rule(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
}

fn find_header(document: &Document<'_>) -> Option<(usize, Separator)> {
    let mut candidates = (0..document.lines.len().min(MAX_PREAMBLE))
        .flat_map(|line| SEPARATORS.map(|separator| (line, separator)));
    candidates.find(|&(line, separator)| is_header(document, line, separator))
}

fn is_header(document: &Document<'_>, line: usize, separator: Separator) -> bool {
    let text = document.text(line);
    let separated = match separator {
        Separator::Sign(sign) => text.contains(sign),
        _ => text.trim_start().contains("  ") && !text.contains(" | "),
    };
    if !separated
        || text.len() > 4_000
        || is_rule(text)
        || text.starts_with(|c: char| c.is_ascii_digit() || c == '[')
    {
        return false;
    }
    let names = separator.split(text);
    let ruled = is_rule(document.text(line + 1)) && document.text(line + 1).len() * 2 > text.len();
    let Some(first_row) = separator.row(document.text(line + 1 + usize::from(ruled)), names.len()) else {
        return false;
    };
    let is_name = |name: &&str| {
        name.len() <= 40
            && columns::quantity(name).is_none()
            && !name.contains('=')
            && !name.contains(": ")
            && name.split(' ').count() <= 4
    };
    let repeats =
        |(name, cell): (&&str, &&str)| name.len() > 1 && name.split(' ').next() == cell.split(' ').next();
    let is_plausible =
        names.len() >= 2 && names.iter().all(is_name) && !names.iter().zip(&first_row).any(repeats);
    let least_rows = if separator == Separator::Gap { 0.88 } else { 0.75 };
    is_plausible
        && (ruled || (names.len() >= 3 || line == 0) && is_unlike_data(separator, &names, &first_row))
        && document.share(|row| is_rule(row) || separator.row(row, names.len()).is_some()) > least_rows
}

fn is_unlike_data(separator: Separator, names: &[&str], first_row: &[&str]) -> bool {
    if let Separator::Sign(_) = separator {
        let values =
            names.iter().filter(|name| name.starts_with(|c: char| c.is_ascii_digit()) || name.contains('/'));
        return values.count() * 3 < names.len();
    }
    let above_numbers = first_row.iter().filter_map(|cell| columns::quantity(cell)).count() * 2 > names.len();
    let capitals = names.iter().all(|name| !name.starts_with(char::is_lowercase));
    (capitals || above_numbers) && !names.iter().any(|name| name.contains(['/', '[']) && name.len() > 8)
}

pub(super) fn shorten<'a>(document: &'a Document<'a>, _: &Origin<'_>) -> Option<View<'a>> {
    let (header, separator) = find_header(document)?;
    let names = separator.split(document.text(header));
    let (mut rows, mut strays, mut cells) =
        (Vec::new(), Vec::from_iter(0..header), vec![Vec::new(); names.len()]);
    // What follows a closing rule is a total, not a row.
    let count = document.lines.len();
    let end = (count.saturating_sub(4).max(header + 2)..count)
        .find(|&line| is_rule(document.text(line)))
        .unwrap_or(count);
    for (line, text) in document.texts().enumerate().skip(header + 1) {
        // With spaces as the separator any sentence would pass for a row, but it lacks the padding.
        match separator
            .row(text, names.len())
            .filter(|_| line < end)
            .filter(|_| separator != Separator::Space || text.trim_start().contains("  "))
        {
            Some(row) => {
                rows.push(line);
                cells
                    .iter_mut()
                    .enumerate()
                    .for_each(|(column, cells)| cells.push(row.get(column).copied().unwrap_or("")));
            }
            None => strays.push(line),
        }
    }
    let unruled = strays.iter().filter(|&&line| !is_rule(document.text(line))).count();
    // Lines between the rows are the details of a run that merely prints in columns.
    let is_amid_rows =
        |&&line: &&usize| line > header && rows.last() > Some(&line) && !is_rule(document.text(line));
    let explains_a_row = strays
        .iter()
        .filter(is_amid_rows)
        .any(|&line| Signs::of(document.text(line - 1)).level == Level::Failure);
    if explains_a_row
        || rows.len() < MIN_ROWS.max(unruled * 3)
        || is_mostly_a_report(document, strays.iter().copied().filter(|&line| !is_rule(document.text(line))))
    {
        return None;
    }
    let study = |(name, cells): (&'a str, Vec<&'a str>)| {
        let column = Column::study(&cells);
        (name, cells, column)
    };
    let columns: Vec<_> =
        names.into_iter().zip(cells).filter(|column| !column.0.is_empty()).map(study).collect();

    let mut view = View::new(document, Style::Gaps);
    let row = |line: usize| (line, log::shown(&crop::unpadded(document.text(line)), 200));
    view.keep(header, crop::head(&crop::unpadded(document.text(header)), 600));
    view.footer(format!("{} rows{}", rows.len(), columns::describe(&columns, view.budget / 4)));
    keep_strays(&mut view, strays.into_iter());
    view.offer(150, [row(rows[0])]);
    let odd = odd_rows(&rows, &columns);
    let unseen = odd
        .iter()
        .filter(|&&(line, weight)| !view.offer((40.0 + 80.0 * weight) as usize, [row(line)]) && weight >= 0.9)
        .count();
    if unseen > 0 {
        view.footer(format!("{unseen} more unusual rows cut"));
    }
    if columns.iter().any(|column| columns::is_ranking(&column.1)) {
        rows.iter().take(8).take_while(|&&line| view.offer(90, [row(line)])).count();
    }
    view.offer(100, rows.last().map(|&line| row(line)));
    let is_paths = |cells: &[&str]| {
        cells.iter().take(40).filter(|cell| cell.contains('/') && signs::is_file(cell)).count() * 2
            > cells.len().min(40)
    };
    let folders = columns
        .iter()
        .find(|column| is_paths(&column.1))
        .map(|column| tally(column.1.iter().map(|path| &path[..path.rfind('/').map_or(0, |at| at + 1)])));
    if let Some(folders) = folders.filter(|folders| folders.len() > 1) {
        view.footer(format!("by folder: {}", with_counts(&folders, view.room(90).min(100))));
    } else if let Some((name, cells, _)) =
        columns.iter().take(2).find(|column| columns::are_names(&column.1)).filter(|_| view.room(80) > 30)
    {
        view.footer(format!(
            "{name}: {}",
            listed(cells.iter().map(|cell| crop::head(cell, 60)), view.room(80).min(120))
        ));
    }
    Some(view)
}

/// A cell that reports a failure, and is no description that mentions one.
fn is_alarm(cell: &str) -> bool {
    cell.len() > 3
        && cell.starts_with(char::is_alphabetic)
        && signs::focus(cell) == Some(0)
        && (!cell.contains(' ') || cell.contains(':'))
}

/// The lines of the rows that stand out, with their weights, heaviest first.
fn odd_rows(rows: &[usize], columns: &[(&str, Vec<&str>, Column<'_>)]) -> Vec<(usize, f32)> {
    let mut weights = vec![0.0f32; rows.len()];
    for &(row, weight) in columns.iter().flat_map(|column| &column.2.odd) {
        weights[row] = weights[row].max(weight) + 0.15 * weights[row].min(weight);
    }
    let alarming = (0..rows.len()).filter(|&row| columns.iter().any(|column| is_alarm(column.1[row])));
    for (place, row) in alarming.enumerate() {
        weights[row] += 0.6 / (1.0 + place as f32 / 4.0);
    }
    let mut odd: Vec<_> = rows.iter().copied().zip(weights).filter(|row| row.1 > 0.2).collect();
    odd.sort_by(|a, b| b.1.total_cmp(&a.1));
    odd.truncate(200);
    odd
}
