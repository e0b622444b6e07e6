//! When a recommendation is given, whatever the order of events.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use smart_questions::{Countdowns, MAX_OPEN_REQUESTS, Origin, Phase, Selection};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(30);
const LIMIT: u32 = 2;

/// Each session with its conversation. Request `n` belongs to session `n % 3`.
const SESSIONS: [(&str, &str); 3] = [("main", "main"), ("subagent", "main"), ("other", "other")];

fn ask(countdowns: &mut Countdowns, request: usize, now: Duration) -> Option<Phase> {
    let (session, conversation) = SESSIONS[request % 3];
    let origin = Origin { conversation: conversation.into(), ..Origin::root(session) };
    countdowns.ask(&request.to_string(), origin, Selection(Vec::new()), now)
}

fn expire(countdowns: &mut Countdowns, now: Duration) -> Vec<usize> {
    countdowns.expire(now).iter().flat_map(|request| request.id.parse()).collect()
}

#[test]
fn a_zero_timeout_is_due_at_once_and_a_huge_one_does_not_overflow() {
    for (timeout, due) in [(Duration::ZERO, vec![0]), (Duration::MAX, vec![])] {
        let mut countdowns = Countdowns::new(timeout, LIMIT);
        ask(&mut countdowns, 0, TIMEOUT);
        assert_eq!(expire(&mut countdowns, TIMEOUT), due);
    }
}

#[test]
fn the_limit_covers_subagents_and_lifts_when_the_user_speaks() {
    let mut countdowns = Countdowns::new(Duration::ZERO, LIMIT);
    for request in [0, 1, 2, 3] {
        ask(&mut countdowns, request, Duration::ZERO);
    }
    assert_eq!(expire(&mut countdowns, TIMEOUT), [0, 1, 2]);
    assert_eq!(ask(&mut countdowns, 4, TIMEOUT), Some(Phase::OverLimit));
    countdowns.user_spoke("main");
    ask(&mut countdowns, 6, TIMEOUT);
    assert_eq!(expire(&mut countdowns, TIMEOUT), [6]);
}

#[test]
fn a_failure_is_reported_once_and_not_retried() {
    let mut countdowns = Countdowns::new(TIMEOUT, LIMIT);
    ask(&mut countdowns, 0, Duration::ZERO);
    assert!(!countdowns.fail("0"));
    assert_eq!(expire(&mut countdowns, TIMEOUT), [0]);
    assert_eq!([countdowns.fail("0"), countdowns.fail("0")], [true, false]);
    assert_eq!(countdowns.next_deadline(), None);
}

#[test]
fn requests_that_are_never_closed_do_not_pile_up() {
    let mut countdowns = Countdowns::new(TIMEOUT, u32::MAX);
    for request in 0..MAX_OPEN_REQUESTS * 2 {
        ask(&mut countdowns, request * 3, Duration::ZERO);
    }
    assert_eq!(countdowns.open_in("main").count(), MAX_OPEN_REQUESTS);
}

#[derive(Clone, Debug)]
enum Event {
    Ask(usize),
    Close(usize),
    Fail(usize),
    Key(&'static str),
    Idle(&'static str),
    Spoke(&'static str),
    /// Time passes, and the timer may be late.
    Wait(u64),
    Timer,
}

/// Events drawn from so few requests that they repeat, go missing and come out of order.
fn events() -> impl Strategy<Value = Vec<Event>> {
    let session = || (0..3usize).prop_map(|index| SESSIONS[index].0);
    let event = prop_oneof![
        5 => (0..12usize).prop_map(Event::Ask),
        1 => (0..12usize).prop_map(Event::Close),
        1 => (0..12usize).prop_map(Event::Fail),
        1 => session().prop_map(Event::Key),
        1 => session().prop_map(Event::Idle),
        1 => session().prop_map(Event::Spoke),
        4 => prop_oneof![Just(15), 0..40u64].prop_map(Event::Wait),
        4 => Just(Event::Timer),
    ];
    prop::collection::vec(event, 0..80)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Exactly the requests that nothing cancelled are answered: once, not early, and within the limit.
    #[test]
    fn answers_are_exact_in_any_order_of_events(events in events()) {
        let mut countdowns = Countdowns::new(TIMEOUT, LIMIT);
        let mut now = Duration::ZERO;
        let mut seen = HashSet::new();
        let mut owed: Vec<(usize, Duration)> = Vec::new();
        let mut in_a_row: HashMap<&str, u32> = HashMap::new();
        for event in events {
            match event {
                Event::Ask(request) => {
                    let phase = ask(&mut countdowns, request, now);
                    prop_assert_eq!(phase.is_some(), seen.insert(request));
                    let conversation = SESSIONS[request % 3].1;
                    let running = owed.iter().filter(|(other, _)| SESSIONS[other % 3].1 == conversation).count();
                    if phase.is_some() && in_a_row.get(conversation).unwrap_or(&0) + (running as u32) < LIMIT {
                        owed.push((request, now + TIMEOUT));
                    }
                }
                Event::Close(request) => {
                    countdowns.close(&request.to_string());
                    seen.insert(request);
                    owed.retain(|(other, _)| *other != request);
                }
                Event::Fail(request) => _ = countdowns.fail(&request.to_string()),
                Event::Key(session) => {
                    countdowns.interrupt(session);
                    owed.retain(|(request, _)| !<[&str; 2]>::from(SESSIONS[request % 3]).contains(&session));
                }
                Event::Idle(session) => {
                    countdowns.close_session(session);
                    owed.retain(|(request, _)| SESSIONS[request % 3].0 != session);
                }
                Event::Spoke(session) => {
                    countdowns.user_spoke(session);
                    in_a_row.remove(session);
                }
                Event::Wait(seconds) => now += Duration::from_secs(seconds),
                Event::Timer => {
                    let due: Vec<_> = owed.extract_if(.., |(_, at)| *at <= now).map(|(request, _)| request).collect();
                    prop_assert_eq!(&expire(&mut countdowns, now), &due);
                    for request in due {
                        let count = in_a_row.entry(SESSIONS[request % 3].1).or_default();
                        *count += 1;
                        prop_assert!(*count <= LIMIT);
                    }
                }
            }
            prop_assert_eq!(countdowns.next_deadline(), owed.iter().map(|(_, at)| *at).min());
        }
    }
}
