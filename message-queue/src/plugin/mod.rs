//! The queue as a plugin.

mod cli;
mod commands;
mod editing;
mod folders;
mod inboxes;
mod pending;
mod receipt;
mod switching;
mod text;
mod turns;

use std::collections::BTreeSet;
use std::io::Write;

use clap::{ArgMatches, FromArgMatches, Subcommand};
use host_adapter::settings::Sources;
use host_adapter::{
    Answer, CommandCall, CommandOutput, CommandSpec, Context, Definition, Environment, Hook, InboxEvent,
    Level, Loaded, Millis, Panel, Plugin, Prompt, PromptSummary, PromptVerdict, Result, SessionId, ToolCall,
    ToolOutput, ToolSpec, Worker,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Event, Message, Mode, Modes, Outcome, Pause};
use commands::Command;
use folders::Folders;
use inboxes::{Inboxes, MAX_HELD, News};
use pending::{PendingCommands, Response};
use switching::Switch;
use turns::Turns;

const NAME: &str = "message-queue";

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
    env: Environment,
    inboxes: Inboxes,
    turns: Turns,
    pending: PendingCommands,
    /// Finds, at the start, the sessions that may have been deleted with nobody listening.
    sessions_with_files: Worker<BTreeSet<String>>,
}

/// What outlasts a restart of the runtime.
#[derive(Serialize, Deserialize)]
struct Memory {
    modes: Modes,
    switched_at: Millis,
    paused_by_user: Vec<SessionId>,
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
    fn decide(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        summary: &PromptSummary,
    ) -> Answer<PromptVerdict> {
        let message = Message { is_with_host: cx.host().has_inbox, ..summary.into() };
        self.inboxes.claim(cx, session);
        // An engine that died over this very message may have left it behind.
        if self.inboxes.queue(session).get(&message.id).is_some() {
            self.inboxes.remove(cx, session, &message.id, Event::Removed);
        }
        let queue = self.inboxes.queue(session);
        let (should_hold, is_busy) = (queue.should_hold(self.modes.of(session.as_str())), queue.is_busy());
        if should_hold && self.inboxes.room(session) > 0 {
            self.inboxes.hold(cx, session, message);
            return Answer::Now(PromptVerdict::Hold);
        }
        if should_hold {
            let text = format!("A session holds at most {MAX_HELD} messages. More are sent at once.");
            cx.notify_once("full", Level::Warning, &text);
        }
        if !is_busy {
            self.turns.begin(cx, session, &message, false);
        }
        self.inboxes.apply(cx, session, Event::Passed(message.id));
        Answer::Pass
    }

    fn inbox_event(&mut self, cx: &mut Context, session: &SessionId, event: &InboxEvent) {
        match event {
            InboxEvent::Held(held) => self.inboxes.note_held(cx, session, held),
            InboxEvent::Arrived(id) => {
                let queue = self.inboxes.queue(session);
                let joins_turn = queue.is_released(id) && self.turns.is_running(session);
                if self.inboxes.is_continuation(session, id) {
                    self.turns.go_on(cx, session);
                } else if let Some(message) = queue.get(id)
                    && !joins_turn
                {
                    self.turns.begin(cx, session, message, true);
                }
                self.inboxes.note_sent(cx, session, id, Event::Arrived);
            }
            InboxEvent::AlreadySent(id) => self.inboxes.note_sent(cx, session, id, Event::Removed),
            InboxEvent::Left(id) => self.inboxes.note_left(cx, session, id),
            InboxEvent::NeedsTerminal => {
                self.inboxes.note_inbox_closed(cx, session);
                self.pending.give_up(session);
            }
            InboxEvent::LineupStands => {
                self.inboxes.claim(cx, session);
                self.inboxes.apply(cx, session, Event::Continue);
            }
        }
    }

    fn end_run(&mut self, cx: &mut Context, session: &SessionId, outcome: host_adapter::Outcome) {
        let was_queued = self.turns.end(cx, session, outcome);
        let outcome = match outcome {
            host_adapter::Outcome::Completed => Outcome::Completed,
            host_adapter::Outcome::Failed => Outcome::Failed,
            host_adapter::Outcome::Aborted => Outcome::Aborted,
        };
        if was_queued && self.inboxes.queue(session).unsent().next().is_none() {
            // After a reload mid-turn, the runtime before this one still had the files when the turn was noticed.
            self.inboxes.claim(cx, session);
            if self.inboxes.queue(session).pause() == Some(Pause::Restarted) {
                self.inboxes.apply(cx, session, Event::Resume);
            }
        }
        self.inboxes.apply(cx, session, Event::TurnEnded(outcome));
        if was_queued
            && outcome == Outcome::Completed
            && self.inboxes.queue(session).unsent().next().is_none()
        {
            let totals = receipt::totals(&self.turns.receipt(cx, session));
            cx.alert("queue-finished", session, &format!("The queue is finished: {totals}"));
        }
    }

