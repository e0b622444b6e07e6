//! headroom as a plugin.

mod census;
mod checks;
mod cli;
mod commands;
mod convert;
mod errand;
mod guard;
mod overview;
mod panel;
mod prompt;
mod remote;
mod settings;
mod showing;
mod tools;

use std::{collections::HashMap, io::Write, path::PathBuf};

use clap::{ArgMatches, FromArgMatches, Subcommand};
use headroom_proxy::Autostart;
use host_adapter::{
    Answer, Check, CommandCall, CommandOutput, CommandSpec, Context, Definition, Environment, Event, History,
    HistoryRequest, Hook, Instruction, Level, Loaded, Millis, Panel, PastSaving, Plugin, Purpose, Result,
    Rewrite, Role, Session, SessionId, SystemRequest, Ticket, ToolCall, ToolOutput, ToolSpec, Variant,
    settings::Sources,
};

pub use self::settings::{Address, Backend, Settings};
use self::{
    census::{Census, Screen},
    convert::now,
    remote::Remote,
};
use crate::{BuiltIn, Config, Headroom, Plan, Request, Shortener, past_savings};

const NAME: &str = "headroom";
/// The forecast for `trim` can take a tenth of a second, so it waits until no queued prompt is likely to follow.
const FORECAST_DELAY: Millis = 1000;

/// The plugin.
pub struct HeadroomPlugin {
    core: Headroom,
    remote: Option<Remote>,
    timeout: Millis,
    env: Environment,
    instruction: String,
    shortens_descriptions: bool,
    /// Requests that have had to wait, until they are sent.
    held: HashMap<SessionId, Held>,
    census: Census,
    /// The session that has just ended a turn, and when to store its forecast for the shell's status.
    forecast_due: Option<(SessionId, Millis)>,
}

struct Held {
    ticket: Option<Ticket<()>>,
    /// When it stops waiting for the proxy.
    until: Millis,
}

impl HeadroomPlugin {
    fn pass_on_warnings(&mut self, cx: &mut Context) {
        for warning in self.core.take_warnings() {
            cx.notify_once(&warning, Level::Warning, &warning);
        }
    }

