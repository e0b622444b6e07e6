//! Made-up sessions in the layout of V1's exports, billed as a provider with a five-minute cache would bill them.

use host_adapter::estimate_tokens;
use serde_json::{Value, json};

/// Noon on 1 October 2026, UTC.
pub const START: u64 = 1_790_856_000_000;
pub const MINUTE: u64 = 60_000;
pub const DAY: u64 = 24 * 60 * MINUTE;
/// In every prompt, argument and result, and so never in a report.
pub const SECRET: &str = "hunter2";
/// Dollars for a million tokens of input, cache reads, cache writes and output. Their ratios are not the typical ones.
pub const PRICES: [f64; 4] = [4.0, 0.2, 5.0, 12.0];

#[derive(Clone)]
pub struct Session {
    pub info: Value,
    pub messages: Vec<Value>,
    pub now: u64,
    /// One whose name has `free` in it has no price.
    pub model: &'static str,
    fixed: u64,
    context: u64,
    /// The model, time and size of the last request.
    cached: (&'static str, u64, u64),
}

impl Session {
    pub fn new(id: &str, title: &str, folder: &str, now: u64, fixed: u64) -> Self {
        let info = json!({ "id": id, "title": title, "directory": folder, "time": { "created": now } });
        Self {
            info,
            messages: Vec::new(),
            now,
            model: "claude-sonnet-4-6",
            fixed,
            context: fixed,
            cached: ("", 0, 0),
        }
    }

    pub fn export(&self) -> String {
        format!("{:#}", json!({ "info": self.info, "messages": self.messages }))
    }

    pub fn fork(&self, id: &str) -> Self {
        let mut fork = self.clone();
        fork.now += MINUTE;
        (fork.info["id"], fork.info["title"], fork.info["time"]["created"]) =
            (json!(id), json!(id), json!(fork.now));
        fork
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        let text = format!("{text} The password is {SECRET}.");
        self.context += size(&text);
        self.push(json!({ "role": "user" }), vec![json!({ "type": "text", "text": text })])
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.reply(json!({ "type": "text", "text": text }), size(text), 0)
    }

    pub fn call(&mut self, tool: &str, input: Value, output: &str) -> &mut Self {
        let (written, result) = (size(&input.to_string()), size(output));
        let state = json!({ "status": "completed", "input": input, "output": output });
        self.reply(json!({ "type": "tool", "tool": tool, "state": state }), written, result)
    }

    pub fn read(&mut self, file: &str) -> &mut Self {
        let lines: String =
            (1..=300).map(|n| format!("{n}:     total += price({n}) * 2; // {file} {SECRET}\n")).collect();
        self.call("read", json!({ "filePath": file }), &format!("Read file {file}, lines 1-300\n{lines}"))
    }

    pub fn test(&mut self, name: &str) -> &mut Self {
        let passing: String = (1..=200).map(|n| format!("test {name}::{SECRET}_{n} ... ok\n")).collect();
        self.call(
            "bash",
            json!({ "command": "cargo test" }),
            &format!("{passing}test result: ok. 200 passed\n"),
        )
    }

    pub fn lose_cache(&mut self) -> &mut Self {
        self.cached.2 = 0;
        self
    }

    pub fn compact(&mut self) -> &mut Self {
        self.push(json!({ "role": "user" }), vec![json!({ "type": "compaction" })]);
        self.say("The work so far.");
        self.messages.last_mut().unwrap()["info"]["summary"] = true.into();
        (self.context, self.cached.2) = (self.fixed + 900, self.fixed);
        self
    }

    fn reply(&mut self, part: Value, written: u64, result: u64) -> &mut Self {
        let (model, time, held) = self.cached;
        let read = if model == self.model && self.now - time < 5 * MINUTE { held } else { 0 };
        // Requests that differ in their uncached input give its price away.
        let input = 1 + self.messages.len() as u64 % 5;
        let (write, reasoning) = (self.context - read - input, 40);
        let counts = [input, read, write, written + reasoning];
        let cost: f64 = counts.iter().zip(PRICES).map(|(count, price)| *count as f64 * price / 1e6).sum();
        let cost = if self.model.contains("free") { 0.0 } else { cost };
        let tokens = json!({
            "input": input, "output": written, "reasoning": reasoning, "cache": { "read": read, "write": write },
        });
        self.cached = (self.model, self.now, self.context);
        self.context += written + result;
        let info = json!({
            "role": "assistant", "providerID": "acme", "modelID": self.model, "mode": "build", "finish": "stop",
            "tokens": tokens, "cost": cost,
        });
        self.push(info, vec![part, json!({ "type": "step-finish", "tokens": tokens, "cost": cost })])
    }

    fn push(&mut self, mut info: Value, parts: Vec<Value>) -> &mut Self {
        info["id"] = json!(format!("msg_{}", self.messages.len()));
        info["time"] = json!({ "created": self.now });
        self.now += 10_000;
        self.messages.push(json!({ "info": info, "parts": parts }));
        self
    }

    /// The sum of one field of its messages' records.
    pub fn sum(&self, field: &str) -> f64 {
        self.messages.iter().filter_map(|message| message["info"].pointer(field)?.as_f64()).sum()
    }
}

fn size(text: &str) -> u64 {
    4 + estimate_tokens(text) as u64
}

/// Over two days, with a pause, a change of model and a compaction.
pub fn eventful() -> Session {
    let mut session = Session::new("ses_eventful", "Fix the rounding of prices", "/work/shop", START, 21_000);
    session.prompt("Find the bug.").read("cart.rs").read("tax.rs").test("cart").say("It rounds twice.");
    let change = json!({ "filePath": "b.rs", "content": format!("// {SECRET}\n").repeat(200) });
    session.prompt("Fix it.").call("write", change, "Wrote it.").test("tax").test("till").say("Fixed.");
    session.now += DAY;
    session.prompt("Once more.").test("cart").say("Still fine.");
    session.model = "claude-opus-4-5";
    session.prompt("Review it.").read("till.rs").say("It is right.");
    session.compact().prompt("Sum up.").say("Done.");
    session
}

/// [`eventful`], its subagent, and a session in another project on a model with no price.
pub fn history() -> [Session; 3] {
    let mut subagent = Session::new("ses_subagent", "Look for callers", "/work/shop", START + MINUTE, 5000);
    subagent.info["parentID"] = "ses_eventful".into();
    subagent.prompt("Look.").read("main.rs").say("There are two.");
    let mut free = Session::new("ses_free", "Draft the release notes", "/work/site", START + 3 * DAY, 7000);
    free.model = "free-model";
    free.prompt("Draft them.").read("log.rs").say("Here they are.");
    [eventful(), subagent, free]
}
