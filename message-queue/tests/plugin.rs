//! The plugin under a fake host with no inbox of its own, and its waits for a host that has one.
#![cfg(feature = "plugin")]
#![cfg(test)]

use std::fs;
use std::path::PathBuf;

use host_adapter::{
    Answer, CommandCall, CommandMessage, CommandOutput, Effect, Environment, Event, Failure, FakeHost,
    HeldMessage, HostProcess, InboxAction, InboxEvent, Outcome, Prompt, PromptSummary, PromptVerdict,
    QuestionEvent, QuestionOutcome, Session, ToolCall, ToolOutput, Usage,
};
use message_queue::MessageQueue;
use serde_json::json;
use tempfile::TempDir;

const HELD: Answer<PromptVerdict> = Answer::Now(PromptVerdict::Hold);

fn summary(id: &str) -> PromptSummary {
    PromptSummary { id: id.into(), text: format!("Text of {id}"), attachments: 0 }
}

fn tell(host: &mut FakeHost, session: &str, event: InboxEvent) {
    host.event(&session.into(), &Event::Inbox(event));
}

fn held(id: &str, content: Option<String>) -> InboxEvent {
    InboxEvent::Held(HeldMessage { summary: summary(id), content })
}

/// The verdict. A message that is held may not be on disk yet.
fn prompt(host: &mut FakeHost, session: &str, id: &str) -> Answer<PromptVerdict> {
    let verdict = host.prompt(&Prompt { session: session.into(), summary: summary(id) });
    if verdict == HELD {
        tell(host, session, held(id, Some(format!("all of {id}"))));
    }
    verdict
}

fn command(host: &mut FakeHost, session: &str, arguments: &str) -> Answer<CommandOutput> {
    let call = CommandCall::new(session, "queue", arguments);
    match host.command(&call) {
        Answer::Now(CommandOutput::NeedsMessage { .. }) => {
            let message = Some(CommandMessage { content: "the command's message".into(), attachments: 0 });
            host.command(&CommandCall { message, ..call })
        }
        answer => answer,
    }
}

fn text_of(host: &mut FakeHost, answer: Answer<CommandOutput>) -> String {
    match answer {
        Answer::Now(CommandOutput::Report(notice)) => notice.text,
        Answer::Later(ticket) => host.wait_for(ticket)["report"]["text"].as_str().unwrap().to_owned(),
        other => panic!("no report: {other:?}"),
    }
}

fn report(host: &mut FakeHost, session: &str, arguments: &str) -> String {
    let answer = command(host, session, arguments);
    text_of(host, answer)
}

fn actions(host: &mut FakeHost) -> Vec<InboxAction> {
    let action =
        |effect: &Effect| if let Effect::Inbox(_, action) = effect { Some(action.clone()) } else { None };
    host.effects().iter().filter_map(action).collect()
}

/// What was sent of each message: its new text, else its content, else the id by which the host has it.
fn sent(host: &mut FakeHost) -> Vec<String> {
    let deliveries = actions(host).into_iter().filter_map(|action| match action {
        InboxAction::Send(delivery) => Some(delivery.text.or(delivery.content).unwrap_or(delivery.id)),
        _ => None,
    });
    deliveries.collect()
}

/// Lets the message that was last sent start its turn.
fn start_sent(host: &mut FakeHost) {
    let mut sends = actions(host)
        .into_iter()
        .filter_map(|it| if let InboxAction::Send(it) = it { Some(it) } else { None });
    tell(host, "s", InboxEvent::Arrived(sends.next_back().unwrap().id));
    host.event(&"s".into(), &Event::Busy);
}

fn holding_host(root: &TempDir) -> FakeHost {
    FakeHost::of::<MessageQueue>(&Environment::inside(root), json!({ "mode": "hold" }))
}

