//! Tells the model that the window is filling.

use super::{Session, plan::Continuity};
use crate::schedule::Pressure;

/// Dropping an old reminder would be a rewrite, so past this many no more are added.
const MOST_REMINDERS: usize = 64;

impl Session {
    /// Adds a reminder to the prompt once for each tier, at a moment when that costs no cache.
    pub(super) fn remind(&mut self, continuity: Continuity, first_edit: Option<usize>) -> bool {
        let pressure = self.state.pressure();
        self.state.reminder_latch.rearm(pressure);
        let [_, .., turn] = &self.conversation.turns[..] else { return false };
        let start = turn.messages.start;
        let is_free = self.conversation.is_at_prompt() && start >= continuity.already_sent
            || first_edit.is_some_and(|first| first <= start);
        if !is_free || !self.state.reminder_latch.is_due(pressure) || self.must_spare_reasoning() {
            return false;
        }
        let tier = if pressure == Pressure::Raised { 45 } else { 75 };
        let text = format!(
            "<system-reminder>The context has passed {tier}% of the window. If earlier turns are done with, \
             fold them with acp_compress; headroom_status lists their refs.</system-reminder>"
        );
        let reminders = &mut self.state.reminders;
        if reminders.len() < MOST_REMINDERS {
            reminders.push((turn.prompt, text.into()));
        }
        self.state.reminder_latch.fire(pressure);
        true
    }
}
