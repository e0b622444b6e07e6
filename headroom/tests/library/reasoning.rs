//! Signed reasoning is sent only after the exact messages that it was written for.

use std::{collections::HashMap, sync::Arc, time::Duration};

use headroom::{CurrentTurn, OldReasoning, Part};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::simulation::*;

const STRICT: &str = "claude-opus-latest";

/// A chat whose provider checks each thought, which it knows by its length.
struct Strict {
    chat: Chat,
    written_for: HashMap<usize, String>,
    preamble: String,
}

impl Strict {
    fn new(mut chat: Chat) -> Self {
        chat.model.id = STRICT.into();
        Self { chat, written_for: HashMap::new(), preamble: String::new() }
    }

    /// The thoughts in the latest request, and the request without them.
    fn check(&self) -> (usize, String) {
        let (mut thoughts, mut before) = (0, self.preamble.clone());
        for message in &self.chat.provider.last {
            let (thought, said) = message.split_once("</think>").unwrap_or(("", message));
            if !thought.is_empty() && self.chat.model.id == STRICT {
                assert!(
                    self.written_for[&thought.matches("hmm").count()] == before,
                    "a thought follows a change"
                );
                thoughts += 1;
            }
            before += said;
        }
        (thoughts, before)
    }

    fn step(&mut self, mut parts: Vec<Part>) -> usize {
        let words = self.written_for.len() + 1;
        if self.chat.model.id == STRICT {
            parts.insert(0, Part::Reasoning { length: 4 * words as u64, signed: true });
        }
        self.chat.headroom.set_preamble(&self.chat.session, &self.preamble, self.chat.now);
        self.chat.step(parts);
        let (thoughts, sent) = self.check();
        self.written_for.insert(words, sent);
        thoughts
    }

    fn run_tests(&mut self) -> usize {
        let call = self.chat.call_part(
            "bash",
            "cargo test",
            &test_log(&format!("suite_{}", self.written_for.len())),
        );
        self.step(vec![Part::Call(Arc::new(call))])
    }

    /// Returns how many thoughts its first request had.
    fn turn(&mut self) -> usize {
        self.chat.prompt(&format!("Turn {}.", self.written_for.len()));
        let thoughts = self.run_tests();
        self.step(vec![self.chat.write_call("/work/a.rs", &source(&format!("v{}", self.written_for.len())))]);
        self.step(vec![Part::Text("Done.".into())]);
        thoughts
    }
}

#[test]
fn a_needed_rewrite_waits_for_a_prompt_and_takes_all_reasoning_with_it() {
    let mut strict = Strict::new(Chat::new(NO_CACHE));
    assert_eq!([strict.turn(), strict.turn()], [0, 3]);
    strict.chat.prompt("Go on.");
    strict.chat.fill = Some(80);
    assert_eq!(
        [strict.run_tests(), strict.run_tests(), strict.step(vec![Part::Text("Full.".into())])],
        [6, 7, 8]
    );
    assert_eq!((strict.chat.provider.rewrites, strict.chat.sent(MARKER)), (0, 0));
    assert_eq!(strict.turn(), 0);
    assert_eq!((strict.chat.provider.rewrites, strict.check().0), (1, 2));
    assert!(strict.chat.sent(MARKER) >= 4);
}

#[test]
#[cfg_attr(windows, ignore = "Windows cannot delete an open store")]
fn a_restart_and_a_fork_keep_reasoning_but_other_instructions_or_a_lost_store_do_not() {
    let mut strict = Strict::new(Chat::new(NO_CACHE));
    strict.turn();
    strict.chat.restart();
    assert_eq!(strict.turn(), 3);
    strict.chat = strict.chat.fork("fork");
    assert_eq!(strict.turn(), 6);
    strict.preamble = "upgraded".into();
    assert_eq!([strict.turn(), strict.turn()], [0, 3]);
    std::fs::remove_dir_all(&strict.chat.config.store_dir).unwrap();
    strict.chat.restart();
    assert_eq!([strict.turn(), strict.turn()], [0, 3]);
}

#[test]
fn dropped_reasoning_returns_for_a_model_that_needs_it() {
    let mut chat = Chat::with(NO_CACHE, |config| config.policy.old_reasoning = OldReasoning::Drop);
    chat.prompt("Think.");
    chat.step(vec![Part::Reasoning { length: 80, signed: false }, Part::Text("Done.".into())]);
    chat.ask("Go on.");
    assert_eq!(chat.sent("<think>"), 0);
    chat.model.id = "kimi-k3".into();
    chat.ask("And on.");
    assert_eq!(chat.sent("<think>"), 1);
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_thought_follows_a_change(
        actions in prop::collection::vec(0..12u8, 1..14),
        tariff in prop::sample::select(&TARIFFS[..]),
        is_eager: bool,
    ) {
        let mut strict = Strict::new(Chat::with(tariff, |config| if is_eager {
            (config.policy.current_turn, config.policy.old_reasoning) = (CurrentTurn::Trim, OldReasoning::Drop);
        }));
        strict.turn();
        for (number, action) in actions.into_iter().enumerate() {
            let chat = &mut strict.chat;
            match action {
                0 => chat.fill = Some(20),
                1 | 2 => chat.fill = Some(96),
                3 => chat.now += Duration::from_mins(10),
                4 => chat.restart(),
                5 => *chat = chat.fork(&format!("fork{number}")),
                6 => chat.undo(),
                7 => chat.model.id = if chat.model.id == STRICT { "gpt-5" } else { STRICT }.into(),
                8 => strict.preamble.push('+'),
                9 => {
                    chat.config.policy.protected_tools = vec!["bash".into()];
                    chat.restart();
                }
                _ => {
                    chat.prompt("Fold.");
                    let call = chat.call_part("acp_compress", "", "Done");
                    strict.step(vec![Part::Call(Arc::new(call))]);
                    let range = headroom::FoldRange { from: "m1".into(), to: "m1".into(), summary: "It fails.".into() };
                    let _ = strict.chat.headroom.fold(&strict.chat.session, &[range], strict.chat.now);
                    strict.step(vec![Part::Text("Folded.".into())]);
                }
            }
            strict.turn();
        }
    }
}

#[test]
fn a_reply_that_the_host_makes_up_costs_no_reasoning() {
    let mut strict = Strict::new(Chat::new(NO_CACHE));
    strict.turn();
    let shell = strict.chat.call_part("bash", "echo hi", "hi");
    strict.chat.push(headroom::Role::Assistant, vec![Part::Call(Arc::new(shell))]);
    assert_eq!(strict.turn(), 3);
}