fn host_with_inbox(root: &TempDir, ids: &[&str]) -> FakeHost {
    let mut host = holding_host(root).in_process(HostProcess { has_inbox: true, ..HostProcess::default() });
    host.event(&"s".into(), &Event::Busy);
    ids.iter().for_each(|id| tell(&mut host, "s", held(id, None)));
    host
}

/// Returns once the messages are on disk.
fn hold(host: &mut FakeHost, session: &str, ids: &[&str]) {
    host.event(&session.into(), &Event::Busy);
    for id in ids {
        assert_eq!(prompt(host, session, id), HELD);
        host.wait_until(|host| report(host, session, "").contains(&format!("Text of {id}")));
    }
}

fn stored_files(root: &TempDir) -> usize {
    fs::read_dir(held_folder(root)).unwrap().flatten().filter(|file| file.file_name() != "lock").count()
}

fn held_folder(root: &TempDir) -> PathBuf {
    Environment::inside(root).data_dir().join("message-queue/held")
}

fn fail(host: &mut FakeHost) {
    host.event(
        &"s".into(),
        &Event::Failed(Failure { status: Some(529), error: "Overloaded".into(), is_veto: false }),
    );
    host.event(&"s".into(), &Event::Idle(Outcome::Failed));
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
        assert_eq!(prompt(&mut host, "s", "a"), HELD);
        assert!(report(&mut host, "s", "").contains("Queued messages: 0"), "it is not listed yet");
        happen(&mut host);
        // Writes finish in order, so after this one the first is over too.
        hold(&mut host, "other", &["b"]);
        assert_eq!(sent(&mut host), expected);
        assert_eq!(stored_files(&root), files + 1);
    }
}

#[test]
fn a_correction_goes_first_and_stays_first_after_a_restart() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a", "b"]);
    host.event(&"s".into(), &Event::Idle(Outcome::Aborted));
    hold(&mut host, "s", &["correction"]);
    host.restart();
    assert!(report(&mut host, "s", "").ends_with("\n1. Text of correction\n2. Text of a\n3. Text of b"));
}

#[test]
fn messages_from_before_a_restart_are_not_sent_while_the_folder_is_locked() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    host.restart();
    assert_eq!(host.panels(&"s".into()).len(), 1);

    let lock = fs::File::open(held_folder(&root).join("lock")).unwrap();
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
fn only_a_clear_answer_that_the_session_is_gone_erases_its_messages_and_its_receipt() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    host.restart();
    let receipts = || fs::read_dir(held_folder(&root).with_file_name("receipts")).unwrap().count();
    for (exists, files) in [(None, 1), (Some(true), 1), (Some(false), 0)] {
        host.event(&"s".into(), &Event::LookedUp { exists });
        assert_eq!([stored_files(&root), receipts()], [files; 2]);
    }
}

#[test]
fn a_subagents_prompt_is_never_held() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "child", &[]);
    let session = Session { parent: Some("parent".into()), ..Session::from("child") };
    assert_eq!(host.prompt(&Prompt { session, summary: summary("a") }), Answer::Pass);
}

#[test]
fn a_switch_from_another_folder_applies_once() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    let switch = json!({ "mode": "immediate", "at": FakeHost::START });
    hold(&mut host, "s", &["a"]);
    host.hear_shared("message-queue", &switch);
    assert_eq!(sent(&mut host), ["a"]);

    report(&mut host, "own", "hold here");
    host.restart();
    host.hear_shared("message-queue", &switch);
    assert!(report(&mut host, "own", "").starts_with("Mode: hold (this session only)"));
}

#[test]
fn bad_arguments_change_nothing() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    let answers = [
        "drop",
        "drop -1",
        "drop 1 2",
        "drop 0",
        "drop 2",
        "clear all",
        "add  ",
        "load",
        "edit 1",
        "edit x y",
        "edit 2 y",
        "move 1",
        "move 1 2",
        "move 0 1",
        "skip",
        "resume",
        " Status ",
    ];
    insta::assert_snapshot!(answers.map(|arguments| report(&mut host, "s", arguments)).join("\n"));

    let call = ToolCall { session: "s".into(), name: "queue".into(), input: json!({ "action": "clear" }) };
    assert!(matches!(host.tool(&call), Answer::Now(ToolOutput::Refusal(why)) if why.contains("`immediate`")));
}

