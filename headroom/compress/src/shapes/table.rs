//! CSV and aligned tables: the header, the row count, what is ordinary and the rows that are not.

use super::{Origin, is_mostly_a_report, keep_strays};
use crate::{
    columns::{self, MIN_ROWS, Named},
    crop,
    document::Document,
    log,
    signs::{self, Level, Signs},
    tally::{by_folder, listed},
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

/// The separator and width of rows with no header, as when the host has cut off the start.
fn find_bare_rows(document: &Document<'_>) -> Option<(Separator, usize)> {
    let middle = document.text(document.lines.len() / 2);
    ['\t', '|', ',', ';'].into_iter().filter(|&sign| middle.contains(sign) && middle.len() < 4_000).find_map(
        |sign| {
            let width = Separator::Sign(sign).split(middle).len();
            // Sentences and logs put a space after such signs.
            let is_row = |text: &str| {
                Separator::Sign(sign).split(text).len() == width
                    && !text.starts_with([' ', '\t', '{', '['])
                    && text.split(sign).skip(1).filter(|cell| cell.starts_with(' ')).count() * 2 < width - 1
            };
            let is_message =
                |text: &str| text.split(sign).any(|cell| cell.len() * 2 > text.len() && cell.contains(' '));
            (width >= 3 && document.share(is_row) > 0.9 && document.share(is_message) < 0.3)
                .then_some((Separator::Sign(sign), width))
        },
    )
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
    let (header, separator, names) = match find_header(document) {
        Some((line, separator)) => (
            Some(line),
            separator,
            separator.split(document.text(line)).into_iter().map(str::to_owned).collect(),
        ),
        None => {
            let (separator, width) = find_bare_rows(document)?;
            (None, separator, Vec::from_iter((1..=width).map(|place| format!("column {place}"))))
        }
    };
    let body = header.map_or(0, |header| header + 1);
    let (mut rows, mut strays, mut cells) =
        (Vec::new(), Vec::from_iter(0..header.unwrap_or(0)), vec![Vec::new(); names.len()]);
    // What follows a closing rule is a total or another table.
    let count = document.lines.len();
    let end = (body + 2..count)
        .find(|&line| is_rule(document.text(line)))
        .filter(|_| document.share(is_rule) < 0.3)
        .unwrap_or(count);
    for (line, text) in document.texts().enumerate().skip(body) {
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
        |&&line: &&usize| line >= body.max(1) && rows.last() > Some(&line) && !is_rule(document.text(line));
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
    let named = names.iter().zip(cells).filter(|column| !column.0.is_empty());
    let columns: Vec<_> = named.map(|(name, cells)| columns::named(name, cells)).collect();

    let mut view = View::new(document, Style::Numbered);
    let row = |line: usize| (line, log::shown(&crop::unpadded(document.text(line)), 200));
    if let Some(header) = header {
        view.keep(header, crop::head(&crop::unpadded(document.text(header)), 600));
    }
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
        view.offer_each(90, rows.iter().take(8).map(|&line| row(line)));
    }
    view.offer(100, rows.last().map(|&line| row(line)));
    let folders = columns.iter().find_map(|column| by_folder(&column.1, view.room(90).min(100)));
    if let Some(folders) = folders {
        view.footer(folders);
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
fn odd_rows(rows: &[usize], columns: &[Named<'_>]) -> Vec<(usize, f32)> {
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
