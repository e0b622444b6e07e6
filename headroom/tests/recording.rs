//! An exported session, priced with and without the plugin.

use headroom::HeadroomPlugin;
use host_adapter::Registration;
use host_adapter_opencode::recording::{Scheme, play, read_export};
use serde_json::{Value, json};

fn message(role: &str, parts: Value) -> Value {
    json!({ "info": { "role": role, "time": { "created": 1000 } }, "parts": parts })
}

fn say(role: &str, text: &str) -> Value {
    message(role, json!([{ "type": "text", "text": text }]))
}

fn call(tool: &str, input: Value, output: &str) -> Value {
    let state = json!({ "status": "completed", "input": input, "output": output });
    message("assistant", json!([{ "type": "tool", "tool": tool, "state": state }, { "type": "step-finish" }]))
}

#[test]
fn a_line_that_an_edit_needs_from_a_short_form_is_charged_as_a_lookup() {
    let lines: String = (1..=600).map(|n| format!("{n}:     total += price({n}) * 2;\n")).collect();
    let bills = ["total += price(300) * 2;", "a line that was never shown"].map(|old| {
        let messages = [
            say("user", "Look."),
            call("read", json!({ "filePath": "a.rs" }), &format!("Read file a.rs, lines 1-600\n{lines}")),
            say("assistant", "Seen."),
            say("user", "Change it."),
            call("edit", json!({ "filePath": "a.rs", "oldString": old, "newString": "" }), "Done."),
            say("assistant", "Changed."),
        ];
        let session = read_export(json!({ "messages": messages }).to_string().as_bytes()).expect("an export");
        [&[Registration::of::<HeadroomPlugin>()][..], &[]]
            .map(|plugins| play(plugins, &json!({}), &session, &Scheme::Prefix.conditions())[3])
    });
    let [[with_lookup, bare], [without, _]] = bills;
    assert_eq!(
        [with_lookup, without, bare].map(|bill| (bill.requests, bill.lookups)),
        [(4, 1), (4, 0), (4, 0)]
    );
    assert!(without.input + 1000.0 < with_lookup.input && with_lookup.input < bare.input, "{bills:?}");
}
