//! What stays whole because the model may still need it, and what is left of the rest.

use headroom::CurrentTurn;

use crate::simulation::*;

const PATH: &str = "/work/src/lib.rs";

fn trimming() -> Chat {
    Chat::with(NO_CACHE, |config| {
        (config.policy.current_turn, config.policy.keep_recent) = (CurrentTurn::Trim, 0)
    })
}

#[test]
fn trimming_keeps_every_read_of_an_edited_file_until_all_its_lines_are_read_again() {
    let mut chat = trimming();
    chat.prompt("Work.");
    chat.read(PATH, &source("first"), 1..201);
    chat.step(vec![chat.file_call(
        "apply_patch",
        serde_json::json!({ "patchText": "*** Update File: src/lib.rs\n@@\n" }),
        "Done",
    )]);
    chat.read(PATH, &source("second"), 250..255);
    chat.read(PATH, &source("second"), 1..100);
    chat.read("/work/src/sublib.rs", &source("other"), 1..301);
    chat.idle_steps(2);
    assert_eq!(["first", "second", "other"].map(|name| chat.shows(name)), [true, true, false]);

    chat.read(PATH, &source("second"), 100..220);
    chat.idle_steps(2);
    assert_eq!(["first", "second"].map(|name| chat.shows(name)), [false, true]);
    assert_eq!(chat.sent("lines 1-200, all cut"), 1);
}

#[test]
fn a_small_read_goes_only_if_its_lines_were_read_again() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Work.");
    chat.read(PATH, &source("again"), 50..75);
    chat.read("/work/other/src/lib.rs", &source("once"), 50..75);
    chat.read(PATH, &source("later"), 40..80);
    chat.ask("Go on.");
    assert_eq!(["again", "once"].map(|name| chat.shows(name)), [false, true]);
}

#[test]
fn a_file_that_the_prompt_names_waits_for_the_next_prompt() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Look.");
    chat.read("/work/src/Parser.rs", &source("parser"), 1..301);
    chat.read("/work/src/lexer.rs", &source("lexer"), 1..301);
    chat.ask("Now fix `parser.rs`.");
    assert_eq!(["parser", "lexer"].map(|name| chat.shows(name)), [true, false]);
    chat.ask("Go on.");
    assert!(!chat.shows("parser"));
}

#[test]
fn a_file_that_the_last_turn_changed_waits_if_a_lookup_would_cost_more() {
    for (brief, waits) in [(1, false), (12_000, true)] {
        let mut chat = Chat::new(NO_CACHE);
        chat.prompt(&"A long brief. ".repeat(brief));
        chat.write(PATH, &source("written"));
        chat.ask("Go on.");
        assert_eq!(chat.shows("written"), waits);
    }
}

#[test]
fn an_outline_lists_names_that_it_cuts_and_in_time_shrinks_to_a_stub() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Look.");
    chat.read(PATH, &source("lib").replace("mul(", "scaleByFactor("), 1..301);
    chat.test_turn("parser");
    assert_eq!((chat.sent("fn lib_step_1("), chat.sent("scaleByFactor")), (1, 1));
    chat.prompt("Go on.");
    chat.idle_steps(20);
    insta::assert_snapshot!(chat.provider.last[2]);
    assert_eq!(chat.sent("parser::rounding ... FAILED"), 1, "a command's output cannot be had again");
}
