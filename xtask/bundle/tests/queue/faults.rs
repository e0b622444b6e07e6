use std::fs;

use rig::process::{signal, wait_for_exit};
use rig::{Gate, Host, Prompt, Reply, Session, Version, json, wait_until};

use crate::{
    assert_steps, bundle, data_folder, hand_to_host, hold, options, queue, start_turn, store_folder, stored,
};

rig::on_both_hosts!(
    messages_outlive_opencode,
    messages_outlive_the_engine,
    an_unusable_data_folder_loses_nothing
);

/// Straight in the host's database, since no event tells of a deletion by a process without Frugal.
fn delete_unheard(host: &Host, session: &Session) {
    let db = rusqlite::Connection::open(host.home().join(".local/share/opencode/opencode.db"));
    let delete = format!("DELETE FROM {} WHERE id = ?", host.version().pick("session", "session_v2"));
    assert_eq!(db.expect("a database").execute(&delete, [session.id()]), Ok(1));
}

fn is_stored(host: &Host, text: &str) -> bool {
    let files = fs::read_dir(store_folder(host)).expect("a folder");
    files.flatten().any(|file| fs::read_to_string(file.path()).is_ok_and(|content| content.contains(text)))
}

fn messages_outlive_opencode(version: Version) {
    let mut options = options(json!({ "mode": "hold" }));
    // Without headroom, whose look-ups the queue would hear too.
    options["headroom"] = false.into();
    let host = Host::builder(version).plugin(bundle(), options).start();
    let [resumed, corrected, half_sent, deleted] = [(); 4].map(|()| host.session());
    let gate = start_turn(&half_sent, Reply::text("Done."));
    let running = Gate::new();
    half_sent.script([Reply::text("Unheard.").after(&running)]);
    hold(&host, &half_sent, ["Sent.", "Unsent."]);
    let files = fs::read_dir(store_folder(&host)).expect("a folder");
    let files: Vec<_> =
        files.flatten().map(|file| (file.path(), fs::read(file.path()).expect("a file"))).collect();
    gate.open();
    running.wait_until_reached();
    wait_until("the sent message to be deleted", || stored(&host) == 1);

    let _gates = [&resumed, &corrected, &deleted].map(|session| start_turn(session, Reply::text("Unheard.")));
    let notes = host.write("notes.txt", "the notes' content");
    hold(&host, &resumed, [Prompt::new("First.").image().file(&notes), "Second.".into()]);
    hold(&host, &corrected, ["Later."]);
    hold(&host, &deleted, ["The password is quetzal."]);
    fs::remove_file(notes).expect("a file");

    let second = host.second_process();
    let resumed_there = second.open_session(resumed.id());
    assert_eq!(queue(&second, &resumed_there, "resume"), "Nothing is queued.");

    let engine = host.engine();
    host.kill();
    wait_for_exit(engine);
    // As if it had died after sending a message but before deleting its file.
    files.iter().for_each(|(path, bytes)| fs::write(path, bytes).expect("a file"));
    delete_unheard(&host, &deleted);
    assert!(is_stored(&host, "quetzal"));
    host.start();

    let paused = "Session busy: false\nPaused: held before a restart";
    let status = format!("Mode: hold\nQueued messages: 2\n{paused}\n1. First. [2 files]\n2. Second.");
    assert_eq!(queue(&host, &resumed, "status"), status);
    wait_until("the deleted session's message to be erased", || !is_stored(&host, "quetzal"));
    assert_eq!(queue(&second, &resumed_there, "status"), status);
    assert_eq!(resumed.requests().len(), 1);
    assert_eq!(queue(&second, &resumed_there, "resume"), "Resumed with 2 messages.");
    assert_eq!(queue(&host, &resumed, "resume"), "Nothing is queued.");
    resumed.wait_for_requests(3);
    resumed_there.wait_idle();
    let last = resumed.last_request();
    assert_eq!(["First.", "the notes' content", "Second."].map(|text| last.count(text)), [1; 3]);
    assert_eq!(last.body.to_string().matches("data:image/png").count(), 1);
    assert_eq!(resumed.prompts(), ["Work.", "First.", "Second."]);

    corrected.submit("Correction.");
    assert_steps(&host, &corrected, &["Work.", "Correction.", "Later."]);

    wait_until("the sent message to be recognised", || {
        queue(&host, &half_sent, "status").ends_with("\n1. Unsent.")
    });
    queue(&host, &half_sent, "resume");
    assert_steps(&host, &half_sent, &["Work.", "Sent.", "Unsent."]);
    assert_eq!((resumed.requests().len(), stored(&host)), (3, 0));

    a_reload_of_the_project(&host);
}

