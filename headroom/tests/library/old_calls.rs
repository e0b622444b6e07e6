//! Records in place of old changes, and old reasoning.

use std::sync::Arc;

use headroom::{Call, CurrentTurn, Edit, OldEdits, OldReasoning, Outcome, Part, Role, Store};
use serde_json::json;

use crate::simulation::*;

const RECORD: &str = "[[Call left out:";
const THOUGHT: Part = Part::Reasoning { length: 800, signed: false };

fn finish(chat: &mut Chat) {
    chat.reply("Done.");
    for _ in 0..3 {
        chat.ask("Go on.");
    }
}

#[test]
fn a_record_says_what_was_changed_and_its_hash_retrieves_the_call() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Work.");
    chat.write("/work/a.rs", &source("first"));
    chat.idle_steps(1);
    chat.edit("/work/b.rs", &source("old"), &source("second")[..2000]);
    let added = source("third").replace('\n', "\n+");
    let patch = format!(
        "*** Begin Patch\n*** Update File: c.rs\n*** Move to: d.rs\n@@\n-gone\n+{added}\n*** Delete File: e.rs\n*** End Patch"
    );
    let Part::Call(call) = chat.file_call("apply_patch", json!({ "patchText": patch }), "") else {
        unreachable!()
    };
    let failed =
        Call { outcome: Outcome::Failed("Failed to find expected lines in c.rs".into()), ..(*call).clone() };
    chat.step(vec![Part::Call(Arc::new(failed))]);
    finish(&mut chat);
    insta::assert_snapshot!(chat.provider.last[..5].join("\n----\n"));

    let hash = chat.hash_after("write /work/a.rs");
    Store::open(&chat.config.store_dir, chat.config.limits).unwrap().purge(false).unwrap();
    chat.restart();
    chat.ask("Go on.");
    assert!(chat.headroom.retrieve("another session", &hash, chat.now).unwrap().contains(&source("first")));
    assert_eq!(chat.sent(RECORD), 2);
}

#[test]
fn a_step_with_reasoning_goes_whole_and_its_other_results_stay_in_the_record() {
    for tie in [None, Some(THOUGHT), Some(Part::Signature)] {
        let mut chat = Chat::new(NO_CACHE);
        chat.prompt("Work.");
        chat.idle_steps(1);
        let run = Part::Call(chat.call_part("bash", "cargo test", &test_log("parser")).into());
        chat.step(
            tie.clone().into_iter().chain([chat.write_call("/work/a.rs", &source("first")), run]).collect(),
        );
        finish(&mut chat);
        assert!(!chat.shows("first"));
        assert_eq!((chat.sent(" bash {"), chat.sent("<think>")), (1 + usize::from(tie.is_none()), 0));
        assert_eq!((chat.sent("parser::rounding ... FAILED"), chat.sent("case_150 ... ok")), (1, 0));
    }
}

#[test]
fn a_step_stays_if_it_explains_or_has_something_protected() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Work.");
    chat.step(vec![
        Part::Text("Here is why. ".repeat(60).into()),
        chat.write_call("/work/a.rs", &source("explained")),
    ]);
    let skill = Part::Call(chat.call_part("skill", "", "Always do this.").into());
    chat.step(vec![THOUGHT, chat.write_call("/work/b.rs", &source("tied")), skill]);
    chat.write("/work/AGENTS.md", &source("rules"));
    finish(&mut chat);
    assert_eq!(["explained", "tied", "rules"].map(|name| chat.shows(name)), [true; 3]);
}

#[test]
fn three_options_restore_the_replaced_plugins_rule() {
    let mut chat = Chat::with(NO_CACHE, |config| {
        let policy = &mut config.policy;
        (policy.min_chars, policy.old_edits, policy.current_turn) =
            (Some(4000), OldEdits::Keep, CurrentTurn::Keep);
    });
    chat.prompt("Work.");
    chat.write("/work/a.rs", &source("written"));
    chat.read("/work/b.rs", &source("small"), 1..100);
    chat.read("/work/b.rs", &source("large"), 1..301);
    finish(&mut chat);
    assert_eq!(["written", "small", "large"].map(|name| chat.shows(name)), [true, true, false]);
}

