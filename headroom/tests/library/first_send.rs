//! Lean results, pointers and the host's reminders: all that is decided before a first request.

use headroom::{CurrentTurn, Hash, Part, Role};

use crate::{schedule::FREE_READS, simulation::*};

const POINTER: &str = "[[Identical to";
const PATH: &str = "/work/src/lib.rs";
const ALL: std::ops::Range<usize> = 1..301;

#[test]
fn what_was_sent_keeps_its_form_through_a_change_of_settings_a_restart_and_a_fork() {
    for is_lean in [false, true] {
        let mut chat = Chat::with(FREE_READS, |config| {
            (config.policy.lean_results, config.policy.point_to_repeats) = (is_lean, is_lean);
        });
        chat.ask(&"A long brief. ".repeat(2000));
        chat.prompt("Read.");
        chat.read(PATH, &source("old"), ALL);
        chat.read(PATH, &source("old"), ALL);
        chat.reply(&"A long answer. ".repeat(2000));
        (chat.config.policy.lean_results, chat.config.policy.point_to_repeats) = (!is_lean, !is_lean);
        let mut fork = chat.fork("fork");
        chat.restart();
        for chat in [&mut chat, &mut fork] {
            chat.ask("Go on.");
            assert_eq!((chat.provider.rewrites, chat.sent(POINTER)), (0, usize::from(is_lean)));
            assert_eq!(chat.sent("\n2:     add("), if is_lean { 0 } else { 2 });
        }
    }
}

#[test]
fn a_pointer_in_the_running_turn_keeps_its_target_whole_and_later_shows_its_hash() {
    let mut chat = Chat::new(FREE_READS);
    chat.ask(&"A long brief. ".repeat(2000));
    chat.test_turn("parser");
    chat.prompt("Again.");
    chat.call("bash", "cargo test", &test_log("parser"));
    chat.model.id = "a cold cache".into();
    chat.reply("The same.");
    assert_eq!((chat.sent(POINTER), chat.sent(&test_log("parser"))), (1, 1));

    chat.model.id = "another cold cache".into();
    chat.ask("Go on.");
    let marker = format!("{MARKER}{}", Hash::of(&test_log("parser")));
    assert_eq!((chat.sent(POINTER), chat.sent(&marker)), (0, 2));

    chat.test_turn("parser");
    assert_eq!(chat.sent(&test_log("parser")), 1, "nothing points to a short form");
}

#[test]
fn a_pointer_whose_target_is_folded_or_compacted_gives_way_to_the_text() {
    let removals: [fn(&mut Chat); 2] =
        [|chat| drop(chat.fold(&[("m1", "m1", "It fails.")]).unwrap()), |chat| drop(chat.compact(3))];
    for remove in removals {
        let mut chat = Chat::with(FREE_READS, |config| config.policy.min_chars = Some(usize::MAX));
        chat.test_turn("parser");
        chat.test_turn("parser");
        assert_eq!(chat.sent(POINTER), 1);
        remove(&mut chat);
        chat.ask("Go on.");
        assert_eq!((chat.sent(POINTER), chat.sent(&test_log("parser"))), (0, 1));
    }
}

#[test]
fn a_pointer_never_means_an_earlier_output_than_the_last() {
    let mut chat = Chat::new(FREE_READS);
    chat.prompt("Change it and change it back.");
    for name in ["old", "new", "old"] {
        chat.read(PATH, &source(name), ALL);
    }
    chat.reply("Done.");
    assert_eq!((chat.sent(POINTER), chat.sent(&body("old", 20))), (0, 2));
}

#[test]
fn a_pointer_is_no_new_read() {
    let mut chat = Chat::with(NO_CACHE, |config| {
        (config.policy.current_turn, config.policy.keep_recent) = (CurrentTurn::Trim, 1)
    });
    chat.prompt("Work.");
    chat.read(PATH, &source("old"), ALL);
    chat.read(PATH, &source("old"), ALL);
    chat.edit(PATH, "fn old_step_1()", "fn first()");
    chat.idle_steps(3);
    assert!(chat.shows("old") && chat.sent(POINTER) == 1);
}

#[test]
fn trimming_sends_a_large_search_short_at_once() {
    let hits: String = (1..=600)
        .map(|n| format!("/work/src/part_{n}.rs:\n  Line {n}:     total += price({n});\n\n"))
        .collect();
    for (current_turn, markers) in [(CurrentTurn::Auto, 0), (CurrentTurn::Trim, 1)] {
        let mut chat = Chat::with(FREE_READS, |config| config.policy.current_turn = current_turn);
        chat.prompt("Search.");
        chat.call("grep", "price", &format!("Found 600 matches\n{hits}"));
        chat.read(PATH, &source("old").repeat(3), 1..901);
        chat.reply("Done.");
        assert_eq!((chat.sent(MARKER), chat.provider.rewrites), (markers, 0));
    }
}

/// A turn as V1 sends it: the reminder is on the prompt only while that is the newest.
fn reminded_turn(chat: &mut Chat, reminder: Option<&str>) {
    let parts =
        [Part::Text("Go on.".into())].into_iter().chain(reminder.map(|text| Part::Reminder(text.into())));
    chat.push(Role::User, parts.collect());
    let prompt = chat.history.len() - 1;
    chat.idle_steps(1);
    chat.reply("Done.");
    chat.history[prompt].parts.truncate(1);
    chat.restart();
}

#[test]
fn the_hosts_reminder_stays_on_its_prompt_while_the_host_goes_on_reminding() {
    let mut chat = Chat::new(FREE_READS);
    for reminder in ["Read only.", "Read only.", "You may write.", "You may write."] {
        reminded_turn(&mut chat, Some(reminder));
    }
    assert_eq!((chat.sent("Read only."), chat.sent("You may write.")), (2, 2));
    reminded_turn(&mut chat, None);
    assert_eq!((chat.sent("Read only."), chat.sent("You may write.")), (0, 0));
}

#[test]
fn a_pointer_gives_way_when_a_fold_leaves_a_different_output_as_the_last() {
    let mut chat = Chat::with(FREE_READS, |config| config.policy.min_chars = Some(usize::MAX));
    ["parser", "lexer", "parser", "parser"].into_iter().for_each(|name| chat.test_turn(name));
    assert_eq!(chat.sent(POINTER), 1);
    chat.fold(&[("m3", "m3", "It fails.")]).unwrap();
    assert_eq!((chat.sent(POINTER), chat.sent(&test_log("parser"))), (0, 2));
}

#[test]
fn only_a_restriction_leaves_its_prompt_when_the_host_stops_reminding() {
    const LIFTED: &str = "Your operational mode has changed.";
    let turn = |chat: &mut Chat, reminder: &str| {
        chat.push(
            Role::User,
            vec![Part::Text(format!("Go {}.", chat.history.len()).into()), Part::Reminder(reminder.into())],
        );
        let prompt = chat.history.len() - 1;
        chat.reply("OK.");
        chat.history[prompt].parts.pop();
        chat.restart();
    };
    for (keeps, last, expected) in
        [(true, LIFTED, (1, 1)), (true, "Read only.", (0, 0)), (false, LIFTED, (0, 0))]
    {
        let mut chat = Chat::with(FREE_READS, |config| config.policy.keep_reminders = keeps);
        turn(&mut chat, "Read only.");
        turn(&mut chat, last);
        chat.ask("As another agent.");
        assert_eq!((chat.sent("Read only."), chat.sent(LIFTED)), expected);
    }
}