/// V1 stops the turn when it reloads. V2 goes on with it, under a new shim and a new engine.
fn a_reload_of_the_project(host: &Host) {
    let session = host.session();
    let gate = start_turn(&session, Reply::shell("echo working"));
    hold(host, &session, ["First."]);
    let engine = host.engine();
    host.api().post(host.version().pick("/instance/dispose", "/api/location/reload"), json!(null));
    if host.version() == Version::V1 {
        wait_for_exit(engine);
        host.events().wait_for(|event| event.kind == "server.instance.disposed");
        assert!(queue(host, &session, "status").ends_with("Paused: held before a restart\n1. First."));
        queue(host, &session, "resume");
        return assert_steps(host, &session, &["Work.", "First."]);
    }
    hold(host, &session, ["Second."]);
    assert!(queue(host, &session, "status").ends_with("Session busy: true\n1. First.\n2. Second."));
    gate.open();
    assert_steps(host, &session, &["Work.", "result", "First.", "Second."]);
}

/// The engine gets five starts before its first pause.
fn messages_outlive_the_engine(version: Version) {
    let host = Host::builder(version).plugin(bundle(), json!({})).start();
    let session = host.session();
    queue(&host, &session, "hold");
    let gate = start_turn(&session, Reply::text("Done."));

    // While a message is held.
    hold(&host, &session, ["First."]);
    host.kill_engine();
    host.wait_for_notice("was restarted");
    assert_eq!(
        queue(&host, &session, "status"),
        "Mode: hold\nQueued messages: 1\nSession busy: true\n1. First."
    );

    // While it is asked about one. A stopped engine is killed when it misses its deadline.
    signal(host.engine(), "STOP");
    hold(&host, &session, ["Second."]);

    // At the end of the turn.
    session.script([Reply::text("Unheard.").stall()]);
    let engine = host.engine();
    signal(engine, "STOP");
    gate.open();
    session.wait_for_requests(2);
    wait_for_exit(engine);

    // While paused.
    wait_until("one message to be left", || queue(&host, &session, "status").ends_with("\n1. Second."));
    session.abort();
    host.wait_for_notice("Paused with 1 message");
    host.kill_engine();
    wait_until("the pause to be back", || {
        queue(&host, &session, "status").contains("Paused: held before a restart")
    });
    assert_eq!(session.requests().len(), 2);

    // For a while.
    let gate = Gate::new();
    session.script([Reply::text("Done.").after(&gate)]);
    queue(&host, &session, "resume");
    gate.wait_until_reached();
    wait_until("the sent message to be deleted", || stored(&host) == 0);
    hold(&host, &session, ["Third.", "Fourth."]);
    queue(&host, &session, "status");
    host.kill_engine();
    host.wait_for_notice("works on without it");
    assert_eq!(session.requests().len(), 3);
    gate.open();

    let expected = ["Work.", "First.", "Second.", "Third.", "Fourth."];
    session.wait_for_requests(expected.len());
    session.wait_idle();
    assert_eq!(session.requests().iter().map(|request| request.last().text()).collect::<Vec<_>>(), expected);
    assert_eq!(session.prompts(), expected);
    assert_eq!(host.notices().iter().filter(|notice| notice.text.contains("was restarted")).count(), 1);
}

fn an_unusable_data_folder_loses_nothing(version: Version) {
    // A file in the folder's place stops root too, which permissions would not.
    let host = Host::builder(version)
        .plugin(bundle(), json!({}))
        .env("OPENCODE_MESSAGE_QUEUE_MODE", "HOLD")
        .file("~/.local/share/frugal/message-queue", "")
        .start();
    let session = host.session();
    let gate = start_turn(&session, Reply::shell("echo working"));
    hand_to_host(&host, &session, "First.");
    hand_to_host(&host, &session, "Second.");
    gate.open();

    // V2 stores held messages itself.
    assert_steps(
        &host,
        &session,
        version.pick(&["Work.", "Second."][..], &["Work.", "result", "First.", "Second."]),
    );
    assert_eq!(session.last_request().prompts(), ["Work.", "First.", "Second."]);
    let folder = data_folder(&host).display().to_string();
    assert_eq!(host.notices().iter().filter(|notice| notice.text.contains(&folder)).count(), 1);
}
