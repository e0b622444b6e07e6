use rig::{Gate, Host, Prompt, Reply, Session, Value, Version, json, wait_until};

use crate::{alerts, builder, costing, slash, turns, wait_for_alert};

const GO_ON: &str = "Your last turn was cut short. Go on with that task from where it stopped.";

fn queue(host: &Host, session: &Session, arguments: &str) -> String {
    slash(host, session, "queue", arguments)
}

/// Starts a turn that lasts until the gate opens, and holds what is sent meanwhile.
fn busy(host: &Host, reply: Reply) -> (Session, Gate) {
    let (session, gate) = (host.session(), Gate::new());
    queue(host, &session, "hold here");
    session.script([reply.after(&gate)]);
    session.send(format!("Work in {}.", session.id()));
    gate.wait_until_reached();
    (session, gate)
}

fn hold(session: &Session, prompt: impl Into<Prompt>, listed: &str) {
    session.submit(prompt);
    session.wait_until_held(listed);
}

#[track_caller]
fn assert_finishes_with(host: &Host, session: &Session, expected: &[&str]) {
    wait_for_alert(host, session.id(), "queue-finished");
    assert_eq!(turns(session)[1..], *expected);
}

rig::on_both_hosts!(tasks_need_no_terminal);
fn tasks_need_no_terminal(version: Version) {
    let host = builder(version, json!({})).start();
    a_list_is_loaded_changed_and_run(&host);
    tasks_and_held_messages_keep_one_order(&host);
    a_pause_lets_the_running_turn_finish(&host);
    a_held_message_is_changed(&host);
    tasks_wait_for_the_user_after_a_turn_that_went_wrong(&host);
    if version == Version::V2 {
        a_reload_mid_task_hides_no_failure(&host);
    }
}

