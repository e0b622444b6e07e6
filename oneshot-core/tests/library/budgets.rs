#![cfg(test)]

use std::path::Path;

use host_adapter::{
    Answer, Attempt, CommandCall, CommandOutput, Environment, Event, FakeHost, HistoryRequest, Model,
    Outcome, Prices, Purpose, Session, Usage,
};
use oneshot_core::OneShot;
use serde_json::{Value, json};

const DAY: u64 = 86_400_000;

fn host(root: impl AsRef<Path>, options: Value) -> FakeHost {
    FakeHost::of::<OneShot>(&Environment::inside(root), options)
}

fn priced() -> Model {
    Model { id: "m".into(), prices: vec![Prices { input: 3.0, ..Prices::default() }], ..Model::default() }
}

fn prompt(host: &mut FakeHost, session: &str, id: &str) {
    let message = json!([{ "id": id, "role": "user", "parts": [] }]);
    host.update_history(&session.into(), 0, serde_json::from_value(message).unwrap()).unwrap();
    let request =
        HistoryRequest { session: session.into(), model: priced(), purpose: Purpose::Turn, spared_tokens: 0 };
    host.history(&request).unwrap();
}

/// Takes steps of this cost until one is vetoed, and returns how many it took and the error.
fn spend(host: &mut FakeHost, session: &Session, cost: f64) -> (usize, String) {
    let attempt = Attempt { session: session.clone(), model: priced(), is_summary: false, is_retry: false };
    for steps in 0..100 {
        if let Some(error) = host.veto_request(&attempt) {
            host.event(&session.id, &Event::Idle(Outcome::Failed));
            return (steps, error);
        }
        let (root, usage) = (session.root().clone(), Usage { cost, ..Usage::default() });
        host.event(&session.id, &Event::StepEnded { message: "m".into(), root, usage });
    }
    panic!("no cap was reached")
}

fn turn(host: &mut FakeHost, session: &str, id: &str, cost: f64) -> usize {
    prompt(host, session, id);
    spend(host, &session.into(), cost).0
}

fn budget(host: &mut FakeHost, session: &str, arguments: &str) -> String {
    match host.command(&CommandCall::new(session, "budget", arguments)) {
        Answer::Now(CommandOutput::Report(notice)) => notice.text,
        other => panic!("no report: {other:?}"),
    }
}

#[test]
fn a_turn_is_warned_once_and_stopped_at_its_cap_with_its_subagents() {
    let root = tempfile::tempdir().unwrap();
    let mut host = host(&root, json!({"maxTurnDollars": 1}));
    prompt(&mut host, "s", "first");
    let grandchild =
        Session { parent: Some("child".into()), topmost_parent: Some("s".into()), ..Session::from("g") };
    let (steps, error) = spend(&mut host, &grandchild, 0.1);
    assert_eq!((steps, spend(&mut host, &"s".into(), 0.1).0), (10, 0));
    insta::assert_snapshot!(error, @"Stopped at the budget. This turn has cost $1.00 of $1.00 (maxTurnDollars). A new prompt starts a new turn.");
    let notices: Vec<_> = host.notices().into_iter().map(|notice| notice.text).collect();
    assert_eq!(notices, ["This turn has cost $0.80 of $1.00 (maxTurnDollars)."]);
    assert_eq!(host.alerts(), [("turn-stopped", error)]);

    host.restart();
    assert_eq!([turn(&mut host, "s", "first", 0.1), turn(&mut host, "s", "second", 0.1)], [0, 10]);
}

#[test]
fn the_day_is_shared_by_processes_and_ends() {
    let root = tempfile::tempdir().unwrap();
    let (mut capped, mut uncapped) =
        (host(&root, json!({"maxDayDollars": 2})), host(&root, json!({"maxTurnSteps": 3})));
    assert!(budget(&mut capped, "a", "").contains("Today has cost $0.00 of $2.00"));
    assert_eq!([turn(&mut uncapped, "b", "1", 0.5), turn(&mut capped, "a", "1", 0.25)], [3, 2]);
    capped.wait(DAY);
    assert_eq!(turn(&mut capped, "a", "2", 0.25), 8);
}

