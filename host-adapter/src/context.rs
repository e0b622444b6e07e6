use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::settings::Problem;
use crate::switches::Switches;
use crate::{
    Alert, Event, InboxAction, Level, Lineup, LogEntry, Millis, Notice, Result, SessionId, Ticket, TicketId,
};

/// Plugins word their own notices, so beyond this many the least recent is forgotten, and may show again.
const MAX_REMEMBERED_NOTICES: usize = 256;

/// Something that a plugin asked the host to do.
#[derive(Clone, Debug)]
pub enum Effect {
    /// Show this to the user.
    Notice(Notice),
    /// Tell the user, wherever they have asked to be told.
    Alert(Alert),
    /// Write this to the log.
    Log(LogEntry),
    /// Let whatever waits on the ticket go on. A null value means that the plugin failed.
    Resolved(TicketId, Value),
    /// Keep this for the named plugin, and hand it back after a restart.
    Remember(&'static str, Value),
    /// Pass this to the named plugin in every folder of the project that the host process serves, now or later.
    Share(&'static str, Value),
    /// Act on a session's held messages.
    Inbox(SessionId, InboxAction),
    /// Keep to this order of a session's held messages.
    Lineup(SessionId, Lineup),
    /// Ask the host whether these sessions exist.
    LookUp(Vec<SessionId>),
}

/// The process that the plugins serve. It outlives restarts of the runtime.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HostProcess {
    /// Its process id.
    pub pid: u32,
    /// Random, and so never shared with a later process that gets the same `pid`.
    pub id: String,
    /// Whether it has a queue of its own for waiting messages.
    pub has_inbox: bool,
    /// Names the database that it keeps its sessions in. Only a host with the same one can say that they are gone.
    #[serde(skip)]
    pub database: String,
}

/// Lets another thread ask for a call of [`Plugin::wake`](crate::Plugin::wake).
#[derive(Clone)]
pub struct Waker(Arc<dyn Fn() + Send + Sync>);

impl Waker {
    /// A waker that calls `wake`.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(wake))
    }

    /// Asks for the call.
    pub fn wake(&self) {
        (self.0)();
    }
}

impl Default for Waker {
    fn default() -> Self {
        Self::new(|| {})
    }
}

/// Makes ids that a host accepts for new messages, given the time.
pub type MessageIds = Box<dyn FnMut(Millis) -> String>;

/// The part of the runtime that plugins reach through their [`Context`].
#[derive(Default)]
pub(crate) struct Shared {
    pub now: Millis,
    pub host: HostProcess,
    pub restarted: bool,
    pub waker: Waker,
    pub message_ids: Option<MessageIds>,
    pub memory: BTreeMap<String, Value>,
    pub effects: Vec<Effect>,
    pub announced: VecDeque<(SessionId, Event)>,
    pub open_tickets: HashMap<TicketId, &'static str>,
    pub last_ticket: u64,
    pub told: VecDeque<String>,
    pub preamble: String,
    pub switches: Switches,
}

/// A plugin's way to the clock, the user and the host, during one call.
pub struct Context<'a> {
    pub(crate) plugin: &'static str,
    pub(crate) log_service: &'static str,
    pub(crate) shared: &'a mut Shared,
}

