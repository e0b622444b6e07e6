use std::{
    fs,
    time::{Duration, SystemTime},
};

use headroom::{Hash, Limits, Miss, Original, Owner, Store};

use crate::simulation::*;

const DAY: Duration = Duration::from_hours(24);

pub fn save(store: &mut Store, project: &str, text: &str, day: u32) -> Hash {
    let owner = Owner { project, session: "session", now: SystemTime::UNIX_EPOCH + DAY * day };
    store.save(owner, &[Original { hash: Hash::of(text), label: "bash", text }]).unwrap();
    Hash::of(text)
}

fn holds<const N: usize>(store: &Store, hashes: [Hash; N]) -> [bool; N] {
    hashes.map(|hash| store.get(hash).unwrap().is_some())
}

#[test]
fn an_original_comes_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path(), Limits::default()).unwrap();
    for text in ["", "a\0b\r\n\x1b[31m\u{feff}'; DROP TABLE originals; --", "数据 🦀"] {
        let hash = save(&mut store, "project", text, 0);
        assert_eq!(store.get(hash).unwrap().as_deref(), Some(text));
    }
}

#[test]
fn the_least_recently_used_go_first_and_the_unused_after_30_days() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path(), Limits { bytes: 40_000, ..Limits::default() }).unwrap();
    let [a, b] = [("a", 1), ("b", 2)].map(|(name, day)| save(&mut store, "project", &test_log(name), day));
    store.renew(a, SystemTime::UNIX_EPOCH + DAY * 3).unwrap();
    let [c, d] = [("c", 4), ("d", 5)].map(|(name, day)| save(&mut store, "project", &test_log(name), day));
    assert_eq!(holds(&store, [a, b, c, d]), [true, false, true, true]);
    assert_eq!(store.search("project", "b::case_150", 10).unwrap(), []);

    save(&mut store, "project", "later", 35);
    assert_eq!(holds(&store, [a, c, d]), [false, false, true]);
}

#[test]
fn the_file_stays_near_its_cap() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path(), Limits { bytes: 1 << 20, ..Limits::default() }).unwrap();
    for (number, (_, _, text)) in CORPUS.iter().cycle().take(400).enumerate() {
        save(&mut store, "project", &format!("{number}\n{text}"), 0);
    }
    let bytes = store.contents().unwrap().bytes;
    assert!(bytes < 5 << 18, "{bytes}");
}

#[test]
fn a_purge_leaves_no_text_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path(), Limits::default()).unwrap();
    save(&mut store, "project", "the password is zeugma", 0);
    assert_eq!(store.purge(true).unwrap(), 1);
    for file in fs::read_dir(folder.path()).unwrap() {
        assert!(!String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).contains("zeugma"));
    }
}

#[test]
fn writers_that_start_together_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Store::open(folder.path(), Limits::default()).unwrap();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                let mut store = open();
                (0..5).for_each(|number| _ = save(&mut store, "project", &format!("{writer} {number}"), 0));
            });
        }
    });
    assert_eq!(open().contents().unwrap().originals, 20);
}

#[test]
fn a_running_session_restores_what_was_evicted_and_a_miss_says_why() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.ask("Go on.");
    Store::open(&chat.config.store_dir, chat.config.limits).unwrap().purge(false).unwrap();
    let hash = Hash::of(&test_log("parser")).into();
    let mut retrieve = |session, hash| chat.headroom.retrieve(session, hash, chat.now);
    assert!(matches!(retrieve("other", &hash), Err(Miss::Evicted(_))));
    assert_eq!(*retrieve("session", &hash).unwrap(), test_log("parser"));
    assert!(retrieve("other", &hash).is_ok());
    let unknown = Hash::of("never stored").into();
    assert!(matches!(retrieve("session", &unknown), Err(Miss::Unknown(_))));
}

#[test]
fn a_failing_write_leaves_new_results_whole_and_old_ones_as_they_were() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.test_turn("lexer");
    let other = rusqlite::Connection::open(Store::path_in(&chat.config.store_dir)).unwrap();
    let fill = "CREATE TRIGGER full BEFORE INSERT ON bodies BEGIN SELECT RAISE(FAIL, 'disk is full'); END";
    other.execute_batch(fill).unwrap();
    chat.ask("Go on.");
    chat.ask("Go on.");
    assert_eq!((chat.sent(MARKER), chat.provider.rewrites), (1, 1));
    assert!(chat.fold(&[("m1", "m1", "It fails.")]).is_err());
    assert!(matches!(&chat.headroom.take_warnings()[..], [warning] if warning.contains("disk is full")));
    assert!(chat.status().store_problem.is_some());

    other.execute_batch("DROP TRIGGER full").unwrap();
    chat.ask("Go on.");
    assert_eq!((chat.sent(MARKER), chat.status().store_problem), (2, None));
}

#[test]
fn damage_inside_the_file_is_mended_from_the_history() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.ask("Go on.");
    chat.restart();
    let path = Store::path_in(&chat.config.store_dir);
    let mut bytes = fs::read(&path).unwrap();
    bytes[8192..].fill(0xAA);
    fs::write(&path, bytes).unwrap();
    chat.ask("Go on.");
    assert_eq!((chat.sent(MARKER), chat.provider.rewrites), (1, 1));
    assert_eq!(chat.headroom.search("case_150", 10).unwrap().len(), 1);
    assert!(matches!(&chat.headroom.take_warnings()[..], [warning] if warning.contains("aside-1")));
}

#[cfg(unix)]
#[test]
fn files_are_private() {
    use std::os::unix::fs::PermissionsExt;

    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.fold(&[("m1", "m1", "It fails.")]).unwrap();
    for folder in [&chat.config.store_dir, &chat.config.folds_dir] {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).chain([folder.clone()]) {
            let mode = path.metadata().unwrap().permissions().mode() & 0o777;
            assert_eq!(mode, if path.is_dir() { 0o700 } else { 0o600 }, "{path:?}");
        }
    }
}

#[test]
fn an_original_goes_with_the_last_session_that_refers_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(folder.path(), Limits::default()).unwrap();
    let hash = save(&mut store, "project", "shared", 0);
    store
        .touch(Owner { project: "project", session: "other", now: SystemTime::UNIX_EPOCH }, &[hash])
        .unwrap();
    for (session, is_held) in [("session", true), ("other", false)] {
        store.delete_session(session).unwrap();
        assert_eq!(holds(&store, [hash]), [is_held]);
    }
}
