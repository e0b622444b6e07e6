//! OpenCode's desktop app runs plugins under Node, not Bun.

use std::process::Command;

use crate::bundle;

const SCRIPT: &str = r#"
const { default: plugin } = await import(process.argv[1])
const ok = async () => ({})
const errors = []
const log = async ({ body }) => body.level === "error" && errors.push(body.message)
const session = process.argv[2] === "whole" ? { get: ok, prompt: ok, promptAsync: ok } : {}
const client = { app: { log }, session, tui: { publish: ok, showToast: ok } }
const hooks = await plugin.server({ client, directory: process.cwd() }, { concise: { level: "expansive" } })
const output = { system: ["Primary, with half a pair: \ud83d, and its spelling: \\ud83d"] }
await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, output)
console.log(JSON.stringify([output.system.map((text) => text.toWellFormed()), errors.length]))
// No dispose: the engine must not keep Node running.
"#;

/// The system prompt after the shim's hook, and the number of errors logged.
fn run_with(client: &str) -> (Vec<String>, usize) {
    let home = tempfile::tempdir().unwrap();
    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval", SCRIPT]).arg(bundle().path().join("server.js")).arg(client);
    node.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home.path())
        .current_dir(&home);
    serde_json::from_str(&rig::process::succeed(&mut node)).unwrap()
}

/// The pause after each of twelve stops in a row, and after one more that follows a steady run.
const PAUSES: &str = r#"
const { Restarts } = await import(process.argv[1])
let now = 0
performance.now = () => now
const restarts = new Restarts()
const stopAfter = (ms) => {
  restarts.noteStart()
  now += ms
  return restarts.afterStop().pauseMs / 1000
}
console.log(JSON.stringify([...Array(12).fill(1000), 60_000].map(stopAfter)))
"#;

#[test]
fn the_pause_before_a_restart_grows_until_an_engine_lasts() {
    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval", PAUSES]).arg(bundle().path().join("restarts.js"));
    assert_eq!(rig::process::succeed(&mut node).trim(), "[0,0,0,0,5,10,20,40,80,160,300,300,0]");
}

#[test]
fn the_server_shim_works_under_plain_node() {
    let (system, errors) = run_with("whole");
    assert_eq!((system.len(), errors), (1, 0));
    assert!(system[0].contains("\\ud83d\n\n[concise-communication]\nLevel: expansive\n"), "{system:?}");
    assert_eq!(run_with("lacking"), (system, 1), "one feature's failure must spare the others");
}
