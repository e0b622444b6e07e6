mod histories;
mod requests;
mod slot;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use histories::Histories;
pub use histories::UnknownHistory;
use requests::Undecided;
use slot::Slot;

use crate::context::Shared;
use crate::settings::Options;
use crate::switches::Switches;
use crate::{
    Alert, Answer, CommandCall, CommandOutput, CommandSpec, Context, Dialect, Effect, Environment, Event,
    HistoryRequest, Hook, HostProcess, Instruction, Message, MessageIds, Millis, Panel, Part, Plugin, Prompt,
    PromptVerdict, QuestionRequest, QuestionVerdict, Registration, Result, Rewrite, Session, SessionId,
    SwitchError, SystemRequest, TicketId, ToolCall, ToolOutput, ToolSpec, Waker,
};

/// What a host tells a new [`Runtime`].
#[derive(Default)]
pub struct Startup {
    /// The name under which problems that belong to no plugin are reported.
    pub name: &'static str,
    /// The time.
    pub now: Millis,
    /// The process that the plugins serve.
    pub host: HostProcess,
    /// Whether it is starting again after a crash, while the host went on.
    pub restarted: bool,
    /// The latest [`Effect::Remember`] of each plugin.
    pub memory: BTreeMap<String, Value>,
    /// Must lead to a call of [`Runtime::wake_all`].
    pub waker: Waker,
    /// Makes ids for the messages that plugins send. Without it they are numbered.
    pub message_ids: Option<MessageIds>,
}

/// Calls plugins in order, and keeps their failures from each other and from the host.
///
/// It reads no clock and does no waiting: the host calls [`Self::advance`] before each hook and at each
/// [`Self::deadline`], and carries out [`Self::take_effects`] after.
pub struct Runtime {
    slots: Vec<Slot>,
    shared: Shared,
    histories: Histories,
    dialect: &'static dyn Dialect,
    undecided: HashMap<TicketId, Undecided>,
    /// The sessions whose running turn's failure has been announced.
    failing: HashSet<SessionId>,
}

impl Runtime {
    /// Loads the plugins that `options` leave on.
    pub fn start(plugins: &[Registration], options: &Options, env: &Environment, startup: Startup) -> Self {
        let Startup { name, now, host, restarted, memory, waker, message_ids } = startup;
        let switches = Switches::new(env, name);
        let mut shared =
            Shared { now, host, restarted, memory, waker, message_ids, switches, ..Shared::default() };
        Context { plugin: name, log_service: name, shared: &mut shared }.report_problems(&options.problems);
        let load = |plugin: &Registration| Slot::load(*plugin, env, options.of(plugin)?, &mut shared);
        Self {
            slots: plugins.iter().filter_map(load).collect(),
            shared,
            histories: Histories::default(),
            dialect: env.dialect,
            undecided: HashMap::new(),
            failing: HashSet::new(),
        }
    }

