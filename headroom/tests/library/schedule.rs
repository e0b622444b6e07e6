use std::time::Duration;

use headroom::{Compaction, CurrentTurn, Hold, Part, Prices, Schedule};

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
fn a_cache_lasts_from_the_end_of_an_outage() {
    let mut chat = waiting(FREE_READS);
    chat.outage = Some(Duration::from_mins(20));
    chat.ask("Wait.");
    chat.ask("Go on.");
    assert_eq!(chat.provider.rewrites, 0);
    chat.now += Duration::from_mins(6);
    chat.ask("Go on.");
    assert_eq!(chat.provider.rewrites, 1, "the outage must not pass for a long-lived cache");
}

#[test]
fn drafting_ahead_changes_no_request_and_stores_nothing_that_was_undone() {
    let [mut plain, mut ahead] = [(); 2].map(|()| Chat::new(BREAKPOINT));
    for name in ["parser", "lexer", "undone", "linker", "loader"] {
        for chat in [&mut plain, &mut ahead] {
            chat.test_turn(name);
            if name == "undone" {
                chat.undo();
                chat.headroom.mark_undone(&chat.session);
            }
        }
        ahead.headroom.draft_ahead(&ahead.session, ahead.now);
        assert_eq!(plain.provider.last, ahead.provider.last);
        let is_stored =
            [&mut plain, &mut ahead].map(|chat| !chat.headroom.search(name, 1).unwrap().is_empty());
        assert_eq!(is_stored, [false, name != "undone"]);
    }
    assert!(ahead.sent(MARKER) > 0);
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
    assert!(prefix >= 11 && breakpoints + 3 <= prefix, "{prefix} and {breakpoints}");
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
fn each_tier_reminds_once_and_rearms_below_itself_but_forces_no_rewrite() {
    let mut chat = waiting(FREE_READS);
    let reminders = [44, 45, 74, 75, 96, 30, 50].map(|percent| {
        fill_to(&mut chat, percent);
        chat.sent(REMINDER)
    });
    assert_eq!((reminders, chat.provider.rewrites), ([0, 1, 1, 2, 2, 2, 3], 0));
}

/// One turn of test runs, until the host would compact or 60 have run. Returns how many did.
fn run_until_compaction(chat: &mut Chat) -> usize {
    chat.model.window = 100_000;
    chat.model.compaction = Some(Compaction { at_tokens: 85_000, keeps_tokens: 15_000, is_cached: true });
    chat.prompt("Test everything.");
    const RUN_TOKENS: u64 = 3000;
    let context = |chat: &mut Chat| chat.headroom.headline(&chat.session, chat.now).context;
    let run = |number: &usize| {
        let is_whole = context(chat) + RUN_TOKENS < 75_000 && chat.provider.rewrites == 0;
        chat.call("bash", "cargo test", &test_log(&format!("suite_{number}")));
        assert!(!is_whole || chat.sent(MARKER) == 0, "the running turn lost something below 75%");
        context(chat) < 85_000
    };
    (0..60).take_while(run).count()
}

#[test]
fn a_running_turn_loses_its_older_results_only_to_avert_a_compaction() {
    let mut chat = Chat::new(FREE_READS);
    assert_eq!(run_until_compaction(&mut chat), 60);
    assert!(chat.provider.rewrites <= 3, "{} rewrites", chat.provider.rewrites);
    assert_eq!(chat.sent("case_150 ... ok") + chat.sent(MARKER), 59);
    assert!(chat.sent("case_150 ... ok") >= 10, "the newest stay");

    let mut kept = Chat::with(FREE_READS, |config| config.policy.current_turn = CurrentTurn::Keep);
    let mut signed = Chat::new(FREE_READS);
    signed.model.id = "anthropic/claude-opus-5-1".into();
    signed.prompt("Think.");
    signed.step(vec![Part::Reasoning { length: 80, signed: true }, Part::Text("Done.".into())]);
    for chat in [&mut kept, &mut signed] {
        assert!(run_until_compaction(chat) < 30);
        assert_eq!(chat.sent(MARKER), 0);
    }
}

#[test]
fn results_are_shortened_from_800_characters_unless_the_user_says_otherwise() {
    let log: String = "請求已經處理完畢\n".repeat(500);
    for (min_chars, expected) in [(None, 3), (Some(4000), 1)] {
        let mut chat = Chat::with(NO_CACHE, |config| config.policy.min_chars = min_chars);
        chat.prompt("Test.");
        for chars in [799, 800, 3999, 4000] {
            chat.call("bash", "", &String::from_iter(log.chars().take(chars)));
        }
        chat.ask("Go on.");
        assert_eq!(chat.sent(MARKER), expected);
    }
}

#[test]
fn each_model_is_assumed_to_have_its_own_cache_lifetime() {
    let cases = [
        ("anthropic/claude-opus-4-6", None, 5),
        ("anthropic/claude-opus-4-6", Some(Duration::from_hours(1)), 60),
        ("openai/gpt-5.6", None, 60),
        ("openai/gpt-5.4", Some(Duration::from_hours(24)), 24 * 60),
        ("deepseek/deepseek-v4-pro", None, 12 * 60),
    ];
    for (id, set_by_host, minutes) in cases {
        let rewrites = [minutes - 1, minutes + 1].map(|pause| {
            let mut chat = Chat::new(FREE_READS);
            (chat.model.id, chat.model.cache_lifetime) = (id.into(), set_by_host);
            chat.ask(&"A long brief. ".repeat(2000));
            chat.test_turn("parser");
            chat.now += Duration::from_mins(pause);
            chat.ask("Go on.");
            chat.provider.rewrites
        });
        assert_eq!(rewrites, [0, 1], "{id}");
    }
}

#[test]
fn a_free_model_that_reports_no_hits_may_still_have_a_cache() {
    let mut chat = Chat::new(NO_CACHE);
    chat.model.prices.clear();
    chat.prompt("Test.");
    chat.call("bash", "cargo test", &test_log("parser"));
    chat.step(vec![Part::Text("A long answer. ".repeat(4000).into())]);
    chat.idle_steps(1);
    chat.ask("Go on.");
    assert_eq!(chat.status().counts.hold, Some(Hold::WarmCache));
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
