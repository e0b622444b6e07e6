//! Finds a table among lines, and how its rows divide into cells.

use std::ops::Range;

use crate::{
    columns::MIN_ROWS,
    document::Lines,
    line::{self, Level},
    quantity,
    tally::runs,
    text::{is_most, is_share, is_wordless, starts_with_digit},
};

/// A first line with this many numbers or paths among its cells is a row, and no header.
const MAX_VALUES_PERCENT: usize = 33;
/// With more lines that are mostly one sentence, the text is a log.
const MAX_MESSAGES_PERCENT: usize = 30;
/// Without a header, one separator to a line may be chance.
const MIN_HEADLESS_COLUMNS: usize = 3;
const SEPARATORS: [char; 5] = ['\t', '|', '│', ',', ';'];
/// What is wider than these is a document on one line, and no row.
const MAX_COLUMNS: usize = 200;
const MAX_ROW_BYTES: usize = 4_000;
/// What is longer or wordier is a sentence, and no column's name.
const MAX_NAME_BYTES: usize = 40;
const MAX_NAME_WORDS: usize = 4;
/// A header is looked for among this many first lines, and then only where a paragraph starts.
const MAX_PREAMBLE: usize = 12;
/// How many headers are tried, which keeps the search linear.
const MAX_ATTEMPTS: usize = 24;
/// Last columns whose cells have spaces in them.
const FREE_TEXT: &[&str] = &["COMMAND", "CMD", "Description", "DESCRIPTION", "MESSAGE", "NAME"];
/// What a last row is called when it sums up the others.
const TOTALS: &[&str] = &["total", "totals", "sum", "summary", "overall", "average", "avg", "mean"];
/// How far rounding may take a total from the sum of its parts.
const SUM_TOLERANCE: f64 = 1e-6;
/// A total shows in one of so many first columns.
const MAX_SUMMED_COLUMNS: usize = 8;
/// If more rows than this run over their columns, the header does not say where those are.
const MAX_OVERFLOWING_PERCENT: usize = 33;
/// One line that fits after an odd one may be chance, and not more of the table.
const ROWS_AFTER_STRAY: usize = 2;

#[derive(Clone)]
pub(super) enum Layout {
    Separated(char),
    /// One field to a column. The last takes the rest of the row.
    Fields(usize),
    /// The width of each column in characters. A blank cell leaves the others in place.
    Aligned(Vec<usize>),
}

pub(super) struct Table {
    pub lines: Range<usize>,
    pub header: Option<usize>,
    pub rows: Vec<usize>,
    /// Lines among the rows whose cells cannot be told, or that continue the row above.
    pub strays: Vec<usize>,
    pub layout: Layout,
    pub width: usize,
}

impl Table {
    /// Leaves out closing rows that sum up the others, which would pass for the greatest of them.
    fn end_before_totals(&mut self, lines: Lines<'_>) {
        while self.rows.len() > MIN_ROWS && self.ends_in_total(lines) {
            self.rows.pop();
            self.lines.end = self.rows[self.rows.len() - 1] + 1;
        }
        self.strays.retain(|stray| self.lines.contains(stray));
    }

    fn ends_in_total(&self, lines: Lines<'_>) -> bool {
        let cells = |row: usize| self.layout.cells(lines.text(row), self.width);
        let Some((&last, others)) = self.rows.split_last() else { return false };
        let (own, above) = (cells(last), cells(others[others.len() - 1]));
        let is_label = |cell: &str| {
            let word = cell.trim_matches([':', '*']).rsplit(' ').next().unwrap_or("");
            TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word))
        };
        // In a column of such words, they are data.
        let is_labelled = |column: usize| {
            is_label(own[column]) && !others.iter().take(MIN_ROWS).any(|&row| is_label(cells(row)[column]))
        };
        let value = |cell: &str| quantity::read(cell).map_or(0.0, |quantity| quantity.value);
        let is_sum = |column: usize| {
            let total = value(own[column]);
            // Giving up once the sum is too large keeps this cheap.
            let add = |sum: f64, &row: &usize| {
                let part = value(cells(row)[column]);
                Some(sum + part).filter(|&sum| part < total && sum <= total * (1.0 + SUM_TOLERANCE))
            };
            total > 2.0 * value(above[column]).abs()
                && others
                    .iter()
                    .rev()
                    .try_fold(0.0, add)
                    .is_some_and(|sum| sum >= total * (1.0 - SUM_TOLERANCE))
        };
        (0..self.width).any(is_labelled) || (0..self.width.min(MAX_SUMMED_COLUMNS)).any(is_sum)
    }
}

