use std::time::Duration;

use headroom::{CurrentTurn, Reference};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::simulation::*;

#[derive(Clone, Debug)]
enum Action {
    Turn(u8),
    Work(u8),
    Fold(usize, usize),
    Fill(u64),
    Break,
    Restart,
    Fork,
    Undo,
    Compact,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        5 => (0..3u8).prop_map(Action::Turn),
        5 => (0..3u8).prop_map(Action::Work),
        2 => (1..5usize, 0..3usize).prop_map(|(from, more)| Action::Fold(from, from + more)),
        2 => (1..99u64).prop_map(Action::Fill),
        1 => Just(Action::Break),
        2 => Just(Action::Restart),
        1 => Just(Action::Fork),
        1 => Just(Action::Undo),
        1 => Just(Action::Compact),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn only_recorded_rewrites_change_a_prefix_and_every_marker_resolves(
        actions in prop::collection::vec(action(), 1..20),
        tariff in prop::sample::select(&TARIFFS[..]),
        trims: bool,
    ) {
        let mut chat = Chat::with(tariff, |config| {
            config.policy.current_turn = if trims { CurrentTurn::Trim } else { CurrentTurn::Auto };
            config.policy.keep_recent = 0;
        });
        chat.test_turn("first");
        for (number, action) in actions.into_iter().enumerate() {
            let (changes, mut recorded) = (chat.provider.rewrites, chat.status().counts.rewrites);
            match action {
                Action::Turn(name) => chat.test_turn(&format!("suite_{name}")),
                Action::Work(file) => {
                    let path = format!("/work/src/part_{file}.rs");
                    chat.prompt("Work.");
                    chat.read(&path, &source("part"), 1..200);
                    chat.write(&path, &source("new"));
                    chat.reply("Done.");
                }
                Action::Fold(from, to) => drop(chat.fold(&[(&format!("m{from}"), &format!("m{to}"), "They fail on rounding.")])),
                Action::Fill(percent) => chat.fill = Some(percent),
                Action::Break => chat.now += Duration::from_mins(10),
                Action::Restart => chat.restart(),
                Action::Fork => (chat, recorded) = (chat.fork(&format!("fork{number}")), 0),
                Action::Undo | Action::Compact => {
                    match action {
                        Action::Undo => chat.undo(),
                        _ => drop(chat.compact(chat.history.len().div_ceil(2))),
                    }
                    chat.provider.last.clear();
                }
            }
            chat.ask(&format!("Step {number}."));
            prop_assert!((chat.provider.rewrites - changes) as u64 <= chat.status().counts.rewrites - recorded);
            for rest in chat.provider.last.iter().flat_map(|text| text.split(MARKER).skip(1)) {
                let reference: Reference = rest[..16].parse().unwrap();
                prop_assert!(chat.headroom.retrieve("stranger", &reference, chat.now).is_ok());
            }
        }
    }
}
