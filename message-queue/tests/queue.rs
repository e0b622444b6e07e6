//! The state machine, in chosen cases.

use message_queue::Event::{
    Added, Arrived, Held, Moved, Passed, Release, Restored, Resume, Tick, TurnEnded, TurnStarted,
};
use message_queue::{Action, Event, Message, Mode, Outcome, Pause, Queue};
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

fn busy_with_two() -> Queue {
    let mut queue = Queue::new();
    assert_eq!(run(&mut queue, [TurnStarted, held("a"), held("b")]), []);
    queue
}

#[test]
fn a_session_is_busy_from_the_moment_a_message_passes() {
    let mut queue = Queue::new();
    assert!(!queue.should_hold(Mode::Hold));
    run(&mut queue, [Passed("first".into())]);
    assert!(queue.should_hold(Mode::Hold));
    assert!(!queue.should_hold(Mode::Immediate));
}

#[test]
fn a_message_that_starts_no_turn_does_not_stall_the_queue() {
    let mut queue = busy_with_two();
    assert_eq!(run(&mut queue, [COMPLETED, Arrived("a".into()), Tick]), [send("a"), send("b")]);
}

#[test]
fn a_message_that_is_slow_to_start_its_turn_keeps_it_to_itself() {
    let mut queue = busy_with_two();
    assert_eq!(run(&mut queue, [COMPLETED, Arrived("a".into())]), [send("a")]);
    assert_eq!(queue.handle(Tick, Duration::from_secs(5)), []);
}

#[test]
fn the_prompt_after_a_pause_runs_first() {
    let mut queue = busy_with_two();
    let aborted = TurnEnded(Outcome::Aborted);
    assert_eq!(run(&mut queue, [aborted, COMPLETED]), [Action::Announce(Pause::Aborted)]);
    assert!(!queue.should_hold(Mode::Hold));
    assert_eq!(run(&mut queue, [Passed("fix".into()), COMPLETED, TurnStarted]), []);
    assert_eq!(run(&mut queue, [COMPLETED]), [send("a")]);
}

#[test]
fn a_turn_without_a_prompt_keeps_the_pause_and_a_prompt_behind_it_still_goes_first() {
    let mut queue = busy_with_two();
    run(&mut queue, [TurnEnded(Outcome::Failed)]);
    assert_eq!(run(&mut queue, [TurnStarted, COMPLETED]), []);
    assert_eq!(run(&mut queue, [TurnStarted, held("fix"), COMPLETED]), [send("fix")]);
}

#[test]
fn an_empty_queue_does_not_pause() {
    let mut queue = Queue::new();
    assert_eq!(run(&mut queue, [TurnStarted, TurnEnded(Outcome::Failed), Restored(vec![])]), []);
    assert_eq!(queue.pause(), None);
}

#[test]
fn a_message_that_never_arrives_pauses_the_queue_and_stays_in_it() {
    let mut queue = busy_with_two();
    let actions = run(&mut queue, [COMPLETED, Tick, Tick, Tick, Tick]);
    assert_eq!(actions, [send("a"), send("a"), send("a"), send("a"), Action::Announce(Pause::Undeliverable)]);
    assert_eq!((queue.waiting().count(), queue.deadline()), (2, None));
    assert_eq!(run(&mut queue, [Resume]), [send("a")]);
}

#[test]
fn released_messages_join_the_running_turn_in_order_and_later_ones_wait() {
    let mut queue = busy_with_two();
    assert_eq!(run(&mut queue, [Release(vec!["a".into(), "b".into()]), held("c")]), [send("a")]);
    assert_eq!(run(&mut queue, [Arrived("a".into()), Arrived("b".into())]), [send("b")]);
}

#[test]
fn restored_messages_wait_for_the_user() {
    let mut queue = Queue::new();
    assert_eq!(run(&mut queue, [Restored(vec![Message::new("a", "", 0)]), TurnStarted, COMPLETED]), []);
    assert_eq!(queue.pause(), Some(Pause::Restarted));
    assert_eq!(run(&mut queue, [Resume]), [send("a")]);
}

#[test]
fn tasks_added_to_an_idle_session_wait_to_be_started() {
    let mut queue = Queue::new();
    assert_eq!(run(&mut queue, [Added(Message::new("a", "", 0))]), []);
    assert_eq!(queue.pause(), Some(Pause::NotStarted));
    assert_eq!(run(&mut queue, [Resume]), [send("a")]);
}

#[test]
fn the_users_pause_outlasts_prompts_failures_and_an_empty_queue() {
    let mut queue = Queue::new();
    let events =
        [Event::Pause, Passed("p".into()), TurnStarted, held("a"), TurnEnded(Outcome::Failed), TurnStarted];
    assert_eq!(run(&mut queue, events.into_iter().chain([COMPLETED])), []);
    assert_eq!(run(&mut queue, [Resume]), [send("a")]);
}

#[test]
fn nothing_moves_ahead_of_a_message_on_its_way() {
    let mut queue = busy_with_two();
    let moved = Moved { id: "c".into(), before: Some("a".into()) };
    assert_eq!(run(&mut queue, [held("c"), COMPLETED, moved]), [send("a")]);
    assert_eq!(queue.unsent().map(|message| &*message.id).collect::<Vec<_>>(), ["a", "c", "b"]);
}

#[test]
fn a_message_that_the_host_will_not_deliver_early_waits_for_its_turn() {
    let mut queue = Queue::new();
    let with_host = Held(Message { is_with_host: true, ..Message::new("a", "", 0) });
    let events = [TurnStarted, with_host, Release(vec!["a".into()]), Tick, Tick, Tick, Tick];
    assert_eq!(run(&mut queue, events), [(); 4].map(|()| send("a")));
    assert_eq!((queue.pause(), queue.waiting().count()), (None, 1));
}
