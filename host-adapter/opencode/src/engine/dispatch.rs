//! Turns the shim's calls into the runtime's hooks, and the runtime's effects into output.

use std::collections::{HashMap, VecDeque};
use std::num::NonZeroUsize;

use anyhow::Result;
use host_adapter::settings::Options;
use host_adapter::{
    Answer, CommandCall, CommandOutput, CommandSpec, Edit, Effect, Environment, Event, HistoryRequest, Level,
    LogEntry, Millis, Notice, Rewrite, Runtime, SessionId, Startup, TicketId, ToolSpec, UnknownHistory,
    Waker,
};
use lru::LruCache;
use serde::Serialize;
use serde_json::Value;

use super::screens::Screens;
use crate::database::Databases;
use crate::protocol::{self, Call, CallId, Described, Hello, HistoryReply, HistoryUpdate, Manifest, Output};
use crate::{Bundle, OpenCode, config};

const MAX_EDITED_SESSIONS: NonZeroUsize = NonZeroUsize::new(32).expect("not zero");

/// What waits for a ticket.
enum Waiting {
    /// A call that the ticket's value answers.
    Call(CallId),
    /// A session's history, to be asked about again.
    History(SessionId),
}

pub(super) struct Engine<'a> {
    bundle: &'a Bundle,
    runtime: Runtime,
    databases: Databases,
    screens: Screens,
    waiting: HashMap<TicketId, Vec<Waiting>>,
    held_histories: HashMap<SessionId, (CallId, HistoryRequest)>,
    /// Histories to ask about again, one at a time, so that other calls are answered in between.
    ready: VecDeque<SessionId>,
    /// The edits that the shim holds, so that only new ones are sent.
    sent_edits: LruCache<SessionId, Vec<Edit>>,
    outputs: Vec<Output>,
}

impl<'a> Engine<'a> {
    pub fn start(bundle: &'a Bundle, id: CallId, hello: Hello, now: Millis, waker: Waker) -> Result<Self> {
        let Hello { directory, options, mut host, restarted, memory, busy, .. } = hello;
        let env = Environment::of_process(directory)?.with_dialect(&OpenCode);
        let databases = Databases::of(&env, &host);
        host.database.clone_from(&databases.name);
        let file = config::options_file(bundle, &env, &options).unwrap_or_else(|| "opencode.json".into());
        let options = Options::new(&bundle.plugins, &options, &file.to_string_lossy());
        let startup = Startup { name: bundle.name, now, host, restarted, memory, waker };
        let mut engine = Self {
            bundle,
            runtime: Runtime::start(&bundle.plugins, &options, &env, startup),
            databases,
            screens: Screens::new(),
            waiting: HashMap::new(),
            held_histories: HashMap::new(),
            ready: VecDeque::new(),
            sent_edits: LruCache::new(MAX_EDITED_SESSIONS),
            outputs: Vec::new(),
        };
        busy.iter().for_each(|session| engine.runtime.event(session, &Event::Busy));
        engine.reply(id, engine.manifest());
        Ok(engine)
    }

    pub fn deadline(&self) -> Option<Millis> {
        let at_once = self.ready.front().map(|_| self.runtime.now());
        [self.runtime.deadline(), self.screens.deadline(), at_once].into_iter().flatten().min()
    }

    /// Does one piece of the work that was put off while calls were waiting.
    pub fn catch_up(&mut self) {
        if let Some((id, request)) =
            self.ready.pop_front().and_then(|session| self.held_histories.remove(&session))
        {
            self.screens.may_have_changed(self.runtime.now());
            self.rewrite(id, request);
        }
    }

    pub fn advance(&mut self, now: Millis) {
        let is_due = self.runtime.deadline().is_some_and(|deadline| deadline <= now);
        self.runtime.advance(now);
        if is_due {
            self.screens.may_have_changed(now);
        }
        self.outputs.extend(self.screens.redraw(&mut self.runtime));
    }

    pub fn wake(&mut self) {
        self.runtime.wake_all();
        self.screens.may_have_changed(self.runtime.now());
    }

    pub fn call(&mut self, id: CallId, call: Call) {
        let runtime = &mut self.runtime;
        self.screens.may_have_changed(runtime.now());
        match call {
            // The shim greets again to see that the engine still answers.
            Call::Hello(_) => self.reply(id, self.manifest()),
            Call::System(request) => self.now(id, |runtime| runtime.system(&request)),
            Call::History(update) => self.update_history(id, update),
            Call::Describe(tools) => {
                self.now(id, |runtime| tools.iter().map(|tool| describe(runtime, tool)).collect::<Vec<_>>())
            }
            Call::Veto(call) => self.now(id, |runtime| runtime.veto_call(&call)),
            Call::CompactionNotes(session) => self.now(id, |runtime| runtime.compaction_notes(&session)),
            Call::Request(request) => self.decide(id, |runtime| runtime.request(&request)),
            Call::Response(response) => self.now(id, |runtime| runtime.response(&response)),
            Call::Retry(retry) => self.decide(id, |runtime| runtime.retry(&retry)),
            Call::Prompt(prompt) => self.decide(id, |runtime| runtime.prompt(&prompt)),
            Call::Question(request) => self.decide(id, |runtime| runtime.question(&request)),
            Call::Tool(call) => self.decide(id, |runtime| runtime.tool(&call)),
            Call::Command(call) if call.name == self.bundle.name => self.overview(id, &call),
            Call::Command(call) => self.decide(id, |runtime| runtime.command(&call)),
            Call::Event { session, mut event } => {
                if let Event::LookedUp { exists } = &mut event {
                    exists.take_if(|exists| !*exists && self.databases.may_be_elsewhere(&session));
                }
                if matches!(event, Event::Deleted) {
                    self.screens.forget(&session);
                    self.sent_edits.pop(&session);
                }
                self.now(id, |runtime| runtime.event(&session, &event));
            }
            Call::Watch(session) => {
                self.screens.watch(session, runtime.now());
                self.reply(id, ());
            }
        }
    }

