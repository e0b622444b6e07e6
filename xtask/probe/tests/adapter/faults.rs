//! Whatever happens to the engine, the turn finishes, its request extends the last, and the user hears of it once.

use std::fs;

use rig::{Host, Reply, Session, Version, json};

use crate::{bundle, host};

rig::on_both_hosts!(a_failing_engine_never_breaks_a_turn, a_missing_engine_leaves_the_host_working);

/// A turn with an edited output and one of our tools. The rig checks that no edit is ever lost.
fn work(session: &Session) {
    let before = session.requests().len();
    session.script([Reply::call("probe", json!({ "lines": 1 })), Reply::text("Done.")]);
    session.ask("Work.");
    assert_eq!(session.requests().len(), before + 2);
    assert_eq!(session.replies().last().unwrap(), "Done.");
    let request = session.last_request();
    assert!(request.system().contains("probe: agent"));
    assert_eq!(request.results()[0], "cut echo long");
}

fn a_failing_engine_never_breaks_a_turn(version: Version) {
    let host = host(version).start();
    // Each project has an engine of its own, with its own allowance of restarts.
    let cases: [(&str, &[&str]); 4] = [
        ("probe failed: it panicked", &["panic history", "panic system", "panic tool", "panic event"]),
        ("stopped (status 9) and was restarted", &["exit system", "exit history", "exit tool", "exit event"]),
        ("did not answer in time", &["hang history", "garbage system"]),
        ("OpenCode works on without it", &["loop history", "loop history", "loop history", "loop history"]),
    ];
    for (number, (notice, faults)) in cases.into_iter().enumerate() {
        let project = host.add_project(&format!("project{number}"));
        let events = host.events().after_now();
        let session = project.session();
        session.script([Reply::shell("echo long")]);
        session.ask("Begin.");
        for fault in faults {
            fs::write(project.path().join("fault"), fault).unwrap();
            work(&session);
            assert!(
                fault.starts_with("loop") || !project.path().join("fault").exists(),
                "{fault} did not happen"
            );
        }
        events.wait_for_notice(notice);
        assert_eq!(events.notices().iter().filter(|told| told.text.contains(notice)).count(), 1, "{notice}");
    }
    assert!(!host.output().contains("probe") && !host.output().contains("Error"), "{}", host.output());

    // Even an engine that is stuck in a plugin ends with its host.
    let session = host.session();
    session.ask("Begin.");
    let fault = host.write("fault", "hang history");
    session.send("Hang.");
    rig::wait_until("the engine to hang", || !fault.exists());
    let engines = host.engines();
    assert!(!engines.is_empty());
    host.kill();
    engines.into_iter().for_each(rig::process::wait_for_exit);
}

fn a_missing_engine_leaves_the_host_working(version: Version) {
    let bundle = bundle().private_copy();
    let host = Host::builder(version).plugin(&bundle, json!({})).start();
    let another_version = b"#!/bin/sh\nread line\necho '{\"type\":\"reply\",\"id\":1,\"value\":{\"protocol\":\"0\"}}'\nread line";
    let cases: [(&str, Option<&[u8]>); 3] = [
        ("was replaced by another version", Some(another_version)),
        ("The engine", Some(b"\xcf\xfa\xed\xfe built for another platform")),
        ("could not start", None),
    ];
    for (number, (notice, program)) in cases.into_iter().enumerate() {
        match program {
            Some(program) => fs::write(bundle.engine(), program).unwrap(),
            None => fs::remove_file(bundle.engine()).unwrap(),
        }
        let project = host.add_project(&format!("project{number}"));
        let events = host.events().after_now();
        let session = project.session();
        (0..2).for_each(|_| session.ask("Hello."));
        assert_eq!(session.replies(), ["OK", "OK"]);
        assert!(events.wait_for_notice(notice).text.contains("doctor"));
        assert_eq!(events.notices().len(), 1);
    }
}
