//! The rig against the real hosts, without Frugal.

use rig::{Gate, Host, Key, Kind, Model, Part, Prompt, Reply, Usage, Version, Wire, wait_until};

rig::on_both_hosts!(conversations, wire_formats, terminals);

/// Shows one notice at each prompt, the way Frugal does.
const GREETER: &str = r#"export default {
  id: "greeter",
  server: async ({client}) => ({"chat.message": async () => {
    await client.tui.showToast({body: {title: "Greeter", message: "Hello there", variant: "info"}})
  }}),
  async setup(ctx) {
    const rpc = await ctx.rpc.register({id: "frugal", methods: {}, events: {message: {schema: {type: "object"}}}}, {})
    await ctx.session.hook("prompt", async () => {
      await rpc.events.emit("message", {type: "notice", title: "Greeter", text: "Hello there", level: "info"})
    })
  },
}"#;

fn conversations(version: Version) {
    let host = Host::builder(version).plugin_source("greeter", GREETER).start();
    let notes = host.write("notes.txt", "remember the milk\n");

    let session = host.untitled_session();
    session.script([Reply::read(&notes), Reply::subagent("Look around."), Reply::text("Done.")]);
    session.ask(Prompt::new("First").file(&notes).image());
    assert!(session.last_request().results()[0].contains("remember the milk"));
    assert_eq!(host.provider().wait_for_request(|request| request.kind == Kind::Title).session, session.id());
    assert_eq!(
        host.provider().wait_for_request(|request| request.contains("Look around.")).parent(),
        Some(session.id())
    );
    assert_eq!(host.wait_for_notice("Hello there").level, "info");

    session.script([Reply::question("Which?", &["Red", "Blue"]), Reply::question("Sure?", &["Yes", "No"])]);
    session.send("Second");
    session.wait_for_question().reply(&[&["Blue"]]);
    assert!(session.wait_for_requests(5)[4].last().text().contains("Blue"));
    session.wait_for_question().dismiss();
    session.wait_idle();

    let gate = Gate::new();
    session.script([Reply::fail(500), Reply::text("Half").pause(&gate)]);
    session.send("Third");
    gate.wait_until_reached();
    assert!(session.is_busy());
    session.abort();
    wait_until("the connection to close", || session.last_request().disconnected());
    session.wait_idle();

    session.undo();
    session.ask(Prompt::new("Plan").agent("plan"));
    session.ask(Prompt::new("Build").agent("build"));
    assert_eq!(session.prompts(), ["First", "Second", "Plan", "Build"]);
    assert_eq!(session.fork_before(1).prompts(), ["First"]);

    host.restart();
    session.ask(Prompt::new("Again").agent("build"));
    session.compact();
    session.ask(Prompt::new("Last").agent("build"));
    assert_eq!(host.provider().requests_of(Kind::Summary).len(), 1);
    assert!(session.last_request().contains("Scripted summary"));
    session.delete();

    let elsewhere = host.add_project("other").session();
    elsewhere.script([Reply::shell("pwd")]);
    elsewhere.ask("Where?");
    assert!(elsewhere.last_request().outline().contains("~/other"));
}

fn wire_formats(version: Version) {
    let model = |wire: Wire| Model::new(wire.provider_id()).wire(wire).prices(1.0, 2.0, 0.1, 1.0);
    let host = Wire::ALL.map(model).into_iter().fold(Host::builder(version), rig::Builder::model).start();
    host.provider().meter(|_| Usage::prompt(1000, 600));
    for wire in Wire::ALL {
        let session = host.session();
        let prompt = |text| Prompt::new(text).model(wire.provider_id());
        let calls =
            Reply::shell("echo one").and(Reply::shell("echo two")).reasoning("Let me see.", "c2lnbmVk");
        session.script([calls, Reply::text("Done.")]);
        session.ask(prompt("Go"));
        session.ask(prompt("Go on"));

        let request = session.last_request();
        assert_eq!((request.wire, request.results()), (wire, vec!["one\n".into(), "two\n".into()]));
        assert_eq!(session.replies(), ["Done.", "OK"], "{wire:?}");
        let signed =
            |part: &Part| matches!(part, Part::Reasoning { signature, .. } if signature == "c2lnbmVk");
        assert_eq!(request.messages[1].parts.iter().any(signed), wire != Wire::Chat, "{wire:?} {request:?}");
        assert!(request.tool_names().contains(&"read".into()) && request.system().contains("Today's date"));
        assert_eq!(
            session.totals().usage,
            Usage { input: 1200, cache_read: 1800, cache_write: 0, output: 15 }
        );
    }
}

fn terminals(version: Version) {
    let slow = "export default {id: 'slow', server: async () => ({}), setup: () => new Promise(go => setTimeout(go, 2000))}";
    let host = Host::builder(version).plugin_source("slow", slow).build();
    host.provider().script([Reply::text("From the command line."), Reply::text("From the terminal.")]);
    let run = host.run(&["Hello"]);
    assert!(run.status.success() && run.stdout.contains("From the command line."), "{run:?}");

    let tui = host.tui().standalone();
    tui.submit("Hello again");
    tui.wait_for("From the terminal.");
    assert!(tui.svg().contains(">terminal.</text>"));
    tui.quit();

    host.start();
    let session = host.session();
    let tui = host.tui().size(100, 30).session(&session).attach();
    session.script([Reply::question("Which colour?", &["Red", "Blue"]), Reply::text("Painted.")]);
    tui.paste("Paint it");
    tui.wait_for("Paint it");
    tui.press(Key::Enter);
    tui.wait_for("2. Blue");
    tui.press(Key::Down);
    tui.press(Key::Enter);
    tui.wait_for("Painted.");
    assert!(session.last_request().last().text().contains("Blue"));
}
