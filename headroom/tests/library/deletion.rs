//! What is deleted is gone from every file, and what is not deleted stays.

use std::{fs, path::Path, time::Duration};

use headroom::{Hash, Miss, Store};

use crate::simulation::*;

const SECRET: &str = "zq7xk3wvj9";
const LONG_ENOUGH: Duration = Duration::from_mins(2);

fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let look_in = |path: &Path| match path.is_dir() {
        true => files_with(path, text),
        false => {
            // The index leaves out the letters that a word shares with the one before it.
            let holds_it = String::from_utf8_lossy(&fs::read(path).unwrap()).contains(&text[2..]);
            Vec::from_iter(holds_it.then(|| path.display().to_string()))
        }
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| look_in(&entry.unwrap().path())).collect()
}

/// A chat with the secret in a command, a short form, a record, a fold and the originals of all those.
fn chat_with_secret() -> Chat {
    let mut chat = Chat::with(NO_CACHE, |config| config.host = Some("ours".into()));
    chat.test_turn(SECRET);
    chat.fold(&[("m1", "m1", SECRET)]).unwrap();
    chat.prompt("Work.");
    chat.call("bash", &format!("run {SECRET}"), &test_log(&format!("{SECRET}::more")));
    chat.write("/work/a.rs", &source(SECRET));
    chat.reply("Done.");
    (0..3).for_each(|_| chat.ask("Go on."));
    assert!(!files_with(&chat.config.store_dir, SECRET).is_empty());
    chat
}

#[test]
fn a_deleted_session_leaves_no_byte_among_other_sessions_data() {
    let mut chat = chat_with_secret();
    fs::write(
        Store::path_in(&chat.config.store_dir).with_extension("db.aside-1"),
        format!("session {SECRET}"),
    )
    .unwrap();
    for number in 0..150 {
        let (session, name) = if number % 3 == 0 { ("session", SECRET) } else { ("other", "open") };
        chat.headroom.keep(session, name, &test_log(&format!("{name} {number}")), chat.now).unwrap();
    }
    chat.headroom.delete("session", chat.now);
    chat.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&chat.config.store_dir, SECRET), [""; 0]);
    assert_eq!(chat.headroom.search("open", 200).unwrap().len(), 100);
}

#[test]
fn a_store_too_large_to_rebuild_is_cleaned_too() {
    let mut chat = chat_with_secret();
    for number in 0..34 {
        chat.headroom
            .keep("other", "open", &format!("open {number}{}", "=".repeat(1 << 20)), chat.now)
            .unwrap();
        chat.headroom.keep("session", SECRET, &test_log(&format!("{SECRET} {number}")), chat.now).unwrap();
    }
    chat.headroom.delete("session", chat.now);
    chat.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&chat.config.store_dir, SECRET), [""; 0]);
}

#[test]
fn a_delete_that_meets_a_lock_hides_at_once_and_is_finished_by_a_later_process() {
    let mut chat = chat_with_secret();
    let other = rusqlite::Connection::open(Store::path_in(&chat.config.store_dir)).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    chat.headroom.delete("session", chat.now);
    chat.restart();
    let hash = Hash::of(&test_log(&format!("{SECRET}::more"))).into();
    assert_eq!(chat.headroom.search(SECRET, 10).unwrap(), []);
    assert!(matches!(chat.headroom.retrieve("new", &hash, chat.now), Err(Miss::Unknown(_))));
    drop(other);
    chat.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&chat.config.store_dir, SECRET), [""; 0]);
}

#[test]
fn only_a_sessions_own_host_can_say_that_it_is_gone() {
    let mut chat = chat_with_secret();
    for (host, is_owner) in [("theirs", false), ("ours", true)] {
        chat.config.host = Some(host.into());
        chat.restart();
        chat.headroom.note_look_up("session", false, chat.now);
        assert_eq!(chat.headroom.search(SECRET, 10).unwrap().is_empty(), is_owner);
    }
}

#[test]
fn look_ups_get_round_to_every_session() {
    let mut chat = Chat::new(NO_CACHE);
    (0..200).for_each(|number| chat.headroom.keep(&number.to_string(), "", "text", chat.now).unwrap());
    let rounds =
        (1..=5).flat_map(|hour| chat.headroom.sessions_to_look_up(chat.now + Duration::from_hours(hour)));
    assert_eq!(rounds.collect::<std::collections::HashSet<_>>().len(), 200);
}

