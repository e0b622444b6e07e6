//! headroom as a plugin.

mod checks;
mod cli;
mod commands;
mod convert;
mod definition;
mod deletion_checks;
mod guard;
mod overview;
mod panel;
mod prompt;
mod proxy_call;
mod remote;
mod settings;
mod showing;
mod tools;
mod waiting;

use host_adapter::{
    Answer, CommandCall, CommandOutput, CommandSpec, Context, Environment, Event, History, HistoryRequest,
    Hook, Instruction, Level, Millis, Panel, Plugin, Purpose, Result, Rewrite, Role, Session, SessionId,
    SystemRequest, ToolCall, ToolOutput, ToolSpec,
};

pub use self::settings::{Address, Backend, Settings};
use self::{
    convert::now,
    deletion_checks::{DeletionChecks, HolderCheck},
    remote::Remote,
    waiting::WaitingRequests,
};
use crate::{BuiltIn, Headroom, Plan, Request, Shortener, text};

const NAME: &str = "headroom";
/// The forecast for `trim` can take a tenth of a second, so it waits until no queued prompt is likely to follow.
const FORECAST_DELAY: Millis = 1000;

/// The plugin.
pub struct HeadroomPlugin {
    core: Headroom,
    remote: Option<Remote>,
    env: Environment,
    instruction: String,
    shortens_descriptions: bool,
    waiting: WaitingRequests,
    deletion_checks: DeletionChecks,
    /// The session that has just ended a turn, and when to store its forecast for the shell's status.
    forecast_due: Option<(SessionId, Millis)>,
}

impl HeadroomPlugin {
    /// A proxy is sent only what a request needs, and nobody waits for a rehearsal's requests.
    fn drafts_ahead(&self) -> bool {
        self.remote.is_none() && !self.env.is_rehearsal
    }

    fn pass_on_warnings(&mut self, cx: &mut Context) {
        for warning in self.core.take_warnings() {
            cx.notify_once(&warning, Level::Warning, &warning);
        }
    }
}

impl Plugin for HeadroomPlugin {
    fn hooks(&self) -> Vec<Hook> {
        let describe = self.shortens_descriptions.then_some(Hook::Describe);
        [Hook::System, Hook::History, Hook::CompactionNote, Hook::VetoCall]
            .into_iter()
            .chain(describe)
            .collect()
    }

    fn tools(&self) -> Vec<ToolSpec> {
        prompt::tools()
    }

    fn commands(&self) -> Vec<CommandSpec> {
        commands::specs()
    }

    fn system(&mut self, _: &mut Context, _: &SystemRequest) -> Result<Option<Instruction>> {
        Ok(Some(Instruction::at_end(&self.instruction)))
    }

    fn describe(&mut self, _: &mut Context, tool: &ToolSpec) -> Result<Option<ToolSpec>> {
        let shorter = self.env.dialect.shorten_description(&tool.name, &tool.description, &tool.input);
        Ok(shorter.map(|(description, input)| ToolSpec { name: tool.name.clone(), description, input }))
    }

    fn veto_call(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Option<String>> {
        Ok(guard::objection(&mut self.core, &self.env, call, now(cx)))
    }

    fn veto_keyword(&self) -> &'static str {
        text::BEFORE_HASH
    }

    fn compaction_note(&mut self, _: &mut Context, _: &Session) -> Result<Option<String>> {
        Ok(Some(prompt::COMPACTION_NOTE.into()))
    }

    fn history(&mut self, cx: &mut Context, request: &HistoryRequest, history: &History) -> Result<Rewrite> {
        let session = &request.session.id;
        let shortener: &mut dyn Shortener = match &mut self.remote {
            Some(remote) => {
                let last = history.messages.iter().rfind(|message| message.role != Role::Note);
                let is_prompt = last.is_some_and(|message| message.role == Role::User);
                match self.waiting.until(session) {
                    Some(until) => remote.is_resting |= until <= cx.now(),
                    None => remote.is_resting &= !is_prompt,
                }
                remote
            }
            None => &mut BuiltIn,
        };
        let purpose = request.purpose;
        self.core.set_paused(session.as_str(), cx.is_off(request.session.root()), now(cx));
        self.core.count_spared(session.as_str(), request.spared_tokens, now(cx));
        self.core.set_preamble(session.as_str(), cx.preamble(), now(cx));
        let request = Request {
            session: session.as_str(),
            model: &convert::model(&request.model),
            is_compaction: purpose == Purpose::Compaction,
            unchanged: history.unchanged,
            now: now(cx),
        };
        let plan = match purpose {
            Purpose::Echo => Plan::Send(self.core.repeat(&request, &history.messages)),
            Purpose::Turn | Purpose::Compaction => self.core.plan(&request, &history.messages, shortener),
        };
        self.pass_on_warnings(cx);
        let Plan::Send(edits) = plan else { return Ok(self.waiting.add(cx, session)) };
        self.waiting.remove(cx, session);
        Ok(Rewrite::Edits(edits.into_iter().map(convert::edit).collect()))
    }

