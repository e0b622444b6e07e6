//! Summaries, keep-alives and V1's pruning. The rig checks that each request extends the one before.

use rig::{Kind, Reply, Version, json, wait_until};

use crate::{MARKER, cli, shortened, test_turn, uncached_host};

rig::on_both_hosts!(summaries_and_keep_alives_get_the_same_edits_and_are_counted);
fn summaries_and_keep_alives_get_the_same_edits_and_are_counted(version: Version) {
    let warming = json!({ "warming": { "interval": "300 millis", "duration": "2 seconds" } });
    let host = uncached_host(version, json!({})).config(version.pick(json!({}), warming)).start();
    let session = host.session();
    test_turn(&host, &session, "parser");
    session.expect_rewrites(1);
    session.ask("Go on.");
    if version == Version::V2 {
        let keep_alive = host
            .provider()
            .wait_for_request(|request| request.kind == Kind::KeepAlive && request.contains("Go on."));
        assert_eq!(shortened(&keep_alive), [true]);
    }

    session.compact();
    let summary = host.provider().requests_of(Kind::Summary).pop().unwrap();
    assert!(summary.contains(MARKER) && summary.contains("Keep each hash"), "{summary:?}");
    wait_until("three steps and the summary", || cli(&host, &["status"]).unwrap().contains("Requests: 4;"));
}

#[test]
fn v1_prunes_only_what_was_sent_whole() {
    let options = json!({ "protectTools": ["read"] });
    let host = uncached_host(Version::V1, options).config(json!({ "compaction": { "prune": true } })).start();
    let session = host.session();
    session.allow_rewrites();
    let whole = host.write("whole.txt", "Sent whole.\n".repeat(100));
    session.script([Reply::read(whole)]);
    session.ask("Read.");
    for turn in 0..9 {
        session.script([Reply::shell(format!("seq -f 'test suite{turn}::case_%g ... ok' 1400"))]);
        session.ask(format!("Test {turn}."));
    }
    session.ask("Go on.");
    let before = session.last_request().results();
    session.ask("And on.");
    assert!(
        json!(session.messages()).to_string().matches("\"compacted\"").count() > 1,
        "V1 has pruned short forms"
    );
    assert_eq!(session.last_request().results(), before);
    assert_eq!(before[0], "[Old tool result content cleared]");
    assert!(before[1..].iter().all(|result| result.contains(MARKER)), "{before:?}");
}
