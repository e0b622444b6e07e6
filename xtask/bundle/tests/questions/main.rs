//! smart-questions on real hosts.
#![cfg(feature = "smart-questions")]

mod headless;
mod terminal;

use rig::{Builder, Bundle, Host, Reply, Session, Value, Version, json, wait_until};

const TIMER_CHOSE: &str = "a timer chose your recommendation";
/// A countdown that no test outlasts, so that nothing which has to happen during it can come too late.
const ENDLESS_MS: u64 = 3_000_000;
const LOG: &str = "questions.log";

/// All plugins, with these settings in the project's file, and a subagent that may ask.
fn host(version: Version, mut settings: Value) -> Builder {
    settings["debugLog"] = LOG.into();
    Host::builder(version)
        .plugin(Bundle::from_binary(env!("CARGO_BIN_EXE_frugal")), json!({}))
        .config(json!({"agent": {"general": {"permission": {"question": "allow"}}}}))
        .file("smart-question.json", settings.to_string())
}

/// Gives later countdowns this length. A new engine reads the file again.
fn set_timeout(host: &Host, millis: u64) {
    host.write("smart-question.json", json!({ "timeoutMs": millis, "debugLog": LOG }).to_string());
    let before = host.engine();
    host.kill_engine();
    wait_until("a new engine", || host.engines().iter().any(|engine| *engine != before));
}

fn recommend(label: &str) -> Reply {
    Reply::question("Which way?", &[&format!("{label} [SQ:recommended]"), "Another way"])
}

fn last_result(session: &Session) -> String {
    session.last_request().results().last().map(|text| text.to_string()).unwrap_or_default()
}

/// How many lines of the debug log hold `text`.
fn logged(host: &Host, text: &str) -> usize {
    std::fs::read_to_string(host.home().join("project").join(LOG)).unwrap_or_default().matches(text).count()
}

/// Has the agent ask, and waits until the countdown runs.
fn start_countdown(host: &Host, session: &Session, label: &str) {
    let before = logged(host, "counts down");
    session.script([recommend(label)]);
    session.send("Go on.");
    wait_until("the countdown", || logged(host, "counts down") > before);
}

/// Returns once any countdown that started earlier would have ended, because a later one has.
fn outlast_countdowns(host: &Host) {
    let session = host.session();
    session.script([recommend("Later")]);
    session.ask("Go on.");
    assert!(last_result(&session).contains(TIMER_CHOSE));
}
