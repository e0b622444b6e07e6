//! Files that version 1 wrote, which every later version must go on from.

use std::{fs, path::Path};

use headroom::{Hash, Store};

use crate::simulation::*;

/// The conversation that left the fixtures.
fn play(chat: &mut Chat) {
    chat.test_turn("parser");
    chat.test_turn("lexer");
    _ = chat.fold(&[("m1", "m1", "The parser fails on rounding.")]);
}

#[test]
fn version_1_is_resumed() {
    let mut host = Chat::bare(NO_CACHE);
    play(&mut host);
    host.prompt("Go on.");
    host.restart();
    let mut chat = host.fork("session");
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    fs::create_dir_all(&chat.config.folds_dir).unwrap();
    fs::copy(fixtures.join("store-v1.db"), Store::path_in(&chat.config.store_dir)).unwrap();
    fs::copy(fixtures.join("folds-v1.json"), chat.config.folds_dir.join("session.json")).unwrap();

    let hash = Hash::of(&test_log("lexer"));
    assert_eq!(*chat.headroom.retrieve("other", &hash.into(), chat.now).unwrap(), test_log("lexer"));
    assert_eq!(chat.headroom.search("lexer::case_150", 10).unwrap()[0].hash, hash);
    chat.reply("OK.");
    let status = chat.status();
    assert_eq!((status.requests, status.counts.rewrites), (7, 3));
    assert_eq!(chat.headroom.take_warnings(), [""; 0]);
    // SQLite keeps `user_version` in bytes 60 to 63 of the file.
    let format = |path| fs::read(path).unwrap()[63];
    chat.restart();
    assert_eq!([fixtures.join("store-v1.db"), Store::path_in(&chat.config.store_dir)].map(format), [1, 4]);
    insta::assert_snapshot!(chat.provider.last[..5].join("\n"));
}