#[test]
fn a_raise_allows_that_much_more_and_leaves_other_caps_alone() {
    let root = tempfile::tempdir().unwrap();
    let mut host = host(&root, json!({"maxTurnDollars": 1.5, "maxSessionDollars": 1, "maxDayDollars": 50}));
    assert_eq!(turn(&mut host, "s", "1", 0.7), 2);
    insta::assert_snapshot!(budget(&mut host, "s", " + $2 "), @r"
    Allowed $2.00 more.
    This turn has cost $1.40 of $1.50 (maxTurnDollars).
    This session has cost $1.40 of $3.40 (maxSessionDollars).
    Today has cost $1.40 of $50.00 (maxDayDollars).
    Steps in this turn: 2.
    The next turn may cost $2.00.
    ");
    host.restart();
    assert_eq!([turn(&mut host, "s", "2", 0.5), turn(&mut host, "other", "1", 0.5)], [4, 2]);
    for arguments in ["2", "+", "+-1", "+0", "+NaN", "+inf", "+1e9", "+1,000", "+two"] {
        assert!(budget(&mut host, "s", arguments).contains("is not understood"), "{arguments}");
    }
    assert!(budget(&mut host, "s", "+0,5").starts_with("Allowed $0.50 more."));
}

#[test]
fn a_dollar_cap_says_that_it_cannot_count_a_model_without_a_price() {
    let root = tempfile::tempdir().unwrap();
    let mut host = host(&root, json!({"maxDayDollars": 1}));
    let model = Model { id: "local".into(), ..Model::default() };
    let attempt = Attempt { session: "s".into(), model, is_summary: false, is_retry: false };
    assert_eq!([host.veto_request(&attempt), host.veto_request(&attempt)], [None, None]);
    let warning = "The model local has no price, so a dollar cap cannot count it. Set maxTurnSteps instead.";
    assert_eq!(host.notices().iter().map(|notice| &notice.text).collect::<Vec<_>>(), [warning]);
    assert!(budget(&mut host, "s", "").ends_with(warning));
}

#[test]
fn caps_hold_without_a_usable_folder() {
    let root = tempfile::NamedTempFile::new().unwrap();
    let mut host = host(&root, json!({"maxSessionDollars": 1}));
    assert_eq!(turn(&mut host, "s", "1", 0.25), 4);
    assert!(
        host.notices().iter().any(|notice| notice.text.starts_with("The caps count only what this process"))
    );
}

#[test]
fn format_1_opens_and_a_deleted_session_leaves_no_file() {
    let root = tempfile::tempdir().unwrap();
    let folder = Environment::inside(&root).data_dir().join("oneshot/sessions");
    std::fs::create_dir_all(&folder).unwrap();
    let file = folder.join("46bf2fa87b4820eabd28fa94.jsonl");
    std::fs::write(&file, include_str!("../fixtures/ledger-format-1.jsonl")).unwrap();
    let mut host = host(&root, json!({"maxTurnDollars": 1, "maxSessionDollars": 5}));
    insta::assert_snapshot!(budget(&mut host, "ses_1", ""), @r"
    This turn has cost $0.25 of $1.50 (maxTurnDollars).
    This session has cost $0.75 of $7.00 (maxSessionDollars).
    Today has cost $0.00.
    Steps in this turn: 1.
    The next turn may cost $4.00.
    ");
    host.event(&"ses_1".into(), &Event::Deleted);
    assert!(!file.exists());
}

#[test]
fn a_prompt_that_the_host_repeats_after_a_summary_starts_no_turn() {
    let root = tempfile::tempdir().unwrap();
    let mut host = host(&root, json!({ "maxTurnDollars": 1 }));
    let user = |id| json!({ "id": id, "role": "user", "parts": [{ "type": "text", "text": "Refactor." }] });
    let summary = json!({ "id": "summary", "role": "summary", "parts": [] });
    for messages in [json!([user("first")]), json!([summary, user("repeated")])] {
        host.update_history(&"a".into(), 0, serde_json::from_value(messages).unwrap()).unwrap();
        let request =
            HistoryRequest { session: "a".into(), model: priced(), purpose: Purpose::Turn, spared_tokens: 0 };
        host.history(&request).unwrap();
        let usage = Usage { cost: 0.4, ..Usage::default() };
        host.event(&"a".into(), &Event::StepEnded { message: "m".into(), root: "a".into(), usage });
    }
    assert_eq!(spend(&mut host, &"a".into(), 0.4).0, 1);
}
