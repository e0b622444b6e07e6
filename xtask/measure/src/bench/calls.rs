//! The time of tools and commands, as the store grows.

use std::collections::BTreeSet;
use std::time::Instant;

use rig::{Host, Model, Reply, Value, Version, json, process};

use super::timing::{laps, quantile, with_stopwatch};
use super::{Bench, history};
use crate::conversation::progress;
use crate::samples;

const REPEATS: usize = 7;
/// Long sessions, of 800 outputs each, that fill the store.
const SESSIONS: usize = 15;
const COLUMNS: [(usize, &str); 2] = [(1, "one_long_session"), (SESSIONS, "over_10,000_originals")];

pub fn measure(bench: &Bench, version: Version) -> Vec<Value> {
    let host = with_stopwatch(bench, version).model(Model::new("m").context(10_000_000)).start();
    host.provider().allow_rewrites();
    let (mut rows, mut hashes) = (Vec::<Value>::new(), BTreeSet::new());
    for serial in 1..=SESSIONS {
        progress(&format!("{version} filling the store"), serial, SESSIONS);
        let session = history::import(&host, serial);
        session.ask("Carry on.");
        hashes.extend(session.last_request().results().iter().filter_map(|result| samples::hash_in(result)));
        host.provider().take_requests();
        if let Some((_, column)) = COLUMNS.iter().find(|(sessions, _)| *sessions == serial) {
            let hash = hashes.first().expect("nothing was shortened");
            let times = [in_host(&host, hash), in_shell(bench, &host, hash)].concat();
            rows.resize(times.len(), json!({"host": version.to_string()}));
            for (row, (call, median)) in rows.iter_mut().zip(times) {
                (row["call"], row[column]) = (call.into(), median);
            }
        }
    }
    assert!(hashes.len() > 10_000, "only {} originals were stored", hashes.len());
    rows
}

fn in_host(host: &Host, hash: &str) -> Vec<(String, Value)> {
    let session = host.session();
    // A request ends the stopwatch's lap.
    let median = |hook: &str, act: &dyn Fn()| {
        let before = laps(host).1.len();
        for _ in 0..REPEATS {
            act();
            session.ask(format!("Step {} of {}.", session.requests().len(), session.id()));
        }
        quantile(
            &mut laps(host).1[before..].iter().filter_map(|lap| lap.get(hook).copied()).collect::<Vec<_>>(),
            0.5,
        )
    };
    let tools = [
        ("headroom_search", json!({"query": "error"})),
        ("headroom_retrieve", json!({"hash": hash})),
        ("headroom_compress", json!({"text": "GET /health 200\n".repeat(600)})),
        ("headroom_status", json!({})),
        ("queue", json!({"action": "status"})),
    ];
    let tools = tools.map(|(name, arguments)| {
        (format!("tool {name}"), median(name, &|| session.script([Reply::call(name, arguments.clone())])))
    });
    let commands = [("frugal", ""), ("headroom-status", ""), ("queue", "status")].map(|(name, arguments)| {
        let hook = host.version().pick("command.execute.before", name);
        (format!("/{name}"), median(hook, &|| session.command(name, arguments)))
    });
    tools.into_iter().chain(commands).collect()
}

/// Whole runs of the program, start-up included.
fn in_shell(bench: &Bench, host: &Host, hash: &str) -> Vec<(String, Value)> {
    let program = bench.subject.bundle.join(format!("bin/frugal{}", std::env::consts::EXE_SUFFIX));
    let median = |arguments: &[&str]| {
        let mut times = [(); REPEATS].map(|()| {
            let started = Instant::now();
            process::succeed(host.command(&program).arg("headroom").args(arguments));
            started.elapsed().as_secs_f64() * 1000.0
        });
        (format!("frugal headroom {}", arguments[0]), quantile(&mut times, 0.5))
    };
    vec![median(&["search", "error"]), median(&["retrieve", hash]), median(&["status"])]
}
