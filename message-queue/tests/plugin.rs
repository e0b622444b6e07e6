//! The plugin under a fake host with no inbox of its own, and its waits for a host that has one.
#![cfg(feature = "plugin")]

use host_adapter::settings::Options;
use host_adapter::{
    Answer, CommandCall, CommandOutput, Effect, Environment, Event, FakeHost, HostProcess, InboxAction,
    InboxEvent, ModeSwitch, Outcome, Prompt, PromptSummary, PromptVerdict, Registration, Runtime, Session,
    Startup, ToolCall, ToolOutput,
};
use message_queue::MessageQueue;
use serde_json::json;
use tempfile::TempDir;

const HELD: Answer<PromptVerdict> = Answer::Now(PromptVerdict::Hold);

fn summary(id: &str) -> PromptSummary {
    PromptSummary { id: id.into(), text: format!("Text of {id}"), attachments: 0 }
}

/// The verdict, once the message is on disk.
fn prompt(host: &mut FakeHost, session: impl Into<Session>, id: &str) -> Answer<PromptVerdict> {
    match begin_prompt(host, session, id) {
        Answer::Later(ticket) => {
            serde_json::from_value(host.wait_for(ticket)).map_or(Answer::Pass, Answer::Now)
        }
        answer => answer,
    }
}

fn begin_prompt(host: &mut Runtime, session: impl Into<Session>, id: &str) -> Answer<PromptVerdict> {
    host.prompt(&Prompt {
        session: session.into(),
        summary: summary(id),
        content: Some(format!("all of {id}")),
    })
}

fn command(host: &mut Runtime, session: &str, arguments: &str) -> Answer<CommandOutput> {
    host.command(&CommandCall { session: session.into(), name: "queue".into(), arguments: arguments.into() })
}

fn report(host: &mut Runtime, session: &str, arguments: &str) -> String {
    match command(host, session, arguments) {
        Answer::Now(CommandOutput::Report(notice)) => notice.text,
        other => panic!("no report: {other:?}"),
    }
}

/// The content of each message that was sent, or its id if the host is expected to have the content.
fn sent(host: &mut FakeHost) -> Vec<String> {
    let content = |effect: &Effect| match effect {
        Effect::Inbox(_, InboxAction::Send { id, content }) => content.clone().or(Some(id.clone())),
        _ => None,
    };
    host.effects().iter().filter_map(content).collect()
}

fn holding_host(root: &TempDir) -> FakeHost {
    FakeHost::of::<MessageQueue>(&Environment::inside(root), json!({ "mode": "hold" }))
}

fn hold(host: &mut FakeHost, session: &str, ids: &[&str]) {
    host.event(&session.into(), &Event::Busy);
    ids.iter().for_each(|id| assert_eq!(prompt(host, session, id), HELD));
}

fn stored_files(root: &TempDir) -> usize {
    let files = std::fs::read_dir(held_folder(root)).expect("a folder");
    files.flatten().filter(|file| file.file_name() != "lock").count()
}

fn held_folder(root: &TempDir) -> std::path::PathBuf {
    Environment::inside(root).data_dir().join("message-queue/held")
}

#[test]
fn what_happens_while_a_message_is_written_applies_to_it() {
    type Happening = fn(&mut FakeHost);
    let cases: [(Happening, &[&str], usize); 4] = [
        (|host| host.event(&"s".into(), &Event::Idle(Outcome::Completed)), &["a"], 1),
        (|host| host.event(&"s".into(), &Event::Idle(Outcome::Aborted)), &[], 1),
        (|host| drop(report(host, "s", "immediate here")), &["a"], 1),
        (|host| host.event(&"s".into(), &Event::Deleted), &[], 0),
    ];
    for (happen, expected, files) in cases {
        let root = tempfile::tempdir().unwrap();
        let mut host = holding_host(&root);
        hold(&mut host, "s", &[]);
        let Answer::Later(ticket) = begin_prompt(&mut host, "s", "a") else { panic!("it should wait") };
        assert!(report(&mut host, "s", "").contains("Queued messages: 0"), "it is not held yet");
        happen(&mut host);
        assert!(sent(&mut host).is_empty());
        assert_eq!(host.wait_for(ticket), "hold");
        // Writes finish in order, so after this one the first is over too.
        hold(&mut host, "other", &["b"]);
        assert_eq!(sent(&mut host), expected);
        assert_eq!(stored_files(&root), files + 1);
    }
}

#[test]
fn a_correction_goes_first_even_if_the_stopped_turns_messages_were_still_being_written() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &[]);
    for id in ["a", "b"] {
        assert!(matches!(begin_prompt(&mut host, "s", id), Answer::Later(_)));
    }
    host.event(&"s".into(), &Event::Idle(Outcome::Aborted));
    assert_eq!(prompt(&mut host, "s", "correction"), HELD);
    assert_eq!(sent(&mut host), ["correction"]);
    assert!(report(&mut host, "s", "").ends_with("\n1. Text of a\n2. Text of b"));
}

#[test]
fn messages_from_before_a_restart_are_not_sent_while_the_folder_is_locked() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    host.restart();
    assert_eq!(host.panels(&"s".into()).len(), 1);

    let lock = std::fs::File::open(held_folder(&root).join("lock")).unwrap();
    lock.lock().unwrap();
    assert!(report(&mut host, "s", "clear").ends_with("Nothing was dropped; try again."));
    assert_eq!(prompt(&mut host, "s", "correction"), Answer::Pass);
    host.wait(60_000);
    assert!(sent(&mut host).is_empty());

    drop(lock);
    host.wait(1000);
    assert_eq!(host.deadline(), None);
    assert_eq!(report(&mut host, "s", "resume"), "Resumed with 1 message.");
    assert_eq!(sent(&mut host), ["all of a"]);
}

