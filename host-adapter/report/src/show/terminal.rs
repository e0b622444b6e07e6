//! The report as plain text of 80 columns.

use host_adapter::printable;
use unicode_width::UnicodeWidthStr;

use super::outline::{Item, Outline, Row, Table};
use crate::Report;
use crate::words::{COLUMNS, cut, cut_start};

const GAP: &str = "  ";
const NESTED: &str = "  └ ";
/// Figures are never cut, so absurd ones take a line past its width before they take this from the names.
const LEAST_NAME_COLUMNS: usize = 12;
/// Enough for most figures, so that the columns of one table stand under those of the last.
const LEAST_FIGURE_COLUMNS: usize = 7;

impl Report {
    /// For a terminal. It opens with the answer in three lines.
    pub fn to_text(&self) -> String {
        if self.is_empty() {
            return "No request was found. Widen --since, --project or --session, if you gave any.\n".into();
        }
        let outline = Outline::of(self);
        let mut lines = outline.headline.to_vec();
        for part in &outline.parts {
            lines.extend([String::new(), part.title.clone(), "─".repeat(COLUMNS)]);
            let mut follows_table = false;
            for item in &part.items {
                let item_lines = match item {
                    Item::Text(text) | Item::Note(text) => wrapped(text, "", ""),
                    Item::Step(number, action, reason) => {
                        [wrapped(action, &format!("{number}. "), "   "), wrapped(reason, "   ", "   ")]
                            .concat()
                    }
                    Item::Table(table) => table_lines(table),
                    Item::Chart(_) => continue,
                };
                let is_table = matches!(item, Item::Table(_));
                if follows_table || is_table && lines.last().is_some_and(|line| !line.starts_with('─')) {
                    lines.push(String::new());
                }
                lines.extend(item_lines);
                follows_table = is_table;
            }
        }
        lines.join("\n") + "\n"
    }
}

fn wrapped(text: &str, first_indent: &str, indent: &str) -> Vec<String> {
    let options = textwrap::Options::new(COLUMNS)
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(String::from).collect()
}

fn table_lines(table: &Table) -> Vec<String> {
    let heading = Row {
        name: table.headings[0].into(),
        figures: table.headings[1..].iter().map(|heading| (*heading).into()).collect(),
        ..Row::default()
    };
    let rows = || [&heading].into_iter().chain(&table.rows);
    let width_of = |column: usize| {
        rows().map(|row| row.figures[column].len()).max().unwrap_or(0).max(LEAST_FIGURE_COLUMNS)
    };
    let widths: Vec<_> = (0..heading.figures.len()).map(width_of).collect();
    let figure_columns: usize = widths.iter().map(|width| GAP.len() + width).sum();
    let name_columns = COLUMNS.saturating_sub(figure_columns).max(LEAST_NAME_COLUMNS);

    let mut lines = Vec::new();
    for row in rows() {
        let indent = if row.is_nested { NESTED } else { "" };
        let shorten = if table.keeps_ends { cut_start } else { cut };
        let mut line = format!("{indent}{}", shorten(&row.name, name_columns - indent.width()));
        line += &" ".repeat(name_columns.saturating_sub(line.width()));
        for (figure, width) in row.figures.iter().zip(&widths) {
            line += &format!("{GAP}{figure:>width$}");
        }
        lines.push(line);
        lines.extend(row.detail.iter().map(|detail| format!("{GAP}{}", cut(detail, COLUMNS - GAP.len()))));
    }
    lines
}
