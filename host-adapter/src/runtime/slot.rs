//! One loaded plugin, and the wall around its failures.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lru::LruCache;
use serde_json::Value;

use crate::context::Shared;
use crate::settings::Layer;
use crate::{
    CommandSpec, Context, Environment, Hook, Instruction, Level, Millis, Plugin, Registration, Result,
    SessionId, SystemRequest, ToolSpec,
};

/// How long a plugin whose `wake` failed is left alone, so that a stuck deadline cannot spin.
const PAUSE_AFTER_FAILURE: Millis = 1000;

const MAX_INSTRUCTIONS: NonZeroUsize = NonZeroUsize::new(64).expect("not zero");

pub(super) struct Slot {
    pub registration: Registration,
    pub hooks: Vec<Hook>,
    pub tools: Vec<ToolSpec>,
    /// Stands for all that it does to a request's tools.
    pub tools_text: String,
    pub commands: Vec<CommandSpec>,
    pub veto_keyword: &'static str,
    pub deadline: Option<Millis>,
    plugin: Box<dyn Plugin>,
    /// Its last instruction for each recent session and agent.
    instructions: LruCache<(SessionId, Option<String>), Option<Instruction>>,
}

impl Slot {
    pub fn load(
        registration: Registration,
        env: &Environment,
        options: &Layer,
        shared: &mut Shared,
    ) -> Option<Self> {
        guard(&registration, shared, "It is off until the host restarts.", |cx| {
            let plugin = (registration.load)(cx, env, options)?;
            let (hooks, tools, commands) = (plugin.hooks(), plugin.tools(), plugin.commands());
            let (deadline, instructions) = (plugin.deadline(), LruCache::new(MAX_INSTRUCTIONS));
            let revision =
                hooks.contains(&Hook::Describe).then(|| env.dialect.descriptions_revision().to_string());
            let tools_text = revision.into_iter().chain(tools.iter().map(ToolSpec::to_json)).collect();
            let veto_keyword = plugin.veto_keyword();
            Ok(Self {
                registration,
                hooks,
                tools,
                tools_text,
                commands,
                veto_keyword,
                deadline,
                plugin,
                instructions,
            })
        })
    }

    /// Calls the plugin. `None` means that it failed, and that the user has been told.
    pub fn call<T>(
        &mut self,
        shared: &mut Shared,
        method: impl FnOnce(&mut dyn Plugin, &mut Context) -> Result<T>,
    ) -> Option<T> {
        let Self { registration, deadline, plugin, .. } = self;
        guard(registration, shared, "Work goes on without that step.", |cx| {
            let result = method(plugin.as_mut(), cx);
            *deadline = plugin.deadline();
            result
        })
    }

    pub fn system(&mut self, shared: &mut Shared, request: &SystemRequest) -> Option<Instruction> {
        let key = (request.session.id.clone(), request.session.agent.clone());
        if let Some(fresh) = self.call(shared, |plugin, cx| plugin.system(cx, request)) {
            self.instructions.put(key.clone(), fresh);
        }
        self.instructions.get(&key)?.clone()
    }

    /// The text of its instruction, with nothing logged or remembered unless it fails.
    pub fn try_system(&mut self, shared: &mut Shared, request: &SystemRequest) -> Option<String> {
        let effects = shared.effects.len();
        let instruction = match self.call(shared, |plugin, cx| plugin.system(cx, request)) {
            Some(fresh) => {
                shared.effects.truncate(effects);
                fresh
            }
            None => {
                self.instructions.peek(&(request.session.id.clone(), request.session.agent.clone()))?.clone()
            }
        };
        Some(instruction?.text)
    }

    pub fn wake(&mut self, shared: &mut Shared) {
        let woke = self.call(shared, |plugin, cx| plugin.wake(cx));
        let earliest = shared.now + if woke.is_some() { 1 } else { PAUSE_AFTER_FAILURE };
        self.deadline = self.deadline.map(|deadline| deadline.max(earliest));
    }
}

fn guard<T>(
    registration: &Registration,
    shared: &mut Shared,
    consequence: &str,
    work: impl FnOnce(&mut Context) -> Result<T>,
) -> Option<T> {
    let (plugin, log_service) = (registration.name, registration.log_service);
    let mut cx = Context { plugin, log_service, shared };
    let cause = match catch_unwind(AssertUnwindSafe(|| work(&mut cx))) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => error.to_string(),
        // A panic's message may quote the text that caused it, so it is not passed on.
        Err(_) => {
            let tickets = cx.shared.open_tickets.iter().filter(|(_, owner)| **owner == plugin);
            for ticket in tickets.map(|(ticket, _)| *ticket).collect::<Vec<_>>() {
                cx.close(ticket, Value::Null);
            }
            "it panicked".into()
        }
    };
    let text = format!("{plugin} failed: {}. {consequence}", cause.trim_end_matches('.'));
    cx.notify_once("failure", Level::Error, &text);
    None
}