    /// Lets the host go on after a call that is not of the expected shape.
    pub fn unreadable(&mut self, id: CallId, error: &serde_json::Error) {
        // The error's own text may quote the call, and so a prompt.
        let message =
            format!("[{}] a call from the shim is malformed at byte {}", self.bundle.name, error.column());
        self.outputs.push(Output::Log(LogEntry {
            service: self.bundle.name.into(),
            level: Level::Error,
            message,
        }));
        self.reply(id, ());
    }

    pub fn take_outputs(&mut self) -> Vec<Output> {
        self.carry_out_effects();
        std::mem::take(&mut self.outputs)
    }

    fn manifest(&self) -> Manifest {
        let mut commands = self.runtime.commands();
        commands.push(CommandSpec::new(self.bundle.name, "Show the loaded plugins and their panels"));
        Manifest {
            protocol: protocol::version(),
            hooks: self.runtime.hooks(),
            tools: self.runtime.tools(),
            commands,
        }
    }

    fn overview(&mut self, id: CallId, call: &CommandCall) {
        let (now, loaded) = (self.runtime.now(), self.runtime.plugins());
        let mut text =
            format!("On: {}", if loaded.is_empty() { "nothing".into() } else { loaded.join(", ") });
        text.extend(
            self.runtime.panels(&call.session.id).iter().map(|panel| format!("\n\n{}", panel.to_text(now))),
        );
        let title = format!("{} {}", self.bundle.name, self.bundle.version);
        self.reply(id, CommandOutput::Report(Notice::new(Level::Info, &title, &text)));
    }

    fn update_history(&mut self, id: CallId, HistoryUpdate { request, keep, messages }: HistoryUpdate) {
        let session = &request.session.id;
        // A request that still waits was interrupted, and its indices mean nothing in the new history.
        if let Some((stale, _)) = self.held_histories.remove(session) {
            self.reply(stale, ());
        }
        if keep == 0 {
            self.sent_edits.pop(session);
        }
        match self.runtime.update_history(session, keep, messages) {
            Ok(()) => self.rewrite(id, request),
            Err(UnknownHistory) => self.reply(id, HistoryReply::Resend),
        }
    }

    fn rewrite(&mut self, id: CallId, request: HistoryRequest) {
        match self.runtime.history(&request) {
            Ok(Some(Rewrite::Edits(all))) => {
                let sent = self.sent_edits.get_or_insert_mut(request.session.id, Vec::new);
                let keep = sent.iter().zip(&all).take_while(|(old, new)| old == new).count();
                let edits = all[keep..].to_vec();
                *sent = all;
                self.reply(id, HistoryReply::Edits { keep, edits });
            }
            Ok(Some(Rewrite::Wait(ticket))) => {
                self.wait(id, ticket.id(), Waiting::History(request.session.id.clone()));
                self.held_histories.insert(request.session.id.clone(), (id, request));
            }
            Ok(None) => self.reply(id, HistoryReply::Repeat),
            Err(UnknownHistory) => self.reply(id, HistoryReply::Resend),
        }
    }

    fn now<T: Serialize>(&mut self, id: CallId, hook: impl FnOnce(&mut Runtime) -> T) {
        self.decide(id, |runtime| Answer::Now(hook(runtime)));
    }

    fn decide<T: Serialize>(&mut self, id: CallId, hook: impl FnOnce(&mut Runtime) -> Answer<T>) {
        match hook(&mut self.runtime) {
            Answer::Pass => self.reply(id, ()),
            Answer::Now(value) => self.reply(id, value),
            Answer::Later(ticket) => self.wait(id, ticket.id(), Waiting::Call(id)),
        }
    }

    fn wait(&mut self, id: CallId, ticket: TicketId, waiting: Waiting) {
        self.outputs.push(Output::Later { id });
        self.waiting.entry(ticket).or_default().push(waiting);
    }

    /// A call's effects go first, so that the shim has seen them when its hook goes on.
    fn reply(&mut self, id: CallId, value: impl Serialize) {
        self.carry_out_effects();
        self.outputs.push(Output::Reply { id, value: serde_json::to_value(value).unwrap_or_default() });
    }

    fn carry_out_effects(&mut self) {
        for effect in self.runtime.take_effects() {
            match effect {
                Effect::Notice(notice) => self.outputs.push(Output::Notice(notice)),
                Effect::Log(entry) => self.outputs.push(Output::Log(entry)),
                Effect::Remember(plugin, value) => self.outputs.push(Output::Remember { plugin, value }),
                Effect::Inbox(session, action) => self.outputs.push(Output::Inbox { session, action }),
                Effect::LookUp(sessions) => self.outputs.push(Output::LookUp { sessions }),
                Effect::Resolved(ticket, value) => self.resume(ticket, &value),
            }
        }
    }

    fn resume(&mut self, ticket: TicketId, value: &Value) {
        for waiting in self.waiting.remove(&ticket).unwrap_or_default() {
            match waiting {
                Waiting::Call(id) => self.outputs.push(Output::Reply { id, value: value.clone() }),
                Waiting::History(session) => self.ready.push_back(session),
            }
        }
    }
}

fn describe(runtime: &mut Runtime, original: &ToolSpec) -> Option<Described> {
    let tool = runtime.describe(original)?;
    let [before, after] = [original, &tool].map(|tool| host_adapter::estimate_tokens(&tool.to_json()));
    Some(Described { spared_tokens: before.saturating_sub(after), tool })
}