    /// The names of the plugins that loaded.
    pub fn plugins(&self) -> Vec<&'static str> {
        self.slots.iter().map(|slot| slot.registration.name).collect()
    }

    /// The name and [`Plugin::state`] of those that have one.
    pub fn states(&mut self, session: &SessionId) -> Vec<(&'static str, String)> {
        self.each(|_| true, |plugin, cx| Ok(plugin.state(session).map(|state| (cx.plugin, state))))
            .flatten()
            .collect()
    }

    /// Whether the user has switched a plugin off in a top-level session.
    pub fn is_off(&mut self, plugin: &str, session: &SessionId) -> bool {
        self.shared.switches.is_off(plugin, session)
    }

    /// Switches a plugin off or on in a top-level session, and returns the remark of [`Plugin::switched`].
    pub fn switch(
        &mut self,
        plugin: &str,
        session: &SessionId,
        is_on: bool,
    ) -> Result<Option<String>, SwitchError> {
        if !self.plugins().contains(&plugin) {
            return Err(SwitchError::NotLoaded);
        }
        self.shared.switches.set(plugin, session, is_on)?;
        let is_named = |slot: &Slot| slot.registration.name == plugin;
        Ok(self.each(is_named, |plugin, cx| plugin.switched(cx, session, is_on)).flatten().next())
    }

    /// The hooks that any of them declares.
    pub fn hooks(&self) -> BTreeSet<Hook> {
        self.slots.iter().flat_map(|slot| slot.hooks.clone()).collect()
    }

    /// Their tools.
    pub fn tools(&self) -> Vec<ToolSpec> {
        self.slots.iter().flat_map(|slot| slot.tools.clone()).collect()
    }

    /// Their slash commands.
    pub fn commands(&self) -> Vec<CommandSpec> {
        self.slots.iter().flat_map(|slot| slot.commands.clone()).collect()
    }

    /// A call whose arguments hold none of these needs no [`Self::veto_call`].
    pub fn veto_keywords(&self) -> Vec<&'static str> {
        self.slots
            .iter()
            .filter(|slot| declares(Hook::VetoCall)(slot))
            .map(|slot| slot.veto_keyword)
            .collect()
    }

    /// What reads the host's tool calls.
    pub fn dialect(&self) -> &'static dyn Dialect {
        self.dialect
    }

    /// The time of the latest [`Self::advance`].
    pub fn now(&self) -> Millis {
        self.shared.now
    }

    /// When [`Self::advance`] is next needed.
    pub fn deadline(&self) -> Option<Millis> {
        self.slots.iter().filter_map(|slot| slot.deadline).min()
    }

    /// Sets the time, and wakes the plugins that are due.
    pub fn advance(&mut self, now: Millis) {
        self.shared.now = now;
        self.wake(|slot| slot.deadline.is_some_and(|deadline| deadline <= now));
    }

    /// Wakes every plugin, because one of them used the [`Waker`].
    pub fn wake_all(&mut self) {
        self.wake(|_| true);
    }

    /// What the plugins have asked for since the last call.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.shared.effects)
    }

    /// Calls [`Plugin::system`]. A plugin that fails keeps its last text, and so the prompt cache.
    pub fn system(&mut self, request: &SystemRequest) -> Vec<Instruction> {
        let slots = self.slots.iter_mut().filter(|slot| declares(Hook::System)(slot));
        let instructions = slots.filter_map(|slot| slot.system(&mut self.shared, request)).collect();
        self.deliver_announcements();
        instructions
    }

    /// Calls [`Plugin::describe`], and returns the first answer.
    pub fn describe(&mut self, tool: &ToolSpec) -> Option<ToolSpec> {
        self.each(declares(Hook::Describe), |plugin, cx| plugin.describe(cx, tool)).flatten().next()
    }

    /// Calls [`Plugin::veto_call`], and returns the first reason.
    pub fn veto_call(&mut self, call: &ToolCall) -> Option<String> {
        self.each(declares(Hook::VetoCall), |plugin, cx| plugin.veto_call(cx, call)).flatten().next()
    }

    /// Calls [`Plugin::compaction_note`].
    pub fn compaction_notes(&mut self, session: &Session) -> Vec<String> {
        self.each(declares(Hook::CompactionNote), |plugin, cx| plugin.compaction_note(cx, session))
            .flatten()
            .collect()
    }

    /// Makes a session's history its first `keep` messages, followed by `new`.
    pub fn update_history(
        &mut self,
        session: &SessionId,
        keep: usize,
        mut new: Vec<Message>,
    ) -> Result<(), UnknownHistory> {
        for part in new.iter_mut().flat_map(|message| &mut message.parts) {
            if let Part::Tool(tool) = part
                && tool.subject.is_empty()
            {
                tool.subject = self.dialect.subject(&tool.input);
            }
        }
        self.histories.update(session, keep, new)
    }

    /// Calls [`Plugin::history`] on the session's history.
    ///
    /// `Ok(None)` means that a plugin failed: the host should repeat its last edits, to keep the prompt cache.
    pub fn history(&mut self, request: &HistoryRequest) -> Result<Option<Rewrite>, UnknownHistory> {
        let rewrite = self.collect_edits(request)?;
        if !matches!(rewrite, Some(Rewrite::Wait(_))) {
            self.histories.release(&request.session.id);
        }
        Ok(rewrite)
    }

    fn collect_edits(&mut self, request: &HistoryRequest) -> Result<Option<Rewrite>, UnknownHistory> {
        self.shared.preamble = self.preamble(&request.session);
        let mut all = Vec::new();
        for (place, slot) in self.slots.iter_mut().filter(|slot| declares(Hook::History)(slot)).enumerate() {
            self.histories.present_to(&request.session.id, place);
            let history = self.histories.get(&request.session.id).ok_or(UnknownHistory)?;
            let waiting = slot.call(&mut self.shared, |plugin, cx| {
                match plugin.history(cx, request, history)? {
                    Rewrite::Wait(ticket) => return Ok(Some(ticket)),
                    Rewrite::Edits(edits) => all.extend(edits),
                }
                if history.admits(&all) { Ok(None) } else { Err("its edits would break the request".into()) }
            });
            match waiting {
                Some(None) => {}
                Some(Some(ticket)) => return Ok(Some(Rewrite::Wait(ticket))),
                None => return Ok(None),
            }
        }
        self.deliver_announcements();
        Ok(Some(Rewrite::Edits(all)))
    }

    /// A host may ask for the history first, so the instructions are asked for here too.
    fn preamble(&mut self, session: &Session) -> String {
        let request = SystemRequest { session: session.clone(), segments: Vec::new() };
        let mut preamble = String::new();
        for slot in &mut self.slots {
            if declares(Hook::System)(slot) {
                preamble.extend(slot.try_system(&mut self.shared, &request));
            }
            preamble += &slot.tools_text;
        }
        preamble
    }

    /// Calls [`Plugin::prompt`].
    pub fn prompt(&mut self, prompt: &Prompt) -> Answer<PromptVerdict> {
        let acts = self.acts_in(prompt.session.root(), Hook::Prompt);
        self.first(acts, |plugin, cx| plugin.prompt(cx, prompt))
    }

    /// Calls [`Plugin::question`].
    pub fn question(&mut self, request: &QuestionRequest) -> Answer<QuestionVerdict> {
        let acts = self.acts_in(&request.root, Hook::Question);
        self.first(acts, |plugin, cx| plugin.question(cx, request))
    }

    /// Calls [`Plugin::tool`] on the plugin that owns the tool.
    pub fn tool(&mut self, call: &ToolCall) -> Answer<ToolOutput> {
        self.first(
            |slot| slot.tools.iter().any(|tool| tool.name == call.name),
            |plugin, cx| plugin.tool(cx, call),
        )
    }

    /// Calls [`Plugin::command`] on the plugin that owns the command.
    pub fn command(&mut self, call: &CommandCall) -> Answer<CommandOutput> {
        let owns = |slot: &Slot| slot.commands.iter().any(|command| command.name == call.name);
        self.first(owns, |plugin, cx| plugin.command(cx, call))
    }

    /// Calls [`Plugin::event`].
    pub fn event(&mut self, session: &SessionId, event: &Event) {
        match event {
            Event::Failed(_) if self.failing.contains(session) => return,
            Event::Failed(failure) => {
                self.failing.insert(session.clone());
                let event = if failure.is_veto { "turn-stopped" } else { "turn-failed" };
                let alert = Alert { event, session: session.clone(), text: failure.to_string() };
                self.shared.effects.push(Effect::Alert(alert));
            }
            Event::Busy => {
                self.shared.switches.reread(session);
                self.histories.set_busy(session, true);
            }
            Event::Idle(_) => {
                self.failing.remove(session);
                self.histories.set_busy(session, false);
            }
            Event::Deleted => {
                self.failing.remove(session);
                self.histories.forget(session);
                self.shared.switches.delete(session);
            }
            _ => {}
        }
        self.each(|_| true, |plugin, cx| plugin.event(cx, session, event)).for_each(drop);
    }

    /// Calls [`Plugin::hear_shared`] on the named plugin.
    pub fn hear_shared(&mut self, name: &str, value: &Value) {
        self.each(|slot| slot.registration.name == name, |plugin, cx| plugin.hear_shared(cx, value))
            .for_each(drop);
    }

    /// Calls [`Plugin::suspended`]. Do so before [`Self::advance`].
    pub fn suspended(&mut self, duration: Millis) {
        self.each(|_| true, |plugin, cx| plugin.suspended(cx, duration)).for_each(drop);
    }

    /// Calls [`Plugin::panels`], and makes their text safe for a terminal.
    pub fn panels(&mut self, session: &SessionId) -> Vec<Panel> {
        let mut panels: Vec<_> =
            self.each(|_| true, |plugin, cx| plugin.panels(cx, session)).flatten().collect();
        panels.iter_mut().for_each(Panel::make_printable);
        panels
    }

    /// Chooses the plugins that declare `hook` and are not switched off in this top-level session.
    fn acts_in(&mut self, session: &SessionId, hook: Hook) -> impl Fn(&Slot) -> bool + use<> {
        let mut off = self.plugins();
        off.retain(|plugin| self.is_off(plugin, session));
        move |slot| slot.hooks.contains(&hook) && !off.contains(&slot.registration.name)
    }

    /// The results of the chosen plugins that did not fail.
    fn each<T>(
        &mut self,
        chosen: impl Fn(&Slot) -> bool,
        method: impl Fn(&mut dyn Plugin, &mut Context) -> Result<T>,
    ) -> std::vec::IntoIter<T> {
        let slots = self.slots.iter_mut().filter(|slot| chosen(slot));
        let results: Vec<_> = slots.filter_map(|slot| slot.call(&mut self.shared, &method)).collect();
        self.deliver_announcements();
        results.into_iter()
    }

    /// The answer of the first chosen plugin that has one.
    fn first<T>(
        &mut self,
        chosen: impl Fn(&Slot) -> bool,
        method: impl Fn(&mut dyn Plugin, &mut Context) -> Result<Answer<T>>,
    ) -> Answer<T> {
        let slots = self.slots.iter_mut().filter(|slot| chosen(slot));
        let mut answers = slots.filter_map(|slot| slot.call(&mut self.shared, &method));
        let answer = answers.find(|answer| !matches!(answer, Answer::Pass));
        self.deliver_announcements();
        answer.unwrap_or(Answer::Pass)
    }

    fn wake(&mut self, chosen: impl Fn(&Slot) -> bool) {
        for slot in self.slots.iter_mut().filter(|slot| chosen(slot)) {
            slot.wake(&mut self.shared);
        }
        self.deliver_announcements();
    }

    fn deliver_announcements(&mut self) {
        self.announce_decided_requests();
        while let Some((session, event)) = self.shared.announced.pop_front() {
            for slot in &mut self.slots {
                slot.call(&mut self.shared, |plugin, cx| plugin.event(cx, &session, &event));
            }
            self.announce_decided_requests();
        }
    }
}

fn declares(hook: Hook) -> impl Fn(&Slot) -> bool {
    move |slot| slot.hooks.contains(&hook)
}
