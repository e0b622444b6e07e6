//! The state machine, in chosen cases.

use message_queue::Event::*;
use message_queue::{Action, Event, Keeper, Message, Mode, Outcome, Pause, Queue};
use std::time::Duration;

const COMPLETED: Event = TurnEnded(Outcome::Completed);

fn held(id: &str) -> Event {
    Held(Message::new(id, id, 0))
}

fn send(id: &str) -> Action {
    Action::Send(id.into())
}

/// The actions that `events` cause. A `Tick` first moves the clock to the deadline.
fn run(queue: &mut Queue, events: impl IntoIterator<Item = Event>) -> Vec<Action> {
    let mut now = Duration::ZERO;
    let mut actions = Vec::new();
    for event in events {
        if event == Tick {
            now = queue.deadline().expect("a deadline");
        }
        actions.extend(queue.handle(event, now));
    }
    actions
}

fn busy_with_two(keeper: Keeper) -> Queue {
    let mut queue = Queue::new(keeper);
    assert_eq!(run(&mut queue, [TurnStarted, held("a"), held("b")]), []);
    queue
}

#[test]
fn a_session_is_busy_from_the_moment_a_message_passes() {
    let mut queue = Queue::new(Keeper::Caller);
    assert!(!queue.should_hold(Mode::Hold));
    run(&mut queue, [Passed("first".into())]);
    assert!(queue.should_hold(Mode::Hold));
    assert!(!queue.should_hold(Mode::Immediate));
}

#[test]
fn a_message_that_starts_no_turn_does_not_stall_the_queue() {
    let mut queue = busy_with_two(Keeper::Caller);
    assert_eq!(run(&mut queue, [COMPLETED, Arrived("a".into()), Tick]), [send("a"), send("b")]);
}

#[test]
fn a_message_that_is_slow_to_start_its_turn_keeps_it_to_itself() {
    let mut queue = busy_with_two(Keeper::Caller);
    assert_eq!(run(&mut queue, [COMPLETED, Arrived("a".into())]), [send("a")]);
    assert_eq!(queue.handle(Tick, Duration::from_secs(5)), []);
}

#[test]
fn the_prompt_after_a_pause_runs_first() {
    let mut queue = busy_with_two(Keeper::Caller);
    let aborted = TurnEnded(Outcome::Aborted);
    assert_eq!(run(&mut queue, [aborted, COMPLETED]), [Action::Announce(Pause::Aborted)]);
    assert!(!queue.should_hold(Mode::Hold));
    assert_eq!(run(&mut queue, [Passed("fix".into()), COMPLETED, TurnStarted]), []);
    assert_eq!(run(&mut queue, [COMPLETED]), [send("a")]);
}

#[test]
fn a_turn_without_a_prompt_keeps_the_pause_and_a_prompt_behind_it_still_goes_first() {
    let mut queue = busy_with_two(Keeper::Caller);
    run(&mut queue, [TurnEnded(Outcome::Failed)]);
    assert_eq!(run(&mut queue, [TurnStarted, COMPLETED]), []);
    assert_eq!(run(&mut queue, [TurnStarted, held("fix"), COMPLETED]), [send("fix")]);
}

#[test]
fn a_failing_turn_pauses_however_it_ends() {
    let mut queue = busy_with_two(Keeper::Caller);
    assert_eq!(run(&mut queue, [TurnFailing, TurnStarted, COMPLETED]), [Action::Announce(Pause::Failed)]);
}

#[test]
fn an_empty_queue_does_not_pause() {
    let mut queue = Queue::new(Keeper::Caller);
    assert_eq!(run(&mut queue, [TurnStarted, TurnEnded(Outcome::Failed), Restored(vec![])]), []);
    assert_eq!(queue.pause(), None);
}

#[test]
fn a_message_that_never_arrives_pauses_the_queue_and_stays_in_it() {
    let mut queue = busy_with_two(Keeper::Caller);
    let actions = run(&mut queue, [COMPLETED, Tick, Tick, Tick, Tick]);
    assert_eq!(actions, [send("a"), send("a"), send("a"), send("a"), Action::Announce(Pause::Undeliverable)]);
    assert_eq!((queue.waiting().count(), queue.deadline()), (2, None));
    assert_eq!(run(&mut queue, [Resume]), [send("a")]);
}

#[test]
fn released_messages_join_the_running_turn_in_order_and_later_ones_wait() {
    let mut queue = busy_with_two(Keeper::Caller);
    assert_eq!(run(&mut queue, [Release, held("c")]), [send("a")]);
    assert_eq!(run(&mut queue, [Arrived("a".into()), Arrived("b".into())]), [send("b")]);
}

#[test]
fn restored_messages_wait_for_the_user() {
    let mut queue = Queue::new(Keeper::Caller);
    assert_eq!(run(&mut queue, [Restored(vec![Message::new("a", "", 0)]), TurnStarted, COMPLETED]), []);
    assert_eq!(queue.pause(), Some(Pause::Restarted));
    assert_eq!(run(&mut queue, [Resume]), [send("a")]);
}

#[test]
fn a_host_with_its_own_queue_is_only_woken_or_hurried() {
    let mut queue = busy_with_two(Keeper::Host);
    let actions = run(&mut queue, [TurnEnded(Outcome::Aborted), Resume, Release]);
    let promote = Action::Promote(vec!["a".into(), "b".into()]);
    assert_eq!(actions, [Action::Announce(Pause::Aborted), Action::Wake("a".into()), promote]);
    assert_eq!(queue.pause(), Some(Pause::Aborted));
    run(&mut queue, [TurnStarted]);
    assert_eq!(queue.pause(), None);
}

#[test]
fn messages_that_a_finished_host_no_longer_has_are_forgotten() {
    let mut queue = busy_with_two(Keeper::Host);
    run(&mut queue, [COMPLETED, TurnStarted]);
    assert_eq!(queue.waiting().count(), 2);
    assert_eq!(run(&mut queue, [COMPLETED, Tick]), []);
    assert_eq!(queue.unsent().count(), 0);
}
