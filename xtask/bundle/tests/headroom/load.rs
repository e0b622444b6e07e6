use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use rig::{Reply, Version, json};

use crate::{call, cli, host, priced, shortened, test_turn, uncached_host};

const RESULTS: usize = 26;

rig::on_both_hosts!(a_large_session_is_shortened_while_another_works);
fn a_large_session_is_shortened_while_another_works(version: Version) {
    let config = json!({ "compaction": { "auto": false }, "tool_output": { "max_bytes": 1 << 20, "max_lines": 9000 } });
    let host = host(version, json!({ "currentTurn": "keep" }))
        .model(priced("m").context(9_000_000))
        .config(config)
        .start();
    let (large, busy) = (host.session(), host.session());
    let run =
        |number| Reply::shell(format!("seq -f 'test suite{number}::{}%g ... ok' 1000", "=".repeat(500)));
    large.script([(1..RESULTS).map(run).fold(run(0), Reply::and), Reply::text("Done.")]);
    large.ask("Run them all.");
    host.restart();

    let is_over = Arc::new(AtomicBool::new(false));
    let (seen_over, id) = (Arc::clone(&is_over), busy.id().to_owned());
    host.provider().respond(move |request| {
        match request.session == id && !seen_over.load(Ordering::SeqCst) {
            true => Reply::call("headroom_status", json!({})),
            false => Reply::text("OK."),
        }
    });
    busy.allow_rewrites();
    busy.send("Keep working.");
    busy.wait_for_requests(2);
    large.expect_rewrites(1);
    large.ask("Go on.");
    let request = large.last_request();
    ["Then this.", "And that."].into_iter().for_each(|prompt| large.ask(prompt));
    large.compact();
    is_over.store(true, Ordering::SeqCst);
    busy.wait_idle();
    assert_eq!(shortened(&request), [true; RESULTS]);
    assert!(cli(&host, &["search", "Run them all"]).unwrap().contains("compacted turn"));
    assert!(cli(&host, &["search", "suite0"]).unwrap().contains("hash="));
    host.assert_no_warnings();
}

rig::on_both_hosts!(a_stalled_disk_holds_up_nothing);
fn a_stalled_disk_holds_up_nothing(version: Version) {
    let host = uncached_host(version, json!({})).with_slow_disk().file("~/disk-stalled", "").start();
    let (session, deleted) = (host.session(), host.session());
    session.allow_rewrites();
    test_turn(&host, &deleted, "printer");
    let engine = host.engine();
    deleted.delete();
    test_turn(&host, &session, "parser");
    test_turn(&host, &session, "lexer");
    let fold = json!({ "ranges": [{ "from": "m1", "to": "m1", "summary": "It fails." }] });
    assert!(call(&session, "acp_compress", fold).starts_with("Folded"));
    assert_eq!(shortened(&session.last_request()), [true, false]);
    session.compact();
    assert!(call(&session, "headroom_search", json!({ "query": "lexer" })).contains("hash="));
    assert!(host.home().join("sync-began").exists());
    assert_eq!(host.engines(), [engine]);
    host.assert_no_warnings();
}
