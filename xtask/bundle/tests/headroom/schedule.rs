use rig::{Host, Prompt, Reply, Session, Usage};

use crate::{run_tests, shortened, test_turn};

const REMINDER: &str = "fold them with acp_compress";

/// Ends a turn with the window this full, and returns what the next prompt is sent with.
fn after_filling(session: &Session, percent: u64) -> (Vec<bool>, usize) {
    session.script([Reply::text("Full.").usage(Usage::prompt(percent * 4000, percent * 3990))]);
    session.ask(format!("Fill it to {percent}%."));
    session.script([Reply::text("Still full.").usage(Usage::prompt(percent * 4000, percent * 3990))]);
    session.ask("Go on.");
    let request = session.last_request();
    (shortened(&request), request.count(REMINDER))
}

pub fn rewrites_wait_for_pressure_or_a_cold_cache(host: &Host) {
    host.provider().meter(|_| Usage::prompt(20_000, 19_900));

    let session = host.session();
    test_turn(host, &session, "parser");
    assert_eq!(after_filling(&session, 44), (vec![false], 0), "the cache is worth more");
    session.expect_rewrites(1);
    assert_eq!(after_filling(&session, 46), (vec![true], 1));
    assert_eq!(after_filling(&session, 50), (vec![true], 1), "one reminder for a tier");

    let session = host.session();
    test_turn(host, &session, "lexer");
    session.ask(Prompt::new("Another model has no cache.").model("other"));
    assert_eq!(shortened(&session.last_request()), [true]);

    let session = host.session();
    session.script([
        run_tests(host, "printer"),
        Reply::text("It fails.").reasoning("Rounding again.", "c2lnbmVk"),
    ]);
    session.ask(Prompt::new("Test printer.").model("claude-sonnet-5-1"));
    assert_eq!(after_filling(&session, 60), (vec![false], 0), "signed reasoning outranks 45%");
    session.command("headroom-status", "");
    host.wait_for_notice("signed reasoning");
    session.expect_rewrites(1);
    assert_eq!(after_filling(&session, 76), (vec![true], 1));
}