fn a_list_is_loaded_changed_and_run(host: &Host) {
    let session = host.session();
    host.write(
        "Night's list.md",
        "\u{feff}# Tonight\r\n\r\n1. Commit\r\n2. [x] Lint\r\n3. Refactor\r\n   - keep the API\r\n",
    );
    assert!(
        queue(host, &session, "load Night's list.md")
            .starts_with("Added 2 tasks. Left out 1 that is ticked.")
    );
    let odd = "Test `$1` and !`touch pwned` @opencode.json";
    for arguments in ["add Tset", "add Document", "move 1 4", &format!("edit 2 {odd}")] {
        queue(host, &session, arguments);
    }
    host.restart();
    let listed = format!("1. Refactor - keep the API\n2. {odd}\n3. Document\n4. Commit");
    assert!(queue(host, &session, "status").ends_with(&listed));
    assert!(host.provider().all_requests().is_empty() && session.prompts().is_empty());

    session.script([
        costing(10, Reply::question("Which way?", &["Left (Recommended)", "Right"])),
        Reply::fail_with(400, "Bad luck"),
        costing(20, Reply::text("Refactored.")),
        Reply::fail(500),
        Reply::fail_with(500, "Broken"),
        costing(1, Reply::text("Documented.")),
        costing(2, Reply::text("Committed.")),
    ]);
    let events = host.events().after_now();
    queue(host, &session, "resume");
    events.wait_for_notice("Paused with 3 messages: the turn failed.\nHTTP 400: Bad luck");
    session.wait_idle();
    assert!(session.transcript().contains("Left (Recommended) (chosen by a timer)"));
    assert_eq!(queue(host, &session, "resume"), "Going on with: Refactor - keep the API\nThen 3 messages.");
    events.wait_for_notice("Paused with 2 messages: the turn failed.\nHTTP 500: Broken");
    session.wait_idle();
    let waiting = receipt(host);
    assert_eq!(
        waiting.iter().map(|task| &task["status"]).collect::<Vec<_>>(),
        ["done", "failed", "not run", "not run"]
    );
    assert_eq!(waiting[0]["answers"], json!([{ "question": "Which way?", "answer": "Left (Recommended)" }]));
    assert!(waiting[0]["durationMs"].as_u64() > Some(0) && waiting[3]["session"] == session.id());

    queue(host, &session, "skip");
    assert_finishes_with(host, &session, &[GO_ON, odd, odd, "Document", "Commit"]);
    assert_eq!(session.last_request().count("Refactor\n- keep the API"), 1);
    assert!(!host.path().join("pwned").exists());
    insta::with_settings!({ filters => [(r"\d+s, \$", "Ns, $$")] }, {
        insta::allow_duplicates! {
            insta::assert_snapshot!(queue(host, &session, "log"), @r#"
            3 done, 1 failed. Ns, $0.33.
            1. done, Ns, $0.30: Refactor - keep the API
               The timer answered "Which way?" with "Left (Recommended)"
            2. failed, Ns, $0.00: Test `$1` and !`touch pwned` @opencode.json
               HTTP 500: Broken
            3. done, Ns, $0.01: Document
            4. done, Ns, $0.02: Commit
            "#);
        }
    });
    let mut events: Vec<_> =
        alerts(host, session.id()).iter().map(|alert| alert["event"].to_string()).collect();
    events.sort();
    assert_eq!(
        events.join(" ").replace('"', ""),
        "queue-finished queue-paused queue-paused turn-failed turn-failed"
    );
}

fn receipt(host: &Host) -> Vec<Value> {
    let printed =
        rig::process::succeed(host.command(env!("CARGO_BIN_EXE_frugal")).args(["queue", "log", "--json"]));
    serde_json::from_str::<Value>(&printed).unwrap()["tasks"].as_array().unwrap().clone()
}

fn tasks_and_held_messages_keep_one_order(host: &Host) {
    let (session, gate) = busy(host, Reply::shell("echo working"));
    queue(host, &session, "add One");
    hold(&session, "Two", "2. Two");
    queue(host, &session, "add Three");
    hold(&session, "Four", "4. Four");
    for arguments in ["add Six", "add Five", "move 6 5"] {
        queue(host, &session, arguments);
    }
    gate.open();
    assert_finishes_with(host, &session, &["One", "Two", "Three", "Four", "Five", "Six"]);
    assert!(queue(host, &session, "log").starts_with("7 done."));
}

fn a_pause_lets_the_running_turn_finish(host: &Host) {
    let wait_for_pause =
        |session| wait_until("the pause", || queue(host, session, "status").contains("busy: false"));
    let (session, gate) = busy(host, Reply::shell("echo working"));
    queue(host, &session, "add Later");
    queue(host, &session, "pause");
    gate.open();
    wait_for_pause(&session);
    session.ask("Aside");
    wait_for_pause(&session);
    assert_eq!((session.requests().len(), session.replies().len()), (3, 2));
    queue(host, &session, "resume");
    assert_finishes_with(host, &session, &["Aside", "Later"]);

    let (session, gate) = busy(host, Reply::text("Done."));
    hold(&session, "Held", "1. Held");
    assert_eq!(queue(host, &session, "pause").contains("needs the TUI"), host.version() == Version::V2);
    gate.open();
    wait_for_pause(&session);
    assert_eq!((session.requests().len(), session.replies().len()), (1, 1));
    queue(host, &session, "resume");
    assert_finishes_with(host, &session, &[host.version().pick("Held", GO_ON)]);
    assert_eq!(session.last_request().count("Held"), 1);
}

/// Starts the first of two tasks, which lasts until the gate opens.
fn two_tasks(host: &Host, reply: Reply) -> (Session, Gate) {
    let (session, gate) = (host.session(), Gate::new());
    session.script([reply.after(&gate)]);
    for arguments in [&format!("add Refactor {}", session.id()), "add Commit", "resume"] {
        queue(host, &session, arguments);
    }
    gate.wait_until_reached();
    (session, gate)
}

fn tasks_wait_for_the_user_after_a_turn_that_went_wrong(host: &Host) {
    let (session, gate) = two_tasks(host, Reply::fail(400));
    gate.open();
    wait_for_alert(host, session.id(), "queue-paused");
    session.wait_idle();
    session.ask("What went wrong?");
    wait_until("the pause", || queue(host, &session, "status").contains("busy: false"));
    assert_eq!(session.requests().len(), 2);
    queue(host, &session, "resume");
    assert_finishes_with(host, &session, &["What went wrong?", "Commit"]);

    let (session, _gate) = two_tasks(host, Reply::text("Never sent."));
    session.abort();
    wait_for_alert(host, session.id(), "queue-paused");
    queue(host, &session, "resume");
    assert_finishes_with(host, &session, &[GO_ON, "Commit"]);
}

/// V2 loads a plugin again when its options change.
fn a_reload_mid_task_hides_no_failure(host: &Host) {
    let ((failing, first_gate), (passing, second_gate)) =
        (two_tasks(host, Reply::fail(400)), two_tasks(host, costing(10, Reply::text("Done."))));
    let before = host.engine();
    rig::process::succeed(host.command(env!("CARGO_BIN_EXE_frugal")).args([
        "config",
        "set",
        "maxTurnDollars",
        "9",
        "--project",
    ]));
    wait_until("the new engine", || matches!(host.engines()[..], [engine] if engine != before));
    wait_until("the new options", || slash(host, &passing, "budget", "").contains("$9.00"));
    [first_gate, second_gate].iter().for_each(Gate::open);
    assert_finishes_with(host, &passing, &["Commit"]);
    assert!(queue(host, &passing, "log").contains(", $0.10: Refactor"));
    wait_for_alert(host, failing.id(), "queue-paused");
    assert_eq!(failing.requests().len(), 1);
}

fn a_held_message_is_changed(host: &Host) {
    let (session, gate) = busy(host, Reply::text("Done."));
    hold(&session, Prompt::new("Typo").image(), "1. Typo [1 file]");
    let needs_tui = "Changing a message in OpenCode's own queue needs the TUI on this OpenCode. Tasks from /queue add need none.";
    assert_eq!(
        queue(host, &session, "edit 1 Fixed"),
        host.version().pick("Edited.\n1. Fixed [1 file]", needs_tui)
    );
    gate.open();
    assert_finishes_with(host, &session, &[host.version().pick("Fixed", "Typo")]);
    assert_eq!(session.last_request().body.to_string().matches("data:image/png").count(), 1);
}
