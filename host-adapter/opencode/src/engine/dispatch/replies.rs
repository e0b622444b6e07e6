//! Replies to calls, at once or when a ticket is resolved, and turns the plugins' effects into output.

use host_adapter::{Answer, Effect, Runtime, TicketId};
use serde::Serialize;
use serde_json::Value;

use super::{Engine, Waiting};
use crate::engine::standing_orders;
use crate::protocol::{CallId, Output, SharedValue};

impl Engine<'_> {
    pub(super) fn now<T: Serialize>(&mut self, id: CallId, hook: impl FnOnce(&mut Runtime) -> T) {
        self.decide(id, |runtime| Answer::Now(hook(runtime)));
    }

    pub(super) fn decide<T: Serialize>(&mut self, id: CallId, hook: impl FnOnce(&mut Runtime) -> Answer<T>) {
        match hook(&mut self.runtime) {
            Answer::Pass => self.reply(id, ()),
            Answer::Now(value) => self.reply(id, value),
            Answer::Later(ticket) => self.wait(id, ticket.id(), Waiting::Call(id)),
        }
    }

    pub(super) fn wait(&mut self, id: CallId, ticket: TicketId, waiting: Waiting) {
        self.waiting_calls.insert(id);
        self.outputs.push(Output::Later { id });
        self.waiting.entry(ticket).or_default().push(waiting);
    }

    /// A call's effects go first, so that the shim has seen them when its hook goes on.
    pub(super) fn reply(&mut self, id: CallId, value: impl Serialize) {
        self.carry_out_effects();
        self.send_reply(id, serde_json::to_value(value).unwrap_or_default());
    }

    fn send_reply(&mut self, id: CallId, value: Value) {
        self.waiting_calls.remove(&id);
        self.outputs.push(Output::Reply { id, value });
    }

    pub(super) fn carry_out_effects(&mut self) {
        for effect in self.runtime.take_effects() {
            match effect {
                Effect::Notice(notice) => self.outputs.push(Output::Notice(notice)),
                Effect::Log(entry) => self.outputs.push(Output::Log(entry)),
                Effect::Remember(plugin, value) => self.outputs.push(Output::Remember { plugin, value }),
                Effect::Inbox(session, action) => self.outputs.push(Output::Inbox { session, action }),
                Effect::Lineup(session, lineup) => {
                    self.outputs.push(Output::Order { session, order: standing_orders::for_lineup(&lineup) });
                }
                Effect::Share(plugin, value) => {
                    let (plugin, project) = (plugin.into(), self.project.clone());
                    self.outputs.push(Output::Share(SharedValue { plugin, project, value }));
                }
                Effect::Alert(alert) => self.alert(&alert),
                Effect::LookUp(sessions) => self.outputs.push(Output::LookUp { sessions }),
                Effect::Resolved(ticket, value) => self.resume(ticket, &value),
            }
        }
    }

    fn resume(&mut self, ticket: TicketId, value: &Value) {
        for waiting in self.waiting.remove(&ticket).unwrap_or_default() {
            match waiting {
                Waiting::Call(id) => self.send_reply(id, value.clone()),
                Waiting::Question(id) => self.prompts_for_user.plugin_leaves(&id, self.runtime.now()),
                Waiting::History(session) => self.ready.push_back(session),
            }
        }
    }
}
