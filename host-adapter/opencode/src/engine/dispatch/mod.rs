//! Turns the shim's calls into the runtime's hooks.

mod histories;
mod replies;

use std::collections::{HashMap, HashSet, VecDeque};
use std::num::NonZeroUsize;

use anyhow::Result;
use host_adapter::{
    Alert, Answer, CommandOutput, Edit, Environment, Event, HistoryRequest, Level, LogEntry, Millis,
    ModelRequest, Notice, QuestionRequest, RequestKind, RequestVerdict, Runtime, SessionId, Startup,
    TicketId, ToolSpec, Waker,
};
use lru::LruCache;

use super::asides::Asides;
use super::attempts::Attempts;
use super::prompts_for_user::PromptsForUser;
use super::screens::Screens;
use super::{message_ids, own_command};
use crate::config::{Host, HostConfig};
use crate::database::Databases;
use crate::notifier::Notifier;
use crate::protocol::{self, Call, CallId, Described, Hello, Manifest, Output, SharedValue, Work};
use crate::{Bundle, OpenCode};

const MAX_EDITED_SESSIONS: NonZeroUsize = NonZeroUsize::new(32).expect("not zero");

/// What waits for a ticket.
enum Waiting {
    /// A call that the ticket's value answers.
    Call(CallId),
    /// The question with this id, which is the user's unless the ticket answers it.
    Question(String),
    /// A session's history, to be asked about again.
    History(SessionId),
}