impl Layout {
    /// Takes the cell of this column off the front of what is left of a row.
    pub fn take_cell<'a>(&self, rest: &mut &'a str, column: usize) -> &'a str {
        let (end, separator) = match self {
            Self::Separated(separator) => (find_separator(rest, *separator), separator.len_utf8()),
            Self::Fields(width) => {
                *rest = rest.trim_start();
                (if column + 1 < *width { rest.find(' ') } else { None }, 0)
            }
            Self::Aligned(widths) => {
                (widths.get(column).and_then(|&width| Some(rest.char_indices().nth(width)?.0)), 0)
            }
        };
        let cell = &rest[..end.unwrap_or(rest.len())];
        *rest = end.map_or("", |end| &rest[end + separator..]);
        let cell = cell.trim();
        let unquoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
        if matches!(self, Self::Separated(_)) { unquoted.unwrap_or(cell) } else { cell }
    }

    pub fn cells<'a>(&self, mut text: &'a str, width: usize) -> Vec<&'a str> {
        (0..width).map(|column| self.take_cell(&mut text, column)).collect()
    }
}

fn find_separator(text: &str, separator: char) -> Option<usize> {
    if !matches!(separator, ',' | ';') || !text.starts_with('"') {
        return text.find(separator);
    }
    let mut is_quoted = false;
    text.find(|c: char| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    })
}

fn count_cells(mut text: &str, separator: char) -> usize {
    let mut count = 1;
    while let Some(at) = find_separator(text, separator) {
        (count, text) = (count + 1, &text[at + separator.len_utf8()..]);
    }
    count
}

/// The first table that passes `is_enough`.
pub(super) fn find(lines: Lines<'_>, is_enough: impl Fn(&Table) -> bool) -> Option<Table> {
    let may_be_header = |&line: &usize| {
        let text = lines.text(line);
        (line < MAX_PREAMBLE
            || lines.follows_blank(line)
            || is_wordless(lines.text(line + 1))
            || !text.contains(char::is_lowercase))
            && text.len() < MAX_ROW_BYTES
            && !is_wordless(text)
            && !starts_with_digit(text)
            && !text.starts_with('[')
            && (text.contains(SEPARATORS) || text.trim_start().contains("  "))
    };
    let is_large = |table: &Table| table.rows.len() >= MIN_ROWS && is_enough(table);
    let under = |header: usize| {
        let separated =
            SEPARATORS.into_iter().find_map(|separator| separated(lines, header, separator).filter(is_large));
        separated.or_else(|| aligned(lines, header).filter(is_large))
    };
    let headed = (0..lines.len()).filter(may_be_header).take(MAX_ATTEMPTS).find_map(under);
    let mut table = headed.or_else(|| headless(lines).filter(is_large))?;
    table.end_before_totals(lines);
    let is_rule = |line: usize| line < lines.len() && is_wordless(lines.text(line));
    table.lines.start -= usize::from(table.lines.start > 0 && is_rule(table.lines.start - 1));
    table.lines.end += usize::from(is_rule(table.lines.end));
    Some(table)
}

fn separated(lines: Lines<'_>, header: usize, separator: char) -> Option<Table> {
    let width = count_cells(lines.text(header), separator);
    let layout = Layout::Separated(separator);
    if !(2..=MAX_COLUMNS).contains(&width) {
        return None;
    }
    let names = layout.cells(lines.text(header), width);
    let values = names.iter().filter(|name| starts_with_digit(name) || name.contains('/')).count();
    let is_header = is_header(
        lines,
        header,
        &names,
        |row| layout.cells(row, width),
        !is_share(values, width, MAX_VALUES_PERCENT),
    );
    // Empty cells at the end of a row of tabs went with its trailing space.
    let is_row = |text: &str| match count_cells(text, separator) {
        1 if separator == '\t' => !text.contains(' ') && line::level(text) == Level::Plain,
        count if separator == '\t' => count <= width,
        count => count == width,
    };
    let (mut rows, mut strays) = is_header.then(|| rows_from(lines, header + 1, is_row, true))?;
    let end = rows.last()? + 1;
    strays.extend(rows.extract_if(.., |&mut row| continues_row(lines, row, separator)));
    strays.sort_unstable();
    let full_rows = rows.iter().filter(|&&row| count_cells(lines.text(row), separator) * 2 > width);
    if !is_most(full_rows.count(), rows.len()) {
        return None;
    }
    Some(Table { lines: header..end, header: Some(header), rows, strays, layout, width })
}

/// psql marks a cell that goes on in the next line, and leaves the row's finished cells blank there.
fn continues_row(lines: Lines<'_>, line: usize, separator: char) -> bool {
    matches!(separator, '|' | '│')
        && lines.text(line - 1).split(separator).any(|cell| cell.ends_with(['+', '↵']))
        && lines.text(line).trim_matches(separator).split(separator).any(|cell| cell.trim().is_empty())
}

