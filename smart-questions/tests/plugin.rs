//! The plugin on a fake host: its settings, panels and tickets.
#![cfg(feature = "plugin")]
#![allow(clippy::unwrap_used, reason = "test helpers")]

use std::fs;
use std::path::Path;

use host_adapter::{
    Answer, Environment, Event, FakeHost, Outcome, QuestionEvent, QuestionOutcome, QuestionVerdict, Ticket,
};
use serde_json::{Value, json};
use smart_questions::SmartQuestions;
use tempfile::TempDir;

const PROJECT_FILE: &str = "project/smart-question.json";

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

fn start(root: &Path) -> FakeHost {
    FakeHost::of::<SmartQuestions>(&Environment::inside(root), Value::Null)
}

fn with_file(text: &str) -> (FakeHost, TempDir) {
    let root = TempDir::new().unwrap();
    write(root.path(), PROJECT_FILE, text);
    (start(root.path()), root)
}

/// A subagent of `main` asks. `None` means that it is left to the user.
fn ask(host: &mut FakeHost, id: &str, label: &str) -> Option<Ticket<QuestionVerdict>> {
    let options = json!([{ "label": label, "description": "" }, { "label": "Other", "description": "" }]);
    let request = json!({
        "id": id,
        "session": { "id": "child", "parent": "main", "agent": "review" },
        "root": "main",
        "questions": [{ "header": "", "text": "Secret plan?", "multiple": false, "options": options }],
    });
    match host.question(&serde_json::from_value(request).unwrap()) {
        Answer::Later(ticket) => Some(ticket),
        _ => None,
    }
}

fn ended(id: &str, outcome: QuestionOutcome) -> Event {
    Event::Question(QuestionEvent { id: id.into(), root: "main".into(), outcome, answers: Vec::new() })
}

fn screen(host: &mut FakeHost) -> String {
    let now = host.now();
    host.panels(&"main".into()).iter().map(|panel| panel.to_text(now)).collect()
}

fn notices(host: &mut FakeHost) -> String {
    host.notices().into_iter().map(|notice| notice.text + "\n").collect()
}

#[test]
fn time_spent_suspended_does_not_count_down() {
    let (mut host, _root) = with_file("");
    let ticket = ask(&mut host, "q", "Yes (Recommended)").unwrap();
    host.wait(10_000);
    host.suspended(3_600_000);
    host.wait(3_600_000 + 19_999);
    assert_eq!(host.resolved(ticket), None);
    host.wait(1);
    assert_eq!(host.resolved(ticket).unwrap()["note"], "(chosen by a timer)");
}

