use rig::{Gate, Key, Reply, Version, wait_until};

use crate::{assert_steps, hold, holding_host, start_turn, stored};

rig::on_both_hosts!(a_narrow_tui_shows_and_controls_the_queue);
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

    // The host asks for a second press.
    tui.press(Key::Escape);
    tui.wait_for("again to interrupt");
    tui.press(Key::Escape);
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
}