    fn delete(&mut self, cx: &mut Context, session: &SessionId, was_here: bool) -> Result<()> {
        self.inboxes.delete(cx, session, was_here);
        self.turns.delete(cx, session);
        self.pending.give_up(session);
        if self.modes.of(session.as_str()) == self.modes.project() {
            return Ok(());
        }
        self.modes.set(session.as_str(), self.modes.project());
        self.remember(cx)
    }

    /// Passes on what a hook has set off: to the commands that wait, to the user and to the host.
    fn pass_on_news(&mut self, cx: &mut Context) {
        for (session, news) in self.inboxes.take_news() {
            match news {
                News::Message(id, progress) => self.pending.note(&id, &progress, cx.now()),
                News::Paused(pause) => {
                    let failure =
                        self.turns.unfinished(cx, &session).map(|task| task.reason.unwrap_or_default());
                    let text = text::paused(pause, self.inboxes.queue(&session), failure);
                    cx.notify(Level::Warning, &text);
                    cx.alert("queue-paused", &session, &text);
                }
            }
        }
        for (asker, change) in self.pending.take_ended(cx.now()) {
            let response = self.conclude(cx, &asker.session, change);
            self.pending.go_on(cx, asker, response);
        }
        for session in self.inboxes.line_up(cx) {
            self.turns.note_queue(cx, &session);
        }
    }

    fn remember(&self, cx: &mut Context) -> Result<()> {
        let paused_by_user = self.inboxes.sessions(|_, queue| queue.pause() == Some(Pause::ByUser));
        cx.remember(&Memory { modes: self.modes.clone(), switched_at: self.switched_at, paused_by_user })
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
        let description =
            "Tasks and held messages: add, load, edit, move, drop, pause, resume, skip, log, hold";
        vec![CommandSpec::new("queue", description)]
    }

    fn prompt(
        &mut self,
        cx: &mut Context,
        Prompt { session, summary }: &Prompt,
    ) -> Result<Answer<PromptVerdict>> {
        if session.parent.is_some() {
            return Ok(Answer::Pass);
        }
        let answer = self.decide(cx, &session.id, summary);
        self.pass_on_news(cx);
        Ok(answer)
    }

    fn tool(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        let session = &call.session.id;
        let response = match call.arguments::<ToolArguments>().map(|arguments| arguments.action) {
            Ok(None | Some(ToolAction::Status)) => Response::done(self.summary(cx, session)),
            Ok(Some(ToolAction::Hold)) => self.switch(cx, session, Mode::Hold, false)?,
            Ok(Some(ToolAction::Immediate)) => self.switch(cx, session, Mode::Immediate, false)?,
            Err(refusal) => return Ok(Answer::Now(refusal)),
        };
        let answer = self.pending.answer(cx, session, response);
        self.pass_on_news(cx);
        Ok(answer)
    }

    fn command(&mut self, cx: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        let response = match Command::parse(&call.arguments) {
            Err(advice) => Response::refused(advice),
            Ok(Command::Add(_) | Command::Load(_) | Command::Resume | Command::Skip)
                if cx.is_off(call.session.root()) =>
            {
                Response::refused("message-queue is off in this session. Switch it on first.")
            }
            Ok(command @ (Command::Add(_) | Command::Load(_))) if call.message.is_none() => {
                // A list that is mentioned with `@` is attached too, and the model must not read it early.
                let with_attachments = matches!(command, Command::Add(_));
                return Ok(Answer::Now(CommandOutput::NeedsMessage { with_attachments }));
            }
            Ok(command) => self.carry_out(cx, call, command)?,
        };
        let answer = self.pending.answer(cx, call.session.root(), response);
        self.pass_on_news(cx);
        self.remember(cx)?;
        Ok(answer)
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &host_adapter::Event) -> Result<()> {
        use host_adapter::Event as Host;
        if self.env.is_rehearsal {
            return Ok(());
        }
        if let Some((root, usage)) = event.usage() {
            self.turns.note_cost(cx, root, usage.cost);
        }
        match event {
            Host::Busy => {
                self.turns.note_busy(cx, session);
                self.inboxes.apply(cx, session, Event::TurnStarted);
                // The host's own inbox drains in any turn, so what it holds has to be known by then.
                if cx.host().has_inbox {
                    self.inboxes.claim(cx, session);
                }
            }
            Host::Failed(failure) => self.turns.note_failure(session, failure.to_string()),
            Host::Idle(outcome) => self.end_run(cx, session, *outcome),
            Host::Undone => {
                self.turns.abandon(cx, session);
                // The host empties its own inbox when the undo becomes final.
                if cx.host().has_inbox {
                    self.inboxes.claim(cx, session);
                    self.inboxes.take_over(session);
                }
            }
            Host::Question(question) => self.turns.note_answers(cx, &question.root, &question.answers),
            Host::Inbox(event) => self.inbox_event(cx, session, event),
            Host::Deleted => self.delete(cx, session, true)?,
            Host::LookedUp { exists: Some(false) } => self.delete(cx, session, false)?,
            _ => return Ok(()),
        }
        self.pass_on_news(cx);
        Ok(())
    }

