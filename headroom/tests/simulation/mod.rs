//! A host, a model and a provider in one process, with a clock that only the test moves.

#![allow(dead_code, reason = "tests and benchmarks each use a part")]

mod files;
mod provider;
mod shape;

use std::{
    rc::Rc,
    sync::Arc,
    time::{Duration, SystemTime},
};

#[allow(unused_imports, reason = "the benchmarks use no files")]
pub use files::*;
use headroom::{
    BuiltIn, Call, Config, Edit, FoldError, FoldRange, Headroom, Message, Model, Outcome, Part, Plan,
    Request, Role, Shortener, Status, Usage,
};
pub use provider::*;
pub use shape::*;
use tempfile::TempDir;

pub const MARKER: &str = "Retrieve original: hash=";

pub struct Chat {
    pub headroom: Headroom,
    pub config: Config,
    pub shortener: Box<dyn Shortener>,
    pub session: String,
    pub model: Model,
    pub history: Vec<Message>,
    pub provider: Provider,
    pub now: SystemTime,
    /// Reports the prompt as this share of the window, in percent, and all but cached.
    pub fill: Option<u64>,
    /// Whether usage arrives only after the next request of the turn has left.
    pub lags: bool,
    /// For how long the provider turns the next request away.
    pub outage: Option<Duration>,
    is_bare: bool,
    late_usage: Option<(String, Usage)>,
    unchanged: usize,
    made: usize,
    folder: Rc<TempDir>,
}

/// A test run of about 9 kB.
pub fn test_log(name: &str) -> String {
    let passing: String = (1..=300).map(|n| format!("test {name}::case_{n} ... ok\n")).collect();
    format!("{passing}test {name}::rounding ... FAILED\ntest result: FAILED. 300 passed; 1 failed\n")
}

impl Chat {
    pub fn new(tariff: Tariff) -> Self {
        Self::with(tariff, |_| {})
    }

    /// A chat that headroom never sees.
    pub fn bare(tariff: Tariff) -> Self {
        Self { is_bare: true, ..Self::new(tariff) }
    }