#[test]
fn the_panel_stays_short() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    assert_eq!(host.panels(&"s".into()), []);
    prompt(&mut host, "s", "first");
    hold(&mut host, "s", &["a", "b", "c", "d", "e", "f"]);
    fail(&mut host);
    insta::assert_snapshot!(host.panels(&"s".into())[0].to_text(0));
}

#[test]
fn immediate_releases_other_sessions_unless_they_are_paused_and_never_tasks() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    for session in ["busy", "paused", "own"] {
        hold(&mut host, session, &[]);
        report(&mut host, session, "add A task");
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
    tell(&mut host, "../s", held("a", Some("all of a".into())));
    tell(&mut host, "../s", InboxEvent::LineupStands);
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
fn past_the_limit_messages_pass_with_one_warning_and_tasks_are_refused() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &[]);
    let held = (0..502).filter(|number| prompt(&mut host, "s", &number.to_string()) == HELD).count();
    assert_eq!((held, host.notices().len()), (500, 1));
    assert_eq!(
        report(&mut host, "s", "add More"),
        "A session holds at most 500 messages. Nothing was added."
    );
}

#[test]
fn edits_and_moves_outlast_a_restart() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    hold(&mut host, "s", &["a"]);
    for arguments in ["add  Two\n  lines ", "ADD Three", "move 3 1", "move 3 2", "edit 3 Edited", "pause"] {
        report(&mut host, "s", arguments);
    }
    host.restart();
    assert!(report(&mut host, "s", "").ends_with("Paused: you paused it\n1. Three\n2. Two lines\n3. Edited"));
    assert_eq!(prompt(&mut host, "s", "aside"), Answer::Pass);
    report(&mut host, "s", "resume");
    for _ in 0..3 {
        host.event(&"s".into(), &Event::Busy);
        host.event(&"s".into(), &Event::Idle(Outcome::Completed));
        start_sent(&mut host);
    }
    assert_eq!(sent(&mut host), ["Three", "Two\n  lines", "Edited"]);
}

