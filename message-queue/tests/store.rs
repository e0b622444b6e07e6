//! Held messages on disk. Two stores in one folder stand for two processes, and dropping one for a crash.

use message_queue::{Found, Message, Revision, Store, StoreError};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::fs;
use std::path::{Path, PathBuf};

fn put(store: &mut Store, session: &str, id: &str, first: bool) {
    store.put(session, &Message::new(id, id, 0), &format!("content of\n{id}"), first).expect("stored");
}

fn ids(found: Found) -> Vec<String> {
    assert!(found.problems.is_empty(), "{:?}", found.problems);
    found.messages.into_iter().map(|message| message.id).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).expect("a folder").map(|file| file.expect("a file").path());
    paths.filter(|path| !path.ends_with("lock")).collect()
}

#[test]
fn messages_survive_their_owner_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new(folder.path());
    for (id, first) in [("z", false), ("sent", false), ("a", false), ("fix", true), ("z", false)] {
        put(&mut store, "s", id, first);
    }
    put(&mut store, "other", "o", false);
    store.remove("s", "sent").unwrap();
    drop(store);

    let mut store = Store::new(folder.path());
    assert_eq!(ids(store.claim("s")), ["fix", "z", "a"]);
    assert_eq!(store.content("s", "a").unwrap().unwrap(), "content of\na");
    assert_eq!(store.content("other", "o").unwrap(), None);
    put(&mut store, "s", "later", false);
    assert_eq!(ids(store.peek("s")), ["fix", "z", "a", "later"]);
}

#[test]
fn a_message_has_one_owner_at_a_time() {
    let folder = tempfile::tempdir().unwrap();
    let [mut first, mut second, mut third] = [(); 3].map(|()| Store::new(folder.path()));
    put(&mut first, "s", "a", false);
    assert!(ids(second.claim("s")).is_empty());

    drop(first);
    assert_eq!(ids(second.peek("s")), ["a"]);
    assert_eq!(ids(third.claim("s")), ["a"]);
    assert!(ids(second.claim("s")).is_empty());

    second.remove("s", "a").unwrap();
    assert!(files(folder.path()).is_empty());
}

#[cfg(unix)]
#[test]
fn files_are_private_and_stay_in_the_folder_whatever_the_ids() {
    use std::os::unix::fs::PermissionsExt;
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("a/b");
    let mut store = Store::new(&folder);
    put(&mut store, "../../s", "../\0/m", false);

    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(files(&folder).iter().map(|file| mode(file)).collect::<Vec<_>>(), [0o600]);
    assert_eq!(mode(&folder.join("lock")), 0o600);
    assert_eq!([mode(&folder), mode(&home.path().join("a"))], [0o700; 2]);
    assert_eq!(ids(store.peek("../../s")), ["../\0/m"]);
}

#[test]
fn an_unusable_folder_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut store = Store::new(file.path().join("queue"));
    let error = store.put("s", &Message::new("a", "", 0), "", false).unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot use {}: ", file.path().join("queue").display())), "{error}");
    assert!(ids(store.claim("s")).is_empty());
}

#[test]
fn damaged_and_newer_files_are_reported_and_kept_and_a_half_written_one_is_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new(folder.path());
    put(&mut store, "s", "good", false);
    let good = files(folder.path()).remove(0);
    fs::write(good.with_extension("a.jsonl"), "{\"vers").unwrap();
    fs::write(good.with_extension("b.jsonl"), "{\"version\":3}\n").unwrap();
    fs::write(folder.path().join("draft-x"), "{").unwrap();
    let found = store.peek("s");
    assert_eq!(found.messages.len(), 1);
    assert_eq!(found.problems.len(), 2);
    assert!(found.problems.iter().any(|problem| matches!(problem, StoreError::Damaged { .. })));
    assert!(found.problems.iter().any(|problem| matches!(problem, StoreError::Newer { version: 3, .. })));
    assert_eq!(files(folder.path()).len(), 3);
}

#[test]
fn format_1_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1")) {
        fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
    }
    let mut store = Store::new(folder.path());
    let expected = Message::new("msg_1", "Then update the docs", 1);
    assert_eq!(store.claim("ses_1").messages, [expected]);
    let content: serde_json::Value =
        serde_json::from_str(&store.content("ses_1", "msg_1").unwrap().unwrap()).unwrap();
    assert_eq!(content["parts"][0]["text"], "Then update the docs");
}

#[test]
fn a_session_that_is_gone_from_one_database_keeps_the_messages_of_others() {
    let folder = tempfile::tempdir().unwrap();
    let store = |database| Store::new(folder.path()).for_database(database);
    put(&mut store("here"), "s", "ours", false);
    put(&mut store("there"), "s", "theirs", false);
    put(&mut store("there"), "foreign", "a", false);
    put(&mut Store::new(folder.path()), "s", "unnamed", false);

    let mut here = store("here");
    assert_eq!(Vec::from_iter(here.sessions()), ["s"]);
    here.remove_missing_session("s").unwrap();
    assert_eq!(ids(here.peek("s")), ["theirs", "unnamed"]);
    here.remove_session("s").unwrap();
    assert_eq!(ids(here.peek("s")), ["theirs"]);
}

#[test]
fn drafts_keep_their_order_and_a_removed_one_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new(folder.path());
    let begin = |store: &mut Store, id| store.begin("s", &Message::new(id, id, 0), false).unwrap();
    let written = ["z", "removed", "again", "a"].map(|id| begin(&mut store, id).write("old"));
    let unwritten = begin(&mut store, "unwritten");
    ["removed", "again", "unwritten"].into_iter().for_each(|id| store.remove("s", id).unwrap());
    let later = [unwritten.write(""), begin(&mut store, "again").write("new")];
    written.into_iter().chain(later).for_each(|written| store.finish(written).unwrap());

    assert_eq!(ids(store.peek("s")), ["z", "a", "again"]);
    assert_eq!(store.content("s", "again").unwrap().unwrap(), "new");
    assert_eq!(files(folder.path()).len(), 3);
}

#[test]
fn format_2_opens() {
    let folder = tempfile::tempdir().unwrap();
    for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-2")) {
        fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
    }
    let mut store = Store::new(folder.path());
    assert_eq!(
        store.claim("ses_1").messages,
        [Message { is_task: true, ..Message::new("msg_1", "Two lines", 0) }]
    );
    assert_eq!(
        (store.text("ses_1", "msg_1"), store.content("ses_1", "msg_1").unwrap().unwrap()),
        (Some("Two\nlines"), "{}".into())
    );
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_moves_are_found_again_in_their_order(moves in prop::collection::vec((0..4usize, 0..4usize), 0..25)) {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, mut order) = (Store::new(folder.path()), vec!["a", "b", "c", "d"]);
        order.iter().for_each(|id| put(&mut store, "s", id, false));
        for (from, to) in moves {
            let id = order.remove(from);
            let draft = store.revise("s", id, &Revision::Before(order.get(to).map(ToString::to_string))).unwrap();
            store.finish(draft.write("content")).unwrap();
            order.insert(to, id);
        }
        prop_assert!(ids(Store::new(folder.path()).claim("s")).is_empty(), "its owner has let one go");
        drop(store);
        prop_assert_eq!(ids(Store::new(folder.path()).claim("s")), order);
    }
}
