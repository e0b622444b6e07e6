//! The runtime's walls between plugins, and between them and the host.

#![cfg(test)]

use host_adapter::*;
use serde_json::{Value, json};

#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
struct Settings {
    broken: bool,
}

/// Does what its tool's name or the last message says.
#[derive(Default)]
struct Actor<const FIRST: bool> {
    alarm: Option<(Millis, Ticket<ToolOutput>)>,
}

impl<const FIRST: bool> Plugin for Actor<FIRST> {
    fn hooks(&self) -> Vec<Hook> {
        if FIRST { vec![Hook::System, Hook::History] } else { vec![Hook::System] }
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let names = ["wait", "panic", "recall", "warn"];
        if FIRST { names.map(|name| ToolSpec::new(name, "", Value::Null)).into() } else { Vec::new() }
    }

    fn system(&mut self, _: &mut Context, request: &SystemRequest) -> Result<Option<Instruction>> {
        if FIRST && request.segments[0] == "fail" {
            Err("no luck".into())
        } else {
            Ok(Some(Instruction::at_end(Self::NAME)))
        }
    }

    fn history(&mut self, _: &mut Context, _: &HistoryRequest, history: &History) -> Result<Rewrite> {
        let replace = |start, end| Edit::Replace { start, end, with: Vec::new() };
        Ok(Rewrite::Edits(match history.messages.last().unwrap().id.as_str() {
            "last message" => vec![replace(0, history.messages.len())],
            "overlap" => vec![replace(0, 2), replace(1, 2)],
            "not a tool" => vec![Edit::Output { message: 0, part: 0, text: "x".into() }],
            _ => vec![replace(0, history.unchanged.max(1))],
        }))
    }

    fn tool(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        match call.name.as_str() {
            "wait" => return Ok(Answer::Later(self.alarm.insert((cx.now() + 100, cx.ticket())).1)),
            "warn" => cx.notify_once(&call.input.to_string(), Level::Warning, &call.input.to_string()),
            "recall" => cx.remember(&(cx.recall::<u32>().unwrap_or_default() + 1))?,
            _ => panic!("the user's secret"),
        }
        Ok(Answer::Pass)
    }

    fn event(&mut self, cx: &mut Context, _: &SessionId, event: &Event) -> Result<()> {
        cx.notify(Level::Info, &format!("\x1b[31m{event:?}\r\nheard"));
        Ok(())
    }

    fn deadline(&self) -> Option<Millis> {
        self.alarm.map(|(time, _)| time)
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        if let Some((_, ticket)) = self.alarm.take() {
            cx.resolve(ticket, ToolOutput::Text("first".into()));
            cx.resolve(ticket, ToolOutput::Text("second".into()));
        }
        Ok(())
    }
}

impl<const FIRST: bool> Definition for Actor<FIRST> {
    const NAME: &str = if FIRST { "one" } else { "two" };
    const SUMMARY: &str = "acts";
    type Settings = Settings;

    fn load(_: &mut Context, _: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        if settings.value.broken { Err("as ordered".into()) } else { Ok(Self::default()) }
    }
}

fn host(options: Value) -> FakeHost {
    let plugins = [Registration::of::<Actor<true>>(), Registration::of::<Actor<false>>()];
    FakeHost::new(&plugins, &Environment::inside("/nowhere"), options)
}

fn call(host: &mut FakeHost, name: &str) -> Answer<ToolOutput> {
    host.tool(&ToolCall { session: "s".into(), name: name.into(), input: Value::Null })
}

fn texts(host: &mut FakeHost) -> Vec<String> {
    host.notices().into_iter().map(|notice| format!("{}: {}", notice.title, notice.text)).collect()
}

fn message(id: &str, bytes: usize) -> Message {
    Message { id: id.into(), role: Role::User, parts: vec![Part::Text { text: "x".repeat(bytes).into() }] }
}

fn rewrite(host: &mut FakeHost, session: &str) -> Result<Option<Rewrite>, UnknownHistory> {
    host.history(&HistoryRequest {
        session: session.into(),
        model: Model::default(),
        purpose: Purpose::Turn,
        spared_tokens: 0,
    })
}

#[test]
fn a_plugin_that_cannot_load_leaves_the_others_on() {
    let mut host = host(json!({ "one": { "broken": true } }));
    assert_eq!(host.instructions(&[""]), ["two"]);
    assert_eq!(texts(&mut host), ["one: one failed: as ordered. It is off until the host restarts."]);
}

