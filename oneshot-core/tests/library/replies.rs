//! Whole replies in each provider's format. Every usage figure has 77 in it.

use serde_json::{Value, json};

fn events(events: &[Value]) -> String {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    events.iter().map(frame).collect()
}

pub fn chat(text: &str) -> String {
    let body = events(&[
        json!({"choices": [{"delta": {"role": "assistant", "tool_calls": null}, "finish_reason": null}]}),
        json!({"choices": [{"delta": {"content": text}, "finish_reason": ""}], "usage": null}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
        json!({
            "choices": [],
            "usage": {"prompt_tokens": 771, "cost": 0.77, "prompt_tokens_details": {"cached_tokens": 77}},
            "copilot_usage": {"token_details": [{"token_count": 77}], "total_nano_aiu": 7700},
        }),
    ]);
    format!(": keep-alive\n\n{body}data: [DONE]\n\n")
}

pub fn responses(text: &str) -> String {
    let usage = json!({"input_tokens": 771, "output_tokens_details": {"reasoning_tokens": 77}});
    events(&[
        json!({"type": "response.created", "response": {"status": "in_progress", "error": null}}),
        json!({"type": "response.output_item.added", "item": {"type": "reasoning"}}),
        json!({"type": "response.reasoning_summary_text.delta", "delta": "Hmm"}),
        json!({"type": "response.output_item.added", "item": {"type": "message"}}),
        json!({"type": "response.output_text.delta", "delta": text}),
        json!({"type": "response.completed", "response": {"status": "completed", "output": [], "usage": usage}}),
    ])
}

pub fn anthropic(text: &str) -> String {
    events(&[
        json!({"type": "message_start", "message": {"content": [], "usage": {"cache_read_input_tokens": 771}}}),
        json!({"type": "ping"}),
        json!({"type": "content_block_start", "content_block": {"type": "thinking"}}),
        json!({"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "c2ln"}}),
        json!({"type": "content_block_start", "content_block": {"type": "text"}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 77}}),
        json!({"type": "message_stop"}),
    ])
}

pub fn gemini(text: &str) -> String {
    let usage = json!({"promptTokenCount": 771, "promptTokensDetails": [{"tokenCount": 77}]});
    events(&[
        json!({"candidates": [{"content": {"parts": [{"text": "Hmm", "thought": true}]}}]}),
        json!({"candidates": [{"content": {"parts": [{"text": text, "thoughtSignature": "c2ln"}]}}]}),
        json!({"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage}),
    ])
    .replace('\n', "\r\n")
}

pub const FORMATS: [fn(&str) -> String; 4] = [chat, responses, anthropic, gemini];

pub fn chat_with_tool_call() -> String {
    chat("Looking").replace(r#""tool_calls":null"#, r#""tool_calls":[{"id":"call_1"}]"#)
}
