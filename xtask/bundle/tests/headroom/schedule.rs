use rig::{Host, Model, Prompt, Reply, Session, Usage, Version, Wire, json};

use crate::{host, run_tests, shortened, store_path, test_turn};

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

pub fn rewrites_wait_until_they_pay_or_the_cache_is_cold(host: &Host) {
    host.provider().meter(|_| Usage::prompt(20_000, 19_900));

    let session = host.session();
    test_turn(host, &session, "parser");
    assert_eq!(after_filling(&session, 44), (vec![false], 0), "the cache is worth more");
    assert_eq!(after_filling(&session, 46), (vec![false], 1), "a tier forces no rewrite");
    assert_eq!(after_filling(&session, 50), (vec![false], 1), "one reminder for a tier");
    assert_eq!(after_filling(&session, 76), (vec![false], 2), "nor does one that averts no compaction");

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
}

rig::on_both_hosts!(the_hosts_cache_lifetime_is_used);
fn the_hosts_cache_lifetime_is_used(version: Version) {
    let model = |id| Model::new(id).prices(3.0, 15.0, 0.001, 3.75);
    // V1 takes it among a model's options, and V2 among its provider's.
    let brief = model("brief")
        .wire(version.pick(Wire::Chat, Wire::Anthropic))
        .with(version.pick(json!({ "options": { "cacheControl": { "ttl": "1ms" } } }), json!({})));
    let provider = json!({ "provider": { "mock-anthropic": { "options": { "cache": { "ttl": "1ms" } } } } });
    let host = host(version, json!({}))
        .model(model("m"))
        .model(brief)
        .model(model("claude-sonnet-4-6"))
        .config(version.pick(json!({}), provider))
        .start();
    host.provider().meter(|_| Usage::prompt(20_000, 19_900));
    for (model, is_cold) in [("m", false), ("brief", true)] {
        let session = host.session();
        session.script([run_tests(&host, model), Reply::text("It fails.")]);
        session.ask(Prompt::new("Test.").model(model));
        session.expect_rewrites(is_cold.into());
        session.ask(Prompt::new("Go on.").model(model));
        assert_eq!(shortened(&session.last_request()), [is_cold]);
    }

    // Ten minutes pass on record: too long for Claude's cache, but not for another model's.
    let sessions = [("m", false), ("claude-sonnet-4-6", true)].map(|(model, is_cold)| {
        let session = host.session();
        session.script([run_tests(&host, "paused"), Reply::text("It fails.")]);
        session.ask(Prompt::new(format!("Test with {model}.")).model(model));
        (session, model, is_cold)
    });
    host.stop();
    let backdate = "UPDATE sessions SET state = json_replace(state, ?1, (state ->> ?1) - 600)";
    rusqlite::Connection::open(store_path(&host))
        .unwrap()
        .execute(backdate, ["$.last.time.secs_since_epoch"])
        .unwrap();
    host.start();
    for (session, model, is_cold) in sessions {
        session.expect_rewrites(is_cold.into());
        session.ask(Prompt::new("Go on.").model(model));
        assert_eq!(shortened(&session.last_request()), [is_cold], "{model}");
    }
}
