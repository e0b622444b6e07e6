//! `frugal report` against ccusage, on one large database.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rig::{Host, Value, Version, json, process};

use super::timing::quantile;
use super::{Bench, database};
use crate::conversation::progress;
use crate::rounded;

const CCUSAGE: &str = "20.0.24";
const ROUNDS: usize = 3;
/// Where each total is in Frugal's JSON, and in ccusage's.
const TOTALS: [(&str, [&str; 2]); 5] = [
    ("input", ["/total/input", "/totals/inputTokens"]),
    ("cache_read", ["/total/cacheRead", "/totals/cacheReadTokens"]),
    ("cache_write", ["/total/cacheWrite", "/totals/cacheCreationTokens"]),
    ("output", ["/total/output", "/totals/outputTokens"]),
    ("dollars", ["/total/cost", "/totals/totalCost"]),
];

struct Run {
    seconds: f64,
    cpu_seconds: f64,
    peak_mib: f64,
    output: Value,
}

pub fn measure(bench: &Bench, version: Version) -> Vec<Value> {
    let (host, file) = database::fill(bench, version);
    let megabytes = file.metadata().expect("read the database's size").len() as f64 / 1e6;
    let frugal = bench.subject.bundle.join(format!("bin/frugal{EXE_SUFFIX}"));
    let commands = [
        ("ccusage", ccusage(), &["opencode", "daily", "--offline", "--json"][..]),
        ("frugal", frugal.clone(), &["report", "--spent", "--json"]),
        ("frugal", frugal, &["report", "--json"]),
    ];
    // The commands take turns, so that other work on the machine slows them alike.
    let mut runs = [const { Vec::new() }; 3];
    for round in 1..=ROUNDS {
        for ((_, program, arguments), runs) in commands.iter().zip(&mut runs) {
            runs.push(run(&host, program, arguments));
        }
        progress(&format!("{version} rounds"), round, ROUNDS);
    }

    let row = |((name, _, arguments), runs): (&(&str, _, &[&str]), &Vec<Run>)| {
        let median = |figure: fn(&Run) -> f64| {
            quantile(&mut runs.iter().map(figure).collect::<Vec<_>>(), 0.5).as_f64().unwrap_or(f64::NAN)
        };
        let millis = median(|run| 1000.0 * run.seconds);
        let mut row = json!({"host": version.to_string(), "command": format!("{name} {}", arguments.join(" ")),
            "ms": millis.round() as u64, "cpu_ms": median(|run| 1000.0 * run.cpu_seconds).round() as u64,
            "MB_per_s": (1000.0 * megabytes / millis) as u64, "peak_MiB": median(|run| run.peak_mib).round() as u64});
        for (total, places) in TOTALS {
            let figure = places.iter().find_map(|place| runs[0].output.pointer(place)).expect("a total");
            row[total] = if figure.is_u64() {
                figure.clone()
            } else {
                rounded(figure.as_f64().unwrap_or(f64::NAN), 2)
            };
        }
        row
    };
    commands.iter().zip(&runs).map(row).collect()
}

/// Its native program, without the Node.js script that starts it.
fn ccusage() -> PathBuf {
    let os = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let package = format!("@ccusage/ccusage-{os}-{}", if ARCH == "aarch64" { "arm64" } else { "x64" });
    let program = rig::npm_package(&package, CCUSAGE).join(format!("bin/ccusage{EXE_SUFFIX}"));
    #[cfg(unix)]
    fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .expect("make ccusage runnable");
    program
}

/// A child of this large process would report its parent's memory as its own peak, so GNU time starts it.
fn run(host: &Host, program: &Path, arguments: &[&str]) -> Run {
    let figures = host.write("~/time.txt", "");
    let mut command = host.command("time");
    command.args(["--format=%U %S %M", "--output"]).args([&figures, program]).args(arguments);
    let start = Instant::now();
    let output = process::succeed(&mut command);
    let seconds = start.elapsed().as_secs_f64();
    let figures = fs::read_to_string(figures).expect("read what GNU time measured");
    let figures: Vec<f64> = figures.split_whitespace().flat_map(str::parse).collect();
    Run {
        seconds,
        cpu_seconds: figures[0] + figures[1],
        peak_mib: figures[2] / 1024.0,
        output: serde_json::from_str(&output).expect("the command prints JSON"),
    }
}
