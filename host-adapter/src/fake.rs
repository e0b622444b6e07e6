use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::settings::Options;
use crate::{
    Definition, Effect, Environment, HostProcess, LogEntry, Millis, Notice, Registration, Runtime, Startup,
    SystemRequest, Ticket,
};

/// How long a [`Worker`](crate::Worker) gets, in real time, on a machine that may be busy.
const WORKER_PATIENCE: Duration = Duration::from_secs(60);

/// A host for unit tests, with a clock that moves only when told to. Hooks are called through its [`Runtime`].
pub struct FakeHost {
    runtime: Runtime,
    effects: Vec<Effect>,
    plugins: Vec<Registration>,
    options: Options,
    env: Environment,
    process: HostProcess,
}

impl FakeHost {
    /// The time at which every fake host starts.
    pub const START: Millis = 1_800_000_000_000;

    /// Loads one plugin, whose options may stand at the top level.
    pub fn of<P: Definition>(env: &Environment, options: Value) -> Self {
        Self::new(&[Registration::of::<P>()], env, options)
    }

    /// Loads several plugins.
    pub fn new(plugins: &[Registration], env: &Environment, options: Value) -> Self {
        let options = Options::new(plugins, &options, "options");
        let runtime = Runtime::start(plugins, &options, env, startup(Self::START));
        Self {
            runtime,
            effects: Vec::new(),
            plugins: plugins.into(),
            options,
            env: env.clone(),
            process: HostProcess::default(),
        }
    }

    /// The same plugins, loaded afresh for this process.
    #[must_use]
    pub fn in_process(mut self, process: HostProcess) -> Self {
        self.process = process;
        let startup = Startup { host: self.process.clone(), ..startup(self.now()) };
        self.runtime = Runtime::start(&self.plugins, &self.options, &self.env, startup);
        self
    }

    /// Loads the plugins afresh with what they remembered, as after a crash of the runtime.
    pub fn restart(&mut self) {
        let mut memory = BTreeMap::new();
        for effect in self.effects() {
            if let Effect::Remember(plugin, value) = effect {
                memory.insert((*plugin).to_owned(), value.clone());
            }
        }
        // Ticket numbers start again, and the old plugins must let go of their files before the new ones load.
        self.effects.retain(|effect| !matches!(effect, Effect::Resolved(..)));
        let now = self.now();
        self.runtime = Runtime::start(&[], &self.options, &self.env, startup(now));
        let startup = Startup { restarted: true, memory, host: self.process.clone(), ..startup(now) };
        self.runtime = Runtime::start(&self.plugins, &self.options, &self.env, startup);
    }

    /// Moves the clock on by `millis`, stopping at each deadline on the way.
    pub fn wait(&mut self, millis: Millis) {
        let end = self.now() + millis;
        while let Some(deadline) = self.deadline().filter(|deadline| *deadline <= end) {
            let now = deadline.max(self.now());
            self.advance(now);
        }
        self.advance(end);
    }

    /// The texts that the plugins add to a system prompt of these segments.
    pub fn instructions(&mut self, segments: &[&str]) -> Vec<String> {
        let segments = segments.iter().map(|segment| (*segment).to_owned()).collect();
        let request = SystemRequest { session: "session".into(), segments };
        self.system(&request).into_iter().map(|instruction| instruction.text).collect()
    }

    /// Everything that the plugins have asked for so far.
    pub fn effects(&mut self) -> &[Effect] {
        self.effects.extend(self.runtime.take_effects());
        &self.effects
    }

    /// Every notice so far.
    pub fn notices(&mut self) -> Vec<Notice> {
        self.pick(|effect| if let Effect::Notice(notice) = effect { Some(notice.clone()) } else { None })
    }

    /// Every alert so far, as its event and its text.
    pub fn alerts(&mut self) -> Vec<(&'static str, String)> {
        self.pick(|effect| {
            if let Effect::Alert(alert) = effect { Some((alert.event, alert.text.clone())) } else { None }
        })
    }

    /// Every log entry so far.
    pub fn log(&mut self) -> Vec<LogEntry> {
        self.pick(|effect| if let Effect::Log(entry) = effect { Some(entry.clone()) } else { None })
    }

    /// The answer to a ticket, as JSON, once it is resolved.
    pub fn resolved<T>(&mut self, ticket: Ticket<T>) -> Option<Value> {
        self.pick(|effect| match effect {
            Effect::Resolved(id, value) if *id == ticket.id() => Some(value.clone()),
            _ => None,
        })
        .pop()
    }

    /// Wakes the plugins until one resolves the ticket, as it does once its [`Worker`](crate::Worker) is done.
    ///
    /// # Panics
    /// If that does not happen.
    pub fn wait_for<T>(&mut self, ticket: Ticket<T>) -> Value {
        self.wait_until(|host| host.resolved(ticket).is_some());
        self.resolved(ticket).unwrap_or_default()
    }

    /// Wakes the plugins until `is_done`, with no move of the clock.
    ///
    /// # Panics
    /// If that does not happen.
    pub fn wait_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        self.wake_all();
        while !is_done(self) {
            assert!(started.elapsed() < WORKER_PATIENCE, "the plugins never got there");
            std::thread::sleep(Duration::from_millis(1));
            self.wake_all();
        }
    }

    fn pick<T>(&mut self, pick: impl Fn(&Effect) -> Option<T>) -> Vec<T> {
        self.effects().iter().filter_map(pick).collect()
    }
}

fn startup(now: Millis) -> Startup {
    Startup { name: "host", now, ..Startup::default() }
}

impl Deref for FakeHost {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        &self.runtime
    }
}

impl DerefMut for FakeHost {
    fn deref_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }
}
