//! The README's picture of the real TUI with the bundle at work.

use rig::{Gate, Reply, Version, json};

use super::Bench;
use crate::bill::Prices;
use crate::conversation::{Shape, play};
use crate::table::Table;

pub fn draw(bench: &Bench) -> Table {
    let version = bench.subject.host.unwrap_or(Version::V1);
    let builder = bench.subject.with_bundle(version, json!({"message-queue": {"mode": "hold"}}));
    let played = play("picture", builder, Shape { turns: 6, ..bench.shape }, Prices::Prefix);
    let (host, session) = (&played.host, &played.session);
    let source = host.write("src/orders.rs", "pub struct Order {\n    pub cents: u64,\n}\n");
    let answer = "An order stores cents but no currency, so checkout assumes dollars.";
    session.script([Reply::read(source), Reply::text(answer)]);
    session.ask("Why are euro orders charged in dollars?");
    let tui = host.tui().size(136, 38).session(session).attach();

    let option = |label: &str, description: &str| json!({"label": label, "description": description});
    let question = json!({"header": "Old orders", "question": "How should existing orders get a currency?", "options": [
        option("Backfill in batches [SQ:recommended]", "No downtime; takes a few minutes"),
        option("Fill in on first read", "Nothing to run, but keeps the old code path"),
    ]});
    // A message that came after the question would cancel its countdown.
    let gate = Gate::new();
    session.script([Reply::call("question", json!({"questions": [question]})).after(&gate)]);
    session.send("Add a currency column to the orders table.");
    gate.wait_until_reached();
    session.submit("Then update the changelog.");
    session.wait_until_held("Then update the changelog.");
    gate.open();
    for text in ["Then update the changelog.", "Backfill in batches", "OneShot", "Selecting in 2"] {
        tui.wait_for(text);
    }

    let screen = tui.screen();
    assert!(
        !screen.contains(&host.home().display().to_string()),
        "the screen shows the throwaway home:\n{screen}"
    );
    super::save(&super::image("tui.svg"), &tui.svg());
    Table::new("Picture of the TUI", [json!({"host": version.to_string(), "file": "docs/images/tui.svg"})])
}
