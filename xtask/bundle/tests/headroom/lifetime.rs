use rig::{Host, Usage, wait_until};
use serde_json::json;

use crate::{call, cli, cut_line, hash_in, shortened, test_turn};

pub fn a_short_form_outlives_crashes_restarts_and_forks(host: &Host) {
    let session = host.session();
    test_turn(host, &session, "parser");
    session.expect_rewrites(1);
    // From here on the cache is too good to give up, so a forgotten short form would not be made again.
    host.provider().meter(|_| Usage::prompt(20_000, 19_900));
    test_turn(host, &session, "lexer");
    session.ask("Go on.");
    let sent = session.last_request().results();
    assert_eq!(shortened(&session.last_request()), [true, false]);
    let hash = hash_in(&sent[0]);

    host.kill_engine();
    session.ask("After a crash.");
    assert_eq!(session.last_request().results(), sent);

    host.kill();
    assert!(cli(host, &["purge"]).unwrap().starts_with("Originals erased: 2.\nOpenCode's own history stays"));
    assert!(cli(host, &["retrieve", &hash]).is_err_and(|error| error.contains("evicted")));
    host.start();
    session.ask("After a restart.");
    assert_eq!(session.last_request().results(), sent);
    assert!(cli(host, &["retrieve", &hash]).is_ok(), "a resumed session restores its originals");

    let fork = session.fork();
    fork.ask("In a fork.");
    assert_eq!(fork.last_request().results(), sent);

    let sessions = || cli(host, &["status"]).expect("a status");
    session.delete();
    wait_until("the deletion", || sessions().contains("Sessions: 1;"));
    assert!(cli(host, &["retrieve", &hash]).is_ok(), "the fork still refers to it");
    assert!(call(&fork, "headroom_retrieve", json!({ "hash": hash })).contains(&cut_line("parser")));
    fork.delete();
    wait_until("the originals to go", || sessions().contains("Originals: 0,"));
}
