//! `cargo xtask demo`.

mod tour;

use clap::Args;
use rig::{Host, Request, Version, json};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::bill::{self, INPUT_PRICE, Prices};
use crate::conversation::{Shape, play};
use crate::table::{Table, grouped};
use crate::{Subject, fetched, samples};

/// The width of each side of the comparison.
const COLUMN: usize = 56;

#[derive(Args)]
pub struct Demo {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    shape: Shape,
    /// How the provider prices its prompt cache
    #[arg(long, default_value = "prefix")]
    prices: Prices,
}

impl Demo {
    pub fn run(&self) {
        let version = fetched(self.subject.host.unwrap_or(Version::V2));
        self.headroom(version);
        tour::run(&self.subject, version);
    }

    fn headroom(&self, version: Version) {
        let (shape, prices) = (self.shape, self.prices);
        let bare = play("without Frugal", Host::builder(version), shape, prices);
        let frugal = play("with Frugal", self.subject.with_bundle(version, json!({})), shape, prices);

        let row = |name: &str, [before, after]: [f64; 2], show: fn(f64) -> String| {
            let change = format!("{:+.0}%", (after / before - 1.0) * 100.0);
            json!({"": name, "without_Frugal": show(before), "with_Frugal": show(after), "change": change})
        };
        let (runs, count) = ([&bare.readings, &frugal.readings], |value: f64| grouped(value as u64));
        let rows = [
            row("Requests", runs.map(|run| run.0.len() as f64), count),
            row("Tokens sent", runs.map(|run| run.tokens() as f64), count),
            row("Tokens in the last request", runs.map(|run| run.last_context() as f64), count),
            row("Input bill", runs.map(|run| run.dollars(prices)), |value| format!("${value:.2}")),
        ];
        let (read, write) = prices.read_and_write();
        println!("\n{}", Table::new(format!("== headroom: {shape} =="), rows));
        println!(
            "This made-up conversation is mostly large old output. Real ones save less: see `frugal report`."
        );
        println!("OpenCode is real. The model is scripted and never retrieves, and the cache is simulated:");
        println!(
            "${INPUT_PRICE} per million input tokens, with cache reads at {read} and writes at {write} of that.\n"
        );
        show_short_form(&bare.session.last_request(), &frugal.session.last_request());
    }
}

/// Shows the shortened English result of median size, so that the example is typical and readable.
fn show_short_form(bare: &Request, frugal: &Request) {
    let mut pairs: Vec<_> = bare.results().into_iter().zip(frugal.results()).collect();
    pairs.retain(|(original, sent)| samples::hash_in(sent).is_some() && original.is_ascii());
    pairs.sort_by_key(|(original, _)| original.len());
    let Some((original, short)) = pairs.get(pairs.len() / 2) else {
        return println!(
            "Nothing was shortened: in so short a conversation that would cost more than it saves."
        );
    };
    let heading = |name: &str, text: &str| {
        format!("{name}: {} lines, {} tokens", text.lines().count(), grouped(bill::tokens(text)))
    };
    let (mut left, right) = (wrap(original), wrap(short));
    if left.len() > right.len() {
        left.truncate(right.len() - 1);
        left.push("(and so on)".into());
    }
    println!("{:COLUMN$} | {}", heading("A tool result", original), heading("What later turns send", short));
    println!("{0}-+-{0}", "-".repeat(COLUMN));
    for (index, right) in right.iter().enumerate() {
        let left = left.get(index).map_or("", String::as_str);
        println!("{left}{} | {right}", " ".repeat(COLUMN.saturating_sub(left.width())));
    }
}

/// Rows of at most one column's width, with control characters made harmless.
fn wrap(text: &str) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.lines() {
        let mut row = String::new();
        for character in line.chars().map(|each| if each.is_control() { ' ' } else { each }) {
            if row.width() + character.width().unwrap_or(0) > COLUMN {
                rows.push(std::mem::take(&mut row));
            }
            row.push(character);
        }
        rows.push(row);
    }
    rows
}
