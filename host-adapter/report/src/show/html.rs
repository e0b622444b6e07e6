//! The report as one page. It has no script and loads nothing, and `maud` escapes every text that is put in it.

use host_adapter::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts;
use super::outline::{Chart, Item, Outline, Row, Table, title_of};
use crate::Report;
use crate::words::{capitalised, count};

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

impl Report {
    /// A self-contained page with charts. It names sessions, projects and tools, and holds none of their content.
    pub fn to_html(&self) -> String {
        let (outline, title) = (Outline::of(self), format!("{} report", capitalised(self.name)));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (title) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    header {
                        h1 { (title) }
                        @for line in &outline.headline { p { (line) } }
                    }
                    @for part in &outline.parts {
                        section {
                            h2 { (part.title) }
                            @for item in &part.items { (self.item(item)) }
                        }
                    }
                }
            }
        };
        page.into_string()
    }

    fn item(&self, item: &Item) -> Markup {
        match item {
            Item::Text(text) => html! { p { (printable(text)) } },
            Item::Note(text) => html! { p.note { (printable(text)) } },
            Item::Step(number, action, reason) => {
                html! { p.step { b { (number) ". " (with_code(action)) } br; (reason) } }
            }
            Item::Table(table) => table_of(table),
            Item::Chart(Chart::Days) => charts::days(self),
            Item::Chart(Chart::Growth) => self.growths(),
        }
    }

    fn growths(&self) -> Markup {
        let roots = self.dearest.iter().map(|family| &family.root);
        let drawn: Vec<_> = roots.filter_map(|root| Some((root, root.growth.0.last()?))).collect();
        html! {
            @if !drawn.is_empty() {
                h3 { "How the context grew in the dearest sessions" }
                (charts::legend())
            }
            @for (place, (root, last)) in drawn.iter().enumerate() {
                details name="growth" open[place == 0] {
                    summary { (printable(title_of(root))) " " small { (count(last.request as u64, "step")) } }
                    (charts::growth(&root.growth))
                }
            }
        }
    }
}

/// What stands between backticks is set as code.
fn with_code(text: &str) -> Markup {
    html! {
        @for (place, piece) in text.split('`').enumerate() {
            @if place % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

fn table_of(table: &Table) -> Markup {
    let longest_bar = table.rows.iter().filter_map(|row| Some(row.bar.as_ref()?.1)).reduce(f64::max);
    let name = |row: &Row| {
        html! {
            th.nested[row.is_nested] scope="row" {
                (printable(&row.name))
                @if let Some(detail) = &row.detail { small { (printable(detail)) } }
            }
        }
    };
    html! {
        div.scrolls {
            table {
                thead { tr {
                    th scope="col" { (table.headings[0]) }
                    @if longest_bar.is_some() { td {} }
                    @for heading in &table.headings[1..] { th.figure scope="col" { (heading) } }
                } }
                tbody {
                    @for row in &table.rows {
                        tr {
                            (name(row))
                            @if let Some(((cause, share), longest)) = row.bar.as_ref().zip(longest_bar) {
                                td.bar { (charts::bar(cause, share / longest)) }
                            }
                            @for figure in &row.figures { td.figure { (figure) } }
                        }
                    }
                }
            }
        }
    }
}
