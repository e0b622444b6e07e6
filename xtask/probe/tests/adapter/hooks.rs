use rig::{Gate, Host, Key, Kind, Model, Prompt, Reply, Session, Usage, Version, Wire, json};

use crate::{bundle, host};

rig::on_both_hosts!(
    history_is_projected_and_edited,
    events_are_the_same_on_both_hosts,
    panels_show_text_only
);

fn history_is_projected_and_edited(version: Version) {
    let host = host(version).model(Model::new("m").wire(Wire::Anthropic)).file("a.txt", "a").start();
    let session = host.session();
    session.script([
        Reply::shell("echo long one")
            .id("same")
            .and(Reply::shell("echo short").id("other"))
            .reasoning("Hm.", "sig"),
        Reply::read("missing.txt").id("broken"),
        Reply::shell("printf 'long\\0 and longer than the exit code'; exit 3").id("again"),
        Reply::text("Done."),
    ]);
    session.ask(Prompt::new("First").image());
    let results = session.last_request().results();
    assert_eq!(results[..2], ["cut echo long one", "short\n"]);
    // V2 reports the exit code in a block of its own, which an edit must leave.
    assert!(
        results[3].starts_with("cut printf") && (version == Version::V1 || results[3].contains("code 3"))
    );
    assert!(session.transcript().contains("long one\\n"), "the stored history was rewritten");

    session.script([Reply::call("probe", json!({})), Reply::call("probe", json!({ "lines": 3000 }))]);
    session.command("say", "a \"quoted\" $1 @a.txt");
    let requests = session.wait_for_requests(7);
    session.wait_idle();
    assert_eq!(requests[4].last().text(), "said: a \"quoted\" $1 @a.txt");
    insta::allow_duplicates! {
        insta::assert_snapshot!(requests[5].last().text(), @r#"
        User: First [attachment]
        Assistant: [reasoning 3, signed true] [same Completed] [other Completed]
        Assistant: [broken Failed]
        Assistant: [again Completed]
        Assistant: Done.
        User: said: a "quoted" $1
        "#);
    }
    let whole: String = (0..3000).map(|line| format!("line {line:040}\u{2028}\n")).collect();
    assert!(requests[6].last().text() == whole, "the host cut a tool's result");

    session.expect_rewrites(1);
    session.ask("fold");
    let request = session.last_request();
    assert_eq!(request.messages.iter().filter(|message| message.text() == "summary").count(), 1);
    assert_eq!(request.prompts()[0], "folded");
    assert_eq!((request.results().len(), request.last().text().as_str()), (2, "fold\nappended"));

    let short = host.session();
    short.script([Reply::shell("echo long three")]);
    (0..4).for_each(|turn| short.ask(format!("Turn {turn}")));
    short.compact();
    let summary = host.provider().requests_of(Kind::Summary)[0].body.to_string();
    assert!(summary.contains("probe's note") && summary.contains("probe: agent") == (version == Version::V2));
    assert!(summary.contains("cut echo long three"), "the summariser must get what fits the window");
}

fn events_are_the_same_on_both_hosts(version: Version) {
    let host = host(version).start();
    let heard = |session: &Session, last: &str| {
        let prefix = format!("probe heard {} ", session.id());
        host.wait_for_log(&format!("{prefix}{last}"));
        let log = host.log();
        let events =
            log.split(&prefix).skip(1).filter_map(|rest| rest.split_once(';')).map(|(event, _)| event);
        events.collect::<Vec<_>>().join(", ")
    };

    let session = host.session();
    session.script([
        Reply::subagent("Look.").usage(Usage::prompt(900, 0)),
        Reply::text("Done.").usage(Usage::prompt(1000, 800)),
    ]);
    session.ask("Delegate.");
    let expected = "Input, Prompted, Busy, Step(0 of 900 cached), Step(800 of 1000 cached), Idle(Completed)";
    assert_eq!(heard(&session, "Idle"), expected);
    let subagent = host.provider().wait_for_request(|request| request.parent().is_some());
    assert!(subagent.system().contains(r#"probe: agent Some("general"), subagent true"#));
    assert!(session.last_request().system().contains(r#"probe: agent Some("build"), subagent false"#));

    let fork = session.fork();
    assert!(heard(&fork, "Forked { sources: [SessionId").contains(session.id()));
    fork.script([Reply::fail(400)]);
    fork.send("Fail.");
    let events = heard(&fork, "Idle").replace('\\', "");
    let failure = r#"Failure { status: Some(400), error: "scripted failure", is_veto: false }"#;
    assert!(
        events.ends_with(&format!("}}, Input, Prompted, Busy, Failed({failure}), Idle(Failed)")),
        "{events}"
    );

    let (aborted, gate) = (host.session(), Gate::new());
    aborted.script([Reply::text("Never.").after(&gate)]);
    aborted.send("Wait.");
    gate.wait_until_reached();
    aborted.abort();
    assert_eq!(heard(&aborted, "Idle"), "Input, Prompted, Busy, Idle(Aborted)");

    session.compact();
    session.wait_idle();
    session.delete();
    let events = heard(&session, "Deleted");
    assert_eq!(
        ["Summarised", "Compacted", "Step"].map(|name| events.matches(name).count()),
        [1, 1, 2],
        "{events}"
    );
}

fn panels_show_text_only(version: Version) {
    let host = Host::builder(version).plugin(bundle(), json!({ "misspelt": 1 })).build();
    let tui = host.tui().size(90, 30).standalone();
    // The plugin loads before the TUI can hear it.
    tui.wait_for("misspelt");
    // V2 ignores Enter until it has a model.
    tui.wait_for("Build · m");
    tui.submit("Hello.");
    let screen = tui.wait_for("Label a␛[2Jb␇c");
    let clock = |screen: &str| screen.lines().find(|line| line.contains("Clock")).map(str::to_owned);
    tui.wait_until("the clock to tick", |later| clock(later).is_some() && clock(later) != clock(&screen));

    // The panel appears with the session, which may be before the prompt has arrived.
    host.wait_for_log(" Idle(");
    let inputs = || host.log().matches(" Input;").count();
    assert_eq!(inputs(), 1, "only the prompt is one so far");
    tui.press(Key::Left);
    rig::wait_until("the key", || inputs() == 2);

    let engine = tui.engines()[0];
    rig::process::signal(engine, "KILL");
    tui.wait_for("was restarted");
    tui.wait_for("Probe panel");
    let engine = rig::wait_for("a new engine", || tui.engines().into_iter().find(|pid| *pid != engine));
    tui.quit();
    rig::process::wait_for_exit(engine);
}
