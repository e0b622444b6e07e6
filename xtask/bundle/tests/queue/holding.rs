use rig::{Gate, Host, Model, Prompt, Reply, Version, json, wait_until};

use crate::{assert_steps, hold, holding_host, queue, start_turn, stored};

/// A V1 plugin whose tool posts messages that want no reply, and waits until they are stored.
const NOTING_PLUGIN: &str = r#"export default { id: "noting", setup() {}, server: async ({ client }) => ({
  tool: { note: { description: "Notes", args: {}, async execute(_, { sessionID: id }) {
    const note = (text) => ({ path: { id }, body: { noReply: true, parts: [{ type: "text", text }] } })
    await client.session.promptAsync(note("An aside."))
    const isStored = ({ parts }) => parts[0]?.text === "An aside."
    while (!(await client.session.messages({ path: { id } })).data.some(isStored)) await Bun.sleep(50)
    await client.session.prompt(note("A note."))
    return "noted"
  } } },
}) }"#;

rig::on_both_hosts!(each_message_gets_its_own_turn);
fn each_message_gets_its_own_turn(version: Version) {
    let models = holding_host(version).model(Model::new("m")).model(Model::new("other"));
    let host = models.plugin_source("noting", NOTING_PLUGIN).start();
    behind_a_turn_of_two_steps(&host);
    in_a_burst(&host);
    not_for_a_subagent(&host);
    if version == Version::V1 {
        not_for_a_notice(&host);
        after_its_sender_has_left(&host);
        with_a_large_attachment(&host);
    }
}

fn behind_a_turn_of_two_steps(host: &Host) {
    let session = host.session();
    let first_step = start_turn(&session, Reply::shell("echo working"));
    let last_step = Gate::new();
    session.script([Reply::text("Done.").after(&last_step)]);

    let mut rich = Prompt::new("First.").image().file(host.write("notes.txt", "the notes' content"));
    let mut second = Prompt::new("Second.");
    // On V2 the agent and the model belong to the session, and a message has none.
    if host.version() == Version::V1 {
        (rich, second) = (rich.model("other"), second.model("m").agent("plan"));
    }
    hold(host, &session, [rich, second]);
    first_step.open();
    last_step.wait_until_reached();
    hold(host, &session, ["Third."]);
    assert_eq!(session.prompts(), ["Work."]);
    last_step.open();

    session.wait_for_requests(5);
    session.wait_idle();
    let requests = session.requests();
    let seen = |text| requests.iter().map(|request| request.count(text)).collect::<Vec<_>>();
    assert_eq!(seen("First."), [0, 0, 1, 1, 1]);
    assert_eq!(seen("the notes' content"), [0, 0, 1, 1, 1]);
    assert_eq!(seen("Second."), [0, 0, 0, 1, 1]);
    assert_eq!(seen("Third."), [0, 0, 0, 0, 1]);
    let in_body =
        |text| requests.iter().map(|r| r.body.to_string().matches(text).count()).collect::<Vec<_>>();
    assert_eq!(in_body("data:image/png"), [0, 0, 1, 1, 1]);
    if host.version() == Version::V1 {
        let models: Vec<_> = requests.iter().map(|request| &request.body["model"]).collect();
        assert_eq!(models, ["m", "m", "other", "m", "m"]);
        assert_eq!(seen("Plan Mode")[..4], [0, 0, 0, 1]);
    }
    assert_eq!(session.prompts(), ["Work.", "First.", "Second.", "Third."]);
    wait_until("the files to be deleted", || stored(host) == 0);
}

/// The host may not yet call the session busy when the second message comes.
fn in_a_burst(host: &Host) {
    let (session, gate) = (host.session(), Gate::new());
    session.script([Reply::text("Done.").after(&gate)]);
    let prompts = ["One.", "Two.", "Three.", "Four.", "Five."];
    prompts.iter().for_each(|prompt| session.submit(prompt));
    wait_until("four held messages", || stored(host) == 4);
    gate.open();
    assert_steps(host, &session, &prompts);
}

fn not_for_a_subagent(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::subagent("Look around."));
    hold(host, &session, ["Later."]);
    gate.open();
    assert_steps(host, &session, &["Work.", "result", "Later."]);
    let child = host.provider().wait_for_request(|request| request.parent() == Some(session.id()));
    assert!(child.contains("Look around.") && !child.contains("Later."));
}

fn not_for_a_notice(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::call("note", json!({})));
    let parts = json!([{ "type": "text", "text": "For the user.", "ignored": true }]);
    host.api().post(&session.path("/message"), json!({ "noReply": true, "parts": parts }));
    assert!(queue(host, &session, "status").contains("Queued messages: 0"));
    gate.open();
    assert_steps(host, &session, &["Work.", "A note."]);
}

/// V1 makes the file a part of the message, so it passes through the engine when held and again as history.
fn with_a_large_attachment(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::text("Done."));
    let large = Prompt::new("Large.").data("log.txt", "text/plain", &b"some words\n".repeat(1_400_000));
    hold(host, &session, [large, "Next.".into()]);
    gate.open();
    // V1 compacts in between.
    wait_until("the next message's turn", || session.last_request().last().text() == "Next.");
    let large = &session.requests()[1];
    assert!(large.contains("Large.") && !large.contains("Next."));
    assert!(host.notices().iter().all(|notice| !notice.text.contains("The engine")));
}

/// V1 forgets a prompt whose request was closed, so the plugin has to send it anew.
fn after_its_sender_has_left(host: &Host) {
    use std::io::Write;
    let session = host.session();
    let gate = start_turn(&session, Reply::text("Done."));
    let body = json!({ "parts": [{ "type": "text", "text": "Orphan." }] }).to_string();
    let mut sender =
        std::net::TcpStream::connect(host.api().url().trim_start_matches("http://")).expect("the host");
    let head = format!(
        "POST {} HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json",
        session.path("/message")
    );
    write!(sender, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).expect("a request");
    wait_until("the message to be held", || stored(host) == 1);
    drop(sender);
    hold(host, &session, ["After."]);
    gate.open();
    assert_steps(host, &session, &["Work.", "Orphan.", "After."]);
    assert_eq!(session.prompts(), ["Work.", "Orphan.", "After."]);
}
