//! The demo, the benchmarks and the soak test. Run them as `cargo xtask demo`, `bench` and `soak`.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "this program owns its terminal")]

mod bench;
mod bill;
mod conversation;
mod demo;
mod night;
mod samples;
mod soak;
mod table;

use std::path::PathBuf;

use clap::{Args, Parser};
use rig::{Builder, Host, Value, Version, json};

/// Measures Frugal on real OpenCode hosts against a scripted model
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Play one scripted conversation without and with the bundle, then show each other plugin at work
    Demo(demo::Demo),
    /// Reproduce the figures in docs/benchmarks.md
    Bench(bench::Bench),
    /// Mix prompts, holds, questions, aborts, forks, undo, compaction and kills, and check every request
    Soak(soak::Soak),
}

/// What is measured, and where.
#[derive(Args)]
struct Subject {
    /// The package to measure; `cargo xtask` builds one and passes it
    #[arg(long, value_name = "DIR", value_parser = package, hide_short_help = true)]
    bundle: PathBuf,
    /// Use only this OpenCode: v1 or v2
    #[arg(long, value_parser = version)]
    host: Option<Version>,
}

impl Subject {
    /// The hosts to run, fetched if need be.
    fn hosts(&self) -> Vec<Version> {
        self.host.map_or(Version::ALL.to_vec(), |host| vec![host]).into_iter().map(fetched).collect()
    }

    fn with_bundle(&self, version: Version, options: Value) -> Builder {
        Host::builder(version).plugin(&self.bundle, options)
    }
}

fn fetched(version: Version) -> Version {
    eprintln!("Using OpenCode {} (fetched from npm the first time)", version.release());
    version.binary();
    version
}

fn version(name: &str) -> Result<Version, &'static str> {
    Version::ALL.into_iter().find(|version| version.to_string() == name).ok_or("expected v1 or v2")
}

fn package(folder: &str) -> Result<PathBuf, &'static str> {
    let folder = std::path::absolute(folder).ok().filter(|folder| folder.join("package.json").exists());
    folder.ok_or("there is no package in that folder; `cargo xtask bundle` makes one")
}

fn options(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map(Value::Object).map_err(|error| format!("expected a JSON object: {error}"))
}

/// A number rounded for a report.
fn rounded(value: f64, decimals: i32) -> Value {
    json!((value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals))
}

fn main() {
    match Task::parse() {
        Task::Demo(demo) => demo.run(),
        Task::Bench(bench) => bench.run(),
        Task::Soak(soak) => soak.run(),
    }
}
