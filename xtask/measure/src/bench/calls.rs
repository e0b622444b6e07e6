//! The time of every tool and command, at a usual size and at ten times that.

use std::fs::File;
use std::time::Instant;

use rig::{Host, Model, Reply, Session, Value, Version, json, process};

use super::timing::{self, laps, quantile, with_stopwatch};
use super::{Bench, history};
use crate::conversation::progress;
use crate::samples;

const REPEATS: usize = 5;
const SCALES: [(usize, &str); 2] = [(1, "usual"), (10, "ten_times")];

// The usual sizes.
const MESSAGES: usize = history::MESSAGES / 10;
const TASKS: usize = 10;
const LOG_LINES: usize = 600;
/// Other sessions in the store, of 800 originals each.
const LONG_SESSIONS: usize = 1;

type Times = Vec<(String, Value)>;

/// A host with a filled store, and a session with a paused queue.
struct Scene {
    host: Host,
    session: Session,
    /// Of one of the session's originals.
    hash: String,
    log: String,
}

pub fn measure(bench: &Bench, version: Version) -> Vec<Value> {
    let mut rows = Vec::new();
    for (scale, column) in SCALES {
        let scene = Scene::prepare(bench, version, scale);
        let times =
            [scene.slash_commands(), scene.shell_commands(bench), scene.tools(), scene.compaction()].concat();
        rows.resize(times.len(), json!({"host": version.to_string()}));
        for (row, (call, median)) in rows.iter_mut().zip(times) {
            (row["call"], row[column]) = (call.into(), median);
        }
    }
    rows
}

impl Scene {
    fn prepare(bench: &Bench, version: Version, scale: usize) -> Self {
        let host = with_stopwatch(bench, version).model(Model::new("m").context(10_000_000)).start();
        host.provider().allow_rewrites();
        for serial in 1..=scale * LONG_SESSIONS {
            progress(&format!("{version} filling the store"), serial, scale * LONG_SESSIONS);
            history::import(&host, serial, history::MESSAGES).ask("Carry on.");
            host.provider().take_requests();
        }
        let session = history::import(&host, 0, scale * MESSAGES);
        session.ask("Carry on.");
        let hash = session.last_request().results().iter().find_map(|result| samples::hash_in(result));
        host.write("tasks.md", "- Update the docs of one more module\n".repeat(scale * TASKS / REPEATS));
        host.reply_to_command(&session, "queue", "pause", "Message queue");
        let log = "GET /health 200\n".repeat(scale * LOG_LINES);
        Self { host, session, hash: hash.expect("nothing was shortened"), log }
    }

    /// The median of the time that these hooks take for `act`.
    fn median(&self, hooks: &[&str], act: impl Fn(usize)) -> Value {
        let times = (1..=REPEATS).map(|round| {
            let before = laps(&self.host).1.len();
            act(round);
            // A request ends the stopwatch's lap.
            self.session.ask(format!("Go on, {before}."));
            self.host.provider().take_requests();
            let laps = laps(&self.host).1.split_off(before);
            let times: Vec<_> =
                laps.iter().flat_map(|lap| hooks.iter().filter_map(|hook| lap.get(*hook))).collect();
            assert!(!times.is_empty(), "{hooks:?} did not run");
            times.into_iter().sum()
        });
        quantile(&mut times.collect::<Vec<_>>(), 0.5)
    }

    fn slash_commands(&self) -> Times {
        let lines = [
            "frugal",
            "frugal off smart-questions",
            "budget",
            "headroom-status",
            "headroom-show",
            "headroom-show N",
            "headroom-keep N",
            "headroom-search error",
            "headroom-retrieve HASH",
            "queue load tasks.md",
            "queue add Commit",
            "queue status",
            "queue edit N Test",
            "queue move N 7",
            "queue drop N",
            "queue log",
        ];
        let time = |line: &str| {
            let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
            // On V1 a task is stored while its message passes.
            let adds_task = arguments.starts_with("load") || arguments.starts_with("add");
            let hooks = match self.host.version() {
                Version::V1 if adds_task => vec!["command.execute.before", "chat.message"],
                Version::V1 => vec!["command.execute.before"],
                Version::V2 => vec![name],
            };
            let median = self.median(&hooks, |round| {
                self.session
                    .command(name, &arguments.replace('N', &round.to_string()).replace("HASH", &self.hash));
                self.session.wait_idle();
            });
            (format!("/{line}"), median)
        };
        lines.map(time).into()
    }

    fn tools(&self) -> Times {
        let arguments = |name, round: usize| match name {
            "headroom_search" => json!({"query": "error"}),
            "headroom_retrieve" => json!({"hash": self.hash}),
            "headroom_compress" => json!({"text": format!("{round}\n{}", self.log)}),
            "acp_compress" => {
                let turn = format!("m{round}");
                json!({"ranges": [{"from": turn, "to": turn, "summary": "Done."}]})
            }
            _ => json!({}),
        };
        let names = [
            "headroom_search",
            "headroom_retrieve",
            "headroom_compress",
            "headroom_status",
            "acp_compress",
            "queue",
        ];
        let time = |name| {
            let script = |round| self.session.script([Reply::call(name, arguments(name, round))]);
            (format!("tool {name}"), self.median(&[name], script))
        };
        names.map(time).into()
    }

    /// Whole runs of the program, start-up included.
    fn shell_commands(&self, bench: &Bench) -> Times {
        let program = bench.subject.bundle.join(format!("bin/frugal{}", std::env::consts::EXE_SUFFIX));
        // In a folder that this host does not read, or it would load a second copy.
        let elsewhere = self.host.home().join("elsewhere");
        let log = self.host.write("~/input.log", &self.log);
        let lines = [
            "headroom search error",
            "headroom retrieve HASH",
            "headroom status",
            "headroom compress",
            "queue log",
            "report --spent",
            "report --session SESSION",
            "install",
            "config set oneshot.maxTurnDollars 3",
            "config get oneshot.maxTurnDollars",
            "doctor",
        ];
        let time = |line: &str| {
            let filled = line.replace("HASH", &self.hash).replace("SESSION", self.session.id());
            let mut times = [(); REPEATS].map(|()| {
                let mut command = self.host.command(&program);
                command.args(filled.split(' ')).env("OPENCODE_CONFIG_DIR", &elsewhere).env("PATH", "");
                command.stdin(File::open(&log).expect("open the log"));
                let started = Instant::now();
                process::succeed(&mut command);
                started.elapsed().as_secs_f64() * 1000.0
            });
            (format!("frugal {line}"), quantile(&mut times, 0.5))
        };
        lines.map(time).into()
    }

    /// Only one, since it leaves little to compact.
    fn compaction(&self) -> Times {
        let before = laps(&self.host).1.len();
        self.session.compact();
        self.session.wait_idle();
        vec![(
            "hooks of a compaction".into(),
            quantile(&mut [timing::total(&laps(&self.host).1[before])], 0.5),
        )]
    }
}
