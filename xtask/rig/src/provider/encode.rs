//! Writes a reply as server-sent events in each of the four formats.

use serde_json::{Value, json};

use super::{Usage, Wire};

/// A reply with every choice made.
pub struct Answer<'a> {
    pub serial: usize,
    pub model: &'a str,
    pub text: &'a str,
    /// Text and signature.
    pub reasoning: Option<&'a (String, String)>,
    /// Id, tool and arguments.
    pub calls: Vec<(String, &'a str, &'a Value)>,
    pub usage: Usage,
}

/// The frames that carry the content, and the frames that close the stream.
pub fn stream(wire: Wire, answer: &Answer) -> (String, String) {
    let (content, closing) = match wire {
        Wire::Chat => chat(answer),
        Wire::Responses => responses(answer),
        Wire::Anthropic => anthropic(answer),
        Wire::Gemini => gemini(answer),
    };
    let frame = |data: &Value| match data["type"].as_str() {
        Some(event) => format!("event: {event}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    };
    let done = if wire == Wire::Chat { "data: [DONE]\n\n" } else { "" };
    (content.iter().map(frame).collect(), closing.iter().map(frame).collect::<String>() + done)
}

fn chat(answer: &Answer) -> (Vec<Value>, Vec<Value>) {
    let chunk = |delta: Value, finish: Option<&str>| {
        json!({"id": format!("chatcmpl-{}", answer.serial), "object": "chat.completion.chunk", "created": 0,
            "model": answer.model, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
    };
    let mut deltas = vec![json!({"role": "assistant"})];
    deltas.extend(answer.reasoning.map(|(text, signature)| {
        // Only OpenRouter's models have a vendor in their name.
        let detail = json!({"type": "reasoning.text", "text": text, "signature": signature, "format": "anthropic-claude-v1", "index": 0});
        match answer.model.contains('/') {
            true => json!({"reasoning": text, "reasoning_details": [detail]}),
            false => json!({"reasoning_content": text}),
        }
    }));
    deltas.extend((!answer.text.is_empty()).then(|| json!({"content": answer.text})));
    deltas.extend(answer.calls.iter().enumerate().map(|(index, (id, name, arguments))| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]})
    }));

    let usage = answer.usage;
    let mut last = chunk(json!({}), Some(if answer.calls.is_empty() { "stop" } else { "tool_calls" }));
    last["usage"] = json!({"prompt_tokens": usage.prompt_tokens(), "completion_tokens": usage.output,
        "total_tokens": usage.prompt_tokens() + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cache_read}});
    (deltas.into_iter().map(|delta| chunk(delta, None)).collect(), vec![last])
}

fn responses(answer: &Answer) -> (Vec<Value>, Vec<Value>) {
    let serial = answer.serial;
    // Each item as first announced, the events that fill it, and the finished item.
    let mut output: Vec<(Value, Vec<Value>, Value)> = Vec::new();
    if let Some((text, signature)) = answer.reasoning {
        let item = |summary: Value| json!({"type": "reasoning", "id": format!("rs_{serial}"), "encrypted_content": signature, "summary": summary});
        let part = |text: &str| json!({"type": "summary_text", "text": text});
        let events = vec![
            json!({"type": "response.reasoning_summary_part.added", "summary_index": 0, "part": part("")}),
            json!({"type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": text}),
            json!({"type": "response.reasoning_summary_part.done", "summary_index": 0, "part": part(text)}),
        ];
        output.push((item(json!([])), events, item(json!([part(text)]))));
    }
    if !answer.text.is_empty() {
        let item = |content: Value| json!({"type": "message", "id": format!("msg_{serial}"), "role": "assistant", "content": content});
        let delta = json!({"type": "response.output_text.delta", "content_index": 0, "delta": answer.text});
        let content = json!([{"type": "output_text", "text": answer.text, "annotations": []}]);
        output.push((item(json!([])), vec![delta], item(content)));
    }
    for (index, (id, name, arguments)) in answer.calls.iter().enumerate() {
        let item = |arguments: &str, status: &str| {
            json!({"type": "function_call", "id": format!("fc_{serial}_{index}"), "call_id": id, "name": name,
                "arguments": arguments, "status": status})
        };
        let arguments = arguments.to_string();
        let delta = json!({"type": "response.function_call_arguments.delta", "delta": arguments});
        output.push((item("", "in_progress"), vec![delta], item(&arguments, "completed")));
    }

    let mut response = json!({"id": format!("resp_{serial}"), "object": "response", "created_at": 0,
        "model": answer.model, "status": "in_progress", "output": []});
    let mut frames = vec![json!({"type": "response.created", "response": response})];
    for (index, (announced, events, finished)) in output.iter().enumerate() {
        frames.push(json!({"type": "response.output_item.added", "output_index": index, "item": announced}));
        for mut event in events.iter().cloned() {
            (event["item_id"], event["output_index"]) = (finished["id"].clone(), index.into());
            frames.push(event);
        }
        frames.push(json!({"type": "response.output_item.done", "output_index": index, "item": finished}));
    }
    let usage = answer.usage;
    response["status"] = "completed".into();
    response["output"] = output.into_iter().map(|(_, _, finished)| finished).collect();
    response["usage"] = json!({"input_tokens": usage.prompt_tokens(), "output_tokens": usage.output,
        "total_tokens": usage.prompt_tokens() + usage.output,
        "input_tokens_details": {"cached_tokens": usage.cache_read},
        "output_tokens_details": {"reasoning_tokens": 0}});
    (frames, vec![json!({"type": "response.completed", "response": response})])
}

