use rig::{Bundle, Host, Model, Reply, Usage, Version};
use serde_json::{Value, json};

use crate::{FRUGAL, cli, test_turn};

rig::on_both_hosts!(the_status_shows_reported_usage_and_leaves_replays_out);
fn the_status_shows_reported_usage_and_leaves_replays_out(version: Version) {
    let model = Model::new("m").prices(3.0, 15.0, 0.3, 3.75).context(100_000);
    let options = json!({"oneshot": {"replay": "always"}});
    let host = Host::builder(version).plugin(Bundle::from_binary(FRUGAL), options).model(model).start();
    host.provider().meter(|_| Usage::prompt(10_000, 0));
    let session = host.session();
    test_turn(&host, &session, "parser");
    session.expect_rewrites(1);
    session.script([Reply::text("Done.").usage(Usage::prompt(12_000, 4000))]);
    session.ask("Go on.");

    let tui = host.tui().session(&session).attach();
    let screen = tui.wait_for("1 (0 pending)");
    assert!(screen.contains("Headroom") && screen.contains("Est. net saving"), "{screen}");
    session.command("headroom-status", "");
    tui.wait_for("Provider-reported usage: 32,000");
    assert_eq!(session.requests().len(), 3, "the command makes no request");
    let status = cli(&host, &["status"]).unwrap();
    for line in
        ["(4,000 read from cache", "12,000 of 100,000 tokens (12%)", "1 shortened, 0 pending", "rewrites: 1"]
    {
        assert!(status.contains(line), "{line} in {status}");
    }

    let [first, replayed] = [host.session(), host.session()];
    first.ask("The same question.");
    replayed.ask("The same question.");
    assert!(replayed.requests().is_empty(), "oneshot replays the reply");
    replayed.ask("A new question.");
    let requests_of_replayed = || {
        let report: Value = serde_json::from_str(&cli(&host, &["status", "--json"]).ok()?).ok()?;
        let session = report["sessions"].as_array()?.iter().find(|session| session["id"] == replayed.id())?;
        session["status"]["requests"].as_u64()
    };
    assert_eq!(rig::wait_for("its usage", requests_of_replayed), 1);
}