#[test]
fn a_fork_does_not_keep_what_its_source_saw_later() {
    let mut source = Chat::new(NO_CACHE);
    source.test_turn("parser");
    source.ask("Go on.");
    let mut fork = source.fork("fork");
    source.test_turn(SECRET);
    source.ask("Go on.");
    fork.ask("Elsewhere.");
    source.headroom.delete("session", source.now);
    source.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&source.config.store_dir, SECRET), [""; 0]);
    assert_eq!(fork.headroom.search("parser", 10).unwrap().len(), 1);
}

#[test]
fn a_purge_takes_the_short_forms_too_and_a_resumed_session_sends_the_same() {
    let mut chat = chat_with_secret();
    chat.prompt("Twice.");
    (0..2).for_each(|_| chat.call("bash", SECRET, &source(SECRET)[..700]));
    chat.reply("Done.");
    let rewrites = chat.provider.rewrites;
    Store::open(&chat.config.store_dir, chat.config.limits).unwrap().purge(false).unwrap();
    assert!(
        matches!(&files_with(&chat.config.store_dir, SECRET)[..], [folds] if folds.ends_with("session.json"))
    );
    chat.restart();
    chat.ask("Go on.");
    assert_eq!((chat.provider.rewrites, chat.sent("[[Identical to")), (rewrites, 1));
}

#[test]
#[cfg_attr(windows, ignore = "Windows cannot delete an open store")]
fn originals_go_to_a_new_store_once_the_folder_is_deleted() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.ask("Go on.");
    fs::remove_dir_all(&chat.config.store_dir).unwrap();
    chat.test_turn("lexer");
    chat.ask("Go on.");
    let store = Store::open(&chat.config.store_dir, chat.config.limits).unwrap();
    assert!(["parser", "lexer"].iter().all(|name| store.get(Hash::of(&test_log(name))).unwrap().is_some()));
}

#[test]
fn a_session_that_two_hosts_have_is_erased_only_when_both_have_deleted_it() {
    let mut first = chat_with_secret();
    first.config.host = Some("theirs".into());
    let mut second = first.fork("session");
    second.headroom.note_look_up("session", true, second.now);
    second.headroom.delete("session", second.now);
    second.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(
        [&mut first, &mut second].map(|chat| chat.headroom.search(SECRET, 9).unwrap().is_empty()),
        [false, true]
    );
    first.headroom.delete("session", first.now);
    first.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&first.config.store_dir, SECRET), [""; 0]);
}

#[test]
fn a_shared_original_loses_the_deleted_sessions_command_and_an_unrelated_aside_stays() {
    let mut chat = Chat::new(NO_CACHE);
    chat.headroom.keep("doomed", &format!("bash TOKEN={SECRET} make"), "the same output", chat.now).unwrap();
    chat.headroom.keep("living", "bash make", "the same output", chat.now).unwrap();
    let aside = Store::path_in(&chat.config.store_dir).with_extension("db.aside-1");
    fs::write(&aside, "living").unwrap();
    chat.headroom.delete("doomed", chat.now);
    chat.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&chat.config.store_dir, SECRET), [""; 0]);
    assert_eq!((&*chat.headroom.search("same", 9).unwrap()[0].label, aside.exists()), ("bash", true));
}

#[test]
fn an_idle_fork_holds_back_nothing_that_its_source_saw_later() {
    let mut source = Chat::new(NO_CACHE);
    source.test_turn("parser");
    source.headroom.note_fork("fork", &["session"], source.now);
    source.test_turn(SECRET);
    source.ask("Go on.");
    source.compact(source.history.len());
    source.headroom.delete("session", source.now);
    source.headroom.finish_deletions(LONG_ENOUGH).unwrap();
    assert_eq!(files_with(&source.config.store_dir, SECRET), [""; 0]);
}

#[test]
fn a_reader_that_stays_does_not_make_the_log_grow() {
    let mut chat = chat_with_secret();
    let path = Store::path_in(&chat.config.store_dir);
    let reader = rusqlite::Connection::open(&path).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM sessions").unwrap();
    chat.headroom.delete("session", chat.now);
    let sizes = [(); 2].map(|()| {
        assert!(chat.headroom.finish_deletions(LONG_ENOUGH).is_err());
        path.with_extension("db-wal").metadata().unwrap().len()
    });
    assert_eq!(sizes[0], sizes[1]);
}
