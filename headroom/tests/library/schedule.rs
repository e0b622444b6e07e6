use std::time::Duration;

use headroom::{Hold, Part, Prices, Schedule};

use crate::simulation::*;

const REMINDER: &str = "acp_compress";
/// Reads so cheap that price alone never calls for a rewrite.
pub const FREE_READS: Tariff = Tariff { read: 0.0001, ..BREAKPOINT };

/// A chat with one result pending.
fn waiting(tariff: Tariff) -> Chat {
    let mut chat = Chat::new(tariff);
    chat.ask(&"A long brief. ".repeat(2000));
    chat.test_turn("parser");
    chat.ask("Go on.");
    let counts = chat.status().counts;
    assert_eq!((chat.sent(MARKER), counts.pending, counts.hold), (0, 1, Some(Hold::WarmCache)));
    chat
}

fn fill_to(chat: &mut Chat, percent: u64) {
    chat.fill = Some(percent);
    chat.ask("Fill.");
    chat.ask("Go on.");
}

#[test]
fn a_cold_cache_is_rewritten_at_once() {
    let chills: [fn(&mut Chat); 3] = [
        |chat| chat.now += Duration::from_mins(6),
        |chat| chat.model.id = "another".into(),
        |chat| drop(chat.compact(2)),
    ];
    for chill in chills {
        let mut chat = waiting(FREE_READS);
        chill(&mut chat);
        chat.ask("Go on.");
        assert_eq!(chat.sent(MARKER), 1);
    }
}

#[test]
fn a_provider_that_reports_no_cache_is_rewritten_at_once() {
    let mut chat = Chat::new(Tariff { lifetime: Duration::ZERO, ..FREE_READS });
    chat.test_turn("parser");
    chat.ask("Go on.");
    assert_eq!(chat.sent(MARKER), 1);
}

#[test]
fn a_restart_or_a_fork_does_not_make_the_cache_cold() {
    let mut chat = waiting(FREE_READS);
    let mut fork = chat.fork("fork");
    chat.restart();
    for chat in [&mut chat, &mut fork] {
        chat.ask("Go on.");
        assert_eq!(chat.provider.rewrites, 0);
    }
}

#[test]
fn a_cache_that_outlives_a_break_is_trusted_over_the_next() {
    let mut chat = Chat::new(Tariff { lifetime: Duration::from_hours(1), ..FREE_READS });
    chat.ask(&"A long brief. ".repeat(2000));
    for name in ["parser", "lexer"] {
        chat.now += Duration::from_mins(20);
        chat.test_turn(name);
    }
    assert_eq!(chat.provider.rewrites, 0);
}

#[test]
fn a_provider_that_turns_out_to_use_breakpoints_is_rewritten_less() {
    let [prefix, breakpoints] = [None, Some(12)].map(|lookback| {
        let mut chat = Chat::new(Tariff { lookback, ..PREFIX });
        Shape::new(14, 2, 6).play(&mut chat);
        chat.provider.rewrites
    });
    assert!(prefix >= 11 && breakpoints <= 8, "{prefix} and {breakpoints}");
}

#[test]
fn a_rewrite_that_leaves_a_dear_tier_is_made_at_once() {
    let mut chat = waiting(Tariff { read: 0.005, ..BREAKPOINT });
    let (base, above_tokens) = (chat.model.prices[0], chat.status().context - 100);
    chat.model.prices.push(Prices { above_tokens, cache_read: 3.0, ..base });
    chat.ask("Go on.");
    assert_eq!(chat.sent(MARKER), 1);
}

#[test]
fn always_rewrites_at_every_prompt() {
    let mut chat = Chat::with(FREE_READS, |config| config.policy.schedule = Schedule::Always);
    Shape::new(5, 1, 1).play(&mut chat);
    assert_eq!(chat.provider.rewrites, 4);
}

#[test]
fn each_tier_rewrites_and_reminds_once_and_rearms_below_itself() {
    let mut chat = waiting(FREE_READS);
    let mut after = |name: &str, percent| {
        chat.test_turn(name);
        fill_to(&mut chat, percent);
        (chat.provider.rewrites, chat.sent(REMINDER))
    };
    assert_eq!(after("a", 44), (0, 0));
    assert_eq!(after("b", 45), (1, 1));
    assert_eq!(after("c", 74), (1, 1));
    assert_eq!(after("d", 75), (2, 2));
    assert_eq!(after("e", 96), (2, 2));
    assert_eq!(after("f", 30), (2, 2));
    assert_eq!(after("g", 50), (3, 3));
}

#[test]
fn pressure_lowers_the_threshold_unless_the_user_set_it() {
    for (min_chars, expected) in [(None, [0, 1, 2]), (Some(4000), [0, 0, 0])] {
        let mut chat = Chat::with(PREFIX, |config| config.policy.min_chars = min_chars);
        chat.prompt("Test.");
        for size in [2100, 900, 700] {
            chat.call("bash", "cargo test", &test_log("parser")[..size]);
        }
        let shortened = [10, 50, 80].map(|percent| {
            fill_to(&mut chat, percent);
            chat.sent(MARKER)
        });
        assert_eq!(shortened, expected);
    }
}

#[test]
fn signed_reasoning_outranks_everything_below_75_percent() {
    for (model, is_spared) in [("anthropic/claude-opus-5-1", true), ("anthropic/claude-opus-4-6", false)] {
        let mut chat = Chat::with(NO_CACHE, |config| config.policy.schedule = Schedule::Always);
        chat.model.id = model.into();
        chat.prompt("Test.");
        chat.call("bash", "cargo test", &test_log("parser"));
        chat.step(vec![Part::Reasoning { length: 80, signed: true }, Part::Text("It fails.".into())]);
        chat.now += Duration::from_hours(1);
        fill_to(&mut chat, 74);
        assert_eq!(chat.provider.rewrites == 0, is_spared);
        assert_eq!(chat.status().counts.hold == Some(Hold::SignedReasoning), is_spared);
        assert_eq!(
            chat.fold(&[("m2", "m3", "Filled.")]).is_err_and(|e| e.to_string().contains("signed")),
            is_spared
        );
        fill_to(&mut chat, 75);
        assert_eq!(chat.status().counts.shortened, 1);
    }
}
