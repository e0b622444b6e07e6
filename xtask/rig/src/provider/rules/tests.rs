use serde_json::{Value, json};

use super::*;
use crate::provider::decode;

fn say(role: &str, text: &str) -> Value {
    json!({"role": role, "content": text})
}

fn call(id: &str) -> Value {
    json!({"role": "assistant", "tool_calls": [{"id": id, "function": {"name": "bash", "arguments": "{}"}}]})
}

fn result(id: &str, text: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": text})
}

fn body(system: &str, output: &str) -> Value {
    json!({"model": "m", "messages": [say("system", system), say("user", "go"), call("a"), result("a", output)]})
}

fn request(session: &str, body: Value) -> Request {
    decode::request("/chat/completions", [("x-opencode-session-id".into(), session.into())].into(), body)
        .unwrap()
}

/// The first line of each violation in one session's requests.
fn violations(mut rules: Rules, bodies: impl IntoIterator<Item = Value>) -> Vec<String> {
    bodies.into_iter().for_each(|body| rules.check(&Arc::new(request("s", body))));
    rules.take_violations().iter().map(|violation| violation.lines().next().unwrap().to_owned()).collect()
}

#[test]
fn invalid_requests_are_caught() {
    let thought = json!({"role": "assistant", "reasoning_content": "hm", "content": "so"});
    let cases = [
        (json!([say("system", "a"), say("system", "b"), say("user", "go")]), "there are 2 system messages"),
        (
            json!([say("user", "go"), say("assistant", "hi")]),
            "the last message is neither a user message nor a tool result",
        ),
        (
            json!([say("user", "go"), call("a"), say("user", "on"), result("a", "x")]),
            "the tool call a has no result",
        ),
        (json!([say("user", "go"), result("a", "x")]), "the tool result a has no call"),
        (json!([say("user", "go"), thought, say("user", "on")]), "reasoning was edited: \"hm\""),
    ];
    for (messages, fault) in cases {
        assert_eq!(violations(Rules::default(), [json!({"model": "m", "messages": messages})]), [fault]);
    }
}

#[test]
fn the_billing_header_is_caught() {
    let mut request = request("s", body("rules", "x"));
    request.headers.insert("x-initiator".into(), "agent".into());
    assert_eq!(Rules::default().validity(&request), Err("the billing header x-initiator is set".into()));
}

#[test]
fn rewrites_must_match_what_was_declared() {
    let expecting = |count| {
        let mut rules = Rules::default();
        rules.session("s").expected_rewrites = count;
        violations(rules, [body("rules", "long"), body("rules", "short"), body("rules", "short")])
    };
    assert_eq!(expecting(0), ["s: 1 rewrites of the history, 0 expected"]);
    assert_eq!(expecting(1), [""; 0]);
    assert_eq!(expecting(2), ["s: 1 rewrites of the history, 2 expected"]);
}

#[test]
fn system_text_and_tools_stay_constant_even_where_rewrites_are_allowed() {
    let lenient = || Rules { any_rewrites: true, ..Rules::default() };
    let mut with_tool = body("rules", "x");
    with_tool["tools"] = json!([{"function": {"name": "new"}}]);
    assert_eq!(violations(lenient(), [body("rules", "x"), body("rules!", "x")]), ["the system text changed"]);
    assert_eq!(violations(lenient(), [body("rules", "x"), with_tool]), ["the tools changed"]);
}

#[test]
fn the_hosts_own_changes_start_afresh() {
    let mut other_model = body("other", "y");
    other_model["model"] = "n".into();
    let summary = body("You are a context summarization agent", "x");
    for bodies in [
        vec![body("rules", "x"), other_model],
        vec![body("rules", "x"), summary, body("other", "y")],
        vec![body("Today's date: 1", "x"), body("Today's date: 2", "y")],
    ] {
        assert_eq!(violations(Rules::default(), bodies), [""; 0]);
    }
}

#[test]
fn an_announced_fresh_start_excuses_one_change() {
    let mut rules = Rules::default();
    rules.session("s").fresh_starts = 1;
    assert_eq!(
        violations(rules, [body("a", "x"), body("b", "y"), body("c", "y")]),
        ["the system text changed"]
    );
}

#[test]
fn titles_and_other_sessions_do_not_disturb_the_comparison() {
    let mut rules = Rules::default();
    rules.check(&Arc::new(request("other", body("other", "z"))));
    let bodies = [body("rules", "x"), body("You are a title generator", "x"), body("rules", "y")];
    assert_eq!(violations(rules, bodies), ["s: 1 rewrites of the history, 0 expected"]);
}
