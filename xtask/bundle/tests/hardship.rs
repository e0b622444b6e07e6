//! All five plugins, with text that is not Unicode and a kill in the middle of a write.

#![cfg(test)]

use rig::process::signal;
use rig::{Bundle, Host, Reply, Version, json, wait_until};

const FRUGAL: &str = env!("CARGO_BIN_EXE_frugal");
const OUTPUTS: usize = 12;

/// Puts half of a surrogate pair into every tool result, as cutting a string in JavaScript can.
const HALVING_PLUGIN: &str = r#"
const halve = (text) => text.replace("HALF", "\ud83d")
export default {
  id: "halving",
  server: async () => ({
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const { state } of messages.flatMap((message) => message.parts))
        if (state?.output) state.output = halve(state.output)
    },
  }),
  async setup(ctx) {
    await ctx.session.hook("context", async ({ messages }) => {
      for (const part of messages.flatMap((message) => message.content))
        if (part.result?.type === "text") part.result = { type: "text", value: halve(part.result.value) }
    })
  },
}
"#;

fn log(number: usize) -> String {
    let tests: String = (0..1200).map(|case| format!("test part{number}::case_{case} ... ok\n")).collect();
    format!("cut HALF short\0\n{tests}")
}

rig::on_both_hosts!(a_kill_during_a_write_loses_nothing);
fn a_kill_during_a_write_loses_nothing(version: Version) {
    let host = Host::builder(version)
        .plugin_source("halving", HALVING_PLUGIN)
        .plugin(Bundle::from_binary(FRUGAL), json!({}))
        .with_torn_write()
        .start();
    let calls = (0..OUTPUTS).map(|number| {
        host.write(&format!("{number}.log"), log(number));
        Reply::shell(format!("cat {number}.log"))
    });
    let session = host.session();
    session.script([calls.reduce(Reply::and).unwrap(), Reply::text("Done.")]);
    session.ask("Run everything.");
    let originals = session.last_request().results();
    assert!(originals[0].starts_with("cut \u{fffd} short\0\n"), "the provider got no lone surrogate");

    let (tear, engine) = (host.write("~/tear-write", ""), host.engine());
    session.expect_rewrites(1);
    session.send("This one is cut short.");
    wait_until("the torn write", || host.home().join("write-torn").exists());
    host.kill();
    signal(engine, "KILL");
    std::fs::remove_file(tear).unwrap();
    assert_eq!(session.requests().len(), 2, "no short form was sent before its original was stored");
    let status = rig::process::succeed(host.command(FRUGAL).args(["headroom", "status"]));
    assert!(status.contains("Originals: 0,"), "the write that was torn is the originals': {status}");
    host.start();

    session.ask("Go on.");
    let results = session.last_request().results();
    assert_eq!(results.len(), OUTPUTS);
    for (short, original) in results.iter().zip(&originals) {
        let hash = &short.split_once("Retrieve original: hash=").unwrap().1[..16];
        let retrieved = rig::process::succeed(host.command(FRUGAL).args(["headroom", "retrieve", hash]));
        assert!(retrieved == *original, "{hash} is not the original");
    }
    assert_eq!(host.notices(), []);
}
