//! A disk or a lock that takes longer than a hook may. Each is kept stalled while the others must go on.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use rig::process::wait_for_exit;
use rig::{Host, Reply, Version, json, wait_until};

use crate::{assert_steps, bundle, hold, holding_host, queue, start_turn, store_folder, stored};

/// Several times a hook's deadline.
const LOCKED_FOR: Duration = Duration::from_secs(10);

rig::on_both_hosts!(a_slow_disk_delays_no_turn, a_locked_folder_delays_nothing);

fn a_slow_disk_delays_no_turn(version: Version) {
    let options = json!({
        "headroom": false,
        "message-queue": {"mode": "hold"},
        "smart-questions": {"timeoutMs": 100, "debugLog": "questions.log"},
    });
    let host = Host::builder(version).plugin(bundle(), options).with_slow_disk().start();
    let stall = host.write("~/disk-stalled", "");

    let session = host.session();
    let gate = start_turn(&session, Reply::text("Done."));
    let engine = host.engine();
    session.submit("First.");
    wait_until("the write to reach the disk", || host.home().join("sync-began").exists());
    session.submit("Second.");

    let other = host.session();
    other.script([Reply::question("Which?", &["This", "That [SQ:recommended]"]), Reply::text("Chosen.")]);
    other.ask("Choose.");
    assert_eq!(other.replies().last().expect("a reply"), "Chosen.");
    wait_until("the debug log", || {
        fs::read_to_string(host.path().join("questions.log")).is_ok_and(|log| log.contains("is due"))
    });

    // V2 has stored the messages itself. On V1 they are not listed yet, and get their turns all the same.
    let size = format!("Queued messages: {}", version.pick(0, 2));
    wait_until(&size, || queue(&host, &session, "status").contains(&size));
    gate.open();
    session.wait_for_requests(3);
    fs::remove_file(stall).expect("a file");
    assert_steps(&host, &session, &["Work.", "First.", "Second."]);
    assert_eq!(session.prompts(), ["Work.", "First.", "Second."]);
    wait_until("no file to be left", || {
        let files = fs::read_dir(store_folder(&host)).expect("a folder");
        files.flatten().all(|file| file.file_name() == "lock")
    });
    assert_eq!(host.engines(), [engine]);
    host.assert_no_warnings();
}

fn a_locked_folder_delays_nothing(version: Version) {
    let host = holding_host(version).start();
    let orphaned = host.session();
    let _gate = start_turn(&orphaned, Reply::text("Unheard."));
    hold(&host, &orphaned, ["From before."]);
    let engine = host.engine();
    host.kill();
    wait_for_exit(engine);

    let lock = File::open(store_folder(&host).join("lock")).expect("a file");
    lock.lock().expect("a lock");
    let locked_at = Instant::now();
    host.start();
    assert!(queue(&host, &orphaned, "status").ends_with("locked. There may be more."));
    let engine = host.engine();
    assert!(queue(&host, &orphaned, "resume").ends_with("Nothing was resumed; try again."));

    let session = host.session();
    let gate = start_turn(&session, Reply::text("Done."));
    hold(&host, &session, ["First.", "Second."]);
    gate.open();
    assert_steps(&host, &session, &["Work.", "First.", "Second."]);

    std::thread::sleep(LOCKED_FOR.saturating_sub(locked_at.elapsed()));
    assert_eq!(orphaned.requests().len(), 1);
    drop(lock);
    assert_eq!(queue(&host, &orphaned, "resume"), "Resumed with 1 message.");
    assert_steps(&host, &orphaned, &["Work.", "From before."]);
    assert_eq!((host.engines(), stored(&host)), (vec![engine], 0));
}
