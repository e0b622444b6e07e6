//! The one-shot instruction, and who gets it.

use crate::Settings;

/// Marks the instruction, whichever plugin added it.
pub const MARKER: &str = "ONE-SHOT mode";

/// Appended to the system prompt.
pub const INSTRUCTION: &str = "ONE-SHOT mode: finish the whole task in one go. Don't stop to confirm or offer \
                               next steps; ask only when a decision truly needs the user.";

/// Given to the summariser at compaction.
pub const COMPACTION_NOTE: &str =
    "The agent works in ONE-SHOT mode. List all unfinished work, so that it can finish without asking again.";

/// Whether `agent` works in one-shot mode. An agent whose name is not known does.
pub fn applies_to(settings: &Settings, agent: Option<&str>) -> bool {
    let Some(agent) = agent else { return true };
    let listed = |names: &[String]| names.iter().any(|name| name == agent || name == "*");
    !listed(&settings.exclude_agents) && settings.one_shot_agents.as_deref().is_none_or(listed)
}