/// Rows with no header, as when the host has cut off the start.
fn headless(lines: Lines<'_>) -> Option<Table> {
    let middle = lines.text(lines.len() / 2);
    if middle.len() >= MAX_ROW_BYTES {
        return None;
    }
    SEPARATORS.into_iter().find_map(|separator| {
        let width = count_cells(middle, separator);
        // Sentences and logs put a space after such symbols, and have one cell that is most of the line.
        let is_row = |text: &str| {
            count_cells(text, separator) == width
                && !text.starts_with([' ', '\t', '{', '['])
                && text.split(separator).filter(|cell| cell.starts_with(' ')).count() * 2 < width - 1
        };
        let is_message =
            |text: &str| text.split(separator).any(|cell| cell.len() * 2 > text.len() && cell.contains(' '));
        if !(MIN_HEADLESS_COLUMNS..=MAX_COLUMNS).contains(&width)
            || !is_row(middle)
            || lines.percent(is_message) > MAX_MESSAGES_PERCENT
        {
            return None;
        }
        let run = lines.longest_run(|line| is_row(lines.text(line)));
        let (rows, layout) = (run.clone().collect(), Layout::Separated(separator));
        Some(Table { lines: run, header: None, rows, strays: Vec::new(), layout, width })
    })
}

/// `is_unlike_data` is the layout's own evidence, which a rule under the header makes needless.
fn is_header<'a>(
    lines: Lines<'a>,
    header: usize,
    names: &[&str],
    split: impl Fn(&'a str) -> Vec<&'a str>,
    is_unlike_data: bool,
) -> bool {
    let next = lines.text(header + 1);
    let is_ruled = is_wordless(next) && next.len() * 2 > lines.text(header).len();
    let is_name = |name: &&str| {
        name.len() <= MAX_NAME_BYTES
            && quantity::read(name).is_none()
            && !name.contains('=')
            && !name.contains(": ")
            && name.split(' ').count() <= MAX_NAME_WORDS
    };
    if names.len() < 2 || !names.iter().all(is_name) {
        return false;
    }
    let first_row = split(lines.text(header + 1 + usize::from(is_ruled)));
    let repeats =
        |(name, cell): (&&str, &&str)| name.len() > 1 && name.split(' ').next() == cell.split(' ').next();
    !names.iter().zip(&first_row).any(repeats)
        && (is_ruled || is_unlike_data && (names.len() > 2 || header == 0))
}

/// The rows up to a closing rule, a total or a blank line, and the single other lines among them.
fn rows_from(
    lines: Lines<'_>,
    start: usize,
    is_row: impl Fn(&str) -> bool,
    allows_strays: bool,
) -> (Vec<usize>, Vec<usize>) {
    let (mut rows, mut strays) = (Vec::new(), Vec::new());
    for line in start..lines.len() {
        let text = lines.text(line);
        let is_total = text
            .trim_start_matches([' ', '|'])
            .get(..6)
            .is_some_and(|word| word.trim_end().eq_ignore_ascii_case("total"));
        if is_total || !rows.is_empty() && lines.follows_blank(line) && !lines.follows_blank(start) {
            break;
        }
        if is_wordless(text) {
            // Some tables have a rule under every row.
            if rows.len() > 1 && !is_wordless(lines.text(line - 2)) {
                break;
            }
        } else if is_row(text) {
            rows.push(line);
        } else if allows_strays
            && strays.len() * MIN_ROWS < rows.len()
            && (line + 1..=line + ROWS_AFTER_STRAY).all(|next| is_row(lines.text(next)))
        {
            strays.push(line);
        } else {
            break;
        }
    }
    (rows, strays)
}

