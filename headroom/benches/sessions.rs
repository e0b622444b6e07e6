//! The input bill of exported sessions, as a share of the bare host's: `-- EXPORT...`.

#![allow(clippy::print_stdout, reason = "the table is the result")]

use headroom::HeadroomPlugin;
use host_adapter::{Registration, playback::Bill};
use host_adapter_opencode::recording::{Scheme, play, read_export};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sessions = Vec::new();
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        sessions.push(read_export(&std::fs::read(&path)?).map_err(|error| format!("{path}: {error}"))?);
    }
    if sessions.is_empty() {
        println!("Name the files that `opencode export` wrote, after `--`.");
        return Ok(());
    }
    println!(
        "| Options | Prices | Pooled | Median | Worst | Lookups |\n| --- | --- | --- | --- | --- | --- |"
    );
    for options in [json!({}), json!({ "currentTurn": "trim", "oldReasoning": "drop" })] {
        for scheme in [Scheme::Prefix, Scheme::Breakpoint] {
            let bills = |plugins: &[Registration]| -> Vec<Bill> {
                let played =
                    sessions.iter().map(|session| play(plugins, &options, session, &scheme.conditions()));
                played.filter_map(|bills| bills.last().copied()).collect()
            };
            let (ours, bare) = (bills(&[Registration::of::<HeadroomPlugin>()]), bills(&[]));
            let sum = |bills: &[Bill], figure: fn(&Bill) -> f64| bills.iter().map(figure).sum::<f64>();
            let pooled = sum(&ours, |bill| bill.input) / sum(&bare, |bill| bill.input);
            let lookups =
                100.0 * sum(&ours, |bill| bill.lookups as f64) / sum(&ours, |bill| bill.requests as f64);
            let mut shares: Vec<_> =
                ours.iter().zip(&bare).map(|(ours, bare)| ours.input / bare.input).collect();
            shares.sort_by(f64::total_cmp);
            let worst = shares.last().ok_or("none of the sessions has a request")?;
            let median = shares[shares.len() / 2].midpoint(shares[(shares.len() - 1) / 2]);
            println!("| `{options}` | {scheme:?} | {pooled:.2} | {median:.2} | {worst:.2} | {lookups:.1}% |");
        }
    }
    Ok(())
}
