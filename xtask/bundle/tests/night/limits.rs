use rig::{Gate, Host, Kind, Model, Prompt, Reply, Usage, Version, Wire, json, process, wait_until};

use crate::{alerts, asked, builder, costing, slash, wait_for_alert};

rig::on_both_hosts!(a_turn_stops_at_its_budget, a_loop_is_named_and_then_stopped);

fn step(number: u64) -> Reply {
    Reply::shell(format!("echo step {number}"))
}

fn a_turn_stops_at_its_budget(version: Version) {
    // V1 would retry an error that has "500" in it.
    let caps =
        json!({ "maxTurnDollars": 1, "maxSessionDollars": 2, "maxDayDollars": 500, "maxTurnSteps": 6 });
    let host = builder(version, caps).model(Model::new("local").wire(Wire::Anthropic)).start();
    host.provider().meter(|_| Usage::prompt(10, 0));

    // The subagent's steps count, and it is stopped like its parent.
    host.provider().script((0..3).map(|number| costing(45, step(number))));
    let session = asked(&host, [costing(20, step(0)), costing(5, Reply::subagent("Spend."))]);
    assert_eq!((session.requests().len(), host.provider().requests().len()), (2, 4));
    let error = "Stopped at the budget. This turn has cost $1.15 of $1.00 (maxTurnDollars). A new prompt starts a new turn.";
    assert_eq!(wait_for_alert(&host, session.id(), "turn-stopped"), error);
    assert!(session.transcript().contains(error));
    host.wait_for_notice("This turn has cost $1.10 of $1.00");
    asked(&host, []);

    // A summary counts, the figures outlast a crash, and the queue pauses.
    session.compact();
    wait_until("the summary's cost", || {
        slash(&host, &session, "budget", "").contains("session has cost $1.25 of")
    });
    host.restart();
    session.script([
        costing(80, step(1)),
        costing(5, Reply::text("Finished.")),
        costing(5, Reply::text("Next.")),
    ]);
    for arguments in ["add Spend more.", "add And more.", "resume"] {
        slash(&host, &session, "queue", arguments);
    }
    assert!(
        wait_for_alert(&host, session.id(), "queue-paused").contains("$2.05 of $2.00 (maxSessionDollars)")
    );
    session.wait_idle();
    assert_eq!(session.requests().len(), 3);
    assert!(slash(&host, &session, "budget", "+2").contains("This session has cost $2.05 of $4.05"));
    slash(&host, &session, "queue", "resume");
    assert!(wait_for_alert(&host, session.id(), "queue-finished").ends_with("$0.90."));

    a_step_that_the_engine_missed_counts(&host);

    // A model without a price is capped by its steps.
    let local = host.session();
    local.script((0..9).map(step));
    local.ask(Prompt::new("Work for free.").model("local"));
    assert_eq!(local.requests().len(), 6);
    host.wait_for_notice("The model local has no price");
    assert!(
        wait_for_alert(&host, local.id(), "turn-stopped").contains("has taken 6 of 6 steps (maxTurnSteps)")
    );

    a_title_counts_and_the_day_covers_other_processes(&host);
}

fn a_step_that_the_engine_missed_counts(host: &Host) {
    let (session, gate) = (host.session(), Gate::new());
    session.script([costing(30, Reply::text("Done.").after(&gate))]);
    session.send("Work unheard.");
    gate.wait_until_reached();
    let engine = host.engine();
    process::signal(engine, "STOP");
    gate.open();
    process::wait_for_exit(engine);
    wait_until("the step's cost", || {
        slash(host, &session, "budget", "").contains("session has cost $0.30 of")
    });
}