fn aligned(lines: Lines<'_>, header: usize) -> Option<Table> {
    let text = lines.text(header);
    let names: Vec<_> = text.split("  ").map(str::trim).filter(|name| !name.is_empty()).collect();
    let words: Vec<_> = text.split_ascii_whitespace().collect();
    let first_row = lines.text(header + 1).split_ascii_whitespace();
    let is_above_numbers = first_row.filter_map(quantity::read).count() * 2 > words.len();
    let is_unlike_data = (is_above_numbers || !names.iter().any(|name| name.starts_with(char::is_lowercase)))
        && !words.iter().any(|word| word.contains(['/', '[']) && word.len() > "NET I/O".len())
        && !words.iter().any(|word| starts_with_digit(word) || word.ends_with(':') || word.contains('│'));
    let split = |row| str::split_ascii_whitespace(row).collect();
    if names.len() < 2
        || text.contains(" | ")
        || text.contains('\t')
        || words.len() > MAX_COLUMNS
        || !is_header(lines, header, &words, split, is_unlike_data)
    {
        return None;
    }
    let gutters = gutters(text);
    let (mut rows, mut strays) =
        rows_from(lines, header + 1, |row| is_aligned_row(row, &gutters, words.len()), false);
    // Among rows, a lone word is one whose other cells are blank. After them it could be anything.
    while rows.pop_if(|row| !lines.text(*row).trim_start().contains(' ')).is_some() {}
    let end = rows.last()? + 1;
    let texts = rows.iter().map(|&line| lines.text(line));
    let fields = || texts.clone().map(|row| row.split_ascii_whitespace().count());
    let mut widths = column_widths(text, texts.clone());
    let ends_in_text = words.last().is_some_and(|last| FREE_TEXT.contains(last))
        && fields().all(|count| count >= words.len());
    let is_one_word_each =
        widths.len() + 1 < names.len() || widths.len() + 1 == words.len() || names.len() == words.len();
    let (layout, width) = if fields().all(|count| count == words.len()) && is_one_word_each
        || ends_in_text
            && widths.len() + 1 < words.len()
            && names.iter().any(|name| name.split(' ').count() > 2)
    {
        (Layout::Fields(words.len()), words.len())
    } else {
        // A few rows that a long cell has pushed along must not blur the columns of all the others.
        let (fitting, pushed): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| gutters.iter().all(|gutter| is_open(lines.text(row), gutter)));
        if !pushed.is_empty() && !is_share(pushed.len(), rows.len(), MAX_OVERFLOWING_PERCENT) {
            (rows, strays) = (fitting, pushed);
            widths = column_widths(text, rows.iter().map(|&row| lines.text(row)));
        }
        let width = widths.len() + 1;
        (Layout::Aligned(widths), width)
    };
    (width > 1).then_some(Table { lines: header..end, header: Some(header), rows, strays, layout, width })
}

/// The runs of two spaces or more between a header's names, in characters.
fn gutters(header: &str) -> Vec<Range<usize>> {
    let blank: Vec<_> = header.chars().map(|c| c == ' ').collect();
    runs(&blank).filter(|run| blank[run.start] && run.len() > 1 && run.start > 0).collect()
}

/// A row has a space within each of the header's gutters, unless a long cell has pushed the rest along.
fn is_aligned_row(row: &str, gutters: &[Range<usize>], header_words: usize) -> bool {
    let fields = row.split_ascii_whitespace().count();
    let is_padded = row.trim_start().contains("  ");
    if fields == 1 {
        return row.len() < gutters[0].end && line::level(row) == Level::Plain;
    }
    if row.len() > MAX_ROW_BYTES || !is_padded && fields > header_words {
        return false;
    }
    is_padded && fields >= header_words
        || row.len() > gutters[0].end && gutters.iter().all(|gutter| is_open(row, gutter))
}

fn is_open(row: &str, gutter: &Range<usize>) -> bool {
    match row.get(gutter.clone()) {
        Some(part) if row.is_ascii() => part.contains(' '),
        _ => {
            row.chars().chain(std::iter::repeat(' ')).skip(gutter.start).take(gutter.len()).any(|c| c == ' ')
        }
    }
}

/// The width of each column but the last. Columns are parted where every line has a space.
fn column_widths<'a>(header: &'a str, rows: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let fill = |filled: &mut Vec<bool>, text: &str| {
        filled.resize(filled.len().max(text.chars().count()), false);
        filled.iter_mut().zip(text.chars()).for_each(|(is_filled, c)| *is_filled |= c != ' ');
    };
    let (mut named, mut valued) = (Vec::new(), Vec::new());
    fill(&mut named, header);
    rows.for_each(|row| fill(&mut valued, row));
    let mut either = valued.clone();
    fill(&mut either, header);
    let has =
        |filled: &[bool], part: &Range<usize>| filled.iter().take(part.end).skip(part.start).any(|&is| is);
    let parts: Vec<_> = runs(&either).filter(|run| either[run.start]).collect();
    let leads_to_name = |place: usize| {
        let phrase = parts[place..].windows(2).take_while(|pair| pair[1].start == pair[0].end + 1);
        phrase.into_iter().any(|pair| has(&named, &pair[1]))
    };
    let (mut starts, mut has_name) = (Vec::new(), parts.first().is_some_and(|first| has(&named, first)));
    for (place, part) in parts.iter().enumerate().skip(1) {
        let before = part.start - parts[place - 1].end;
        let after = parts.get(place + 1).map_or(usize::MAX, |next| next.start - part.end);
        // A part with no name joins its nearer neighbour, and one with no values ends the name before it.
        let opens_column = if has(&named, part) {
            (has_name || starts.is_empty() && before > 1) && (before > 1 || has(&valued, part))
        } else {
            has_name && after < before && leads_to_name(place)
        };
        if opens_column {
            starts.push(part.start);
        }
        has_name = has(&named, part) || has_name && !opens_column;
    }
    std::iter::once(&0).chain(&starts).zip(&starts).map(|(start, next)| next - start).collect()
}
