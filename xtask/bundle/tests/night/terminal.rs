use rig::{Gate, Key, Prompt, Reply, Version, json};

use crate::{builder, turns, wait_for_alert};

rig::on_both_hosts!(a_terminal_shows_the_night);
fn a_terminal_shows_the_night(version: Version) {
    let host = builder(version, json!({ "maxTurnSteps": 2 })).start();
    let (session, gate) = (host.session(), Gate::new());
    session.command("queue", "hold");
    session.script([Reply::fail_with(529, "Overloaded").header("retry-after-ms", "100000").after(&gate)]);
    session.send("Work.");
    let tui = host.tui().size(100, 50).session(&session).attach();
    tui.wait_for("Work.");
    gate.open();
    tui.wait_for("Waiting for the provider");
    let screen = tui.wait_for("Next try in 1m");
    assert!(screen.contains("HTTP 529: Overloaded") && screen.contains("Esc ends the wait"), "{screen}");

    // With a TUI, messages in V2's own inbox can be changed too.
    session.submit(Prompt::new("Alpha").image().file(host.write("notes.txt", "the notes' content")));
    tui.wait_for("1. Alpha [2 files]");
    tui.submit("Beta");
    tui.wait_for("2. Beta");
    tui.submit("/queue add Delta");
    tui.wait_for("Added 1 task.");
    tui.submit("Epsilon");
    tui.wait_for("4. Epsilon");
    if version == Version::V2 {
        rig::wait_until("the inbox to be taken over", || session.inbox().is_empty());
    }
    for number in [4, 3] {
        session.command("queue", &format!("drop {number}"));
    }
    tui.wait_for("Queue: 2 messages");
    tui.submit("/queue edit 1 Gamma");
    tui.wait_for("Edited.");
    tui.submit("/queue move 2 1");
    tui.wait_for("Moved.");

    tui.press(Key::Escape);
    tui.wait_for("again to interrupt");
    tui.press(Key::Escape);
    tui.wait_until_gone("Waiting for the provider");
    tui.wait_for("Paused: the turn was stopped");
    std::fs::remove_file(host.path().join("notes.txt")).unwrap();
    host.kill_engine();
    tui.wait_for("2. Gamma [2 files]");
    tui.wait_for("held before a restart");

    let risky = Reply::question("Drop the production database?", &["Yes, drop it (Recommended)", "No"]);
    session.script([
        Reply::question("Which?", &["This (Recommended)", "That"]),
        Reply::text("Chose."),
        risky,
    ]);
    session.script([Reply::shell("echo working")]);
    tui.submit("/queue resume");
    tui.wait_for("Waiting for you: question 1 speaks of \"drop\"");
    tui.wait_for("This (Recommended) (chosen by a timer)");
    session.wait_for_question().reply(&[&["No"]]);
    tui.wait_for("Stopped at the budget.");
    wait_for_alert(&host, session.id(), "turn-stopped");

    assert_eq!(turns(&session).iter().map(|text| &text[..4]).collect::<Vec<_>>(), ["Work", "Beta", "Gamm"]);
    let last = session.last_request();
    assert_eq!((last.count("the notes' content"), last.count("Alpha")), (1, 0));
    assert_eq!(last.body.to_string().matches("data:image/png").count(), 1);

    // A task is for the agent that the TUI shows when it is added.
    tui.submit("/queue skip");
    tui.wait_for("Skipped: Gamma");
    tui.type_text(version.pick("\t", "\x1b[Z"));
    tui.wait_for("Plan");
    tui.submit("/queue add Only plan it");
    tui.wait_for("1. Only plan it");
    session.start_afresh();
    session.command("queue", "resume");
    let planned = host.provider().wait_for_request(|request| request.contains("Only plan it"));
    assert!(planned.body.to_string().to_lowercase().contains("plan mode"));
}
