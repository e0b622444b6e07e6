//! What Frugal takes from the machine.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rig::{Value, Version, json, process};

use super::Bench;
use super::timing::{laps, quantile, with_stopwatch};
use crate::bill::Prices;
use crate::conversation::{play, progress};
use crate::rounded;

const STARTS: usize = 5;
const IDLE: Duration = Duration::from_secs(10);

pub fn measure(bench: &Bench, version: Version) -> Vec<Value> {
    let host = play("footprint", with_stopwatch(bench, version), bench.shape, Prices::Prefix).host;
    let engine = host.engine();
    let resident = process::resident_mib(engine);
    // The turn's last events are still on their way.
    std::thread::sleep(Duration::from_secs(1));
    let before = cpu_ms(engine);
    std::thread::sleep(IDLE);
    let idle = cpu_ms(engine).zip(before).map(|(after, before)| rounded(after - before, 2));

    for start in 2..=STARTS {
        progress(&format!("{version} starts"), start, STARTS);
        host.restart();
        host.session().ask(format!("Start {start}."));
    }
    let loads = laps(&host).0;
    let median = |step: &str| quantile(&mut loads.iter().map(|lap| lap[step]).collect::<Vec<_>>(), 0.5);
    vec![json!({"host": version.to_string(), "import_ms": median("import"), "start_ms": median("start"),
        "resident_MiB": rounded(resident, 1), "cpu_ms_in_10_idle_s": idle,
        "installed_MiB": rounded(size(&bench.subject.bundle) as f64 / f64::from(1 << 20), 1)})]
}

/// The CPU time of all the process's threads. Only Linux tells it this finely.
fn cpu_ms(pid: u32) -> Option<f64> {
    let nanoseconds = fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten().map(|thread| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    });
    Some(nanoseconds.sum::<Option<f64>>()? / 1e6)
}

fn size(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| size(&entry.path())).sum(),
        Err(_) => fs::metadata(path).expect("read a file's size").len(),
    }
}
