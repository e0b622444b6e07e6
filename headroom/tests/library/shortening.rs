use headroom::{Call, Hash, Outcome, Part, Plan, Request, Shortened, Shortener};

use crate::{schedule::FREE_READS, simulation::*};

struct NextRelease;

impl Shortener for NextRelease {
    fn shorten(&mut self, _: &str, output: headroom::Output, _: Hash) -> Shortened {
        Shortened::To(format!("{}\nin the next release's words", output.marker()))
    }
}

#[test]
fn instructions_decisions_and_errors_stay_whole() {
    let mut chat = Chat::with(NO_CACHE, |config| {
        config.policy.protected_tools = vec!["Jira_*".into(), "notes".into()];
        config.policy.point_to_repeats = false;
    });
    let log = test_log("parser");
    chat.prompt("Work.");
    for tool in
        ["skill", "question", "todowrite", "task", "subagent", "headroom_retrieve", "jira_get", "notes"]
    {
        chat.call(tool, "", &log);
    }
    chat.call("read", r"C:\work\CLAUDE.md", &log);
    chat.call("bash", "cat 'docs/AGENTS.md' | head -400", &log);
    let plain = chat.call_part("read", "src/lib.rs", &log);
    let failed = Call { outcome: Outcome::Failed(log.as_str().into()), ..plain.clone() };
    chat.step(
        [Call { carries_instructions: true, ..plain }, failed].map(|call| Part::Call(call.into())).into(),
    );
    chat.ask("Go on.");
    assert_eq!(chat.sent(MARKER), 0);

    chat.call("notes_search", "", &log);
    chat.call("read", "MY_AGENTS.md.log", &log);
    chat.ask("Go on.");
    assert_eq!(chat.sent(MARKER), 2);
}

#[test]
fn a_short_form_survives_an_upgrade_and_a_fork() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.ask("Go on.");
    let mut fork = chat.fork("fork");
    chat.restart();
    for chat in [&mut chat, &mut fork] {
        chat.shortener = Box::new(NextRelease);
        chat.ask("Go on.");
        assert_eq!((chat.provider.rewrites, chat.sent("next release")), (1, 0));
    }
}

#[test]
fn a_session_can_move_to_another_process_and_back() {
    let mut here = Chat::new(FREE_READS);
    here.test_turn("parser");
    here.test_turn("lexer");
    let mut there = here.fork("session");
    there.fold(&[("m1", "m1", "It fails.")]).unwrap();
    (here.history, here.provider, here.now) = (there.history, there.provider, there.now);
    here.ask("Go on.");
    assert_eq!((here.sent(MARKER), here.provider.rewrites), (2, 1));
}

#[test]
fn another_session_with_the_same_calls_decides_for_itself() {
    let mut chat = Chat::new(FREE_READS);
    let mut twin = chat.fork("twin");
    chat.test_turn("parser");
    chat.model.id = "another".into();
    chat.ask("Go on.");
    twin.test_turn("parser");
    twin.ask("Go on.");
    assert_eq!((chat.sent(MARKER), twin.sent(MARKER)), (1, 0));
}

#[test]
fn a_call_that_is_repeated_after_an_undo_is_read_whole() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    let call = chat.history[1].parts.clone();
    chat.ask("Go on.");
    chat.undo();
    chat.undo();
    chat.prompt("Test parser.");
    chat.step(call);
    chat.reply("Done.");
    assert_eq!(chat.sent(MARKER), 0);
}

#[test]
fn a_large_backlog_takes_several_calls_and_one_rewrite() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Work.");
    for number in 0..100 {
        let call = chat.call_part("bash", "", &test_log(&format!("suite_{number}")));
        chat.push(headroom::Role::Assistant, vec![Part::Call(call.into())]);
    }
    chat.prompt("Go on.");
    let request = Request {
        session: &chat.session,
        model: &chat.model,
        is_compaction: false,
        unchanged: 0,
        now: chat.now,
    };
    assert_eq!(chat.headroom.plan(&request, &chat.history, &mut headroom::BuiltIn), Plan::Unfinished);
    chat.reply("OK.");
    assert_eq!((chat.sent(MARKER), chat.status().counts.rewrites), (100, 1));
}

#[test]
fn whatever_a_compaction_drops_can_be_found() {
    let mut chat = Chat::new(FREE_READS);
    chat.prompt("The staging host is called zeugma.");
    chat.call("bash", "hostname", "a-small-result");
    chat.test_turn("parser");
    chat.compact(chat.history.len());
    chat.restart();
    for query in ["zeugma", "a-small-result", "parser::case_150", "test of parser fails"] {
        let hit = chat.headroom.search(query, 10).unwrap().remove(0);
        assert!(chat.headroom.retrieve("session", &hit.hash.into(), chat.now).unwrap().contains(query));
    }
}

#[test]
fn undoing_a_compaction_brings_back_the_same_short_forms() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.ask("Go on.");
    let history = chat.history.clone();
    chat.compact(history.len());
    chat.ask("Go on.");
    (chat.history, chat.shortener) = (history, Box::new(NextRelease));
    chat.ask("Go on.");
    assert_eq!((chat.sent(MARKER), chat.sent("next release")), (1, 0));
}

#[test]
fn a_long_history_is_stored_over_several_calls_before_it_is_compacted() {
    let mut chat = Chat::new(NO_CACHE);
    for number in 0..4 {
        chat.prompt(&format!("brief{number}{}", " ".repeat(300 << 10)));
    }
    let (session, model, now) = (&chat.session, &chat.model, chat.now);
    let request = Request { session, model, is_compaction: true, unchanged: 0, now };
    assert_eq!(chat.headroom.plan(&request, &chat.history, &mut headroom::BuiltIn), Plan::Unfinished);
    chat.compact(4);
    assert_eq!(chat.headroom.overview().unwrap().0.originals, 4);
}
