//! Catches up on deletions that no event told of: now and then, and before another session's original is shown.

use std::collections::HashSet;

use host_adapter::{
    Answer, CommandCall, CommandOutput, Context, Millis, SessionId, Ticket, ToolCall, ToolOutput,
};

use super::{HeadroomPlugin, convert::now};
use crate::{Hash, Headroom};

/// Such deletions are rare, and each round costs the host some look-ups.
const BETWEEN_ROUNDS: Millis = 10 * 60_000;
/// A host that does not answer within this leaves doubt, which keeps the data.
const LOOK_UP_TIMEOUT: Millis = 3000;

#[derive(Default)]
pub(super) struct DeletionChecks {
    /// When a round is due. After the first, only a session's work leads to one.
    next_round: Millis,
    is_round_due: bool,
    postponed_calls: Vec<PostponedCall>,
}

/// A search or retrieval that waits for the host.
struct PostponedCall {
    call: CallWithTicket,
    holder_check: HolderCheck,
    until: Millis,
}

enum CallWithTicket {
    Tool(ToolCall, Ticket<ToolOutput>),
    Command(CommandCall, Ticket<CommandOutput>),
}

/// Checks for one call that the originals which it would show belong to sessions that still exist.
pub(super) struct HolderCheck {
    /// Sessions that need no asking about: the caller's, and those that were asked about already.
    settled: HashSet<SessionId>,
    /// Sessions to ask about before the call is run again.
    to_look_up: HashSet<SessionId>,
    /// Whether the host has let a question go unanswered, so that it is asked no more.
    is_host_silent: bool,
}

impl HolderCheck {
    pub fn of(session: &SessionId) -> Self {
        Self { settled: [session.clone()].into(), to_look_up: HashSet::new(), is_host_silent: false }
    }

    /// Whether each of `hashes` may be shown now. For each that may not, it notes one holder to ask about.
    pub fn admits(&mut self, core: &mut Headroom, hashes: impl IntoIterator<Item = Hash>) -> bool {
        if self.is_host_silent {
            return self.to_look_up.is_empty();
        }
        for hash in hashes {
            let holders = Vec::from_iter(core.holders(hash).iter().map(|id| SessionId::from(&**id)));
            if !holders.iter().any(|holder| self.settled.contains(holder)) {
                self.to_look_up.extend(holders.into_iter().next());
            }
        }
        self.to_look_up.is_empty()
    }
}

impl DeletionChecks {
    pub fn starting(is_round_due: bool) -> Self {
        Self { is_round_due, ..Self::default() }
    }

    pub fn deadline(&self) -> Option<Millis> {
        let round = self.is_round_due.then_some(self.next_round);
        self.postponed_calls.iter().map(|postponed| postponed.until).chain(round).min()
    }

    pub fn note_work(&mut self, now: Millis) {
        self.is_round_due |= now >= self.next_round;
    }

    fn postpone(&mut self, cx: &mut Context, call: CallWithTicket, mut holder_check: HolderCheck) {
        cx.look_up(holder_check.to_look_up.iter().cloned().collect());
        holder_check.settled.extend(holder_check.to_look_up.iter().cloned());
        self.postponed_calls.push(PostponedCall { call, holder_check, until: cx.now() + LOOK_UP_TIMEOUT });
    }
}

impl HeadroomPlugin {
    /// Runs a call, or holds it until the host has been asked. `ticket` is the one that it already waits on, if any.
    pub(super) fn answer_tool(
        &mut self,
        cx: &mut Context,
        call: &ToolCall,
        mut holder_check: HolderCheck,
        ticket: Option<Ticket<ToolOutput>>,
    ) -> Answer<ToolOutput> {
        let answer = self.run_tool(cx, call, &mut holder_check, ticket).unwrap_or_else(Answer::Now);
        if holder_check.to_look_up.is_empty() {
            return answer;
        }
        let ticket = ticket.unwrap_or_else(|| cx.ticket());
        self.deletion_checks.postpone(cx, CallWithTicket::Tool(call.clone(), ticket), holder_check);
        Answer::Later(ticket)
    }

    /// As [`Self::answer_tool`], for a slash command.
    pub(super) fn answer_command(
        &mut self,
        cx: &mut Context,
        call: &CommandCall,
        mut holder_check: HolderCheck,
        ticket: Option<Ticket<CommandOutput>>,
    ) -> Answer<CommandOutput> {
        let output = self.run_command(cx, call, &mut holder_check);
        if holder_check.to_look_up.is_empty() {
            return output.map_or(Answer::Pass, Answer::Now);
        }
        let ticket = ticket.unwrap_or_else(|| cx.ticket());
        self.deletion_checks.postpone(cx, CallWithTicket::Command(call.clone(), ticket), holder_check);
        Answer::Later(ticket)
    }

    pub(super) fn note_look_up(&mut self, cx: &mut Context, session: &SessionId, exists: Option<bool>) {
        if let Some(exists) = exists {
            self.core.note_look_up(session.as_str(), exists, now(cx));
        }
        self.deletion_checks
            .postponed_calls
            .iter_mut()
            .for_each(|postponed| _ = postponed.holder_check.to_look_up.remove(session));
        self.resume_postponed_calls(cx);
    }

    pub(super) fn check_for_deletions(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.deletion_checks.is_round_due) {
            self.deletion_checks.next_round = cx.now() + BETWEEN_ROUNDS;
            let sessions = self.core.sessions_to_look_up(now(cx));
            if !sessions.is_empty() {
                cx.look_up(sessions.iter().map(|id| SessionId::from(&**id)).collect());
            }
        }
        self.resume_postponed_calls(cx);
    }

    fn resume_postponed_calls(&mut self, cx: &mut Context) {
        let time = cx.now();
        let is_over = |postponed: &mut PostponedCall| {
            postponed.holder_check.to_look_up.is_empty() || postponed.until <= time
        };
        for PostponedCall { call, mut holder_check, .. } in
            self.deletion_checks.postponed_calls.extract_if(.., is_over).collect::<Vec<_>>()
        {
            holder_check.is_host_silent = !std::mem::take(&mut holder_check.to_look_up).is_empty();
            // With a deleted session's originals gone, others may have taken their places among the hits.
            match call {
                CallWithTicket::Tool(call, ticket) => {
                    if let Answer::Now(output) = self.answer_tool(cx, &call, holder_check, Some(ticket)) {
                        cx.resolve(ticket, output);
                    }
                }
                CallWithTicket::Command(call, ticket) => {
                    if let Answer::Now(output) = self.answer_command(cx, &call, holder_check, Some(ticket)) {
                        cx.resolve(ticket, output);
                    }
                }
            }
        }
    }
}
