//! The state machine, with a host whose events are repeated, dropped and shuffled.

use message_queue::{Action, Event, Message, Mode, Outcome, Queue};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::VecDeque;
use std::time::Duration;

#[derive(Clone, Debug)]
enum Step {
    Prompt,
    EndTurn(Outcome),
    Resume,
    DropLast,
    /// The queue hears the oldest event.
    Hear,
    /// The host loses the next message that it is sent.
    LoseSend,
    /// The queue hears all events, and then the next deadline passes.
    Wait,
    Repeat,
    Lose,
    Swap(usize),
    Hurry,
}

/// A host that records what it is sent, with the queue in front of it.
struct World {
    queue: Queue,
    now: Duration,
    running: bool,
    loses_send: bool,
    events: VecDeque<Event>,
    prompts: usize,
    held: Vec<String>,
    dropped: Vec<String>,
    transcript: Vec<String>,
    joined_a_turn: usize,
}

impl World {
    fn new() -> Self {
        Self {
            queue: Queue::new(),
            now: Duration::ZERO,
            running: false,
            loses_send: false,
            events: VecDeque::new(),
            prompts: 0,
            held: Vec::new(),
            dropped: Vec::new(),
            transcript: Vec::new(),
            joined_a_turn: 0,
        }
    }

    fn tell(&mut self, event: Event) {
        let was_paused = self.queue.pause().is_some();
        let by_user = matches!(event, Event::Resume | Event::Passed(_) | Event::Held(_));
        for action in self.queue.handle(event, self.now) {
            if let Action::Send(id) = action {
                assert!(by_user || !was_paused, "{id} left a paused queue");
                assert!(!self.dropped.contains(&id), "{id} was dropped");
                if self.transcript.contains(&id) {
                    self.events.push_back(Event::Removed(id));
                } else if !std::mem::take(&mut self.loses_send) {
                    self.receive(id);
                }
            }
        }
    }

    fn receive(&mut self, id: String) {
        self.joined_a_turn += usize::from(std::mem::replace(&mut self.running, true));
        self.transcript.push(id.clone());
        self.events.extend([Event::Arrived(id), Event::TurnStarted]);
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Prompt => {
                self.prompts += 1;
                let id = format!("{:03}", self.prompts);
                if self.queue.should_hold(Mode::Hold) {
                    if self.queue.pause().is_none() {
                        self.held.push(id.clone());
                    }
                    self.tell(Event::Held(Message::new(id, "", 0)));
                } else {
                    self.tell(Event::Passed(id.clone()));
                    self.receive(id);
                }
            }
            Step::EndTurn(outcome) if std::mem::take(&mut self.running) => {
                self.events.push_back(Event::TurnEnded(outcome));
            }
            Step::Resume => self.tell(Event::Resume),
            Step::DropLast => {
                if let Some(id) = self.queue.waiting().last().map(|message| message.id.clone()) {
                    self.dropped.push(id.clone());
                    self.tell(Event::Removed(id));
                }
            }
            Step::Hear => {
                if let Some(event) = self.events.pop_front() {
                    self.tell(event);
                }
            }
            Step::LoseSend => self.loses_send = true,
            Step::Wait => {
                while let Some(event) = self.events.pop_front() {
                    self.tell(event);
                }
                self.step(Step::Hurry);
            }
            Step::Hurry => {
                self.now = self.queue.deadline().unwrap_or(self.now);
                self.tell(Event::Tick);
            }
            Step::Repeat => self.events.extend(self.events.back().cloned()),
            Step::Lose => drop(self.events.pop_front()),
            Step::Swap(other) if other < self.events.len() => self.events.swap(0, other),
            Step::EndTurn(_) | Step::Swap(_) => {}
        }
    }

    /// Plays `steps`, lets the host behave until the queue is empty, and checks what must always hold.
    fn play(steps: Vec<Step>) -> Self {
        let mut world = Self::new();
        steps.into_iter().for_each(|step| world.step(step));
        for _ in 0..3 * world.prompts {
            for step in [Step::Wait, Step::EndTurn(Outcome::Completed), Step::Wait, Step::Resume] {
                world.step(step);
            }
            // If the end of a turn was lost, the user's Esc reports it again.
            if !world.running {
                world.events.push_back(Event::TurnEnded(Outcome::Aborted));
            }
        }
        assert_eq!(world.queue.unsent().count(), 0, "the queue is stuck");
        for id in (1..=world.prompts).map(|n| format!("{n:03}")) {
            assert!(world.transcript.contains(&id) || world.dropped.contains(&id), "{id} was lost");
        }
        let sent: Vec<_> = world.transcript.iter().filter(|id| world.held.contains(id)).collect();
        assert!(sent.is_sorted(), "out of order: {sent:?}");
        world
    }
}

fn ordinary_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => Just(Step::Prompt),
        8 => Just(Step::Hear),
        3 => Just(Step::EndTurn(Outcome::Completed)),
        1 => Just(Step::EndTurn(Outcome::Aborted)),
        1 => Just(Step::EndTurn(Outcome::Failed)),
        1 => Just(Step::Resume),
        1 => Just(Step::DropLast),
        1 => Just(Step::LoseSend),
        2 => Just(Step::Wait),
        2 => Just(Step::Repeat),
    ]
}

fn faulty_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => ordinary_step(),
        1 => Just(Step::Lose),
        1 => Just(Step::Hurry),
        1 => (1..4usize).prop_map(Step::Swap),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn late_and_repeated_events_give_each_message_a_turn_of_its_own(steps in prop::collection::vec(ordinary_step(), 0..80)) {
        let world = World::play(steps);
        prop_assert_eq!(world.joined_a_turn, 0);
        prop_assert_eq!(world.transcript.len() + world.dropped.len(), world.prompts);
    }

    #[test]
    fn lost_and_shuffled_events_lose_no_message_and_keep_the_order(steps in prop::collection::vec(faulty_step(), 0..80)) {
        World::play(steps);
    }
}