fn a_title_counts_and_the_day_covers_other_processes(host: &Host) {
    let session = host.untitled_session();
    host.provider().respond_aside(|_| Some(costing(50_000, Reply::text("A dear title"))));
    session.ask("Hello.");
    host.provider().wait_for_request(|request| request.kind == Kind::Title);
    wait_until("the title's cost", || slash(host, &session, "budget", "").contains("Today has cost $503."));

    let steps = host.provider().requests().len();
    let run = host.run(&["--title", "Late", "One more thing."]);
    let printed = format!("{}{}", run.stdout, run.stderr).replace('\u{2060}', "");
    assert!(!run.status.success() && printed.contains("of $500.00 (maxDayDollars)"), "{run:?}");
    assert_eq!(host.provider().requests().len(), steps);
    let late = host.sessions().into_iter().find(|session| session.info()["title"] == "Late").unwrap();
    wait_for_alert(host, late.id(), "turn-stopped");
}

fn a_loop_is_named_and_then_stopped(version: Version) {
    let host = builder(version, json!({ "maxRepeats": 3 }))
        .config(json!({ "permission": { "webfetch": "ask" } }))
        .file("a.txt", "a")
        .start();
    let notes = |session: &rig::Session| {
        session.requests().iter().map(|it| it.count("in a loop")).collect::<Vec<_>>()
    };

    // These two wait while the rest goes on.
    let (asking, fetching) = (host.session(), host.session());
    asking.script([Reply::question("Drop the production database?", &["Yes, drop it (Recommended)", "No"])]);
    asking.send("Decide.");
    fetching.script([Reply::call("webfetch", json!({ "url": host.provider_url() }))]);
    fetching.send("Fetch.");
    let answered = asked(&host, [Reply::question("Which?", &["This (Recommended)", "That"])]);

    let failing = || Reply::shell("echo \"1 failed in 0.$$s\"; exit 1");
    let session = asked(&host, (0..6).map(|_| failing()));
    assert_eq!(notes(&session), [0, 0, 0, 1, 1, 1]);
    let told = session.requests()[3].last().text();
    insta::allow_duplicates! {
        insta::assert_snapshot!(&told[told.find("[oneshot").unwrap()..], @"[oneshot: this call has now given the same result 3 times in a row, timings aside. You are in a loop. Try something else, or say what blocks you. 3 more rounds will stop the turn.]");
    }
    assert!(wait_for_alert(&host, session.id(), "turn-stopped").starts_with("Stopped a loop."));
    assert!(!session.transcript().contains("in a loop"), "the stored history was changed");

    // A cycle that ends in a tool's error, in a subagent.
    let cycle = (0..6).flat_map(|_| [Reply::read("a.txt"), Reply::edit("a.txt", "missing", "b")]);
    host.provider().script(cycle);
    let parent = asked(&host, [Reply::subagent("Edit."), Reply::text("It is stuck.")]);
    let child: Vec<_> =
        host.provider().requests().into_iter().filter(|it| it.parent() == Some(parent.id())).collect();
    assert_eq!(child.len(), 12);
    assert!(child[6].last().text().contains("the last 2 calls have now given the same results 3 times"));
    assert!(parent.last_request().results()[0].contains("Stopped a loop."));

    let polling = asked(&host, (0..7).map(|_| Reply::shell("sleep 0.01; echo pending")));
    assert_eq!(notes(&polling), [0; 8]);

    let in_folder = |number| {
        let folder = host.write(&format!("package{number}/file"), "").with_file_name("");
        Reply::call(
            version.pick("bash", "shell"),
            json!({ "command": "true", "description": "Check", "workdir": folder }),
        )
    };
    assert_eq!(notes(&asked(&host, (0..4).map(in_folder))), [0; 5]);

    assert_eq!(wait_for_alert(&host, asking.id(), "question"), "Drop the production database?");
    assert!(wait_for_alert(&host, fetching.id(), "permission").starts_with("webfetch: "));
    assert_eq!((alerts(&host, answered.id()), alerts(&host, parent.id())), (Vec::new(), Vec::new()));

    // The note stays where it was, and a new prompt starts the count afresh.
    host.kill_engine();
    host.wait_for_notice("was restarted");
    session.script([failing()]);
    session.ask("Try once more.");
    assert_eq!(notes(&session)[6..], [1, 1]);
}
