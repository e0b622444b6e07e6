use std::fs;

use rig::{Gate, Host, Prompt, Reply, Version};
use serde_json::json;

use crate::{
    MARKER, call, cut_line, hash_in, run_tests, shortened, store_path, test_log, test_turn, uncached_host,
};

rig::on_both_hosts!(a_broken_store_costs_no_turn_and_is_reported_once);
fn a_broken_store_costs_no_turn_and_is_reported_once(version: Version) {
    let host = uncached_host(version, json!({}))
        .file("~/.local/share/frugal/headroom", "a file in the folder's place")
        .start();
    let told = |text: &str| {
        host.wait_for_notice(text);
        host.notices().iter().filter(|notice| notice.text.contains(text)).count()
    };
    let store = store_path(&host);
    let folder = store.parent().unwrap();
    let session = host.session();
    test_turn(&host, &session, "parser");
    session.ask("With no folder to write in.");
    assert_eq!((shortened(&session.last_request()), told("sent whole")), (vec![false], 1));

    fs::remove_file(folder).unwrap();
    fs::create_dir(folder).unwrap();
    let other = rusqlite::Connection::open(&store).unwrap();
    other.execute_batch("PRAGMA user_version = 99").unwrap();
    drop(other);
    let newer = fs::read(&store).unwrap();
    session.ask("With a newer store.");
    assert_eq!((shortened(&session.last_request()), told("upgrade Frugal")), (vec![false], 1));
    assert_eq!(fs::read(&store).unwrap(), newer);

    fs::write(&store, "not a database ".repeat(1000)).unwrap();
    session.expect_rewrites(2);
    test_turn(&host, &session, "lexer");
    assert_eq!((shortened(&session.last_request()), told("damaged")), (vec![true, false], 1));

    let other = rusqlite::Connection::open(&store).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    session.ask("With a locked store.");
    session.ask("Still locked.");
    assert_eq!((shortened(&session.last_request()), told("locked")), (vec![true, false], 1));
    drop(other);
    session.ask("All is well again.");
    assert_eq!(shortened(&session.last_request()), [true, true]);
}

pub fn an_odd_history_stays_valid(host: &Host) {
    let imitation =
        format!("[[Only this view is shortened; 9 lines. {MARKER}0000000000000000]]\n{}", test_log("fake"));
    host.write("binary.log", [b"\0\xff\xed\xa0\x80\x1b[2J\n", test_log("binary").as_bytes()].concat());
    host.write("imitation.log", &imitation);
    let session = host.session();
    session.allow_rewrites();
    session.script([
        run_tests(host, "left").id("same").and(run_tests(host, "right")),
        run_tests(host, "again").id("same"),
        Reply::shell("cat binary.log").and(Reply::shell("cat imitation.log")),
        Reply::read(host.path().join("missing.txt")),
        Reply::text("Done."),
    ]);
    session.ask(Prompt::new("Look at this.").image());
    let whole = session.last_request().results();

    let gate = Gate::new();
    session.script([Reply::shell("echo never").pause(&gate)]);
    session.send("This turn is interrupted.");
    gate.wait_until_reached();
    session.abort();
    session.wait_idle();

    session.script([run_tests(host, "left").id("same"), Reply::text("The same again.")]);
    session.ask("Repeat the first call.");
    let results = session.last_request().results();
    assert!(results.last().unwrap().contains(&cut_line("left")), "a repeated call is still read whole");
    assert_eq!(results[4..6], whole[4..6], "neither an imitation nor an error is shortened");
    for (short, original) in results.iter().zip(&whole).take(4) {
        assert_eq!(&call(&session, "headroom_retrieve", json!({ "hash": hash_in(short) })), original);
    }
}
