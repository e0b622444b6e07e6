//! The time that Frugal's hooks take, measured inside the host: its whole wall time is too noisy.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use rig::{Builder, Host, Model, Value, Version, json};

use super::{Bench, history};
use crate::bill::Prices;
use crate::conversation::{play, progress};
use crate::rounded;

/// Milliseconds by hook.
pub type Lap = BTreeMap<String, f64>;

/// Not a hook, but what the host had queued when one was called.
const HOST: &str = "(host's own work, not counted)";

pub fn with_stopwatch(bench: &Bench, version: Version) -> Builder {
    let manifest = json!({"name": "stopwatch", "type": "module", "exports": {"./server": "./server.js"}});
    Host::builder(version)
        .file("~/stopwatch/package.json", manifest.to_string())
        .file("~/stopwatch/server.js", include_str!("stopwatch.js"))
        .plugin_entry(json!(["../stopwatch", bench.options]))
        .env("STOPWATCH_BUNDLE", format!("file://{}", bench.subject.bundle.display()))
}

/// The laps of each load, and of each request.
pub fn laps(host: &Host) -> (Vec<Lap>, Vec<Lap>) {
    host.assert_no_warnings();
    let lines = fs::read_to_string(host.home().join("stopwatch.jsonl")).expect("read the stopwatch's file");
    let laps = lines.lines().map(|line| serde_json::from_str(line).expect("read a lap"));
    laps.partition(|lap: &Lap| lap.contains_key("import"))
}

pub fn conversation(bench: &Bench, version: Version) -> Vec<Value> {
    let played = play("timed", with_stopwatch(bench, version), bench.shape, Prices::Prefix);
    rows(version, &laps(&played.host).1)
}

pub fn large_history(bench: &Bench, version: Version) -> Vec<Value> {
    const TURNS: usize = 5;
    let host = with_stopwatch(bench, version).model(Model::new("m").context(10_000_000)).start();
    host.provider().allow_rewrites();
    let session = history::import(&host, 0, history::MESSAGES);
    let before = laps(&host).1.len();
    for turn in 1..=TURNS {
        progress(&format!("{version} timed, large history"), turn, TURNS);
        session.script((0..6).map(|step| crate::samples::small(&host, 100 * turn + step)));
        session.ask(format!("Carry on with part {turn}."));
    }
    assert!(session.last_request().messages.len() > history::MESSAGES, "the history was not sent");

    // The first request reads, shortens and stores the whole history, which happens once.
    let laps = laps(&host).1.split_off(before);
    let mut rows = rows(version, &laps[1..]);
    rows.push(row(version, "first request, all hooks", vec![total(&laps[0])]));
    rows
}

pub fn total(lap: &Lap) -> f64 {
    lap.iter().filter(|(hook, _)| *hook != HOST).map(|(_, time)| time).sum()
}

fn rows(version: Version, laps: &[Lap]) -> Vec<Value> {
    let hooks: BTreeSet<_> = laps.iter().flat_map(Lap::keys).collect();
    let of_hook = |hook: &String| laps.iter().map(|lap| lap.get(hook).copied().unwrap_or_default()).collect();
    let all = row(version, "all hooks", laps.iter().map(total).collect());
    hooks.into_iter().map(|hook| row(version, hook, of_hook(hook))).chain([all]).collect()
}

fn row(version: Version, hook: &str, mut times: Vec<f64>) -> Value {
    let mean = rounded(times.iter().sum::<f64>() / times.len() as f64, 2);
    let [median, p95, max] = [0.5, 0.95, 1.0].map(|share| quantile(&mut times, share));
    json!({"host": version.to_string(), "hook": hook, "median": median, "mean": mean, "p95": p95, "max": max})
}

pub fn quantile(times: &mut [f64], share: f64) -> Value {
    times.sort_by(f64::total_cmp);
    rounded(times[((times.len() - 1) as f64 * share).round() as usize], 2)
}
