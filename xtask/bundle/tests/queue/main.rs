//! message-queue on real hosts.
#![cfg(feature = "message-queue")]

mod commands;
mod faults;
mod holding;
mod pausing;
mod slow_disk;
mod terminal;

use std::fs;
use std::path::PathBuf;

use rig::{Builder, Bundle, Gate, Host, Prompt, Reply, Session, Value, Version, json, wait_until};

fn bundle() -> Bundle {
    Bundle::from_binary(env!("CARGO_BIN_EXE_frugal"))
}

/// Sessions here send equal requests, and each has to reach the provider.
fn options(queue: Value) -> Value {
    json!({ "message-queue": queue, "oneshot": { "cacheMaxSize": 0, "batchWindowMs": 0 } })
}

fn holding_host(version: Version) -> Builder {
    Host::builder(version).plugin(bundle(), options(json!({ "mode": "hold" })))
}

fn data_folder(host: &Host) -> PathBuf {
    host.home().join(".local/share/frugal/message-queue")
}

/// Where this version's messages are kept.
fn store_folder(host: &Host) -> PathBuf {
    data_folder(host).join(host.version().pick("held", "listed"))
}

/// How many messages are on disk.
fn stored(host: &Host) -> usize {
    let files = fs::read_dir(store_folder(host));
    files.into_iter().flatten().flatten().filter(|file| file.path().extension().is_some()).count()
}

/// Sends "Work.", and keeps its turn in its first step until the gate opens and lets `reply` through.
fn start_turn(session: &Session, reply: Reply) -> Gate {
    let gate = Gate::new();
    session.script([reply.after(&gate)]);
    session.send("Work.");
    gate.wait_until_reached();
    gate
}

/// Sends each prompt, and waits until it is held.
fn hold<P: Into<Prompt>>(host: &Host, session: &Session, prompts: impl IntoIterator<Item = P>) {
    for prompt in prompts {
        let before = stored(host);
        session.submit(prompt);
        wait_until("the message to be held", || stored(host) > before);
    }
}

/// Sends a prompt, and waits until the host itself has stored it.
fn hand_to_host(host: &Host, session: &Session, prompt: &str) {
    session.submit(prompt);
    // V2 has stored it by the time it answers.
    if host.version() == Version::V1 {
        wait_until("the host to store the message", || session.transcript().contains(prompt));
    }
}

/// What `/queue ARGUMENTS` answers.
fn queue(host: &Host, session: &Session, arguments: &str) -> String {
    let events = host.events().after_now();
    session.command("queue", arguments);
    events.wait_for_notice("Message queue").text
}

/// Waits until the queue has drained, and checks what each of the session's requests asked for: a prompt
/// by its text, or a tool's result as "result".
#[track_caller]
fn assert_steps(host: &Host, session: &Session, expected: &[&str]) {
    session.wait_for_requests(expected.len());
    wait_until("an idle session with an empty queue", || {
        queue(host, session, "status").ends_with("Queued messages: 0\nSession busy: false")
    });
    session.wait_idle();
    let last = |request: &rig::Request| match request.last().role {
        rig::Role::User => request.last().text(),
        _ => "result".into(),
    };
    assert_eq!(session.requests().iter().map(|request| last(request)).collect::<Vec<_>>(), expected);
}
