use std::time::Duration;

use headroom::{Hash, Miss, Store};

use crate::{schedule::FREE_READS, simulation::*};

const SUMMARY: &str = "Both fail.";

fn three_turns(tariff: Tariff) -> Chat {
    let mut chat = Chat::new(tariff);
    ["a", "b", "c"].iter().for_each(|name| chat.test_turn(name));
    chat
}

fn delete(chat: &mut Chat) {
    chat.headroom.note_fork("fork", &[&chat.session], chat.now);
    chat.headroom.delete(&chat.session, chat.now);
    settle(chat);
}

fn settle(chat: &mut Chat) {
    chat.headroom.finish_deletions(Duration::from_mins(1)).unwrap();
}

fn count_rows(chat: &Chat, table: &str) -> i64 {
    let db = rusqlite::Connection::open(Store::path_in(&chat.config.store_dir)).unwrap();
    db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).unwrap()
}

#[test]
fn a_fork_follows_its_source_and_not_a_sibling() {
    let mut source = three_turns(FREE_READS);
    let mut sibling = source.fork("sibling");
    source.fold(&[("m1", "m2", SUMMARY)]).unwrap();
    sibling.now += Duration::from_mins(10);
    sibling.ask("Elsewhere.");
    assert_eq!((sibling.sent(SUMMARY), sibling.sent(MARKER)), (0, 3));

    let mut fork = source.fork("fork");
    fork.ask("Go on.");
    assert_eq!((fork.sent(SUMMARY), fork.provider.rewrites), (1, source.provider.rewrites));
}

#[test]
fn a_fork_of_a_single_turn_keeps_the_warm_cache() {
    let mut source = Chat::new(FREE_READS);
    source.prompt(&"A long brief. ".repeat(2000));
    source.call("bash", "cargo test", &test_log("a"));
    source.reply("It fails.");
    let mut fork = source.fork("fork");
    fork.ask("Go on.");
    assert_eq!((fork.provider.rewrites, fork.status().counts.pending), (0, 1));
}

#[test]
fn a_fork_outlives_a_source_that_is_deleted_before_its_first_request() {
    let mut source = three_turns(NO_CACHE);
    source.fold(&[("m1", "m2", SUMMARY)]).unwrap();
    let mut fork = source.fork("fork");
    delete(&mut source);
    assert_eq!(count_rows(&source, "bodies"), 0, "the fork's own history holds every original");

    fork.ask("Go on.");
    assert_eq!((fork.sent(SUMMARY), fork.provider.rewrites), (1, source.provider.rewrites));
    for query in ["a::case_150", "c::case_150"] {
        assert!(!fork.headroom.search(query, 10).unwrap().is_empty(), "{query}");
    }
}

/// A deleted session whose first two turns only the store holds, and a fork of it.
fn compacted_and_deleted() -> (Chat, Chat) {
    let mut source = three_turns(NO_CACHE);
    source.compact(6);
    source.ask("Go on.");
    let fork = source.fork("fork");
    delete(&mut source);
    (source, fork)
}

#[test]
fn what_a_deleted_session_compacted_is_there_for_its_fork_alone() {
    let (mut source, mut fork) = compacted_and_deleted();
    let hash = Hash::of(&test_log("a")).into();
    assert!(matches!(source.headroom.retrieve("other", &hash, source.now), Err(Miss::Unknown(_))));
    assert_eq!(source.headroom.search("case_150", 10).unwrap(), []);
    assert_eq!(source.headroom.overview().unwrap().0.originals, 0);

    fork.now += Duration::from_hours(20 * 24);
    fork.ask("Go on.");
    settle(&mut fork);
    assert_eq!(count_rows(&fork, "sessions"), 1);
    assert_eq!(*fork.headroom.retrieve("fork", &hash, fork.now).unwrap(), test_log("a"));
    assert_eq!(fork.headroom.search("One test of b fails", 1).unwrap()[0].label, "compacted turn");
}

#[test]
fn what_no_fork_claims_goes_with_the_fork_or_with_a_purge() {
    let clearings: [fn(&mut Chat); 2] = [
        |chat| chat.headroom.delete("fork", chat.now),
        |chat| _ = Store::open(&chat.config.store_dir, chat.config.limits).unwrap().purge(false).unwrap(),
    ];
    for clear in clearings {
        let (mut source, _) = compacted_and_deleted();
        clear(&mut source);
        settle(&mut source);
        let left = ["forms", "landmarks", "bodies"].map(|table| count_rows(&source, table));
        assert_eq!(left, [0; 3]);
    }
}
