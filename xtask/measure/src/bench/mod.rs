//! `cargo xtask bench`.

mod bills;
mod calls;
mod chart;
mod database;
mod footprint;
mod history;
mod picture;
mod report;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rig::{Value, Version};

use crate::Subject;
use crate::bill::Prices;
use crate::conversation::Shape;
use crate::table::Table;

/// Gives a table's rows for one host.
type Measure = fn(&Bench, Version) -> Vec<Value>;

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// The input bill under each price scheme; also draws the chart
    Bill,
    /// The bill when the cache expires during breaks
    Expiry,
    /// The bill of short conversations, against the same bundle with nothing shortened
    Short,
    /// The bill of one turn of 100 steps, by default and with `currentTurn: "trim"`
    LongTurn,
    /// Tokens added to every request
    Tokens,
    /// Time added to a request, by hook
    Time,
    /// The same with a history of 1,000 messages and 5 MB
    TimeLarge,
    /// Time of each tool, slash command and CLI command, at a usual size and at ten times that
    Calls,
    /// Start-up, resident memory, idle CPU and installed size
    Footprint,
    /// Time and memory of `frugal report` on a large database, and of ccusage on the same; needs GNU time
    Report,
    /// Draws docs/images/tui.svg from the real TUI
    Picture,
}

#[derive(Args)]
pub struct Bench {
    /// What to measure [default: everything, which takes many minutes]
    names: Vec<Name>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    shape: Shape,
    /// Use only these price schemes
    #[arg(long, value_delimiter = ',')]
    prices: Vec<Prices>,
    /// The bundle's options, as in opencode.json
    #[arg(long, value_name = "JSON", default_value = "{}", value_parser = crate::options)]
    options: Value,
    /// Where `bill` draws its chart [default: docs/images/bill.svg, for the default conversation on v2]
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// A folder of V1's exports that `report` fills its database with [default: the made-up conversation]
    #[arg(long, value_name = "DIR")]
    exports: Option<PathBuf>,
    /// The size of that database
    #[arg(long, value_name = "MB", default_value_t = 1000)]
    database_mb: u64,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(&self) {
        let hosts = self.subject.hosts();
        let mut tables = serde_json::Map::new();
        for name in if self.names.is_empty() { Name::value_variants() } else { &self.names } {
            let table = self.measure(*name, &hosts);
            if !self.json {
                println!("{table}");
            }
            tables.extend(
                name.to_possible_value().map(|name| (name.get_name().into(), serde_json::json!(table))),
            );
        }
        if self.json {
            println!("{:#}", Value::Object(tables));
        }
    }

    fn measure(&self, name: Name, hosts: &[Version]) -> Table {
        let shape = self.shape;
        let (title, rows): (String, Measure) = match name {
            Name::Bill => (format!("Input bill in dollars: {shape}"), bills::by_prices),
            Name::Expiry => (
                format!("Input bill in dollars, the cache expiring every five turns: {shape}"),
                bills::with_expiry,
            ),
            Name::Short => ("Input bill in dollars of short conversations".into(), bills::short),
            Name::LongTurn => ("Input bill in dollars of one turn of 100 steps".into(), bills::long_turn),
            Name::Tokens => ("Tokens added to every request".into(), bills::added_tokens),
            Name::Time => (format!("Milliseconds added to a request: {shape}"), timing::conversation),
            Name::TimeLarge => {
                ("Milliseconds added to a request: 1,000 messages and 5 MB".into(), timing::large_history)
            }
            Name::Calls => ("Median milliseconds of a call".into(), calls::measure),
            Name::Report => ("Reporting on a large database".into(), report::measure),
            Name::Picture => return picture::draw(self),
            Name::Footprint => (format!("Footprint after {shape}"), footprint::measure),
        };
        Table::new(title, hosts.iter().flat_map(|version| rows(self, *version)))
    }

    fn prices_or(&self, default: &[Prices]) -> Vec<Prices> {
        if self.prices.is_empty() { default } else { &self.prices }.to_vec()
    }
}

/// One of the pictures in the docs.
fn image(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/images").join(name)
}

fn save(file: &Path, svg: &str) {
    fs::write(file, svg).unwrap_or_else(|error| panic!("could not write {}: {error}", file.display()));
}