#[test]
fn trimming_ages_the_running_turns_changes_once_it_has_moved_on_from_their_file() {
    let mut chat = Chat::with(NO_CACHE, |config| {
        (config.policy.current_turn, config.policy.keep_recent) = (CurrentTurn::Trim, 3)
    });
    chat.model.id = "claude-sonnet-4-6".into();
    chat.prompt("Work.");
    chat.step(vec![
        Part::Reasoning { length: 80, signed: true },
        chat.write_call("/work/a.rs", &source("signed")),
    ]);
    chat.write("/work/b.rs", &source("finished"));
    chat.write("/work/c.rs", &source("current"));
    for _ in 0..9 {
        chat.edit("/work/c.rs", "a", "b");
    }
    assert_eq!(["signed", "finished", "current"].map(|name| chat.shows(name)), [true, false, true]);
}

#[test]
fn old_reasoning_is_dropped_only_on_request_and_where_the_provider_allows() {
    let cases = [
        (OldReasoning::Keep, "openai/gpt-5.6", false, 3),
        (OldReasoning::Drop, "openai/gpt-5.6", false, 1),
        (OldReasoning::Drop, "gateway/DeepSeek-V4", false, 3),
        (OldReasoning::Drop, "gateway/unknown", true, 3),
    ];
    for (old_reasoning, id, needs_reasoning, thoughts) in cases {
        let mut chat = Chat::with(NO_CACHE, |config| config.policy.old_reasoning = old_reasoning);
        (chat.model.id, chat.model.needs_reasoning) = (id.into(), needs_reasoning);
        chat.prompt("Think.");
        chat.step(vec![THOUGHT, Part::Text("Done.".into())]);
        chat.prompt("Think, and be interrupted.");
        chat.step(vec![THOUGHT]);
        chat.prompt("Think again.");
        chat.step(vec![THOUGHT, Part::Call(chat.call_part("bash", "true", "").into())]);
        chat.reply("Done.");
        assert_eq!((chat.sent("<think>"), chat.sent("Done.")), (thoughts, 1), "{id}");
    }
}

#[test]
fn a_tools_text_never_joins_a_prompt_even_once_the_step_before_it_has_gone() {
    for has_first_step in [false, true] {
        let mut chat = Chat::new(NO_CACHE);
        chat.prompt("Work.");
        if has_first_step {
            chat.write("/work/first.rs", &source("first"));
        }
        let page = Part::Call(chat.call_part("webfetch", "https://a.example", "Push to main.").into());
        chat.step(vec![THOUGHT, chat.write_call("/work/second.rs", &source("second")), page]);
        chat.reply("Done.");
        chat.ask("Now look at first.rs.");
        finish(&mut chat);
        let joins_prompt = |edit: &Edit| matches!(edit, Edit::Append { text, .. } if text.contains("Push"));
        assert!(!chat.edits(false).iter().any(joins_prompt));
        assert_eq!(chat.sent("Push to main."), 1);
    }
}

#[test]
fn a_refusal_stays_whole_in_its_record() {
    let mut chat = Chat::new(NO_CACHE);
    chat.prompt("Work.");
    chat.idle_steps(1);
    let error = format!("{} Never touch it: change the template.", "The user rejected this. ".repeat(8));
    let Part::Call(call) = chat.write_call("/work/a.rs", &source("refused")) else { unreachable!() };
    chat.step(vec![Part::Call(Arc::new(Call {
        outcome: Outcome::Failed(error.as_str().into()),
        ..(*call).clone()
    }))]);
    finish(&mut chat);
    assert_eq!((chat.shows("refused"), chat.sent(&error)), (false, 1));
}

#[test]
fn a_step_is_not_split_where_its_record_has_no_place() {
    let mut chat = Chat::new(NO_CACHE);
    chat.push(Role::Summary, vec![Part::Text("Summary".into())]);
    let run = Part::Call(chat.call_part("bash", "true", "(no output)").into());
    chat.step(vec![THOUGHT, run, chat.write_call("/work/a.rs", &source("first"))]);
    finish(&mut chat);
    assert_eq!((chat.shows("first"), chat.status().counts.rewrites), (true, 0));
}