    fn tool(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        let answer = self.answer_tool(cx, call, HolderCheck::of(&call.session.id), None);
        self.pass_on_warnings(cx);
        Ok(answer)
    }

    fn command(&mut self, cx: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        let answer = self.answer_command(cx, call, HolderCheck::of(&call.session.id), None);
        self.pass_on_warnings(cx);
        Ok(answer)
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        let id = session.as_str();
        if let Some((_, usage)) = event.usage().filter(|(_, usage)| usage.cost > 0.0) {
            self.core.count_cost(id, usage.cost, now(cx));
        }
        match event {
            Event::StepEnded { message, usage, .. } => {
                self.core.record_usage(id, message, &convert::usage(usage), now(cx))
            }
            Event::Summarised { usage, .. } => self.core.record_summary(id, &convert::usage(usage), now(cx)),
            Event::Requested { answered_by: Some(_), .. } => self.core.mark_replayed(id),
            Event::Postponed { until } => self.core.mark_postponed(id, convert::time(*until)),
            Event::Undone => self.core.mark_undone(id),
            Event::Compacted => self.core.mark_compacted(id, now(cx)),
            Event::Deleted => {
                self.forecast_due.take_if(|(due, _)| due == session);
                self.core.delete(id, now(cx));
            }
            Event::LookedUp { exists } => self.note_look_up(cx, session, *exists),
            Event::Forked { sources } => {
                self.core.note_fork(id, &Vec::from_iter(sources.iter().map(SessionId::as_str)), now(cx))
            }
            Event::Busy | Event::Idle(_) => {
                self.deletion_checks.note_work(cx.now());
                let is_idle = matches!(event, Event::Idle(_));
                self.forecast_due = is_idle.then(|| (session.clone(), cx.now() + FORECAST_DELAY));
                if !is_idle && self.drafts_ahead() && !cx.is_off(session) {
                    self.core.draft_ahead(id, now(cx));
                }
            }
            _ => {}
        }
        if let Some((root, _)) = event.usage()
            && (root != session || matches!(event, Event::AsideEnded { .. }))
        {
            self.core.settle_bill(id, root.as_str(), now(cx));
        }
        self.pass_on_warnings(cx);
        Ok(())
    }

    fn panels(&mut self, cx: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        Ok(vec![panel::of(&self.core.headline(session.as_str(), now(cx)), cx.is_off(session))])
    }

    fn switched(&mut self, _: &mut Context, _: &SessionId, is_on: bool) -> Result<Option<String>> {
        const EFFECT: &str =
            "Nothing new is shortened. What already is stays so: see /headroom-show and /headroom-keep.";
        Ok((!is_on).then(|| EFFECT.into()))
    }

    fn deadline(&self) -> Option<Millis> {
        self.waiting
            .deadline()
            .into_iter()
            .chain(self.deletion_checks.deadline())
            .chain(self.forecast_due.as_ref().map(|(_, due)| *due))
            .min()
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        self.check_for_deletions(cx);
        if let Some((session, _)) = self.forecast_due.take_if(|(_, due)| *due <= cx.now()) {
            self.core.status(session.as_str(), now(cx));
        }
        let arrivals = self.remote.as_mut().map(Remote::collect).unwrap_or_default();
        for (call, answer) in arrivals.answered_calls {
            self.finish_proxy_call(cx, call, answer);
        }
        if let Some(error) = arrivals.failure {
            let text =
                format!("{}. New results are sent whole meanwhile.", error.to_string().trim_end_matches('.'));
            cx.notify_once(&format!("{:?}", std::mem::discriminant(&error)), Level::Warning, &text);
        }
        self.waiting.release(cx, self.remote.as_ref().is_some_and(Remote::is_busy));
        Ok(())
    }
}