fn anthropic(answer: &Answer) -> (Vec<Value>, Vec<Value>) {
    let mut blocks = Vec::new();
    if let Some((text, signature)) = answer.reasoning {
        let deltas = vec![
            json!({"type": "thinking_delta", "thinking": text}),
            json!({"type": "signature_delta", "signature": signature}),
        ];
        blocks.push((json!({"type": "thinking", "thinking": ""}), deltas));
    }
    if !answer.text.is_empty() {
        blocks.push((
            json!({"type": "text", "text": ""}),
            vec![json!({"type": "text_delta", "text": answer.text})],
        ));
    }
    for (id, name, arguments) in &answer.calls {
        let delta = json!({"type": "input_json_delta", "partial_json": arguments.to_string()});
        blocks.push((json!({"type": "tool_use", "id": id, "name": name, "input": {}}), vec![delta]));
    }

    let usage = answer.usage;
    let message = json!({"id": format!("msg_{}", answer.serial), "type": "message", "role": "assistant",
        "model": answer.model, "content": [], "stop_reason": null,
        "usage": {"input_tokens": usage.input, "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write, "output_tokens": 1}});
    let mut frames = vec![json!({"type": "message_start", "message": message})];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        frames.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        frames.extend(
            deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        frames.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = if answer.calls.is_empty() { "end_turn" } else { "tool_use" };
    let end = json!({"type": "message_delta", "delta": {"stop_reason": reason, "stop_sequence": null},
        "usage": {"output_tokens": usage.output}});
    (frames, vec![end, json!({"type": "message_stop"})])
}

fn gemini(answer: &Answer) -> (Vec<Value>, Vec<Value>) {
    let chunk = |parts: Value| json!({"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}}], "modelVersion": answer.model});
    let mut parts: Vec<_> =
        (!answer.text.is_empty()).then(|| json!({"text": answer.text})).into_iter().collect();
    parts.extend(
        answer
            .calls
            .iter()
            .map(|(_, name, arguments)| json!({"functionCall": {"name": name, "args": arguments}})),
    );
    if let Some((text, signature)) = answer.reasoning {
        // The signature rides on the first part after the thought.
        if let Some(first) = parts.first_mut() {
            first["thoughtSignature"] = signature.as_str().into();
        }
        parts.insert(0, json!({"text": text, "thought": true}));
    }

    let usage = answer.usage;
    let mut last = chunk(json!([]));
    last["candidates"][0]["finishReason"] = "STOP".into();
    last["usageMetadata"] = json!({"promptTokenCount": usage.prompt_tokens(), "candidatesTokenCount": usage.output,
        "totalTokenCount": usage.prompt_tokens() + usage.output, "cachedContentTokenCount": usage.cache_read});
    (parts.into_iter().map(|part| chunk(json!([part]))).collect(), vec![last])
}
