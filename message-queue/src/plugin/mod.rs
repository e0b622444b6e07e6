//! The queue as a plugin.

mod admissions;
mod inboxes;
mod orders;
mod requests;
mod text;

use std::time::Duration;

use host_adapter::settings::Sources;
use host_adapter::{
    Answer, CommandCall, CommandOutput, CommandSpec, Context, Definition, Environment, Hook, InboxEvent,
    Loaded, Millis, Panel, Plugin, Prompt, PromptSummary, PromptVerdict, Result, SessionId, ToolCall,
    ToolOutput, ToolSpec,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Event, Keeper, Message, Mode, Modes, Outcome};
use inboxes::Inboxes;
use requests::Requests;

/// The options of message-queue.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The mode at start-up. `/queue hold` and `/queue immediate` change it.
    pub mode: Mode,
}

/// The plugin.
pub struct MessageQueue {
    modes: Modes,
    /// The time of the last switch for all sessions.
    switched_at: Millis,
    project: String,
    inboxes: Inboxes,
    requests: Requests,
}

#[derive(Deserialize)]
struct ToolArguments {
    action: Option<ToolAction>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ToolAction {
    Status,
    Hold,
    Immediate,
}

impl From<&PromptSummary> for Message {
    fn from(summary: &PromptSummary) -> Self {
        Self::new(&summary.id, &summary.text, summary.attachments)
    }
}

impl MessageQueue {
    fn inbox_event(&mut self, cx: &mut Context, session: &SessionId, event: &InboxEvent) -> Result<()> {
        let Self { inboxes, requests, .. } = self;
        match event {
            InboxEvent::Joined(summary) => inboxes.list(cx, session, summary.into()),
            InboxEvent::Arrived(id) => {
                inboxes.settle(cx, session, id, Event::Arrived);
                requests.note_gone(cx, id, true);
            }
            InboxEvent::Left(id) => {
                inboxes.settle(cx, session, id, Event::Removed);
                requests.note_gone(cx, id, false);
            }
            InboxEvent::TurnFailing => inboxes.apply(cx, session, Event::TurnFailing),
            InboxEvent::NeedsTerminal => requests.give_up(cx, session),
            InboxEvent::Switched(switch)
                if switch.project == self.project && switch.at > self.switched_at =>
            {
                let mode = if switch.hold { Mode::Hold } else { Mode::Immediate };
                self.switch_others(cx, mode, switch.at, session)?;
            }
            InboxEvent::Switched(_) => {}
            InboxEvent::Recovered { waiting, flowing } => {
                inboxes.claim(cx, session);
                inboxes.apply(cx, session, Event::Restored(waiting.iter().map(Message::from).collect()));
                if *flowing {
                    inboxes.apply(cx, session, Event::Continue);
                }
            }
        }
        Ok(())
    }

    fn remember_modes(&self, cx: &mut Context) -> Result<()> {
        cx.remember(&(&self.modes, self.switched_at))
    }
}

impl Plugin for MessageQueue {
    fn hooks(&self) -> Vec<Hook> {
        vec![Hook::Prompt]
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let action = json!({ "type": "string", "enum": ["status", "hold", "immediate"] });
        let input = json!({ "type": "object", "properties": { "action": action } });
        vec![ToolSpec::new("queue", "Queueing of the user's mid-turn messages. Switch only if asked.", input)]
    }

    fn commands(&self) -> Vec<CommandSpec> {
        vec![CommandSpec::new("queue", "Held messages: status, hold, immediate, drop N, clear, resume")]
    }

