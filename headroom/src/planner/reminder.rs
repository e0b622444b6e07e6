//! Tells the model that the window is filling.

use super::{pressure::Pressure, reasoning, scene::Scene};

/// Dropping an old reminder would be a rewrite, so past this many no more are added.
const MOST_REMINDERS: usize = 64;

/// Adds a reminder to the prompt once for each tier, at a moment when that costs no cache. Says whether it has.
pub(super) fn remind(scene: &mut Scene, first_edit: Option<usize>) -> bool {
    let (conversation, state) = (scene.conversation, &mut scene.state);
    let pressure = state.pressure();
    state.reminder_latch.rearm(pressure);
    let [_, .., turn] = &conversation.turns[..] else { return false };
    let start = turn.messages.start;
    let is_free = conversation.is_at_prompt() && start >= scene.continuity.first_unsent
        || first_edit.is_some_and(|first| first <= start);
    let folding_is_refused =
        scene.is_paused || reasoning::is_spared(state, conversation, &scene.config.policy);
    if !is_free || !state.reminder_latch.is_due(pressure) || folding_is_refused {
        return false;
    }
    let tier = if pressure == Pressure::Raised { 45 } else { 75 };
    let text = format!(
        "<system-reminder>The context has passed {tier}% of the window. If earlier turns are done with, \
         fold them with acp_compress; headroom_status lists their refs.</system-reminder>"
    );
    if state.reminders.len() < MOST_REMINDERS {
        state.reminders.push((turn.prompt, text.into()));
    }
    state.reminder_latch.fire(pressure);
    true
}
