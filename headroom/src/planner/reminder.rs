//! Tells the model that the window is filling.

use super::{
    planning::Planning,
    pressure::{HIGH_PERCENT, Pressure, RAISED_PERCENT},
    reasoning,
};

/// Dropping an old reminder would be a rewrite, so past this many no more are added.
const MOST_REMINDERS: usize = 64;

/// Adds a reminder to the prompt once for each tier, at a moment when that costs no cache. Says whether it has.
pub(super) fn remind(planning: &mut Planning, first_edit: Option<usize>) -> bool {
    let (conversation, state) = (planning.conversation, &mut planning.state);
    let pressure = state.pressure();
    state.reminded_tier.lower_to(pressure);
    let [_, .., turn] = &conversation.turns[..] else { return false };
    let start = turn.messages.start;
    let is_free = conversation.is_at_prompt() && start >= planning.continuity.first_unsent
        || first_edit.is_some_and(|first| first <= start);
    let folding_is_refused =
        planning.is_paused || reasoning::is_spared(state, conversation, &planning.config.policy);
    if !is_free || !state.reminded_tier.is_due(pressure) || folding_is_refused {
        return false;
    }
    let tier = if pressure == Pressure::Raised { RAISED_PERCENT } else { HIGH_PERCENT };
    let text = format!(
        "<system-reminder>The context has passed {tier}% of the window. If earlier turns are done with, \
         fold them with acp_compress; headroom_status lists their refs.</system-reminder>"
    );
    if state.reminders.len() < MOST_REMINDERS {
        state.reminders.push((turn.prompt, text.into()));
    }
    state.reminded_tier.raise_to(pressure);
    true
}