    fn prompt(&mut self, cx: &mut Context, prompt: &Prompt) -> Result<Answer<PromptVerdict>> {
        let Prompt { session, summary, content } = prompt;
        if session.parent.is_some() {
            return Ok(Answer::Pass);
        }
        let (inboxes, session) = (&mut self.inboxes, &session.id);
        // An engine that died over this very message may have left it behind.
        inboxes.settle(cx, session, &summary.id, Event::Removed);
        inboxes.claim(cx, session);
        let mode = self.modes.of(session.as_str());
        if inboxes.should_hold(session, mode) {
            return Ok(match (inboxes.keeper, content) {
                (Keeper::Host, _) => Answer::Now(PromptVerdict::Hold),
                (Keeper::Caller, Some(content)) => {
                    let verdict = inboxes.hold(cx, session, summary.into(), content);
                    if mode == Mode::Immediate {
                        inboxes.apply(cx, session, Event::Release);
                    }
                    verdict
                }
                (Keeper::Caller, None) => Answer::Now(PromptVerdict::NeedsContent),
            });
        }
        inboxes.apply(cx, session, Event::Passed(summary.id.clone()));
        Ok(Answer::Pass)
    }

    fn tool(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        let mode = match call.arguments::<ToolArguments>().map(|arguments| arguments.action) {
            Ok(None | Some(ToolAction::Status)) => None,
            Ok(Some(ToolAction::Hold)) => Some(Mode::Hold),
            Ok(Some(ToolAction::Immediate)) => Some(Mode::Immediate),
            Err(refusal) => return Ok(Answer::Now(refusal)),
        };
        let response = self.obey_model(cx, &call.session.id, mode)?;
        Ok(self.requests.answer(cx, &call.session.id, response))
    }

    fn command(&mut self, cx: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        let response = self.obey(cx, &call.session.id, &call.arguments)?;
        Ok(self.requests.answer(cx, &call.session.id, response))
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &host_adapter::Event) -> Result<()> {
        use host_adapter::{Event as Host, Outcome as Ended};
        match event {
            Host::Busy => {
                self.inboxes.apply(cx, session, Event::TurnStarted);
                // The host's own queue drains in any turn, so what it holds has to be known by then.
                if self.inboxes.keeper == Keeper::Host {
                    self.inboxes.claim(cx, session);
                }
            }
            Host::Idle(outcome) => {
                let outcome = match outcome {
                    Ended::Completed => Outcome::Completed,
                    Ended::Failed => Outcome::Failed,
                    Ended::Aborted => Outcome::Aborted,
                };
                self.inboxes.apply(cx, session, Event::TurnEnded(outcome));
            }
            Host::RetriesStopped => self.inboxes.apply(cx, session, Event::TurnFailing),
            Host::Inbox(event) => self.inbox_event(cx, session, event)?,
            Host::Deleted | Host::LookedUp { exists: Some(false) } => {
                self.inboxes.delete(cx, session, matches!(event, Host::Deleted));
                if self.modes.of(session.as_str()) != self.modes.project() {
                    self.modes.set(session.as_str(), self.modes.project());
                    self.remember_modes(cx)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn panels(&mut self, cx: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        self.inboxes.peek(cx, session);
        Ok(text::panel(self.inboxes.queue(session)).into_iter().collect())
    }

    fn deadline(&self) -> Option<Millis> {
        self.inboxes.deadline().into_iter().chain(self.requests.deadline()).min()
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        self.inboxes.catch_up(cx);
        let now = Duration::from_millis(cx.now());
        for session in self.inboxes.sessions(|_, queue| queue.deadline().is_some_and(|due| due <= now)) {
            self.inboxes.apply(cx, &session, Event::Tick);
        }
        self.requests.expire(cx);
        Ok(())
    }
}

impl Definition for MessageQueue {
    const NAME: &str = "message-queue";
    const SUMMARY: &str = "holds messages until the running turn ends";
    const REPLACES: &[&str] = &["@0xsero/open-queue"];

    type Settings = Settings;

    fn sources(_: &Environment) -> Sources {
        Sources { variables: &[("mode", "OPENCODE_MESSAGE_QUEUE_MODE")], ..Sources::default() }
    }

    fn load(cx: &mut Context, env: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        let keeper = if cx.host().has_inbox { Keeper::Host } else { Keeper::Caller };
        let (modes, switched_at) = cx.recall().unwrap_or_else(|| (Modes::all(settings.value.mode), 0));
        Ok(Self {
            modes,
            switched_at,
            project: env.project.to_string_lossy().into_owned(),
            inboxes: Inboxes::new(cx, keeper, &env.data_dir().join(Self::NAME)),
            requests: Requests::default(),
        })
    }
}
