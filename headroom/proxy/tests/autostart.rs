//! Starting and stopping a proxy, with shell scripts in its place.
#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use headroom_proxy::{Autostart, Error, Proxy};
use rig::process::{free_port, succeed, wait_for_exit};
use rig::{PATIENCE, ScriptedProxy, wait_for};

/// Ignores SIGTERM and has a child, as `uv` does. It writes both ids, its switches and its arguments.
const STUBBORN: &str = r#"trap '' TERM; sleep 600 &
echo "$$ $! $HEADROOM_TELEMETRY $HEADROOM_BEACON $HEADROOM_UPDATE_CHECK ${0##*/} $*" >> started; wait"#;

fn install(folder: &Path, name: &str, script: &str) {
    // A child writes it: a file that this process has open for writing may be "busy" when it is run.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0"; chmod +x "$0""#;
    succeed(Command::new("sh").args(["-c", write]).arg(folder.join(name)).arg(script));
}

fn client(url: &str, folder: &Path) -> Proxy {
    Proxy::new(url.parse().expect("a valid address"), PATIENCE).with_autostart(Autostart::new(folder))
}

fn unused_url() -> String {
    format!("http://127.0.0.1:{}", free_port())
}

fn started(folder: &Path) -> (Vec<u32>, String) {
    let line = wait_for("the start", || {
        fs::read_to_string(folder.join("started")).ok().filter(|text| text.ends_with('\n'))
    });
    let fields: Vec<_> = line.trim_end().splitn(3, ' ').collect();
    (fields[..2].iter().flat_map(|pid| pid.parse()).collect(), fields[2].into())
}

#[test]
fn starts_once_without_telemetry_and_stops_with_the_client() {
    for (programs, launch) in
        [(&["uv", "headroom"][..], "headroom"), (&["uv"], "uv tool run --from headroom-ai[proxy] headroom")]
    {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        programs.iter().for_each(|name| install(folder.path(), name, STUBBORN));
        let proxy = client(&format!("http://127.0.0.1:{port}"), folder.path());
        assert_eq!(proxy.health(), Err(Error::Starting));
        assert_eq!(proxy.compress("bash", "text"), Err(Error::Starting));

        let (pids, _) = started(folder.path());
        drop(proxy);
        pids.into_iter().for_each(wait_for_exit);
        let expected =
            format!("off off off {launch} proxy --port {port} --host 127.0.0.1 --no-subscription-tracking");
        assert_eq!(started(folder.path()).1, expected);
    }
}

#[test]
fn the_proxy_ends_when_its_owner_is_killed() {
    if let Some(folder) = env::var_os("OWNER_OF") {
        let proxy = client(&unused_url(), folder.as_ref());
        assert_eq!(proxy.health(), Err(Error::Starting));
        return std::thread::sleep(PATIENCE);
    }
    let folder = tempfile::tempdir().unwrap();
    install(folder.path(), "headroom", STUBBORN);
    let mut this_test = Command::new(env::current_exe().unwrap());
    this_test
        .arg("the_proxy_ends_when_its_owner_is_killed")
        .env("OWNER_OF", folder.path())
        .stdout(Stdio::null());
    let mut owner = this_test.spawn().unwrap();

    let (pids, _) = started(folder.path());
    assert!(pids.len() == 2 && pids.iter().all(|pid| rig::process::is_alive(*pid)));
    owner.kill().unwrap();
    owner.wait().unwrap();
    pids.into_iter().for_each(wait_for_exit);
}

#[test]
fn a_missing_or_failing_program_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let proxy = client(&unused_url(), folder.path());
    assert!(proxy.health().unwrap_err().to_string().contains("neither `headroom` nor `uv` is on PATH"));

    install(folder.path(), "headroom", "exit 3");
    let failure = wait_for("the failure", || proxy.health().err().filter(|error| *error != Error::Starting));
    assert!(failure.to_string().contains("exit status: 3"), "{failure}");
    assert_eq!(proxy.health(), Err(failure));
}

#[test]
fn a_proxy_that_already_runs_is_used_and_left_running() {
    let (folder, scripted) = (tempfile::tempdir().unwrap(), ScriptedProxy::start());
    install(folder.path(), "headroom", STUBBORN);
    for _ in 0..2 {
        assert_eq!(client(&scripted.url(), folder.path()).health().unwrap(), "scripted");
    }
    assert!(!folder.path().join("started").exists());
}
