//! Reads the four request formats into one view.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::{Kind, Message, Part, Request, Role, Wire};
use crate::{items, string};

/// `None` if it is for no model.
pub fn request(path: &str, headers: BTreeMap<String, String>, body: Value) -> Option<Request> {
    let wire = Wire::of_path(path)?;
    let all = messages(wire, &body);
    let (system_messages, messages): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|message| message.role == Role::System);
    let in_path = || path.rsplit('/').next()?.split(':').next();
    Some(Request {
        session: headers.get("x-opencode-session-id").cloned().unwrap_or_default(),
        kind: kind(&system_messages, &messages),
        model: body["model"].as_str().or_else(in_path)?.to_owned(),
        tools: tools(wire, &body),
        wire,
        headers,
        body,
        system_messages,
        messages,
        home: String::new(),
        disconnected: Arc::default(),
    })
}

/// Neither host labels its requests, so they are told apart by the hosts' own instructions.
fn kind(system: &[Message], messages: &[Message]) -> Kind {
    let system = system.first().map(Message::text).unwrap_or_default();
    let last = messages.last().filter(|last| last.role == Role::User).map(Message::text).unwrap_or_default();
    if system.starts_with("You are a title generator") || system.starts_with("You name conversations") {
        Kind::Title
    } else if system.starts_with("You are a context summarization agent")
        || last.contains("Return only the structured summary")
        || last.contains("did not fill in the required summary template")
    {
        Kind::Summary
    } else if last.contains("This is a keep-alive request") {
        Kind::KeepAlive
    } else {
        Kind::Turn
    }
}

/// Parses a body. JavaScript writes lone surrogates as escapes, which Rust's strings cannot hold.
pub fn json(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| {
        let text = String::from_utf8_lossy(bytes);
        let mend = |piece: &str| {
            let mut escapes = piece.split("\\ud");
            let head = escapes.next().unwrap_or_default().to_owned();
            escapes.fold(head, |mended, rest| mended + "\\ufffd" + rest.get(3..).unwrap_or_default())
        };
        serde_json::from_str(&text.split("\\\\").map(mend).collect::<Vec<_>>().join("\\\\"))
    })
}

pub fn tools(wire: Wire, body: &Value) -> Vec<Value> {
    let listed = items(&body["tools"]).iter();
    match wire {
        Wire::Chat => listed.map(|tool| tool["function"].clone()).collect(),
        Wire::Responses | Wire::Anthropic => listed.map(without_cache_mark).collect(),
        Wire::Gemini => listed.flat_map(|tool| items(&tool["functionDeclarations"])).cloned().collect(),
    }
}

pub fn messages(wire: Wire, body: &Value) -> Vec<Message> {
    let (system, list) = match wire {
        Wire::Chat => (&Value::Null, &body["messages"]),
        Wire::Responses => (&body["instructions"], &body["input"]),
        Wire::Anthropic => (&body["system"], &body["messages"]),
        Wire::Gemini => (&body["systemInstruction"]["parts"], &body["contents"]),
    };
    let mut messages = Vec::new();
    if !system.is_null() {
        messages.push(Message { role: Role::System, parts: content(system) });
    }
    for item in items(list) {
        let role = match item["role"].as_str() {
            Some("system" | "developer") => Role::System,
            Some("user") => Role::User,
            _ => Role::Assistant,
        };
        let parts = match wire {
            Wire::Chat => chat(item),
            Wire::Responses => responses(item),
            Wire::Anthropic => content(&item["content"]),
            Wire::Gemini => items(&item["parts"]).iter().flat_map(gemini).collect(),
        };
        // Responses lists the pieces of one reply as separate items.
        let mut continues = wire == Wire::Responses && role == Role::Assistant;
        for part in parts {
            let role = if matches!(part, Part::Result { .. }) { Role::Tool } else { role };
            match messages.last_mut() {
                Some(last) if continues && last.role == role && role != Role::Tool => last.parts.push(part),
                _ => messages.push(Message { role, parts: vec![part] }),
            }
            continues = true;
        }
    }
    messages
}

fn chat(message: &Value) -> Vec<Part> {
    if message["role"] == "tool" {
        return vec![result(&message["tool_call_id"], &message["content"])];
    }
    let thought =
        Some(&message["reasoning_content"]).filter(|text| text.as_str().is_some_and(|text| !text.is_empty()));
    let calls = items(&message["tool_calls"])
        .iter()
        .map(|each| call(&each["id"], &each["function"]["name"], &each["function"]["arguments"]));
    let detail =
        message["reasoning_details"].get(0).map(|detail| reasoning(&detail["text"], &detail["signature"]));
    let thought = detail.or(thought.map(|text| reasoning(text, &Value::Null)));
    thought.into_iter().chain(content(&message["content"])).chain(calls).collect()
}

fn responses(item: &Value) -> Vec<Part> {
    match item["type"].as_str() {
        Some("function_call") => vec![call(&item["call_id"], &item["name"], &item["arguments"])],
        Some("function_call_output") => vec![result(&item["call_id"], &item["output"])],
        Some("reasoning") => vec![reasoning(&item["summary"][0]["text"], &item["encrypted_content"])],
        Some("message") | None => content(&item["content"]),
        Some(_) => vec![Part::Other(item.to_string())],
    }
}

fn gemini(part: &Value) -> Vec<Part> {
    let signature = &part["thoughtSignature"];
    if part["thought"] == true {
        return vec![reasoning(&part["text"], signature)];
    }
    let main = if let Some(called) = part.get("functionCall") {
        call(&called["name"], &called["name"], &called["args"])
    } else if let Some(answered) = part.get("functionResponse") {
        result(&answered["name"], answered["response"].get("content").unwrap_or(&answered["response"]))
    } else {
        block(part)
    };
    signature.is_string().then(|| reasoning(&Value::Null, signature)).into_iter().chain([main]).collect()
}

fn content(content: &Value) -> Vec<Part> {
    match content {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => vec![Part::Text(text.clone())],
        Value::Array(blocks) => blocks.iter().map(block).collect(),
        other => vec![block(other)],
    }
}

fn block(block: &Value) -> Part {
    match (block["type"].as_str(), block["text"].as_str()) {
        (Some("tool_use"), _) => call(&block["id"], &block["name"], &block["input"]),
        (Some("tool_result"), _) => result(&block["tool_use_id"], &block["content"]),
        (Some("thinking"), _) => reasoning(&block["thinking"], &block["signature"]),
        (_, Some(text)) => Part::Text(text.into()),
        _ => Part::Other(without_cache_mark(block).to_string()),
    }
}

fn call(id: &Value, name: &Value, arguments: &Value) -> Part {
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
    Part::Call { id: string(id), name: string(name), arguments }
}

fn result(id: &Value, output: &Value) -> Part {
    let text = content(output).iter().map(Part::to_string).collect::<Vec<_>>().join("\n");
    Part::Result { id: string(id), text }
}

fn reasoning(text: &Value, signature: &Value) -> Part {
    Part::Reasoning { text: string(text), signature: string(signature) }
}

/// Cache breakpoints move with every request, and are no part of the cached prefix.
fn without_cache_mark(value: &Value) -> Value {
    let mut value = value.clone();
    if let Some(fields) = value.as_object_mut() {
        fields.shift_remove("cache_control");
    }
    value
}

#[cfg(test)]
mod tests {
    #[test]
    fn lone_surrogates_become_replacement_characters() {
        assert_eq!(super::json(br#""a\ud83d b \\ud83d""#).unwrap(), "a\u{fffd} b \\ud83d");
    }
}
