use rig::{Host, Reply, Version, json, wait_until};

use crate::{assert_steps, bundle, hand_to_host, hold, options, queue, start_turn, stored};

rig::on_both_hosts!(commands_and_the_tool_make_no_request_of_their_own);
fn commands_and_the_tool_make_no_request_of_their_own(version: Version) {
    let host = Host::builder(version).plugin(bundle(), options(json!({}))).start();
    by_default_messages_join_the_turn(&host);
    the_mode_is_the_projects_or_the_sessions(&host);
    dropping(&host);
    releasing_with_the_tool(&host);
    deleting_a_session(&host);
    the_mode_covers_a_repositorys_folders(&host);
}

fn by_default_messages_join_the_turn(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::shell("echo working"));
    hand_to_host(host, &session, "Also this.");
    assert_eq!(queue(host, &session, ""), "Mode: immediate\nQueued messages: 0\nSession busy: true");
    gate.open();
    assert_steps(host, &session, &["Work.", "Also this."]);
}

fn the_mode_is_the_projects_or_the_sessions(host: &Host) {
    let (one, other) = (host.session(), host.session());
    assert_eq!(queue(host, &one, "hold here"), "Mode set to hold for this session.");
    assert!(queue(host, &one, "status").starts_with("Mode: hold (this session only)\n"));
    assert!(queue(host, &other, "status").starts_with("Mode: immediate\n"));
    assert_eq!(queue(host, &one, "hold"), "Mode set to hold for all sessions.");
    assert!(queue(host, &other, "status").starts_with("Mode: hold\n"));
    assert!(one.requests().is_empty() && one.prompts().is_empty());
}

/// Each folder has an engine of its own.
fn the_mode_covers_a_repositorys_folders(host: &Host) {
    host.write("~/repository/.git/HEAD", "ref: refs/heads/main\n");
    let [front, back] = ["repository/front", "repository/back"].map(|folder| host.add_project(folder));
    let front = front.session();
    queue(host, &front, "hold");

    let back = back.session();
    let _gate = start_turn(&back, Reply::text("Done."));
    hold(host, &back, ["Held."]);
    queue(host, &front, "immediate");
    assert!(queue(host, &back, "status").starts_with("Mode: immediate\n"));
    assert!(queue(host, &host.session(), "status").starts_with("Mode: hold\n"), "another project's mode");
}

fn dropping(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::text("Done."));
    hold(host, &session, ["First.", "Second.", "Third."]);
    assert_eq!(
        queue(host, &session, "status"),
        "Mode: hold\nQueued messages: 3\nSession busy: true\n1. First.\n2. Second.\n3. Third."
    );
    let without_a_tui = "Dropping needs the TUI on this OpenCode. Still queued: 1 message.";
    assert_eq!(
        queue(host, &session, "drop 2"),
        host.version().pick("Dropped 1 message:\n- Second.", without_a_tui)
    );
    gate.open();
    let steps: &[_] =
        host.version().pick(&["Work.", "First.", "Third."][..], &["Work.", "First.", "Second.", "Third."]);
    assert_steps(host, &session, steps);
    assert_eq!(session.prompts(), steps);
}

fn releasing_with_the_tool(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::call("queue", json!({})));
    session.script([Reply::call("queue", json!({ "action": "immediate" }))
        .and(Reply::shell("until [ -e go ]; do sleep 0.05; done"))]);
    hold(host, &session, ["First.", "Second."]);
    gate.open();
    let status = &session.wait_for_requests(2)[1];
    let tools = status.body["tools"].as_array().expect("tools");
    let tool = tools.iter().find(|tool| tool["function"]["name"] == "queue").expect("the tool");
    insta::assert_snapshot!(format!("tool-{:?}", host.version()).to_lowercase(), tool);
    assert_eq!(status.results(), ["Mode: hold\nQueued messages: 2\nSession busy: true"]);
    assert!(!status.contains("First."));

    wait_until("the release", || host.version() == Version::V2 || session.prompts().len() == 3);
    host.write("go", "");
    let steps = host
        .version()
        .pick(&["Work.", "result", "Second."][..], &["Work.", "result", "result", "First.", "Second."]);
    assert_steps(host, &session, steps);
    let outcome = host.version().pick(
        "Released 2 messages.",
        "Releasing early needs the TUI on this OpenCode. Still queued: 2 messages.",
    );
    assert_eq!(
        session.last_request().results()[1],
        format!("Mode set to immediate for all sessions.\n{outcome}")
    );
    assert_eq!(session.prompts(), ["Work.", "First.", "Second."]);
}

fn deleting_a_session(host: &Host) {
    let session = host.session();
    queue(host, &session, "hold");
    let _gate = start_turn(&session, Reply::text("Done."));
    hold(host, &session, ["Never."]);
    session.delete();
    wait_until("its message to be deleted", || stored(host) == 0);
    assert_eq!(session.requests().len(), 1);
}
