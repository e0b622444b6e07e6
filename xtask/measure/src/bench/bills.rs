//! Benchmarks that count tokens and money.

use std::path::PathBuf;

use clap::ValueEnum;
use rig::{Builder, Host, Value, Version, json};

use super::{Bench, chart};
use crate::bill::{self, Prices};
use crate::conversation::{CACHE_LIFETIME, Readings, Shape, play};
use crate::rounded;

const PLUGINS: [&str; 5] = ["concise", "headroom", "oneshot", "message-queue", "smart-questions"];

impl Bench {
    /// The bundle with the user's options, and these for headroom on top.
    fn with_headroom(&self, version: Version, settings: &[(&str, Value)]) -> Builder {
        let mut options = self.options.clone();
        for (key, value) in settings.iter().filter(|_| self.options["headroom"] != false) {
            options["headroom"][key] = value.clone();
        }
        self.subject.with_bundle(version, options)
    }

    /// The committed chart shows the defaults, so no other run may replace it.
    fn chart_file(&self, version: Version) -> Option<PathBuf> {
        let Shape { turns, large, small, .. } = self.shape;
        let is_default =
            (version, turns, large, small) == (Version::V2, 15, 3, 3) && self.options == json!({});
        self.chart.clone().or((is_default && self.prices.is_empty()).then(|| super::image("bill.svg")))
    }
}

/// A bare host sends the same requests at any price, so one run serves all schemes.
fn bare(version: Version, shape: Shape) -> Readings {
    play("bare", Host::builder(version), shape, Prices::Prefix).readings
}

fn compare(builder: Builder, shape: Shape, prices: Prices, bare: &Readings) -> (Value, Readings) {
    let played = play(&format!("Frugal, {}", prices.name()), builder, shape, prices);
    let (before, after) = (bare.dollars(prices), played.readings.dollars(prices));
    let row = json!({"host": played.host.version().to_string(), "prices": prices.name(), "bare": rounded(before, 3),
        "frugal": rounded(after, 3), "share": rounded(after / before, 3), "requests": played.readings.0.len(),
        "rewrites": played.session.rewrites(), "last_context_bare": bare.last_context(),
        "last_context_frugal": played.readings.last_context()});
    (row, played.readings)
}

pub fn by_prices(bench: &Bench, version: Version) -> Vec<Value> {
    let bare = bare(version, bench.shape);
    let schemes = bench.prices_or(Prices::value_variants());
    let row = |prices: &Prices| {
        let (row, frugal) = compare(bench.with_headroom(version, &[]), bench.shape, *prices, &bare);
        if let Some(file) = bench.chart_file(version).filter(|_| *prices == schemes[0]) {
            chart::write(&file, &bare, &frugal, *prices);
        }
        row
    };
    schemes.iter().map(row).collect()
}

pub fn with_expiry(bench: &Bench, version: Version) -> Vec<Value> {
    let shape = Shape { breaks: true, ..bench.shape };
    let bare = bare(version, shape);
    let builder = bench.with_headroom(version, &[("cacheTtlMs", json!(CACHE_LIFETIME.as_millis()))]);
    let schemes = bench.prices_or(&[Prices::Breakpoint, Prices::CheapReads]);
    schemes.into_iter().map(|prices| compare(builder.clone(), shape, prices, &bare).0).collect()
}

pub fn short(bench: &Bench, version: Version) -> Vec<Value> {
    let mut rows = Vec::new();
    for turns in [2, 3, 5] {
        let shape = Shape { turns, ..bench.shape };
        let idle = bench.with_headroom(version, &[("minChars", json!(1_000_000))]);
        let unshortened = play("nothing shortened", idle, shape, Prices::Prefix).readings;
        for prices in bench.prices_or(&[Prices::Prefix, Prices::Breakpoint, Prices::CheapReads]) {
            let (row, _) = compare(bench.with_headroom(version, &[]), shape, prices, &unshortened);
            rows.push(json!({"host": row["host"], "turns": turns, "prices": row["prices"],
                "nothing_shortened": row["bare"], "frugal": row["frugal"], "share": row["share"]}));
        }
    }
    rows
}

pub fn long_turn(bench: &Bench, version: Version) -> Vec<Value> {
    let shape = Shape { turns: 1, large: 50, small: 50, breaks: false };
    let (bare, mut rows) = (bare(version, shape), Vec::new());
    for prices in bench.prices_or(&[Prices::Breakpoint]) {
        for (name, settings) in [("default", &[][..]), ("trim", &[("currentTurn", json!("trim"))])] {
            let (mut row, _) = compare(bench.with_headroom(version, settings), shape, prices, &bare);
            row["current_turn"] = name.into();
            rows.push(row);
        }
    }
    rows
}

pub fn added_tokens(bench: &Bench, version: Version) -> Vec<Value> {
    let preamble = |label: &str, builder: Builder| {
        eprintln!("{version} {label}");
        let host = builder.start();
        let session = host.session();
        session.ask("Hello.");
        host.assert_no_warnings();
        // The system prompt names the throwaway home, whose random name varies in tokens.
        let blocks = bill::blocks(&session.last_request());
        [0, 1].map(|index| bill::tokens(&blocks[index].replace(&host.home().display().to_string(), "~")))
    };
    let bare = preamble("bare", Host::builder(version));
    let alone =
        |plugin| PLUGINS.iter().filter(|other| **other != plugin).map(|other| (*other, false)).collect();
    let bundles = PLUGINS
        .map(|plugin| (plugin, alone(plugin)))
        .into_iter()
        .chain([("all five", bench.options.clone())]);
    let row = |(name, options)| {
        let [tools, system] = preamble(name, bench.subject.with_bundle(version, options));
        let (tools, system) = (tools as i64 - bare[0] as i64, system as i64 - bare[1] as i64);
        json!({"host": version.to_string(), "plugin": name, "system": system, "tools": tools, "total": system + tools})
    };
    bundles.map(row).collect()
}