#[test]
fn only_a_clear_answer_that_the_session_is_gone_erases_its_messages() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    host.restart();
    for (exists, files) in [(None, 1), (Some(true), 1), (Some(false), 0)] {
        host.event(&"s".into(), &Event::LookedUp { exists });
        assert_eq!(stored_files(&root), files);
    }
}

#[test]
fn a_subagents_prompt_is_never_held() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "child", &[]);
    let child = Session { parent: Some("parent".into()), ..Session::from("child") };
    assert_eq!(prompt(&mut host, child, "a"), Answer::Pass);
}

#[test]
fn a_messages_content_is_asked_for_only_to_store_it() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    let mut ask = |id| host.prompt(&Prompt { session: "s".into(), summary: summary(id), content: None });
    assert_eq!([ask("idle"), ask("busy")], [Answer::Pass, Answer::Now(PromptVerdict::NeedsContent)]);
}

#[test]
fn a_switch_from_another_directory_applies_once_and_only_in_its_project() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    let hear = |host: &mut FakeHost, project: &str| {
        let project = root.path().join(project).display().to_string();
        let switched = InboxEvent::Switched(ModeSwitch { project, hold: false, at: FakeHost::START });
        host.event(&"elsewhere".into(), &Event::Inbox(switched));
    };
    hold(&mut host, "s", &["a"]);
    hear(&mut host, "another");
    assert!(sent(&mut host).is_empty());
    hear(&mut host, "project");
    assert_eq!(sent(&mut host), ["a"]);

    report(&mut host, "own", "hold here");
    host.restart();
    hear(&mut host, "project");
    assert!(report(&mut host, "own", "").starts_with("Mode: hold (this session only)"));
}

#[test]
fn bad_arguments_change_nothing() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    let answers = ["drop", "drop -1", "drop 1 2", "drop 0", "drop 2", "clear all", "resume", " Status "];
    insta::assert_snapshot!(answers.map(|arguments| report(&mut host, "s", arguments)).join("\n"));

    let call = ToolCall { session: "s".into(), name: "queue".into(), input: json!({ "action": "clear" }) };
    assert!(matches!(host.tool(&call), Answer::Now(ToolOutput::Refusal(why)) if why.contains("`immediate`")));
}

#[test]
fn the_panel_stays_short() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    assert_eq!(host.panels(&"s".into()), []);
    hold(&mut host, "s", &["a", "b", "c", "d", "e", "f"]);
    host.event(&"s".into(), &Event::RetriesStopped);
    host.event(&"s".into(), &Event::Idle(Outcome::Aborted));
    insta::assert_snapshot!(host.panels(&"s".into())[0].to_text(0));
}

#[test]
fn immediate_releases_other_sessions_unless_they_are_paused() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    for session in ["busy", "paused", "own"] {
        hold(&mut host, session, &[session]);
    }
    host.event(&"paused".into(), &Event::Idle(Outcome::Failed));
    report(&mut host, "own", "immediate here");
    assert_eq!(sent(&mut host), ["own"]);
    report(&mut host, "idle", "immediate");
    assert_eq!(sent(&mut host), ["own", "busy"]);
}

#[test]
fn a_restarted_engine_goes_on_but_not_into_a_turn_that_is_starting() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "../s", &["a"]);
    host.restart();
    let recovered = InboxEvent::Recovered { waiting: vec![summary("a")], flowing: true };
    host.event(&"../s".into(), &Event::Inbox(recovered));
    assert!(sent(&mut host).is_empty());
    host.wait(1000);
    assert_eq!(sent(&mut host), ["all of a"]);
}

#[test]
fn a_message_asked_about_twice_is_held_once_and_does_not_pause() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    host.restart();
    hold(&mut host, "s", &["a"]);
    assert!(report(&mut host, "s", "").ends_with("Session busy: true\n1. Text of a"));
}

#[test]
fn past_the_limit_messages_pass_with_one_warning() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &[]);
    let held = (0..502).filter(|number| prompt(&mut host, "s", &number.to_string()) == HELD).count();
    assert_eq!((held, host.notices().len()), (500, 1));
}

#[test]
fn a_drop_from_the_hosts_inbox_reports_only_what_the_host_confirmed() {
    let root = tempfile::tempdir().unwrap();
    let plugins = [Registration::of::<MessageQueue>()];
    let startup =
        Startup { host: HostProcess { has_inbox: true, ..HostProcess::default() }, ..Startup::default() };
    let options = Options::new(&plugins, &json!({}), "options");
    let mut host = Runtime::start(&plugins, &options, &Environment::inside(&root), startup);
    let tell = |host: &mut Runtime, event| host.event(&"s".into(), &Event::Inbox(event));
    ["a", "b", "c"].into_iter().for_each(|id| tell(&mut host, InboxEvent::Joined(summary(id))));

    assert!(matches!(command(&mut host, "s", "clear"), Answer::Later(_)));
    tell(&mut host, InboxEvent::Arrived("a".into()));
    tell(&mut host, InboxEvent::Left("b".into()));
    while let Some(deadline) = host.deadline() {
        host.advance(deadline);
    }
    let answer = host.take_effects().into_iter().find_map(|effect| match effect {
        Effect::Resolved(_, answer) => Some(answer),
        _ => None,
    });
    assert_eq!(
        answer.unwrap()["report"]["text"],
        "Dropped 1 message:\n- Text of b\nDropping needs the TUI on this OpenCode. Still queued: 1 message."
    );
}
