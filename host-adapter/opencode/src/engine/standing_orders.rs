//! What a shim has to do about held messages when it cannot ask: V1's while the engine is down, and V2's in the tick
//! between one turn and the next.

use std::collections::BTreeMap;

use host_adapter::{Lineup, Outcome};

use crate::protocol::{Interrupt, StandingOrder};

/// `None` if nothing is held.
pub(super) fn for_lineup(lineup: &Lineup) -> Option<StandingOrder> {
    if lineup.messages.is_empty() {
        return None;
    }
    let host_has_some = lineup.messages.iter().any(|message| message.is_with_host);
    Some(StandingOrder {
        send_after_turn: lineup.messages.iter().map(|message| message.id.clone()).collect(),
        is_paused: lineup.is_paused,
        resumes_at_prompt: lineup.resumes_at_prompt,
        interrupts: if host_has_some { interrupts() } else { Vec::new() },
    })
}

/// V2 goes on to the next message in its inbox however a turn ends. Only an interrupt in the same tick stops it.
fn interrupts() -> Vec<Interrupt> {
    let on = |event, facts: &[(&'static str, &'static str)], outcome| Interrupt {
        event,
        facts: BTreeMap::from_iter(facts.iter().copied()),
        outcome,
    };
    vec![
        // A reload aborts a tool call in the same way, but the turn goes on. Only the wording tells them apart.
        on(
            "session.tool.failed",
            &[("errorType", "aborted"), ("errorMessage", "The user (declined|dismissed) .*")],
            Outcome::Aborted,
        ),
        // A stream that was cut fails its step, but is retried.
        on(
            "session.step.failed",
            &[("errorType", "(?!aborted$).*"), ("isRetried", "false")],
            Outcome::Failed,
        ),
        // Some failures, such as an unknown model or a veto, come before any step.
        on("session.execution.failed", &[], Outcome::Failed),
        // After a good turn V2 is faster, so this stops the next one as it starts, before it asks the model.
        on(
            "session.step.ended",
            &[("finish", "stop"), ("calledTool", "false"), ("isPaused", "true")],
            Outcome::Completed,
        ),
    ]
}
