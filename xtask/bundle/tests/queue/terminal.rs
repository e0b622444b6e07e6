use rig::process::wait_for_exit;
use rig::{Gate, Host, Key, Reply, Session, Tui, Version, wait_until};

use crate::{assert_steps, hold, holding_host, start_turn, stored};

rig::on_both_hosts!(
    a_narrow_tui_shows_and_controls_the_queue,
    a_standalone_tui_keeps_its_queue_when_it_quits
);

/// The host asks for a second press.
fn interrupt(tui: &Tui) {
    tui.press(Key::Escape);
    tui.wait_for("again to interrupt");
    tui.press(Key::Escape);
}

fn a_standalone_tui_keeps_its_queue_when_it_quits(version: Version) {
    let host = holding_host(version).build();
    let (provider, gate) = (host.provider(), Gate::new());
    provider.script([Reply::text("Unheard.").after(&gate)]);
    let tui = host.tui().standalone();
    tui.submit("Work.");
    gate.wait_until_reached();
    for (number, text) in [(1, "Alpha"), (2, "Beta")] {
        tui.submit(text);
        tui.wait_for(&format!("{number}. {text}"));
    }
    interrupt(&tui);
    tui.wait_for("the turn was stopped; /queue resume");
    // On V2 the usual shortcut for leaving shows the queue, while there is one.
    tui.press(Key::Ctrl('c'));
    wait_for_exit(tui.pid());

    let tui = host.tui().arguments(&["--session", &provider.requests()[0].session]).standalone();
    tui.wait_for("held before a restart");
    tui.wait_for("2. Beta");
    assert_eq!(provider.requests().len(), 1);
    provider.script(["First done.", "Second done."].map(Reply::text));
    tui.submit("/queue resume");
    tui.wait_for("Second done.");
    tui.wait_until_gone("Queue: ");
    let prompts: Vec<_> = provider.requests().iter().map(|request| request.last().text()).collect();
    assert_eq!(prompts, ["Work.", "Alpha", "Beta"]);
}

fn a_narrow_tui_shows_and_controls_the_queue(version: Version) {
    let host = holding_host(version).start();
    let session = host.session();
    let _gate = start_turn(&session, Reply::text("Unheard."));
    let tui = host.tui().size(80, 40).session(&session).attach();
    tui.wait_for("Work.");

    for (number, text) in [(1, "Alpha"), (2, "Beta"), (3, "Gamma")] {
        tui.submit(text);
        tui.wait_for(&format!("{number}. {text}"));
    }
    tui.submit("/queue drop 2");
    tui.wait_for("- Beta");
    tui.wait_for("2. Gamma");

    interrupt(&tui);
    let screen = tui.wait_for("/queue resume or send a prompt");
    assert!(!screen.contains("Failed to"), "{screen}");

    let (correction, next) = (Gate::new(), Gate::new());
    session.script([Reply::text("Fixed.").after(&correction), Reply::shell("echo working").after(&next)]);
    tui.submit("Correction");
    correction.wait_until_reached();
    tui.wait_until_gone("/queue resume or send a prompt");
    correction.open();
    next.wait_until_reached();
    tui.wait_for("1. Gamma");

    tui.submit("/queue immediate");
    tui.wait_for("Released 1 message.");
    wait_until("the release", || stored(&host) == 0);
    tui.wait_until_gone("Queue: ");
    next.open();
    assert_steps(&host, &session, &["Work.", "Correction", "Alpha", "Gamma"]);
    assert_eq!(session.prompts(), ["Work.", "Correction", "Alpha", "Gamma"]);

    tui.submit("/queue hold");
    tui.wait_for("Mode set to hold");
    let gate = start_turn(&session, Reply::text("Done."));
    hold(&host, &session, ["Delta \u{1b}[2J text", "Epsilon"]);
    tui.wait_for("1. Delta [2J text");
    tui.submit("/queue clear");
    tui.wait_for("- Epsilon");
    tui.wait_until_gone("Queue: ");
    gate.open();
    assert_steps(&host, &session, &["Work.", "Correction", "Alpha", "Gamma", "Work."]);

    an_undo_loses_no_message(&host, &session, &tui);
}

fn an_undo_loses_no_message(host: &Host, session: &Session, tui: &Tui) {
    let before = session.requests().len();
    let _gate = start_turn(session, Reply::text("Unheard."));
    hold(host, session, ["Zeta"]);
    session.abort();
    tui.wait_for("/queue resume or send a prompt");
    session.wait_idle();
    session.undo();
    if host.version() == Version::V2 {
        wait_until("V2 to hand it over", || session.inbox().is_empty());
    }
    session.submit("Instead.");
    let requests = session.wait_for_requests(before + 3);
    assert!(requests[before + 2].prompts().ends_with(&["Instead.".into(), "Zeta".into()]));
}
