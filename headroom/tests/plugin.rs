//! The plugin's settings, prompt and reports, on the fake host.

use headroom::HeadroomPlugin;
use host_adapter::{Answer, CommandCall, CommandOutput, Environment, FakeHost, ToolCall, ToolOutput};
use serde_json::{Value, json};

fn host(options: Value) -> (FakeHost, tempfile::TempDir) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    (FakeHost::of::<HeadroomPlugin>(&Environment::inside(folder.path()), options), folder)
}

#[test]
fn what_every_request_carries() {
    let (mut host, _folder) = host(json!({}));
    let tools =
        host.tools().into_iter().map(|tool| format!("{}: {}\n  {}", tool.name, tool.description, tool.input));
    let texts: Vec<_> = host.instructions(&["primary"]).into_iter().chain(tools).collect();
    insta::assert_snapshot!(texts.join("\n"));
}

#[test]
fn an_option_cannot_send_output_to_another_machine() {
    let (mut host, _folder) = host(json!({ "proxyUrl": "http://proxy.invalid:8787", "autostart": false }));
    insta::assert_snapshot!(host.notices()[0].text, @r#""proxyUrl" is ignored: only HEADROOM_PROXY_URL may name another machine (http://proxy.invalid:8787). The built-in compressor is used."#);
    let log = "GET /health 200\n".repeat(500);
    let call =
        ToolCall { session: "s".into(), name: "headroom_compress".into(), input: json!({ "text": log }) };
    assert!(matches!(host.tool(&call), Answer::Now(ToolOutput::Text(short)) if short.contains("hash=")));
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    let (mut host, _folder) = host(json!({}));
    let hash = "0123456789abcdef";
    let refusals = [
        ("headroom_retrieve", json!({})),
        ("headroom_retrieve", json!({ "hash": "../../0123456789ab" })),
        ("headroom_retrieve", json!({ "hash": hash, "lines": "9-3" })),
        ("headroom_retrieve", json!({ "hash": hash, "lines": 3, "pattern": "x" })),
        ("headroom_retrieve", json!({ "hash": hash, "lines": "", "pattern": null })),
        ("headroom_search", json!({ "query": " " })),
        ("acp_compress", json!({ "ranges": [] })),
        ("acp_compress", json!({ "ranges": [{ "from": "m1", "to": "m2" }] })),
    ]
    .map(|(name, input)| match host.tool(&ToolCall { session: "s".into(), name: name.into(), input }) {
        Answer::Now(ToolOutput::Refusal(reason)) => reason,
        other => panic!("{name} answered {other:?}"),
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn commands_that_have_nothing_for_the_model_only_report() {
    let (mut host, folder) = host(json!({}));
    let reports =
        ["headroom-status", "headroom-show", "headroom-keep", "headroom-search", "headroom-retrieve"].map(
            |name| match host.command(&CommandCall {
                session: "s".into(),
                name: name.into(),
                arguments: String::new(),
                message: None,
            }) {
                Answer::Now(CommandOutput::Report(notice)) => notice.text,
                other => panic!("{name} answered {other:?}"),
            },
        );
    let text = reports.join("\n\n").replace(folder.path().to_str().unwrap(), "").replace('\\', "/");
    insta::assert_snapshot!(text);
}
