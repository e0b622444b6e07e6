//! `cargo xtask bundle` and `cargo xtask dist`, as a user runs them.

#![cfg(test)]

mod dist;
mod npm;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::{Mutex, PoisonError};

use rig::{Host, Value, json};

use support::{PLUGINS, on_both_hosts, plugins_in};

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");

/// Runs a task that builds the debug program. One at a time, since every subset has the same path.
fn build(task: &str, arguments: &[&str], out: &Path) -> Output {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    Command::new(XTASK).args([task, "--debug", "--out"]).arg(out).args(arguments).output().unwrap()
}

fn bundle(arguments: &[&str], out: &Path) -> Output {
    build("bundle", arguments, out)
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

/// The last entry that a successful run says to put in `opencode.json`.
fn entry(output: &Output) -> Value {
    assert!(output.status.success(), "{}", text(&output.stderr));
    let line = text(&output.stdout).lines().last().unwrap();
    serde_json::from_str::<Value>(&format!("{{{line}}}")).unwrap()["plugin"][0].take()
}

/// The plugins whose traces a request from this host carries.
fn plugins_at_work(host: &Host) -> Vec<&'static str> {
    let session = host.session();
    session.ask("Hello.");
    plugins_in(&session.last_request().body.to_string())
}

fn holds(file: &Path, trace: &str) -> bool {
    let status = Command::new("grep").env("LC_ALL", "C").args(["-qF", trace]).arg(file).status().unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "cannot search {}", file.display());
    status.success()
}

#[test]
fn a_wrong_name_lists_the_valid_ones() {
    let folder = tempfile::tempdir().unwrap();
    let output = bundle(&["concise", "headrom"], &folder.path().join("dist"));
    let expected = "error: there is no plugin \"headrom\"; choose from: concise, headroom, oneshot, message-queue, smart-questions\n";
    assert_eq!((output.status.success(), text(&output.stderr)), (false, expected));
    assert!(!folder.path().join("dist").exists());
}

#[test]
#[ignore = "rebuilds the program that other tests use, so `cargo xtask test` runs it last"]
fn every_bundle_loads_on_both_hosts() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("a bundle #1");
    for (name, _) in PLUGINS {
        let entry = entry(&bundle(&[name], &out));
        for (other, trace) in PLUGINS.into_iter().filter(|(_, trace)| !trace.contains('"')) {
            assert_eq!(
                holds(&out.join("bin/frugal"), trace),
                other == name,
                "{other} in the bundle of {name}"
            );
        }
        on_both_hosts(|version| {
            assert_eq!(plugins_at_work(&Host::builder(version).plugin_entry(entry.clone()).start()), [name]);
        });
    }

    fs::write(out.join("stale.js"), "").unwrap();
    let tarball = entry(&bundle(&["--pack"], &out));
    assert!(!out.join("stale.js").exists());
    assert!(tarball.as_str().unwrap().contains(concat!("opencode-frugal-", env!("CARGO_PKG_VERSION"), "-")));
    fs::remove_dir_all(&out).unwrap();
    on_both_hosts(|version| {
        let host = Host::builder(version).plugin_entry(json!([tarball, {}])).start();
        assert_eq!(plugins_at_work(&host), PLUGINS.map(|(name, _)| name));
        host.tui().session(&host.sessions()[0]).attach().wait_for("OneShot");
    });

    let refused = bundle(&[], folder.path());
    assert!(!refused.status.success() && text(&refused.stderr).contains("is not an earlier bundle"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "only the tarball is there");
}