    pub fn with(tariff: Tariff, change: impl FnOnce(&mut Config)) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let mut config = Config::new("project", folder.path().join("data"));
        config.dialect = &host_adapter_opencode::OpenCode;
        change(&mut config);
        Self::start(config, Rc::new(folder), Provider::new(tariff))
    }

    fn start(config: Config, folder: Rc<TempDir>, provider: Provider) -> Self {
        Self {
            headroom: Headroom::new(config.clone()),
            config,
            shortener: Box::new(BuiltIn),
            session: "session".into(),
            model: provider.tariff.model(),
            history: Vec::new(),
            provider,
            now: SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000),
            fill: None,
            lags: false,
            outage: None,
            is_bare: false,
            late_usage: None,
            unchanged: 0,
            made: 0,
            folder,
        }
    }

    pub fn restart(&mut self) {
        self.headroom = Headroom::new(self.config.clone());
    }

    /// A copy in another session and process, where every message has a new id.
    pub fn fork(&self, session: &str) -> Self {
        let renamed =
            |message: &Message| Message { id: format!("{session}{}", message.id), ..message.clone() };
        Self {
            session: session.into(),
            model: self.model.clone(),
            history: self.history.iter().map(renamed).collect(),
            now: self.now,
            made: self.made,
            ..Self::start(self.config.clone(), Rc::clone(&self.folder), self.provider.clone())
        }
    }

    /// Removes the last turn.
    pub fn undo(&mut self) {
        let start = self.history.iter().rposition(|message| message.role == Role::User).unwrap_or(0);
        self.history.truncate(start);
        self.unchanged = self.unchanged.min(start);
    }

    /// Summarises the first `messages`, and returns what the summariser was sent.
    pub fn compact(&mut self, messages: usize) -> Vec<Arc<str>> {
        let tail = self.history.split_off(messages);
        let sent = self.plan(true);
        self.history.clear();
        self.push(Role::Summary, vec![Part::Text("Summary".into())]);
        self.history.extend(tail);
        self.unchanged = 0;
        self.headroom.mark_compacted(&self.session, self.now);
        sent
    }

    pub fn push(&mut self, role: Role, parts: Vec<Part>) {
        self.made += 1;
        self.history.push(Message { id: self.made.to_string(), role, parts });
    }

    pub fn prompt(&mut self, text: &str) {
        self.push(Role::User, vec![Part::Text(text.into())]);
    }

    /// Sends a request, which the model answers with `parts`.
    pub fn step(&mut self, parts: Vec<Part>) {
        self.now += Duration::from_secs(5);
        let sent = self.plan(false);
        self.deliver_usage();
        if let Some(outage) = self.outage.take() {
            self.now += outage;
            self.headroom.mark_postponed(&self.session, self.now);
        }
        let mut usage = self.provider.answer(sent, self.now);
        if let Some(percent) = self.fill {
            usage =
                Usage { input: 10, cache_read: self.model.window * percent / 100 - 10, ..Usage::default() };
        }
        self.push(Role::Assistant, parts);
        self.late_usage = Some((self.made.to_string(), usage));
        if !self.lags {
            self.deliver_usage();
        }
    }

    fn deliver_usage(&mut self) {
        if let Some((reply, usage)) = self.late_usage.take() {
            self.headroom.record_usage(&self.session, &reply, &usage, self.now);
        }
    }

    pub fn call_part(&self, tool: &str, subject: &str, output: &str) -> Call {
        Call {
            id: format!("call_{}", self.made),
            tool: tool.into(),
            input: serde_json::json!({ "subject": subject }).to_string().into(),
            subject: subject.into(),
            outcome: Outcome::Completed(output.into()),
            carries_instructions: false,
        }
    }

    pub fn call(&mut self, tool: &str, subject: &str, output: &str) {
        let call = self.call_part(tool, subject, output);
        self.step(vec![Part::Text("Checking what this shows.".into()), Part::Call(Arc::new(call))]);
    }

    pub fn reply(&mut self, text: &str) {
        self.step(vec![Part::Text(text.into())]);
        self.deliver_usage();
    }

    pub fn ask(&mut self, text: &str) {
        self.prompt(text);
        self.reply("OK.");
    }

    /// One turn with one large result.
    pub fn test_turn(&mut self, name: &str) {
        self.prompt(&format!("Test {name}."));
        self.call("bash", "cargo test", &test_log(name));
        self.reply(&format!("One test of {name} fails."));
    }

    /// One turn in which the model folds `(from, to, summary)` ranges.
    pub fn fold(&mut self, ranges: &[(&str, &str, &str)]) -> Result<String, FoldError> {
        let range = |&(from, to, summary): &(&str, &str, &str)| FoldRange {
            from: from.into(),
            to: to.into(),
            summary: summary.into(),
        };
        self.prompt("Fold.");
        self.call("acp_compress", "", "Done");
        let result =
            self.headroom.fold(&self.session, &ranges.iter().map(range).collect::<Vec<_>>(), self.now);
        self.reply("Folded.");
        result
    }

    pub fn status(&mut self) -> Status {
        self.headroom.status(&self.session, self.now)
    }

    /// How many messages of the latest request hold `text`.
    pub fn sent(&self, text: &str) -> usize {
        self.provider.last.iter().filter(|message| message.contains(text)).count()
    }

    pub fn edits(&mut self, is_compaction: bool) -> Vec<Edit> {
        while !self.is_bare {
            let (session, model, now) = (&self.session, &self.model, self.now);
            let request = Request { session, model, is_compaction, unchanged: self.unchanged, now };
            let plan = self.headroom.plan(&request, &self.history, self.shortener.as_mut());
            self.unchanged = self.history.len();
            if let Plan::Send(edits) = plan {
                return edits;
            }
        }
        Vec::new()
    }

    /// The messages as a provider gets them: each result is one of its own.
    fn plan(&mut self, is_compaction: bool) -> Vec<Arc<str>> {
        let edits = self.edits(is_compaction);
        let mut messages: Vec<_> = self.history.iter().map(on_the_wire).collect();
        for edit in edits {
            match edit {
                Edit::Output { message, part, text } => messages[message][part + 1] = Some(text),
                Edit::Annotate { message, part, text } => {
                    let output = &mut messages[message][part + 1];
                    *output = Some(format!("{}\n{text}", output.as_ref().expect("a result")).into());
                }
                Edit::Omit { message, part } => {
                    let said = messages[message][0]
                        .as_ref()
                        .expect("a message")
                        .replace(&said(&self.history[message].parts[part]), "");
                    (messages[message][0], messages[message][part + 1]) = (Some(said.into()), None);
                }
                Edit::Append { message, text } => {
                    assert_eq!(self.history[message].role, Role::User);
                    messages[message].push(Some(text));
                }
                Edit::Fold { messages: range, marker, summary } => {
                    assert!(range.end < messages.len(), "the last message stays");
                    messages[range.clone()].fill(Vec::new());
                    messages[range.start] = vec![Some(marker), Some(summary)];
                }
                Edit::Remove(range) => messages[range].fill(Vec::new()),
            }
        }
        messages.into_iter().flatten().flatten().collect()
    }
}

fn said(part: &Part) -> String {
    match part {
        Part::Text(text) | Part::Reminder(text) => text.to_string(),
        Part::Reasoning { length, .. } => format!("<think>{}</think>", "hmm ".repeat(*length as usize / 4)),
        Part::Call(call) => format!(" {} {} {}", call.id, call.tool, call.input),
        _ => String::new(),
    }
}

/// What the message says, then each part's output.
fn on_the_wire(message: &Message) -> Vec<Option<Arc<str>>> {
    let output = |part: &Part| match part {
        Part::Call(call) => match &call.outcome {
            Outcome::Completed(text) | Outcome::Failed(text) => Some(Arc::clone(text)),
            Outcome::Cleared(_) => Some("[cleared]".into()),
            Outcome::Absent => None,
        },
        _ => None,
    };
    let said: String = message.parts.iter().map(said).collect();
    [Some(said.into())].into_iter().chain(message.parts.iter().map(output)).collect()
}