    fn hear_shared(&mut self, cx: &mut Context, value: &Value) -> Result<()> {
        self.switch_all(cx, &Switch::deserialize(value)?, None);
        self.pass_on_news(cx);
        self.remember(cx)
    }

    fn switched(&mut self, cx: &mut Context, session: &SessionId, is_on: bool) -> Result<Option<String>> {
        if !is_on {
            self.stand_down(cx, session);
        }
        self.pass_on_news(cx);
        self.remember(cx)?;
        let queue = self.inboxes.queue(session);
        let is_paused = queue.pause().is_some() && queue.waiting().any(|message| message.is_task);
        Ok(is_paused.then(|| "Its tasks are paused. Once it is on, /queue resume goes on.".into()))
    }

    fn state(&self, session: &SessionId) -> Option<String> {
        Some(text::mode(self.modes.of(session.as_str())).into())
    }

    fn panels(&mut self, cx: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        self.inboxes.peek(cx, session);
        self.pass_on_news(cx);
        let pause = self.inboxes.queue(session).pause();
        let has_failed_task = pause.is_some() && self.turns.unfinished(cx, session).is_some();
        Ok(text::panel(&self.inboxes.listed(session), self.inboxes.queue(session), has_failed_task)
            .into_iter()
            .collect())
    }

    fn deadline(&self) -> Option<Millis> {
        self.inboxes.deadline().into_iter().chain(self.pending.deadline()).min()
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        if let Some(sessions) = self.sessions_with_files.finished().filter(|sessions| !sessions.is_empty()) {
            cx.look_up(sessions.iter().map(|id| SessionId::from(&**id)).collect());
        }
        self.inboxes.catch_up(cx);
        self.pass_on_news(cx);
        Ok(())
    }
}

impl Definition for MessageQueue {
    const NAME: &str = NAME;
    const SUMMARY: &str = "runs queued tasks, one turn each";
    const ALIASES: &[&str] = &["queue"];
    const REPLACES: &[&str] = &["@0xsero/open-queue"];

    type Settings = Settings;

    fn sources(_: &Environment) -> Sources {
        Sources { variables: &[("mode", "OPENCODE_MESSAGE_QUEUE_MODE")], ..Sources::default() }
    }

    fn load(cx: &mut Context, env: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        let fresh =
            || Memory { modes: Modes::all(settings.value.mode), switched_at: 0, paused_by_user: Vec::new() };
        let Memory { modes, switched_at, paused_by_user } = cx.recall().unwrap_or_else(fresh);
        let (folders, host) = (Folders::of(env), cx.host().clone());
        let mut plugin = Self {
            modes,
            switched_at,
            env: env.clone(),
            inboxes: Inboxes::new(&folders.messages(host.has_inbox), &host.database),
            turns: Turns::new(folders.receipts(), env.project.clone()),
            pending: PendingCommands::default(),
            sessions_with_files: Worker::default(),
        };
        if !env.is_rehearsal {
            plugin.sessions_with_files.run(cx, move || folders.tidy(host.has_inbox, &host.database));
        }
        for session in &paused_by_user {
            plugin.inboxes.apply(cx, session, Event::Pause);
        }
        Ok(plugin)
    }

    fn state_at_start(settings: &Settings) -> Option<String> {
        Some(text::mode(settings.mode).into())
    }

    fn subcommands() -> Vec<clap::Command> {
        cli::Command::augment_subcommands(clap::Command::new(NAME)).get_subcommands().cloned().collect()
    }

    fn run(matches: &ArgMatches, env: &Environment, _: Loaded<Settings>, out: &mut dyn Write) -> Result<()> {
        cli::run(cli::Command::from_arg_matches(matches)?, env, out)
    }
}