#[test]
fn a_failing_hook_keeps_its_last_text_and_is_reported_once() {
    let mut host = host(Value::Null);
    assert_eq!(host.instructions(&["fail"]), ["two"]);
    assert_eq!(host.instructions(&[""]), ["one", "two"]);
    assert_eq!(host.instructions(&["fail"]), ["one", "two"]);
    assert_eq!(texts(&mut host), ["one: one failed: no luck. Work goes on without that step."]);
    assert_eq!(host.log().iter().filter(|entry| entry.message.contains("no luck")).count(), 2);
}

#[test]
fn a_new_topic_is_told_however_many_came_before() {
    let mut host = host(Value::Null);
    for topic in (0..1000).flat_map(|number| [number, 0]) {
        host.tool(&ToolCall { session: "s".into(), name: "warn".into(), input: topic.into() });
    }
    assert_eq!(texts(&mut host), (0..1000).map(|topic| format!("one: {topic}")).collect::<Vec<_>>());
}

#[test]
fn a_ticket_is_resolved_once_at_its_deadline() {
    let mut host = host(Value::Null);
    let Answer::Later(ticket) = call(&mut host, "wait") else { panic!("expected a ticket") };
    host.wait(99);
    assert_eq!(host.resolved(ticket), None);
    host.wait(1);
    assert_eq!(host.resolved(ticket), Some(json!({ "text": "first" })));
    assert_eq!(host.deadline(), None);
}

#[test]
fn a_panic_frees_what_waits_and_quotes_nothing() {
    let mut host = host(Value::Null);
    let Answer::Later(ticket) = call(&mut host, "wait") else { panic!("expected a ticket") };
    assert_eq!(call(&mut host, "panic"), Answer::Pass);
    assert_eq!(host.resolved(ticket), Some(Value::Null));
    assert!(!format!("{:?}", host.effects()).contains("secret"));
}

#[test]
fn an_event_reaches_every_plugin_and_notices_are_printable() {
    let mut host = host(Value::Null);
    host.event(&"s".into(), &Event::Undone);
    assert_eq!(texts(&mut host), ["one: ␛[31mUndone\nheard", "two: ␛[31mUndone\nheard"]);
}

#[test]
fn memory_survives_a_restart() {
    let mut host = host(Value::Null);
    call(&mut host, "recall");
    host.restart();
    call(&mut host, "recall");
    assert!(matches!(host.effects().last(), Some(Effect::Remember("one", count)) if count == 2));
}

#[test]
fn edits_that_would_break_the_request_are_refused() {
    for order in ["last message", "overlap", "not a tool"] {
        let mut host = host(Value::Null);
        host.update_history(&"s".into(), 0, vec![message("a", 1), message("b", 1), message(order, 1)])
            .unwrap();
        assert_eq!(rewrite(&mut host, "s"), Ok(None), "{order}");
    }
}

#[test]
fn histories_grow_by_updates_and_are_bounded() {
    let mut host = host(Value::Null);
    host.update_history(&"s".into(), 0, vec![message("a", 1), message("b", 1), message("c", 1)]).unwrap();
    host.update_history(&"s".into(), 2, vec![message("d", 8 << 20)]).unwrap();
    let edit = Edit::Replace { start: 0, end: 2, with: Vec::new() };
    assert_eq!(rewrite(&mut host, "s"), Ok(Some(Rewrite::Edits(vec![edit]))));

    host.update_history(&"large".into(), 0, vec![message("a", 20 << 20), message("b", 1)]).unwrap();
    assert!(rewrite(&mut host, "large").is_ok());
    assert_eq!(host.update_history(&"s".into(), 3, Vec::new()), Err(UnknownHistory));
}

#[test]
fn a_history_stays_while_its_request_waits_or_its_session_runs() {
    let mut host = host(Value::Null);
    let add = |host: &mut FakeHost, session: &str| {
        host.update_history(&session.into(), 0, vec![message("a", 8 << 20), message("b", 1)]).unwrap();
    };
    add(&mut host, "waiting");
    add(&mut host, "running");
    host.event(&"running".into(), &Event::Busy);
    assert!(rewrite(&mut host, "running").is_ok());
    add(&mut host, "newest");
    assert!(rewrite(&mut host, "waiting").is_ok() && rewrite(&mut host, "running").is_ok());
    host.event(&"running".into(), &Event::Idle(host_adapter::Outcome::Completed));
    assert_eq!(rewrite(&mut host, "running"), Err(UnknownHistory));
}
