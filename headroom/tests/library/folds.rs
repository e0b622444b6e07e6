use std::fs;

use headroom::{Call, FoldRange, Outcome, Part, Reference, Role, Store};

use crate::simulation::*;

fn chat_of(names: &[&str]) -> Chat {
    let mut chat = Chat::new(PREFIX);
    names.iter().for_each(|name| chat.test_turn(name));
    chat
}

fn first_hash(chat: &Chat) -> Reference {
    chat.provider.last[0].split_once("hash=").unwrap().1.trim_end_matches(']').parse().unwrap()
}

#[test]
fn refusals_give_their_reason_and_fold_nothing() {
    let mut chat = chat_of(&["a", "b", "c", "d"]);
    chat.fold(&[("m1", "m2", "Both fail.")]).unwrap();
    let (good, wordy) = (("m4", "m4", "It fails."), "Many words. ".repeat(2000));
    let bad =
        [("m3", "m99", "x"), ("m0", "m3", "x"), ("3", "../4", "x"), ("m3", "m6", "x"), ("m5", "m3", "x")];
    let worse = [("m3", "m3", " "), ("m3", "m4", "x"), ("m2", "m3", "x")];
    let mut refuse = |ranges: &[_]| {
        let refusal = chat.fold(ranges).unwrap_err().to_string();
        assert_eq!(chat.status().counts.folds, 1);
        chat.undo();
        refusal
    };
    assert!(refuse(&[good, ("m3", "m3", &wordy)]).starts_with("m3 gains nothing"));
    let refusals: Vec<_> = bad.into_iter().chain(worse).map(|range| refuse(&[good, range])).collect();
    insta::assert_snapshot!(refusals.join("\n"), @r#"
    "m99" is an unknown ref; the finished turns are m1 to m5
    "m0" is an unknown ref; the finished turns are m1 to m5
    "../4" is an unknown ref; the finished turns are m1 to m5
    m6 is the current turn, and only finished turns can be folded
    m5-m3 is reversed: `from` must not come after `to`
    m3 has an empty summary
    m3-m4 overlaps m4 in the same call
    m2-m3 cuts through the earlier fold m1-m2; cover all of that or none
    "#);
}

#[test]
fn a_wider_fold_swallows_earlier_ones_until_it_is_undone() {
    let mut chat = chat_of(&["a", "b", "c"]);
    chat.fold(&[("m1", "m1", "First."), ("m3", "m3", "Third.")]).unwrap();
    chat.fold(&[("m1", "m4", "All four.")]).unwrap();
    assert_eq!(["First.", "Test b.", "All four."].map(|text| chat.sent(text)), [0, 0, 1]);
    assert_eq!(chat.headroom.turns("session")[0].refs, "m1-m4");
    chat.undo();
    chat.ask("Go on.");
    assert_eq!(["First.", "Test b.", "All four."].map(|text| chat.sent(text)), [1, 1, 0]);
}

#[test]
fn a_fold_never_swallows_the_turn_that_replaces_an_undone_one() {
    let mut chat = chat_of(&["a", "b"]);
    chat.fold(&[("m1", "m2", "Both fail.")]).unwrap();
    chat.undo();
    chat.undo();
    chat.test_turn("c");
    chat.ask("Go on.");
    assert_eq!(["Test a.", "Test c.", "Both fail."].map(|text| chat.sent(text)), [1, 1, 0]);
}

#[test]
fn the_hosts_notes_stay_in_place() {
    let mut chat = chat_of(&["a"]);
    chat.push(Role::Note, vec![Part::Text("Use tabs.".into())]);
    chat.test_turn("b");
    chat.fold(&[("m1", "m2", "Both fail.")]).unwrap();
    let sent: Vec<_> = chat.provider.last[1..4].iter().map(|text| &**text).collect();
    assert_eq!(sent, ["Both fail.", "Use tabs.", "Fold."]);
}

#[test]
fn a_compaction_may_end_inside_a_fold() {
    let mut chat = chat_of(&["a", "b", "c", "d"]);
    chat.fold(&[("m1", "m3", "Three fail."), ("m4", "m4", "The fourth too.")]).unwrap();
    let summariser = chat.compact(6);
    assert_eq!((&*summariser[1], summariser.len()), ("Three fail.", 3));
    chat.ask("Go on.");
    assert_eq!(["Three fail.", "Test c.", "The fourth too."].map(|text| chat.sent(text)), [0, 1, 1]);
}

#[test]
fn at_95_percent_older_summaries_shrink_and_stay_retrievable() {
    let mut chat = chat_of(&["a", "b", "c"]);
    let summaries = ["First", "Second", "Third"].map(|name| format!("{name}."));
    for (name, summary) in ["m1", "m2", "m3"].into_iter().zip(&summaries) {
        chat.fold(&[(name, name, summary)]).unwrap();
    }
    for (fill, shown) in [(94, [1, 1, 1]), (95, [0, 1, 1]), (20, [0, 1, 1])] {
        chat.fill = Some(fill);
        chat.ask("Fill.");
        chat.restart();
        chat.ask("Go on.");
        assert_eq!(summaries.each_ref().map(|summary| chat.sent(summary)), shown);
    }
    Store::open(&chat.config.store_dir, chat.config.limits).unwrap().purge(false).unwrap();
    let original = chat.headroom.retrieve("session", &first_hash(&chat), chat.now).unwrap();
    assert!(original.contains(&summaries[0]) && original.contains(&test_log("a")));
}

#[test]
fn a_damaged_file_is_moved_aside_and_a_newer_one_left_alone() {
    for (content, is_newer) in
        [(r#"{"version":1,"folds":[{"tur"#, false), (r#"{"version":2,"folds":7}"#, true)]
    {
        let mut chat = Chat::new(PREFIX);
        let file = chat.config.folds_dir.join("session.json");
        fs::create_dir_all(&chat.config.folds_dir).unwrap();
        fs::write(&file, content).unwrap();
        chat.test_turn("a");
        assert_eq!(chat.fold(&[("m1", "m1", "It fails.")]).is_err(), is_newer);
        let kept = if is_newer { file } else { file.with_extension("json.aside-1") };
        assert_eq!(fs::read_to_string(kept).unwrap(), content);
        assert_eq!(chat.headroom.take_warnings().len(), 1);
    }
}

#[test]
fn a_session_id_cannot_leave_the_folder() {
    let mut chat = Chat::new(PREFIX);
    chat.session = "../../escaped".into();
    chat.test_turn("a");
    chat.fold(&[("m1", "m1", "It fails.")]).unwrap();
    let files = |chat: &Chat| fs::read_dir(&chat.config.folds_dir).unwrap().count();
    assert_eq!(files(&chat), 1);
    chat.headroom.delete(&chat.session, chat.now);
    assert_eq!(files(&chat), 0);
}

#[test]
fn an_undo_tells_apart_calls_with_one_id() {
    let mut chat = chat_of(&["a", "b"]);
    for (turn, summary) in [("m1", "First."), ("m2", "Second.")] {
        chat.prompt("Fold.");
        let call = Call { id: "call_0".into(), ..chat.call_part("acp_compress", turn, "Done") };
        chat.step(vec![Part::Call(call.into())]);
        let range = FoldRange { from: turn.into(), to: turn.into(), summary: summary.into() };
        chat.headroom.fold("session", &[range], chat.now).unwrap();
        chat.reply("Folded.");
    }
    chat.undo();
    chat.ask("Go on.");
    assert_eq!(["First.", "Second."].map(|text| chat.sent(text)), [1, 0]);
}

#[test]
fn the_summariser_gets_no_undone_fold_after_a_restart() {
    let mut chat = chat_of(&["a", "b"]);
    chat.fold(&[("m1", "m1", "First.")]).unwrap();
    chat.undo();
    chat.ask("Go on.");
    chat.restart();
    assert_eq!(&*chat.compact(6)[0], "Test a.");
}

#[test]
fn an_evicted_fold_is_restored_exactly_or_not_at_all() {
    let mut chat = chat_of(&["a", "b"]);
    chat.fold(&[("m1", "m1", "First.")]).unwrap();
    let (hash, mut store) =
        (first_hash(&chat), Store::open(&chat.config.store_dir, chat.config.limits).unwrap());
    store.purge(false).unwrap();
    chat.restart();
    chat.ask("Go on.");
    assert!(chat.headroom.retrieve("other", &hash, chat.now).unwrap().contains(&test_log("a")));

    store.purge(false).unwrap();
    let Part::Call(call) = &mut chat.history[1].parts[1] else { panic!("a call") };
    *call = Call { outcome: Outcome::Absent, ..Call::clone(call) }.into();
    chat.restart();
    chat.ask("The host has pruned that result.");
    assert_eq!(chat.sent("First."), 1);
    assert!(chat.headroom.retrieve("session", &hash, chat.now).is_err());
}