pub(super) struct Engine<'a> {
    bundle: &'a Bundle,
    runtime: Runtime,
    databases: Databases,
    project: String,
    screens: Screens,
    attempts: Attempts,
    asides: Asides,
    notifier: Option<Notifier>,
    has_told_of_notifier: bool,
    prompts_for_user: PromptsForUser,
    waiting: HashMap<TicketId, Vec<Waiting>>,
    waiting_calls: HashSet<CallId>,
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
        // The shim says what its host can do, and only V2 has an inbox.
        let version = if host.has_inbox { Host::V2 } else { Host::V1 };
        let databases = Databases::of(&env, version, &host.id);
        host.database.clone_from(&databases.name);
        let options = HostConfig::scan(&env).options_from_host(bundle, &options);
        let attempts = Attempts::new(version);
        let notifier = Notifier::new(&options.notify_command, &env, waker.clone());
        let message_ids = Some(message_ids::generator());
        let startup = Startup { name: bundle.name, now, host, restarted, memory, waker, message_ids };
        let mut engine = Self {
            bundle,
            runtime: Runtime::start(&bundle.plugins, &options, &env, startup),
            databases,
            project: env.project.to_string_lossy().into_owned(),
            screens: Screens::new(),
            attempts,
            asides: Asides::new(),
            notifier,
            has_told_of_notifier: false,
            prompts_for_user: PromptsForUser::default(),
            waiting: HashMap::new(),
            waiting_calls: HashSet::new(),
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
        let deadlines =
            [self.runtime.deadline(), self.screens.deadline(), self.prompts_for_user.deadline(), at_once];
        deadlines.into_iter().flatten().min()
    }

    /// Whether a call waits for a ticket, and so the shim sends heartbeats.
    pub fn expects_heartbeats(&self) -> bool {
        !self.waiting_calls.is_empty()
    }

    pub fn suspended(&mut self, duration: Millis) {
        self.runtime.suspended(duration);
        self.screens.may_have_changed(self.runtime.now());
    }

    /// Ends the plugins, and returns what may still be running.
    pub fn shut_down(self) -> Option<Notifier> {
        self.notifier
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
        for alert in self.prompts_for_user.take_due(now) {
            self.alert(&alert);
        }
    }

    pub fn wake(&mut self) {
        self.runtime.wake_all();
        self.report_notifier_failures();
        self.screens.may_have_changed(self.runtime.now());
    }

    pub fn call(&mut self, id: CallId, call: Call) {
        let runtime = &mut self.runtime;
        if !matches!(call, Call::Heartbeat(())) {
            self.screens.may_have_changed(runtime.now());
        }
        match call {
            Call::Heartbeat(()) => self.reply(id, ()),
            Call::Hello(_) => self.reply(id, self.manifest()),
            Call::System(request) => self.now(id, |runtime| runtime.system(&request)),
            Call::History(update) => self.update_history(id, update),
            Call::Describe(tools) => {
                self.now(id, |runtime| tools.iter().map(|tool| describe(runtime, tool)).collect::<Vec<_>>())
            }
            Call::Veto(call) => self.now(id, |runtime| runtime.veto_call(&call)),
            Call::CompactionNotes(session) => self.now(id, |runtime| runtime.compaction_notes(&session)),
            Call::Attempt(start) if start.work == Work::Aside => {
                self.asides.expect(start.session.id, start.model);
                self.reply(id, ());
            }
            Call::Attempt(start) => {
                let direction = self.attempts.start(runtime, start);
                self.reply(id, direction);
            }
            Call::Request(request) => self.request(id, request),
            Call::Response(response) => {
                if let Some((session, usage)) = self.asides.read(&response) {
                    runtime.event(&session, &usage);
                }
                self.now(id, |runtime| runtime.response(&response));
            }
            Call::HttpFailure { session, failure } => {
                let direction = self.attempts.http_failure(runtime, &session, &failure);
                self.reply(id, direction);
            }
            Call::HostRetry(retry) => {
                let direction = self.attempts.host_retry(runtime, &retry);
                self.reply(id, direction);
            }
            Call::StepEvent { session, event } => {
                self.attempts.step_event(runtime, &session, event);
                self.reply(id, ());
            }
            Call::Asked(asked) => {
                self.prompts_for_user.open(asked, runtime.now());
                self.reply(id, ());
            }
            Call::Answered(prompt) => {
                self.prompts_for_user.close(&prompt);
                self.reply(id, ());
            }
            Call::Shared(SharedValue { plugin, project, value }) => {
                if project == self.project {
                    runtime.hear_shared(&plugin, &value);
                }
                self.reply(id, ());
            }
            Call::Prompt(prompt) => self.decide(id, |runtime| runtime.prompt(&prompt)),
            Call::Question(request) => self.question(id, &request),
            Call::Tool(call) => self.decide(id, |runtime| runtime.tool(&call)),
            Call::Command(call) if call.name == self.bundle.name => {
                let notice = own_command::run(self.bundle, runtime, &call);
                self.reply(id, CommandOutput::Report(notice));
            }
            Call::Command(call) => self.decide(id, |runtime| runtime.command(&call)),
            Call::Event { session, mut event } => {
                if let Event::LookedUp { exists } = &mut event {
                    exists.take_if(|exists| !*exists && self.databases.may_be_elsewhere(&session));
                }
                if matches!(event, Event::Idle(_) | Event::Deleted) {
                    self.attempts.forget(&session);
                    self.prompts_for_user.close_all_of(&session);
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
        commands.push(own_command::spec(self.bundle));
        Manifest {
            protocol: protocol::version(),
            hooks: self.runtime.hooks(),
            tools: self.runtime.tools(),
            commands,
            veto_keywords: self.runtime.veto_keywords(),
            has_notifier: self.notifier.is_some(),
        }
    }

    fn request(&mut self, id: CallId, mut request: ModelRequest) {
        let is_aside = request.kind == RequestKind::Aside;
        request.retry = !is_aside && self.attempts.is_retry(&request.session.id);
        let mut answer = self.runtime.request(&request);
        if is_aside && matches!(answer, Answer::Pass | Answer::Now(RequestVerdict::Send { .. })) {
            self.asides.follow(&request);
            answer = Answer::Now(RequestVerdict::Send { watch: true });
        }
        self.decide(id, |_| answer);
    }

    fn question(&mut self, id: CallId, request: &QuestionRequest) {
        let answer = self.runtime.question(request);
        if let Answer::Later(ticket) = answer {
            self.prompts_for_user.plugin_takes(request.id.clone());
            self.waiting.entry(ticket.id()).or_default().push(Waiting::Question(request.id.clone()));
        }
        self.decide(id, |_| answer);
    }

    fn alert(&mut self, alert: &Alert) {
        if let Some(notifier) = &mut self.notifier {
            notifier.send(alert);
        }
    }

    /// Each is logged, and the user is told of the first.
    fn report_notifier_failures(&mut self) {
        let name = self.bundle.name;
        for failure in self.notifier.iter_mut().flat_map(Notifier::take_failures) {
            let message = format!("[{name}] {failure}");
            self.outputs.push(Output::Log(LogEntry { service: name.into(), level: Level::Warning, message }));
            if !std::mem::replace(&mut self.has_told_of_notifier, true) {
                self.outputs.push(Output::Notice(Notice::new(Level::Warning, name, &failure)));
            }
        }
    }
}

fn describe(runtime: &mut Runtime, original: &ToolSpec) -> Option<Described> {
    let tool = runtime.describe(original)?;
    let [before, after] = [original, &tool].map(|tool| host_adapter::estimate_tokens(&tool.to_json()));
    Some(Described { spared_tokens: before.saturating_sub(after), tool })
}
