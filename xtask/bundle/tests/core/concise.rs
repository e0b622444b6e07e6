use rig::{Host, Kind, Model, Prompt, Reply, Version, Wire, json};

use crate::bundle;

const MARKER: &str = "[concise-communication]";

rig::on_both_hosts!(
    the_policy_reaches_no_title_and_limits_no_summary,
    other_plugins_system_text_is_respected
);

fn the_policy_reaches_no_title_and_limits_no_summary(version: Version) {
    let host = Host::builder(version)
        .plugin(bundle(), json!({ "concise": { "level": "balanced", "log": true, "levle": 1 } }))
        .model(Model::new("m"))
        .model(Model::new("claude").wire(Wire::Anthropic))
        .config(json!({ "agent": { "title": { "prompt": "You name conversations in haiku." } } }))
        .start();
    let session = host.untitled_session();
    session.script([Reply::shell("echo hello"), Reply::text("Let me narrate at length.")]);
    session.ask("Say hello.");
    for request in session.wait_for_requests(2) {
        assert_eq!(request.system().matches(&format!("{MARKER}\nLevel: balanced\n")).count(), 1);
    }
    assert_eq!(session.replies(), ["Let me narrate at length."]);
    let warning = host.wait_for_notice("levle").text;
    assert!(
        warning.ends_with(r#""levle" is ignored: unknown key; the nearest known one is "level""#),
        "{warning}"
    );

    session.compact();
    let sent = |kind| host.provider().wait_for_request(|request| request.kind == kind);
    assert!(!sent(Kind::Title).body.to_string().contains(MARKER));
    // V2's summary extends the turn, system text included.
    let summary = sent(Kind::Summary);
    assert_eq!(summary.system().contains(MARKER), version == Version::V2);
    assert!(summary.contains("not apply to this summary"), "{summary:?}");
    let entry = "[concise-plugin] injected policy (level=balanced)";
    rig::wait_until("an entry for each injection", || {
        host.log().matches(entry).count() == version.pick(2, 3)
    });

    // Anthropic's format shows the blocks apart.
    let other = host.session();
    other.ask(Prompt::new("Again.").model("claude"));
    let blocks = other.last_request().body["system"].as_array().unwrap().clone();
    let holder = blocks.iter().position(|block| block["text"].as_str().unwrap().contains(MARKER));
    assert_eq!(holder, Some(version.pick(0, 1)));

    let before = (other.transcript(), host.provider().all_requests().len());
    other.command("frugal", "!`touch expanded`");
    assert_eq!(host.wait_for_notice("Loaded: concise").title, concat!("frugal ", env!("CARGO_PKG_VERSION")));
    assert_eq!((other.transcript(), host.provider().all_requests().len()), before);
    assert!(!host.path().join("expanded").exists(), "a command's arguments ran in a shell");
}

fn other_plugins_system_text_is_respected(version: Version) {
    let adding = |id: &str, first: &str, second: &str| {
        format!(
            "const texts = {}
            export default {{
              id: '{id}',
              server: async () => ({{ 'experimental.chat.system.transform': async (_, o) => {{ o.system.push(...texts) }} }}),
              setup: async (ctx) => {{
                await ctx.session.hook('context', async (e) => {{ e.system.push(...texts.map((text) => ({{ type: 'text', text }}))) }})
              }},
            }}",
            json!([first, second])
        )
    };
    let host = Host::builder(version)
        .plugin_source("before", &adding("before", "early one", &format!("{MARKER} of another plugin")))
        .plugin(bundle(), json!({}))
        .plugin_source("after", &adding("after", "late one", "late two"))
        .start();
    let session = host.session();
    session.ask("Hello.");
    let request = session.last_request();
    assert_eq!(request.system().matches(MARKER).count(), 1);
    for text in ["early one", "late one", "late two"] {
        assert_eq!(request.system().matches(text).count(), 1, "{text}");
    }
    // On V1 the other plugins cause a second system message by themselves, but never a third.
    let messages = request.body["messages"].as_array().unwrap();
    assert_eq!(messages.iter().filter(|message| message["role"] == "system").count(), version.pick(2, 1));
    assert_eq!(host.provider().take_violations().len(), version.pick(1, 0));
}