    /// Lets the request be asked for again: at once, unless the proxy has yet to answer.
    fn hold(&mut self, cx: &mut Context, session: &SessionId) -> Rewrite {
        let ticket = cx.ticket();
        let held =
            self.held.entry(session.clone()).or_insert(Held { ticket: None, until: cx.now() + self.timeout });
        if let Some(earlier) = held.ticket.replace(ticket) {
            cx.resolve(earlier, ());
        }
        cx.waker().wake();
        Rewrite::Wait(ticket)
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

    fn compaction_note(&mut self, _: &mut Context, _: &Session) -> Result<Option<String>> {
        Ok(Some(prompt::COMPACTION_NOTE.into()))
    }

    fn history(&mut self, cx: &mut Context, request: &HistoryRequest, history: &History) -> Result<Rewrite> {
        let session = &request.session.id;
        let shortener: &mut dyn Shortener = match &mut self.remote {
            Some(remote) => {
                let last = history.messages.iter().rfind(|message| message.role != Role::Note);
                let is_prompt = last.is_some_and(|message| message.role == Role::User);
                match self.held.get(session) {
                    Some(held) => remote.is_resting |= held.until <= cx.now(),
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
        let Plan::Send(edits) = plan else { return Ok(self.hold(cx, session)) };
        if let Some(ticket) = self.held.remove(session).and_then(|held| held.ticket) {
            cx.resolve(ticket, ());
        }
        Ok(Rewrite::Edits(edits.into_iter().map(convert::edit).collect()))
    }

    fn tool(&mut self, cx: &mut Context, call: &ToolCall) -> Result<Answer<ToolOutput>> {
        let answer = self.answer_tool(cx, call, Screen::of(&call.session.id), None);
        self.pass_on_warnings(cx);
        Ok(answer)
    }

    fn command(&mut self, cx: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        let answer = self.answer_command(cx, call, Screen::of(&call.session.id), None);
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
            Event::Compacted => self.core.mark_compacted(id, now(cx)),
            Event::Deleted => {
                self.forecast_due.take_if(|(due, _)| due == session);
                self.core.delete(id, now(cx));
            }
            Event::LookedUp { exists } => self.take_answer(cx, session, *exists),
            Event::Forked { sources } => {
                self.core.note_fork(id, &Vec::from_iter(sources.iter().map(SessionId::as_str)), now(cx))
            }
            Event::Busy | Event::Idle(_) => {
                self.census.note_work(cx.now());
                let is_idle = matches!(event, Event::Idle(_));
                self.forecast_due = is_idle.then(|| (session.clone(), cx.now() + FORECAST_DELAY));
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
        self.held
            .values()
            .filter(|held| held.ticket.is_some())
            .map(|held| held.until)
            .chain(self.census.deadline())
            .chain(self.forecast_due.as_ref().map(|(_, due)| *due))
            .min()
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        self.wake_census(cx);
        if let Some((session, _)) = self.forecast_due.take_if(|(_, due)| *due <= cx.now()) {
            self.core.status(session.as_str(), now(cx));
        }
        let news = self.remote.as_mut().map(Remote::collect).unwrap_or_default();
        for (errand, answer) in news.errands {
            self.finish_errand(cx, errand, answer);
        }
        if let Some(error) = news.failure {
            let text =
                format!("{}. New results are sent whole meanwhile.", error.to_string().trim_end_matches('.'));
            cx.notify_once(&format!("{:?}", std::mem::discriminant(&error)), Level::Warning, &text);
        }
        let (is_busy, time, timeout) =
            (self.remote.as_ref().is_some_and(Remote::is_busy), cx.now(), self.timeout);
        // A request that was aborted while it waited never comes back.
        self.held.retain(|_, held| held.ticket.is_some() || time < held.until + timeout);
        for held in self.held.values_mut().filter(|held| !is_busy || held.until <= time) {
            held.ticket.take().into_iter().for_each(|ticket| cx.resolve(ticket, ()));
        }
        Ok(())
    }
}

impl Definition for HeadroomPlugin {
    const NAME: &str = NAME;
    const SUMMARY: &str = "shortens old tool output, and keeps the originals retrievable";
    const REPLACES: &[&str] = &["acp-headroom-opencode"];
    const CONFLICTS: &[(&str, &str)] = &[
        ("@tarquinen/opencode-dcp", "also rewrites history"),
        ("opencode-acp", "also rewrites history"),
        ("opencode-headroom-plugin", "also rewrites history"),
    ];
    const VARIANTS: &[Variant] = &[Variant {
        name: "trim",
        key: "currentTurn",
        value: r#""trim""#,
        drawback: "It also shortens results of the running turn, so the model has more to look up.",
    }];

    type Settings = Settings;

    fn sources(_: &Environment) -> Sources {
        Sources { variables: settings::VARIABLES, ..Sources::default() }
    }

    fn load(cx: &mut Context, env: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        let config = Config { host: Some(cx.host().database.clone()), ..settings.value.config(env) };
        let instruction = prompt::instruction(&config.policy);
        let mut core = if env.is_rehearsal { Headroom::rehearsing(config) } else { Headroom::new(config) };
        core.count_prompt(&instruction);
        prompt::tools().iter().for_each(|tool| core.count_prompt(&tool.to_json()));
        let proxy = settings::proxy(&settings, env).unwrap_or_else(|problem| {
            cx.notify_once("proxy", Level::Warning, &format!("{problem}. The built-in compressor is used."));
            None
        });
        let proxy = proxy.filter(|_| !env.is_rehearsal).map(|proxy| match settings.value.autostart {
            true => proxy.with_autostart(Autostart::new(env.variable("PATH").unwrap_or_default())),
            false => proxy,
        });
        let remote = proxy.map(|proxy| Remote::start(proxy, cx.waker()));
        Ok(Self {
            core,
            remote,
            timeout: settings.value.timeout_ms.into(),
            env: env.clone(),
            instruction,
            shortens_descriptions: settings.value.short_descriptions,
            held: HashMap::new(),
            forecast_due: None,
            census: Census::starting(!env.is_rehearsal),
        })
    }

    fn subcommands() -> Vec<clap::Command> {
        cli::Command::augment_subcommands(clap::Command::new(NAME)).get_subcommands().cloned().collect()
    }

    fn run(
        matches: &ArgMatches,
        env: &Environment,
        settings: Loaded<Settings>,
        out: &mut dyn Write,
    ) -> Result<()> {
        cli::run(cli::Command::from_arg_matches(matches)?, env, &settings, out)
    }

    fn files_elsewhere(env: &Environment, settings: &Settings) -> Vec<PathBuf> {
        crate::folds::own_files(&settings.config(env).folds_dir)
    }

    fn past_savings(env: &Environment, settings: &Settings) -> Result<Vec<PastSaving>> {
        let savings = past_savings(&settings.config(env).store_dir)?.into_iter();
        Ok(savings.map(|(session, saving)| convert::saving(&session, saving)).collect())
    }

    fn checks(env: &Environment, settings: &Loaded<Settings>) -> Vec<Check> {
        checks::all(env, settings)
    }
}