impl Context<'_> {
    /// The time of this call.
    pub fn now(&self) -> Millis {
        self.shared.now
    }

    /// The process that the plugins serve.
    pub fn host(&self) -> &HostProcess {
        &self.shared.host
    }

    /// Whether the runtime is starting again after a crash, while the host went on.
    pub fn restarted(&self) -> bool {
        self.shared.restarted
    }

    /// During [`Plugin::history`](crate::Plugin::history), all that the plugins put before the history: their
    /// instructions and tools.
    pub fn preamble(&self) -> &str {
        &self.shared.preamble
    }

    /// Whether the user has switched this plugin off in a top-level session. See
    /// [`Plugin::switched`](crate::Plugin::switched).
    pub fn is_off(&mut self, session: &SessionId) -> bool {
        self.shared.switches.is_off(self.plugin, session)
    }

    /// Writes to the log. Never pass prompts, tool output or credentials.
    pub fn log(&mut self, level: Level, message: impl Into<String>) {
        let entry = LogEntry { service: self.log_service.into(), level, message: message.into() };
        self.shared.effects.push(Effect::Log(entry));
    }

    /// Tells the user. Nothing is stored, and the model sees none of it.
    pub fn notify(&mut self, level: Level, text: &str) {
        self.shared.effects.push(Effect::Notice(Notice::new(level, self.plugin, text)));
    }

    /// Tells a user who may be away. `event` names the kind of news, such as `queue-paused`.
    pub fn alert(&mut self, event: &'static str, session: &SessionId, text: &str) {
        self.shared.effects.push(Effect::Alert(Alert { event, session: session.clone(), text: text.into() }));
    }

    /// Tells the user, unless this plugin already did so about `topic`. A warning or an error is logged every time.
    pub fn notify_once(&mut self, topic: &str, level: Level, text: &str) {
        let (told, topic) = (&mut self.shared.told, format!("{}/{topic}", self.plugin));
        let is_new = !told.contains(&topic);
        told.retain(|other| *other != topic);
        told.push_front(topic);
        told.truncate(MAX_REMEMBERED_NOTICES);
        if is_new || level != Level::Info {
            self.log(level, format!("[{}] {text}", self.log_service));
        }
        if is_new {
            self.notify(level, text);
        }
    }

    /// A ticket for an answer that comes later.
    pub fn ticket<T>(&mut self) -> Ticket<T> {
        self.shared.last_ticket += 1;
        let id = TicketId(self.shared.last_ticket);
        self.shared.open_tickets.insert(id, self.plugin);
        Ticket::new(id)
    }

    /// Gives the answer that a ticket stands for. Only the first counts.
    pub fn resolve<T: Serialize>(&mut self, ticket: Ticket<T>, answer: T) {
        self.close(ticket.id(), serde_json::to_value(answer).unwrap_or_default());
    }

    /// Lets whatever waits on the ticket go on as if the plugin had said [`Answer::Pass`](crate::Answer::Pass).
    pub fn pass<T>(&mut self, ticket: Ticket<T>) {
        self.close(ticket.id(), Value::Null);
    }

    /// Asks the host to act on a session's held messages.
    pub fn inbox(&mut self, session: &SessionId, action: InboxAction) {
        self.shared.effects.push(Effect::Inbox(session.clone(), action));
    }

    /// States the order of a session's held messages. It stands until the next.
    pub fn line_up(&mut self, session: &SessionId, lineup: Lineup) {
        self.shared.effects.push(Effect::Lineup(session.clone(), lineup));
    }

    /// An id for a message that the plugin will send.
    pub fn new_message_id(&mut self) -> String {
        match &mut self.shared.message_ids {
            Some(next) => next(self.shared.now),
            None => {
                self.shared.last_ticket += 1;
                format!("message {} at {}", self.shared.last_ticket, self.shared.now)
            }
        }
    }

    /// Passes a value to [`Plugin::hear_shared`](crate::Plugin::hear_shared) in every folder of the project that the
    /// host process serves, this one included. A folder that loads later hears the latest.
    pub fn share(&mut self, value: &impl Serialize) -> Result<()> {
        self.shared.effects.push(Effect::Share(self.plugin, serde_json::to_value(value)?));
        Ok(())
    }

    /// Asks the host about sessions. Each is answered by [`Event::LookedUp`], unless the host fails first.
    pub fn look_up(&mut self, sessions: Vec<SessionId>) {
        self.shared.effects.push(Effect::LookUp(sessions));
    }

    /// Keeps a small value until the host process ends, through restarts of the runtime.
    pub fn remember(&mut self, value: &impl Serialize) -> Result<()> {
        self.shared.effects.push(Effect::Remember(self.plugin, serde_json::to_value(value)?));
        Ok(())
    }

    /// What this plugin last remembered before the runtime restarted.
    pub fn recall<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(self.shared.memory.get(self.plugin)?).ok()
    }

    /// A handle for background threads.
    pub fn waker(&self) -> Waker {
        self.shared.waker.clone()
    }

    pub(crate) fn close(&mut self, ticket: TicketId, value: Value) {
        if self.shared.open_tickets.remove(&ticket).is_some() {
            self.shared.effects.push(Effect::Resolved(ticket, value));
        }
    }

    pub(crate) fn report_problems(&mut self, problems: &[Problem]) {
        if !problems.is_empty() && !self.shared.restarted {
            let lines: Vec<_> = problems.iter().map(Problem::to_string).collect();
            self.notify_once("settings", Level::Warning, &lines.join("\n"));
        }
    }
}
