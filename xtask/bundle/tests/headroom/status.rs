use rig::{Bundle, Host, Key, Model, Reply, Session, Usage, Version};
use serde_json::{Value, json};

use crate::{FRUGAL, cli, run_tests, test_turn};

rig::on_both_hosts!(the_figures_are_the_same_in_every_place);
fn the_figures_are_the_same_in_every_place(version: Version) {
    let model = Model::new("m").prices(3.0, 0.0, 0.3, 3.75).context(100_000);
    let options = json!({"oneshot": {"replay": "always"}});
    let host = Host::builder(version).plugin(Bundle::from_binary(FRUGAL), options).model(model).start();
    host.provider().meter(|_| Usage::prompt(10_000, 0));
    let session = host.session();
    test_turn(&host, &session, "parser");
    session.expect_rewrites(1);
    session.script([Reply::subagent("Look."), Reply::text("Done.").usage(Usage::prompt(12_000, 4000))]);
    session.ask("Go on.");

    let status = host.reply_to_command(&session, "headroom-status", "", "headroom").text;
    assert_eq!(session.requests().len(), 4, "the command makes no request");
    for line in [
        "42,000 input tokens (4,000 read from cache",
        "12,000 of 100,000 tokens (12%)",
        "1 shortened, 0 pending",
    ] {
        assert!(status.contains(line), "{line} in {status}");
    }
    assert_eq!(cli(&host, &["status"]).unwrap().trim_end(), status);
    assert!(cli(&host, &["status", "--session", "other"]).unwrap_err().contains("no figures for a session"));

    a_replay_is_left_out(&host);
    the_shell_has_the_forecast(&host);
    host.restart();
    the_terminal_shows_them(&host, &session);
}

fn the_terminal_shows_them(host: &Host, session: &Session) {
    // Five requests, of which one is the subagent's.
    let tui = host.tui().session(session).attach();
    let screen = tui.wait_for("Session $0.15");
    assert!(screen.contains("Saved $0.0") && screen.contains("Shortened 1  Context 12%"), "{screen}");

    tui.resize(80, 24);
    tui.wait_until_gone("Session $0.15");
    session.command("headroom-status", "");
    let top = tui.wait_for("Arrows scroll");
    assert!(top.contains("Lines 1-11 of") && !top.contains("Originals:"), "{top}");
    assert!(["42,000", "4,000", "12,000", "100,000"].iter().all(|number| top.contains(number)), "{top}");
    tui.press(Key::Down);
    tui.wait_for("Lines 2-12 of");
    tui.press(Key::End);
    assert!(!tui.wait_for("Originals:").contains("Provider-reported"));
    tui.press(Key::Escape);
    tui.wait_until_gone("Esc closes");
    tui.type_text("jk typed");
    tui.wait_for("jk typed");
}

fn a_replay_is_left_out(host: &Host) {
    let [first, replayed] = [host.session(), host.session()];
    first.ask("The same question.");
    replayed.ask("The same question.");
    assert!(replayed.requests().is_empty(), "oneshot replays the reply");
    replayed.ask("A new question.");
    let requests_of_replayed = || {
        let report: Value = serde_json::from_str(&cli(host, &["status", "--json"]).ok()?).ok()?;
        let session = report["sessions"].as_array()?.iter().find(|session| session["id"] == replayed.id())?;
        session["status"]["requests"].as_u64()
    };
    assert_eq!(rig::wait_for("its usage", requests_of_replayed), 1);
}

fn the_shell_has_the_forecast(host: &Host) {
    let session = host.session();
    session.script((0..12).map(|number| run_tests(host, &format!("suite{number}"))));
    session.ask("Test all.");
    let with_forecast =
        || cli(host, &["status"]).ok().filter(|text| text.contains("\"trim\" would have saved"));
    let printed = rig::wait_for("the forecast", with_forecast);
    assert_eq!(printed.trim_end(), host.reply_to_command(&session, "headroom-status", "", "headroom").text);
}
