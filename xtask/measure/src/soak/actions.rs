//! The things that the soak's user does. Each leaves its session idle.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;
use rig::{Gate, Host, Kind, Reply, Request, Session, Usage, Version, json, wait_until};
use sha2::{Digest, Sha256};

use super::audit::Audit;
use crate::bill::Prices;
use crate::conversation::priced_model;
use crate::samples::{self, Sample};
use crate::{Subject, night};

type Action = (&'static str, fn(&mut Run));

pub const ACTIONS: [Action; 14] = [
    ("work", Run::work),
    ("work", Run::work),
    ("subagent", Run::subagent),
    ("hold", Run::hold),
    ("recommended question", Run::recommended_question),
    ("manual question", Run::manual_question),
    ("retry", Run::retry),
    ("night", Run::night),
    ("abort", Run::abort),
    ("fork", Run::fork),
    ("undo", Run::undo),
    ("compact", Run::compact),
    ("retrieve", Run::retrieve),
    ("switch session", Run::switch_session),
];

/// One of each a round keeps the engine within its limit of restarts.
pub const KILLS: [Action; 2] = [("kill the engine", Run::kill_engine), ("kill the host", Run::kill_host)];

const OPEN_SESSIONS: usize = 3;

pub struct Run {
    pub host: Host,
    pub random: Rng,
    pub audit: Audit,
    pub retrieved: usize,
    session: Session,
    others: VecDeque<Session>,
    samples: Vec<Sample>,
    calls: usize,
    engine: Option<u32>,
    trail: Vec<&'static str>,
}

impl Run {
    pub fn start(subject: &Subject, version: Version, seed: u64) -> Self {
        let options = json!({"message-queue": {"mode": "hold"}, "smart-questions": {"timeoutMs": 50},
            "oneshot": night::oneshot_options()});
        let host = subject.with_bundle(version, options).model(priced_model(Prices::NoCache)).start();
        host.provider().allow_rewrites();
        // With no cache in use, headroom rewrites at every prompt.
        host.provider().meter(|request| Usage::prompt(1000 + 300 * request.messages.len() as u64, 0));
        let (session, random, samples) = (host.session(), Rng::with_seed(seed), samples::load());
        let (audit, others, trail) = Default::default();
        let mut run = Self {
            host,
            random,
            audit,
            retrieved: 0,
            session,
            others,
            samples,
            calls: 0,
            engine: None,
            trail,
        };
        run.perform(&ACTIONS[0]);
        run.host.assert_no_warnings();
        run
    }

    pub fn perform(&mut self, (name, action): &Action) {
        self.trail.push(name);
        action(self);
        let engine = self.host.engine();
        let is_new = self.engine.replace(engine).is_some_and(|before| before != engine);
        assert_eq!(is_new, KILLS.iter().any(|(kill, _)| kill == name), "only a kill restarts the engine");
        self.review();
        self.audit.settle();
        let mut stored = self.session.prompts();
        let count = stored.len();
        stored.sort();
        stored.dedup();
        assert_eq!(stored.len(), count, "the transcript holds a prompt twice");
        assert_eq!(self.host.provider().take_violations().join("\n\n"), "");
    }

    /// Audits the requests since the last review, and returns those of turns.
    fn review(&mut self) -> Vec<Arc<Request>> {
        let requests = self.host.provider().take_requests();
        requests.iter().for_each(|request| self.audit.check(request));
        requests.into_iter().filter(|request| request.kind == Kind::Turn).collect()
    }

    /// Plays a whole turn, and returns its last request.
    fn turn(&mut self, steps: Vec<Reply>) -> Arc<Request> {
        let expected = self.session.requests().len() + steps.len() + 1;
        self.session.script(steps);
        self.session.ask(self.audit.prompt(1));
        assert_eq!(self.session.requests().len(), expected, "the turn made the wrong number of requests");
        self.session.last_request()
    }

    /// Starts a turn that stops at the gate.
    fn gated_turn(&mut self, reply: impl FnOnce(&Gate) -> Reply) -> Gate {
        let gate = Gate::new();
        self.session.script([reply(&gate)]);
        self.session.send(self.audit.prompt(1));
        gate.wait_until_reached();
        gate
    }

    /// A call with a large output that no other call has.
    fn large_call(&mut self) -> Reply {
        self.calls += 1;
        let sample = &self.samples[self.random.usize(..self.samples.len())];
        samples::printing(&self.host, self.calls, &format!("run {}\n{}", self.calls, sample.text))
    }

    fn work(&mut self) {
        let parallel = self.large_call().and(self.large_call()).reasoning("Two checks at once.", "");
        let steps = (0..self.random.usize(..3)).map(|_| self.large_call()).chain([parallel]).collect();
        self.turn(steps);
    }

    fn subagent(&mut self) {
        let (call, prompt) = (self.large_call(), self.audit.prompt(1));
        self.host.provider().script([call]);
        // The parent takes its step from its own script, which leaves the shared one to the subagent.
        self.turn(vec![Reply::subagent(&prompt)]);
    }

    /// Sends messages into a running turn, and waits until each is held.
    fn send_held(&mut self, count: usize) -> Vec<String> {
        let hold = |_| {
            let prompt = self.audit.prompt(1);
            self.session.submit(&prompt);
            self.session.wait_until_held(&prompt);
            prompt
        };
        (0..count).map(hold).collect()
    }

    /// Lets a gated turn of two steps finish, and checks that the held messages follow it in order.
    fn drain(&mut self, gate: &Gate, held: &[String]) {
        gate.open();
        let requests = self.session.wait_for_requests(2 + held.len());
        self.session.wait_idle();
        assert!(
            !held.iter().any(|prompt| requests[1].contains(prompt)),
            "a held message joined the running turn"
        );
        assert_eq!(requests[2..].iter().map(|request| request.last().text()).collect::<Vec<_>>(), held);
    }

    fn hold(&mut self) {
        let (call, count) = (self.large_call(), self.random.usize(1..=3));
        let gate = self.gated_turn(|gate| call.after(gate));
        let held = self.send_held(count);
        self.drain(&gate, &held);
    }

    fn recommended_question(&mut self) {
        let request = self.turn(vec![Reply::question("Which?", &["Left", "Right [SQ:recommended]"])]);
        assert!(request.last().text().contains("Right"), "the recommendation was not chosen");
    }

    fn manual_question(&mut self) {
        self.session.script([Reply::question("Delete it? [SQ:manual]", &["Keep", "Delete (Recommended)"])]);
        self.session.send(self.audit.prompt(1));
        self.session.wait_for_question().reply(&[&["Keep"]]);
        self.session.wait_idle();
        assert!(self.session.last_request().last().text().contains("Keep"), "the user's answer was lost");
    }

    fn retry(&mut self) {
        self.session.script([Reply::fail(if self.random.bool() { 429 } else { 500 })]);
        self.session.ask(self.audit.prompt(2));
    }

    /// In a session of its own, whose receipt has nothing else.
    fn night(&mut self) {
        self.switch_to(self.host.session());
        let tasks = night::REQUESTS_FOR_TASKS.map(|requests| self.audit.prompt(requests));
        night::play(&self.host, &self.session, &tasks, |_, _| {});
    }

    fn abort(&mut self) {
        self.gated_turn(|gate| Reply::text("Half a thought").pause(gate));
        self.session.abort();
        wait_until("the connection to close", || self.session.last_request().disconnected());
        self.session.wait_idle();
    }

    fn fork(&mut self) {
        self.switch_to(self.session.fork());
        self.turn(Vec::new());
    }

    fn undo(&mut self) {
        self.work();
        self.session.undo();
        self.turn(Vec::new());
    }

    fn compact(&mut self) {
        self.work();
        self.session.compact();
        self.turn(Vec::new());
    }

    fn retrieve(&mut self) {
        let mut known = Vec::new();
        for _ in 0..10 {
            self.work();
            let request = self.turn(Vec::new());
            self.review();
            known = self.audit.retrievable(&request);
            if !known.is_empty() {
                break;
            }
        }
        let (hash, first_sent) = self.random.choice(known).expect("nothing is being shortened");
        let request = self.turn(vec![Reply::call("headroom_retrieve", json!({"hash": hash}))]);
        // A result is first sent without its colour codes, so the digest vouches for the bytes.
        let retrieved = request.last().text();
        let is_exact = hex::encode(Sha256::digest(&retrieved)).starts_with(&hash);
        assert!(
            is_exact && retrieved.lines().next() == first_sent.lines().next(),
            "{hash} did not give its original, but:\n{retrieved}"
        );
        self.retrieved += 1;
    }

    fn switch_session(&mut self) {
        let earlier = if self.random.bool() { self.others.pop_front() } else { None };
        self.switch_to(earlier.unwrap_or_else(|| self.host.untitled_session()));
        self.turn(Vec::new());
    }

    fn switch_to(&mut self, session: Session) {
        self.others.push_back(std::mem::replace(&mut self.session, session));
        if self.others.len() >= OPEN_SESSIONS {
            self.others.pop_front().inspect(Session::delete);
        }
    }

    fn kill_engine(&mut self) {
        let call = self.large_call();
        let gate = self.gated_turn(|gate| call.after(gate));
        let held = self.send_held(1);
        self.host.kill_engine();
        self.drain(&gate, &held);
    }

    fn kill_host(&mut self) {
        let engine = self.host.engine();
        self.host.restart();
        rig::process::wait_for_exit(engine);
        self.turn(Vec::new());
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let latest = &self.trail[self.trail.len().saturating_sub(8)..];
            eprintln!(
                "--- failed in action {}; the latest were: {} ---",
                self.trail.len(),
                latest.join(", ")
            );
        }
    }
}
