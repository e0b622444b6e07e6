//! OpenCode's desktop app runs plugins under Node, not Bun.

use std::process::Command;

use crate::bundle;

const SCRIPT: &str = r#"
const { default: plugin } = await import(process.argv[1])
const ok = async () => ({})
const client = { app: { log: ok }, session: { get: ok }, tui: { publish: ok, showToast: ok } }
const hooks = await plugin.server({ client, directory: process.cwd() }, { concise: { level: "expansive" } })
const output = { system: ["Primary, with half a pair: \ud83d, and its spelling: \\ud83d"] }
await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, output)
console.log(JSON.stringify(output.system.map((text) => text.toWellFormed())))
// No dispose: the engine must not keep Node running.
"#;

#[test]
fn the_server_shim_works_under_plain_node() {
    let home = tempfile::tempdir().unwrap();
    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval", SCRIPT]).arg(bundle().path().join("server.js"));
    node.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home.path())
        .current_dir(&home);
    let system: Vec<String> = serde_json::from_str(&rig::process::succeed(&mut node)).unwrap();
    assert_eq!(system.len(), 1);
    assert!(system[0].contains("\\ud83d\n\n[concise-communication]\nLevel: expansive\n"), "{system:?}");
}
