//! A run that is left alone, on real hosts: outages, budgets, loops, tasks, and being told.
#![cfg(all(feature = "oneshot", feature = "message-queue", feature = "smart-questions"))]
#![cfg(test)]

mod limits;
mod outages;
mod tasks;
mod terminal;

use rig::{Builder, Bundle, Host, Model, Reply, Session, Usage, Value, Version, json, wait_for};

const ALERTS: &str = "alerts $(and no shell).jsonl";

/// A token costs a cent, replies are free, and every alert is added to a file.
fn builder(version: Version, oneshot: Value) -> Builder {
    let options = json!({
        "oneshot": oneshot,
        "smart-questions": { "timeoutMs": 0 },
        "notifyCommand": ["tee", "-a", ALERTS],
    });
    Host::builder(version)
        .plugin(Bundle::from_binary(env!("CARGO_BIN_EXE_frugal")), options)
        .model(Model::new("m").prices(10_000.0, 0.0, 0.0, 0.0))
}

fn costing(cents: u64, reply: Reply) -> Reply {
    reply.usage(Usage::prompt(cents, 0))
}

/// A new session that has sent a prompt of its own, for which the provider had `replies` ready.
fn asked(host: &Host, replies: impl IntoIterator<Item = Reply>) -> Session {
    let session = host.session();
    session.script(replies);
    session.ask(format!("Work in {}.", session.id()));
    session
}

/// What a slash command answers.
fn slash(host: &Host, session: &Session, name: &str, arguments: &str) -> String {
    let title = if name == "queue" { "Message queue" } else { "Budget" };
    host.reply_to_command(session, name, arguments, title).text
}

fn alerts(host: &Host, session: &str) -> Vec<Value> {
    let lines = std::fs::read_to_string(host.path().join(ALERTS)).unwrap_or_default();
    let whole = lines.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let all = whole.map(|line| serde_json::from_str::<Value>(line).expect("a line of JSON"));
    all.filter(|alert| alert["session"] == session).collect()
}

/// The text of the session's first alert of this kind.
#[track_caller]
fn wait_for_alert(host: &Host, session: &str, event: &str) -> String {
    let alert = wait_for(event, || alerts(host, session).into_iter().find(|alert| alert["event"] == event));
    assert_eq!(alert["project"], host.path().to_str().unwrap());
    alert["text"].as_str().unwrap().to_owned()
}

/// What the user or the queue said in each of the session's requests that starts a turn.
fn turns(session: &Session) -> Vec<String> {
    let requests = session.requests();
    let prompts = requests.iter().filter(|request| request.last().role == rig::Role::User);
    prompts.map(|request| request.last().text()).collect()
}
