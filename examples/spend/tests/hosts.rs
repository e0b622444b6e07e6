//! The example, in the real TUIs.

#![cfg(test)]

use rig::{Bundle, Host, Model, Reply, Usage, Version, json};

rig::on_both_hosts!(warns_at_the_limit);

fn warns_at_the_limit(version: Version) {
    let host = Host::builder(version)
        .plugin(Bundle::from_binary(env!("CARGO_BIN_EXE_spend")), json!({ "limit": 1 }))
        .model(Model::new("m").prices(100.0, 0.0, 0.0, 0.0))
        .start();
    let session = host.session();
    session.script([6000, 9000].map(|tokens| Reply::text("Done.").usage(Usage::prompt(tokens, 0))));
    session.ask("One.");
    assert!(session.last_request().system().ends_with("This session's budget is $1.00."));

    let tui = host.tui().session(&session).attach();
    tui.wait_for("Dollars left 0.40");
    tui.submit("Two.");
    tui.wait_for("over its budget");
    tui.wait_for("Dollars left -0.50");
    tui.submit("/spend");
    tui.wait_for("On: spend");
    assert_eq!(session.requests().len(), 2);
}