#[test]
fn a_list_loads_in_any_unicode_encoding_or_says_why_not() {
    let root = tempfile::tempdir().unwrap();
    let (mut host, folder) = (holding_host(&root), Environment::inside(&root).directory);
    fs::create_dir_all(folder.join("folder")).unwrap();
    let list = "\u{feff}- Café\r\n- [x] Done\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| list.encode_utf16().flat_map(bytes).collect();
    let files: [(&str, Vec<u8>); 7] = [
        ("My List.md", list.into()),
        ("le.md", utf16(u16::to_le_bytes)),
        ("be.md", utf16(u16::to_be_bytes)),
        ("latin.md", b"- Caf\xe9".into()),
        ("prose.md", b"Do it all.".into()),
        ("ticked.md", b"- [x] Done".into()),
        ("large.md", b"- a\n".repeat(300_000)),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
    let typed =
        ["\"My List.md\"", "@le.md", "be.md", "latin.md", "prose.md", "ticked.md", "large.md", "folder"];
    let answers = typed.map(|path| report(&mut host, "s", &format!("load {path}")));
    insta::assert_snapshot!(answers.join("\n").replace(&format!("{}", folder.join("").display()), ""));
    assert!(report(&mut host, "s", "load missing.md").starts_with("Cannot read "));
    assert!(sent(&mut host).is_empty());
}

#[test]
fn the_receipt_follows_a_task_through_a_failure_and_a_restart() {
    let root = tempfile::tempdir().unwrap();
    let mut host = holding_host(&root);
    let spend = |host: &mut FakeHost, cost| {
        host.wait(45_000);
        let usage = Usage { cost, ..Usage::default() };
        host.event(&"child".into(), &Event::StepEnded { message: "m".into(), root: "s".into(), usage });
    };
    for arguments in ["add Refactor", "add Test", "add Cut short", "add Commit", "resume"] {
        report(&mut host, "s", arguments);
    }
    start_sent(&mut host);
    spend(&mut host, 0.25);
    fail(&mut host);
    host.restart();
    assert_eq!(report(&mut host, "s", "resume"), "Going on with: Refactor\nThen 3 messages.");
    start_sent(&mut host);
    let answers = vec![("Which?".into(), "This\u{1b}[2J".into())];
    let answered =
        QuestionEvent { id: "q".into(), root: "s".into(), outcome: QuestionOutcome::PluginAnswered, answers };
    host.event(&"child".into(), &Event::Question(answered));
    spend(&mut host, 0.5);
    host.event(&"s".into(), &Event::Idle(Outcome::Completed));
    start_sent(&mut host);
    fail(&mut host);
    assert_eq!(report(&mut host, "s", "skip"), "Skipped: Test\nResumed with 2 messages.");
    start_sent(&mut host);
    spend(&mut host, 0.004);
    host.restart();
    insta::assert_snapshot!(report(&mut host, "s", "log"));
    assert!(report(&mut host, "s", "resume").starts_with("Going on with: Cut short"));
    insta::assert_debug_snapshot!((sent(&mut host), host.alerts()));
}

#[test]
fn a_receipt_of_format_1_opens() {
    let root = tempfile::tempdir().unwrap();
    let folder = held_folder(&root).with_file_name("receipts");
    fs::create_dir_all(&folder).unwrap();
    let name = format!("{}.jsonl", host_adapter_files::file_name_for("ses_1 in "));
    fs::write(folder.join(name), include_str!("fixtures/receipt-format-1.jsonl")).unwrap();
    insta::assert_snapshot!(report(&mut holding_host(&root), "ses_1", "log"), @r#"
    1 failed. 1m 5s, $0.40.
    1. failed, 1m 5s, $0.40: Refactor
       OpenCode ended while it ran
       The timer answered "Which?" with "This"
    "#);
}

#[test]
fn a_drop_from_the_hosts_inbox_reports_only_what_the_host_confirmed() {
    let root = tempfile::tempdir().unwrap();
    let mut host = host_with_inbox(&root, &["a", "b", "c"]);
    let answer = command(&mut host, "s", "clear");
    tell(&mut host, "s", InboxEvent::Arrived("a".into()));
    tell(&mut host, "s", InboxEvent::Left("b".into()));
    host.wait(60_000);
    assert_eq!(
        text_of(&mut host, answer),
        "Dropped 1 message:\n- Text of b\nDropping needs the TUI on this OpenCode. Still queued: 1 message."
    );
}

#[test]
fn a_message_leaves_the_hosts_inbox_only_once_it_is_stored_and_two_tuis_lose_nothing() {
    let root = tempfile::tempdir().unwrap();
    let mut host = host_with_inbox(&root, &["a"]);
    let answer = command(&mut host, "s", "edit 1 Edited");
    host.wait_until(|host| actions(host).contains(&InboxAction::Fetch(vec!["a".into()])));
    (0..2).for_each(|_| tell(&mut host, "s", held("a", Some("all of a".into()))));
    let withdrawal = InboxAction::Withdraw(vec!["a".into()]);
    assert!(!actions(&mut host).contains(&withdrawal));
    host.wait_until(|host| actions(host).contains(&withdrawal));
    (0..2).for_each(|_| tell(&mut host, "s", InboxEvent::Left("a".into())));
    assert_eq!(text_of(&mut host, answer), "Edited.\n1. Edited");

    host.restart();
    report(&mut host, "s", "resume");
    let Some(InboxAction::Send(delivery)) = actions(&mut host).pop() else { panic!("nothing was sent") };
    assert_eq!((delivery.content.unwrap(), delivery.text.unwrap()), ("all of a".into(), "Edited".into()));
}
