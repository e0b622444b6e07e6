use std::time::Duration;

use headroom::{CurrentTurn, Policy, Schedule};

use crate::simulation::*;

/// What is never sent cannot be calibrated on, so judging its saving takes a real tokenizer.
fn only_rewrites() -> Policy {
    Policy { lean_results: false, ..Policy::default() }
}

#[test]
fn wherever_a_conversation_ends_it_has_cost_at_most_3_percent_more() {
    for tariff in TARIFFS {
        for shape in [Shape::new(10, 3, 3), Shape::new(12, 1, 3), Shape::new(8, 1, 10), Shape::new(12, 1, 0)]
        {
            let (_, shares, _) = shape.compare(tariff, Policy::default());
            assert!(shares.iter().all(|share| *share <= 1.03), "{} {shape:?}: {shares:?}", tariff.name);
        }
    }
}

#[test]
fn a_long_conversation_costs_far_less_and_the_ledger_says_how_much() {
    for (tariff, most) in [(PREFIX, 0.45), (BREAKPOINT, 0.58), (CHEAP_READS, 0.87), (NO_CACHE, 0.33)] {
        for break_every in [None, Some(4)] {
            let (shape, tariff) =
                (Shape { break_every, ..Shape::new(15, 3, 3) }, Tariff { tokenizer: o200k, ..tariff });
            let (mut chat, shares, saved) = shape.compare(tariff, Policy::default());
            assert!(shares[14] <= most, "{} {break_every:?}: {}", tariff.name, shares[14]);
            let saving = chat.status().net_saving;
            assert!(
                (saving.tokens as f64 / saved - 1.0).abs() < 0.1,
                "{}: {saving:?}, not {saved}",
                tariff.name
            );
            let dollars = saving.tokens as f64 * DOLLARS_PER_MILLION / 1e6;
            assert!((saving.dollars.unwrap() - dollars).abs() < 1e-4);
        }
    }
}

#[test]
fn the_ledger_admits_a_loss() {
    let always = Policy { schedule: Schedule::Always, ..only_rewrites() };
    let (mut chat, _, saved) = Shape::new(12, 1, 10).compare(CHEAP_READS, always);
    assert!(saved < 0.0);
    assert!((chat.status().net_saving.tokens as f64 / saved - 1.0).abs() < 0.1);
}

#[test]
fn usage_that_arrives_late_gives_the_same_figures() {
    let [prompt, late] = [false, true].map(|lags| {
        let mut chat = Chat::new(BREAKPOINT);
        chat.lags = lags;
        Shape::new(6, 3, 3).play(&mut chat);
        chat.status()
    });
    assert_eq!(prompt, late);
}

#[test]
fn our_prompt_and_the_steps_spent_on_retrieval_count_against_the_saving() {
    let mut chat = Chat::new(NO_CACHE);
    chat.headroom.count_prompt(&"word ".repeat(400));
    chat.ask("Hello.");
    assert_eq!(chat.status().net_saving.tokens, -400);

    chat.prompt("Fetch it.");
    chat.call("headroom_retrieve", "", &test_log("parser"));
    let (saved, bill) = (chat.status().net_saving.tokens, chat.provider.bill);
    chat.reply("Here it is.");
    assert!((saved - chat.status().net_saving.tokens) as f64 >= chat.provider.bill - bill);
}

#[test]
fn trimming_pays_in_one_long_turn_and_the_status_predicts_it() {
    let (shape, tariff) = (Shape::new(1, 33, 33), Tariff { tokenizer: o200k, ..BREAKPOINT });
    let (mut trimmed, shares, saved) =
        shape.compare(tariff, Policy { current_turn: CurrentTurn::Trim, ..Policy::default() });
    assert!(shares[0] < 0.7, "{shares:?}");
    let estimated = trimmed.status().net_saving.tokens as f64;
    assert!((estimated / saved - 1.0).abs() < 0.1, "{estimated}, not {saved}");
    assert_eq!(trimmed.status().trim_would_save, None);

    let (mut kept, _, saved_by_layout) = shape.compare(tariff, Policy::default());
    assert_eq!(kept.provider.rewrites, 0);
    let estimated = kept.status().net_saving.tokens as f64;
    assert!((estimated / saved_by_layout - 1.0).abs() < 0.2, "{estimated}, not {saved_by_layout}");
    let saved = saved - saved_by_layout;
    let predicted = kept.status().trim_would_save.unwrap().tokens as f64;
    assert!((predicted / saved - 1.0).abs() < 0.1, "{predicted}, not {saved}");
}

#[test]
fn a_rewrite_of_a_cache_that_was_only_thought_cold_counts_as_a_loss() {
    let tariff = Tariff { lifetime: Duration::from_hours(1), ..BREAKPOINT };
    let [mut chat, bare] = [Chat::new(tariff), Chat::bare(tariff)].map(|mut chat| {
        chat.ask(&"A long brief. ".repeat(10_000));
        chat.test_turn("parser");
        chat.prompt("Wait.");
        chat.idle_steps(8);
        chat.now += Duration::from_mins(10);
        chat.ask("Go on.");
        chat
    });
    let saved = bare.provider.bill - chat.provider.bill;
    let estimated = chat.status().net_saving.tokens as f64;
    assert!(saved < 0.0 && (estimated / saved - 1.0).abs() < 0.1, "{estimated}, not {saved}");
}
