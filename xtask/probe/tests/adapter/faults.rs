//! Whatever happens to the engine, the turn finishes, its request extends the last, and the user hears of it once.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rig::{Host, Project, Reply, Session, Version, json, wait_until};

use crate::bundle;

rig::on_both_hosts!(a_failing_engine_never_breaks_a_turn, a_missing_engine_leaves_the_host_working);

/// Hands Frugal's hook a history that throws when it is read, with the user's words in the error.
const SABOTAGING_PLUGIN: &str = r#"
const sabotage = (messages, field) => {
  const last = messages.at(-1)
  if (!JSON.stringify(last).includes("Sabotage.")) return
  const value = last[field]
  let hasThrown = false
  const get = () => {
    if (hasThrown) return value
    hasThrown = true
    throw new RangeError("the user's secret\n    at secret.js:1:1")
  }
  Object.defineProperty(last, field, { get, enumerable: true, configurable: true })
}
export default {
  id: "sabotaging",
  server: async () => ({ "experimental.chat.messages.transform": async (_, { messages }) => sabotage(messages, "parts") }),
  setup: async (ctx) => void (await ctx.session.hook("context", async ({ messages }) => sabotage(messages, "content"))),
}
"#;

fn log_file(host: &Host) -> PathBuf {
    host.home().join(".local/share/frugal/logs/frugal.log")
}

/// Waits until Frugal's own file has `text` this often, and returns what `doctor` then prints.
#[track_caller]
fn diagnosis(host: &Host, text: &str, count: usize) -> String {
    let log = || fs::read_to_string(log_file(host)).unwrap_or_default();
    wait_until(&format!("{count} of {text:?} in the log"), || log().matches(text).count() >= count);
    assert_eq!(log().matches(text).count(), count, "{}", log());
    assert!(!log().contains("secret") && !host.host_log().contains("secret"), "{}", log());
    let doctor = host.command(env!("CARGO_BIN_EXE_probe")).arg("doctor").env("PATH", "").output().unwrap();
    String::from_utf8(doctor.stdout).unwrap()
}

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
    let host = Host::builder(version)
        .plugin_source("sabotaging", SABOTAGING_PLUGIN)
        .plugin(bundle(), json!({}))
        .start();
    let full_log = "2020-01-01T00:00:00.000Z Error service=frugal long ago\n".repeat(20_000);
    fs::create_dir_all(log_file(&host).parent().unwrap()).unwrap();
    fs::write(log_file(&host), &full_log).unwrap();
    // Each project has an engine of its own, with its own allowance of restarts.
    let cases: [(&str, &[&str]); 4] = [
        (
            "probe failed: it panicked",
            &["panic history", "panic system", "panic tool", "panic event", "error system", "error system"],
        ),
        ("stopped (status 9) and was restarted", &["exit system", "exit history", "exit tool", "exit event"]),
        ("did not answer in time", &["hang history", "garbage system", "complain system"]),
        ("OpenCode works on without it", &["loop history", "loop history", "loop history"]),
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
        if faults[0].starts_with("loop") {
            the_engine_comes_back(&host, &project, &session, cases.len());
        }
    }
    every_failure_can_be_looked_up(&host);
    assert!(fs::read_to_string(log_file(&host).with_extension("log.old")).unwrap() == full_log);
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

/// With its quick restarts used up, it is started after a pause.
fn the_engine_comes_back(host: &Host, project: &Project, session: &Session, projects: usize) {
    host.wait_for_notice("starts it again in 5 s");
    fs::remove_file(project.path().join("fault")).unwrap();
    wait_until("an engine for each project", || host.engines().len() == projects);
    work(session);
    assert!(session.last_request().last().text().starts_with("line 0"), "the tool works again");
    assert_eq!(host.notices().iter().filter(|told| told.text.contains("works on without it")).count(), 1);
}

fn every_failure_can_be_looked_up(host: &Host) {
    for _ in 0..2 {
        host.session().ask("Sabotage.");
    }
    for (text, count) in [
        ("probe failed: it panicked", 4),
        ("The engine wrote: panicked at xtask/probe/src/main.rs:", 4),
        ("probe failed: as ordered", 2),
        ("The engine did not answer in time (history)", 1),
        ("The engine wrote something unreadable", 1),
        ("The engine wrote: last  [2Jwords", 1),
        ("The engine stopped (status 7)", 1),
        ("hook failed: RangeError at sabotaging/server.js:10, from ", 2),
    ] {
        let report = diagnosis(host, text, count);
        let line =
            report.lines().find(|line| line.contains(text)).unwrap_or_else(|| panic!("{text}: {report}"));
        assert_eq!(line.ends_with(&format!("({count} times)")), count > 1, "{line}");
        assert!(!report.contains("long ago"));
    }
    assert_eq!(log_file(host).metadata().unwrap().permissions().mode() & 0o777, 0o600);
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
    assert!(diagnosis(&host, "works on without it", 3).contains("The engine could not start"));
    assert_eq!(log_file(&host).parent().unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
