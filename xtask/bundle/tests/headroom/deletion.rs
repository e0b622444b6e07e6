use std::{fs, path::Path};

use rig::{Host, Reply, Session, Version, json, process::succeed, wait_until};

use crate::{FRUGAL, call, cli, hash_in, shortened, store_path, test_turn, uncached_host};

fn holds(path: &Path, secret: &str) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), secret)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(secret),
    }
}

fn is_stored(host: &Host, secret: &str) -> bool {
    holds(store_path(host).parent().unwrap(), secret)
}

fn session_with(host: &Host, secret: &str) -> Session {
    let session = host.session();
    session.allow_rewrites();
    test_turn(host, &session, secret);
    session.ask("Go on.");
    assert!(is_stored(host, secret));
    session
}

fn is_found(session: &Session, secret: &str) -> bool {
    call(session, "headroom_search", json!({ "query": secret })).contains("hash=")
}

rig::on_both_hosts!(deleted_means_gone);
fn deleted_means_gone(version: Version) {
    let host = uncached_host(version, json!({})).start();
    let living = session_with(&host, "wombat");
    let elsewhere = host.add_project("elsewhere").session();
    elsewhere.allow_rewrites();
    elsewhere.script([Reply::shell("seq -f 'test numbat::case_%g ... ok' 300")]);
    elsewhere.ask("Test.");
    elsewhere.ask("Go on.");
    let foreign = hash_in(&elsewhere.last_request().results()[0]);
    assert!(call(&living, "headroom_retrieve", json!({ "hash": foreign })).contains("no original is stored"));

    let locked_out = session_with(&host, "zyzzyva");
    let lock = rusqlite::Connection::open(store_path(&host)).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    locked_out.delete();
    assert!(!is_found(&living, "zyzzyva"));
    drop(lock);
    wait_until("the erasure after the lock", || !is_stored(&host, "zyzzyva"));

    // Straight in the host's database, since no event tells of a deletion by a process without Frugal.
    let delete_unheard = |session: &Session| {
        let db = rusqlite::Connection::open(host.home().join(".local/share/opencode/opencode.db")).unwrap();
        let delete = format!("DELETE FROM {} WHERE id = ?", version.pick("session", "session_v2"));
        assert_eq!(db.execute(&delete, [session.id()]), Ok(1));
    };
    let (unheard, missed) = (session_with(&host, "quetzal"), session_with(&host, "xerophyte"));
    assert!(is_found(&living, "quetzal"));
    delete_unheard(&unheard);
    assert!(!is_found(&host.session(), "quetzal"));
    wait_until("the erasure after a search", || !is_stored(&host, "quetzal"));

    host.stop();
    delete_unheard(&missed);
    host.start();
    host.session().ask("Hello.");
    wait_until("the erasure after a start", || !is_stored(&host, "xerophyte"));
    assert!(is_found(&living, "wombat") && is_stored(&host, "numbat"), "living sessions keep theirs");

    host.stop();
    let renamed = host.home().join("renamed");
    fs::rename(host.path(), &renamed).unwrap();
    let in_renamed = |arguments: &[&str]| {
        succeed(host.command(FRUGAL).current_dir(&renamed).arg("headroom").args(arguments))
    };
    assert!(in_renamed(&["search", "wombat"]).contains("hash="));
    in_renamed(&["purge"]);
    assert!(!is_stored(&host, "wombat") && !is_stored(&host, "numbat"));
}

rig::on_both_hosts!(a_fork_outlives_its_source_and_a_deleted_data_folder);
fn a_fork_outlives_its_source_and_a_deleted_data_folder(version: Version) {
    let host = uncached_host(version, json!({})).start();
    let (source, unrelated) = (session_with(&host, "wombat"), host.untitled_session());
    unrelated.allow_rewrites();
    test_turn(&host, &unrelated, "quetzal");
    unrelated.ask("Go on.");
    source.script([Reply::call(
        "acp_compress",
        json!({ "ranges": [{ "from": "m1", "to": "m1", "summary": "Folded away." }] }),
    )]);
    source.ask("Fold.");
    let fork = source.fork();
    source.delete();
    unrelated.delete();
    wait_until("the erasure of what no fork needs", || !is_stored(&host, "quetzal"));
    fork.allow_rewrites();
    fork.ask("In the fork.");
    assert!(fork.last_request().contains("Folded away.") && !fork.last_request().contains("Test wombat."));

    fs::remove_dir_all(store_path(&host).parent().unwrap()).unwrap();
    test_turn(&host, &fork, "lexer");
    fork.ask("Go on.");
    let request = fork.last_request();
    assert_eq!(shortened(&request).last(), Some(&true));
    assert!(cli(&host, &["retrieve", &hash_in(request.results().last().unwrap())]).is_ok());

    fork.delete();
    wait_until("the erasure of both", || !is_stored(&host, "wombat"));
}