#[test]
fn the_panel_says_why_a_question_waits_and_a_list_replaces_the_words() {
    let (mut host, _root) = with_file("");
    assert_eq!(ask(&mut host, "q", "Yes, drop it (Recommended)"), None);
    insta::assert_snapshot!(screen(&mut host), @r#"
    Smart questions
      Waiting for you: question 1 speaks of "drop" (manualWords)
    "#);
    host.event(&"child".into(), &ended("q", QuestionOutcome::UserAnswered));
    assert_eq!(screen(&mut host), "");

    for (words, is_left) in [("[]", [false, false]), (r#"["Frobnicate", " "]"#, [false, true])] {
        let (mut host, _root) = with_file(&format!(r#"{{"manualWords": {words}}}"#));
        let labels = ["Drop it (Recommended)", "Keep frobnicating (Recommended)"];
        assert_eq!(labels.map(|label| ask(&mut host, label, label).is_none()), is_left);
    }
}

#[test]
fn counts_down_on_screen_then_answers() {
    let (mut host, _root) = with_file("");
    let ticket = ask(&mut host, "q", "Yes\u{1b}[2J (Recommended)").unwrap();
    host.wait(5000);
    insta::assert_snapshot!(screen(&mut host), @r"
    Smart questions
      Recommendation: Yes␛[2J
      Any key cancels. Selecting in 25s
      Agent: review  Session: child
    ");
    host.wait(24_999);
    assert_eq!(host.resolved(ticket), None);
    host.wait(1);
    assert_eq!(host.resolved(ticket).unwrap()["answers"], json!([["Yes\u{1b}[2J (Recommended)"]]));
    assert_eq!(screen(&mut host), "");
}

#[test]
fn every_cancellation_lets_the_ticket_go_unanswered() {
    for (session, event, panel_stays) in [
        ("main", Event::Input, true),
        ("child", Event::Idle(Outcome::Aborted), false),
        ("child", Event::Deleted, false),
        ("child", ended("q", QuestionOutcome::UserAnswered), false),
        ("child", ended("q", QuestionOutcome::Dismissed), false),
    ] {
        let (mut host, _root) = with_file(r#"{"uiText": {"disabled": "Aus"}}"#);
        let ticket = ask(&mut host, "q", "Yes (Recommended)").unwrap();
        host.event(&session.into(), &event);
        host.wait(60_000);
        assert_eq!(host.resolved(ticket), Some(Value::Null), "{event:?}");
        assert_eq!(screen(&mut host).contains("Aus"), panel_stays, "{event:?}");
    }
}

#[test]
fn a_failed_reply_asks_for_an_answer_by_hand() {
    let (mut host, _root) = with_file(r#"{"timeoutMs": 0}"#);
    ask(&mut host, "q", "Yes (Recommended)").unwrap();
    host.wait(0);
    host.event(&"child".into(), &ended("q", QuestionOutcome::ReplyFailed));
    assert_eq!(notices(&mut host), "Auto-reply failed. Please answer by hand.\n");
    assert!(screen(&mut host).contains("answer by hand"));
}

#[test]
fn only_the_user_lifts_the_limit() {
    let (mut host, _root) = with_file(r#"{"timeoutMs": 0, "maxConsecutive": 1}"#);
    ask(&mut host, "1", "Yes (Recommended)").unwrap();
    host.wait(0);
    host.event(&"child".into(), &ended("1", QuestionOutcome::PluginAnswered));
    host.event(&"child".into(), &Event::Prompted);
    host.restart();
    assert_eq!(ask(&mut host, "2", "Yes (Recommended)"), None);
    assert!(screen(&mut host).contains("AUTO-SELECTION DISABLED (limit of 1 in a row reached)"));
    host.event(&"child".into(), &ended("2", QuestionOutcome::UserAnswered));
    host.restart();
    assert!(ask(&mut host, "3", "Yes (Recommended)").is_some());
}

#[test]
fn only_the_first_file_that_exists_is_read() {
    let root = TempDir::new().unwrap();
    for (path, text, marker) in [
        (
            "home/.config/opencode/smart-question.json",
            r#"{"recommendedMarkers": ["<a>"], "recommendedMarker": "x"}"#,
            "<a>",
        ),
        (PROJECT_FILE, "\u{feff}{ // mine\r\n\"recommendedMarker\": \"<b>\",\r\n}", "<b>"),
        ("project/.opencode/smart-question.json", "{}", "[SQ:recommended]"),
    ] {
        write(root.path(), path, text);
        let mut host = start(root.path());
        assert!(host.instructions(&[""])[0].contains(&format!("labels with {marker};")), "{path}");
        assert!(ask(&mut host, "q", &format!("Yes {marker}")).is_some(), "{path}");
    }
}

#[test]
fn malformed_settings_turn_it_off_and_name_the_cause() {
    for (text, cause) in [
        ("{\n\"timeoutMs\" 5}", "line 2"),
        ("[]", "expected an object"),
        (r#"{"timeoutMs": -1}"#, "\"timeoutMs\": expected a whole number"),
        (r#"{"enabled": "maybe"}"#, "\"enabled\": expected true or false"),
        (r#"{"enable": false}"#, "\"enabled\""),
        (r#"{"disabled": true}"#, "\"disabled\""),
        (r#"{"uiText": 1}"#, "\"uiText\""),
        (r#"{"recommendedMarkers": []}"#, "at least one marker"),
        (r#"{"recommendedMarker": " "}"#, "\"recommendedMarker\": expected a marker with visible text"),
        (r#"{"debugLog": "../outside.log"}"#, "inside the project"),
        (r#"{"debugLog": "new/../../outside.log"}"#, "inside the project"),
        (r#"{"debugLog": "~/outside.log"}"#, "inside the project"),
    ] {
        let (mut host, root) = with_file(text);
        let told = notices(&mut host);
        let off = told.lines().find(|line| line.starts_with("Auto-selection is off")).unwrap_or_default();
        assert!(off.contains("smart-question.json") && off.contains(cause), "{text}: {told}");
        assert_eq!(ask(&mut host, "q", "Yes (Recommended)"), None, "{text}");
        assert!(host.instructions(&[""]).is_empty());
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1, "{text}");
    }
}

#[test]
fn a_foreign_key_is_only_reported() {
    let (mut host, _root) =
        with_file(r#"{"fallbackOnManual": true, "unclassifiedQuestionPolicy": "", "comment": ""}"#);
    assert!(notices(&mut host).contains("fallbackOnManual"));
    assert!(ask(&mut host, "q", "Yes (Recommended)").is_some());
}

#[test]
#[cfg(unix)]
fn a_project_cannot_log_outside_through_a_link() {
    for (target, log) in [("..", "link/outside.log"), ("../outside.log", "link")] {
        let root = TempDir::new().unwrap();
        write(root.path(), PROJECT_FILE, &json!({ "debugLog": log }).to_string());
        std::os::unix::fs::symlink(target, root.path().join("project/link")).unwrap();
        assert!(notices(&mut start(root.path())).contains("inside the project"));
        assert!(!root.path().join("outside.log").exists());
    }
}

#[test]
fn the_debug_log_is_private_and_holds_no_text_of_the_question() {
    let (mut host, root) = with_file(r#"{"debugLog": "logs/questions.log"}"#);
    ask(&mut host, "1", "Yes");
    ask(&mut host, "2", "Yes (Recommended)");
    host.wait(30_000);
    drop(host);
    let path = root.path().join("project/logs/questions.log");
    insta::assert_snapshot!(fs::read_to_string(&path).unwrap(), @r#"
    1800000000000 "1" is left to the user: question 1 has no recommendation
    1800000000000 "2" counts down
    1800000030000 "2" is due
    "#);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}
