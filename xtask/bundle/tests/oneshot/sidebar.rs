use rig::{Key, Reply, Tui, Version, json};

use crate::{asked, builder};

/// The value beside a label of the panel.
fn value(screen: &str, label: &str) -> Option<String> {
    let (_, panel) = screen.split_once("OneShot")?;
    panel.lines().find_map(|line| Some(line.rsplit_once(label)?.1.trim().split("  ").next()?.to_owned()))
}

fn wait_for_row(tui: &Tui, label: &str, expected: &str) -> String {
    tui.wait_until(&format!("{label} {expected}"), |screen| value(screen, label).as_deref() == Some(expected))
}

rig::on_both_hosts!(an_attached_tui_shows_the_figures);
fn an_attached_tui_shows_the_figures(version: Version) {
    let host = builder(version, json!({})).start();
    asked(&host, "Hello.", [Reply::text("Stored answer.")]);
    let session = host.session();
    let tui = host.tui().size(150, 60).session(&session).attach();
    wait_for_row(&tui, "Requests", "1");

    tui.submit("Hello.");
    tui.wait_for("Replayed another session's reply");
    tui.wait_for("Stored answer.");

    // One word, which a toast cannot wrap.
    session.script([(); 2].map(|()| Reply::fail_with(500, "SlowDownPlease")));
    tui.submit("Refused.");
    tui.wait_for("SlowDownPlease");
    tui.wait_for("oneshot's maxRetries setting");

    for (label, expected) in [
        ("Version", env!("CARGO_PKG_VERSION")),
        ("Status", "active"),
        ("Requests", "4"),
        ("Cache hits", "1"),
        ("Hit rate", "25.0%"),
        ("Retries blocked", "1"),
        ("Batches merged", "0"),
        ("Last idle", &session.id()[..16]),
    ] {
        wait_for_row(&tui, label, expected);
    }
    tui.wait_for("Replays, not the provider's cache:");
    let uptime = value(&tui.screen(), "Uptime");
    tui.wait_until("the uptime to tick", |screen| {
        value(screen, "Uptime") > None && value(screen, "Uptime") != uptime
    });

    session.script([Reply::text("Endless").stall()]);
    tui.submit("Go on.");
    tui.wait_for("Endless");
    tui.press(Key::Escape);
    tui.wait_for("again to interrupt");
    tui.press(Key::Escape);
    rig::wait_until("Esc to close the connection", || session.last_request().disconnected());
}
