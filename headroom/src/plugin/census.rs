//! Catches up on deletions that no event told of: now and then, and before another session's original is shown.

use std::collections::HashSet;

use host_adapter::{
    Answer, CommandCall, CommandOutput, Context, Millis, SessionId, Ticket, ToolCall, ToolOutput,
};

use super::{HeadroomPlugin, convert::now};
use crate::{Hash, Headroom};

const BETWEEN_ROUNDS: Millis = 10 * 60_000;
/// A host that does not answer within this leaves doubt, which keeps the data.
const PATIENCE: Millis = 3000;

#[derive(Default)]
pub(super) struct Census {
    /// When a round is due. After the first, only a session's work leads to one.
    next_round: Millis,
    is_round_due: bool,
    inquiries: Vec<Inquiry>,
}

/// A search or retrieval that waits for the host.
struct Inquiry {
    call: Waiting,
    screen: Screen,
    until: Millis,
}

enum Waiting {
    Tool(ToolCall, Ticket<ToolOutput>),
    Command(CommandCall, Ticket<CommandOutput>),
}

/// Stands between one call and the originals that it would show.
pub(super) struct Screen {
    /// Sessions that need no asking about: the caller's, and those that were asked about already.
    vouched: HashSet<SessionId>,
    /// Sessions to ask about before the call is run again.
    doubtful: HashSet<SessionId>,
    /// Whether the host has let a question go unanswered, so that it is asked no more.
    is_waived: bool,
}

impl Screen {
    pub fn of(session: &SessionId) -> Self {
        Self { vouched: [session.clone()].into(), doubtful: HashSet::new(), is_waived: false }
    }

    /// Whether each of `hashes` may be shown now. For each that may not, it notes one holder to ask about.
    pub fn admits(&mut self, core: &mut Headroom, hashes: impl IntoIterator<Item = Hash>) -> bool {
        for hash in hashes.into_iter().filter(|_| !self.is_waived) {
            let holders = Vec::from_iter(core.holders(hash).iter().map(|id| SessionId::from(&**id)));
            if !holders.iter().any(|holder| self.vouched.contains(holder)) {
                self.doubtful.extend(holders.into_iter().next());
            }
        }
        self.doubtful.is_empty()
    }
}

impl Census {
    pub fn starting(is_round_due: bool) -> Self {
        Self { is_round_due, ..Self::default() }
    }

    pub fn deadline(&self) -> Option<Millis> {
        let round = self.is_round_due.then_some(self.next_round);
        self.inquiries.iter().map(|inquiry| inquiry.until).chain(round).min()
    }

    pub fn note_work(&mut self, now: Millis) {
        self.is_round_due |= now >= self.next_round;
    }

    fn inquire(&mut self, cx: &mut Context, call: Waiting, mut screen: Screen) {
        cx.look_up(screen.doubtful.iter().cloned().collect());
        screen.vouched.extend(screen.doubtful.iter().cloned());
        self.inquiries.push(Inquiry { call, screen, until: cx.now() + PATIENCE });
    }
}

impl HeadroomPlugin {
    /// Runs a call, or holds it until the host has been asked. `ticket` is the one that it already waits on, if any.
    pub(super) fn answer_tool(
        &mut self,
        cx: &mut Context,
        call: &ToolCall,
        mut screen: Screen,
        ticket: Option<Ticket<ToolOutput>>,
    ) -> Answer<ToolOutput> {
        let answer = self.run_tool(cx, call, &mut screen, ticket).unwrap_or_else(Answer::Now);
        if screen.doubtful.is_empty() {
            return answer;
        }
        let ticket = ticket.unwrap_or_else(|| cx.ticket());
        self.census.inquire(cx, Waiting::Tool(call.clone(), ticket), screen);
        Answer::Later(ticket)
    }

    /// As [`Self::answer_tool`], for a slash command.
    pub(super) fn answer_command(
        &mut self,
        cx: &mut Context,
        call: &CommandCall,
        mut screen: Screen,
        ticket: Option<Ticket<CommandOutput>>,
    ) -> Answer<CommandOutput> {
        let output = self.run_command(cx, call, &mut screen);
        if screen.doubtful.is_empty() {
            return output.map_or(Answer::Pass, Answer::Now);
        }
        let ticket = ticket.unwrap_or_else(|| cx.ticket());
        self.census.inquire(cx, Waiting::Command(call.clone(), ticket), screen);
        Answer::Later(ticket)
    }

    pub(super) fn take_answer(&mut self, cx: &mut Context, session: &SessionId, exists: Option<bool>) {
        if let Some(exists) = exists {
            self.core.note_look_up(session.as_str(), exists, now(cx));
        }
        self.census.inquiries.iter_mut().for_each(|inquiry| _ = inquiry.screen.doubtful.remove(session));
        self.settle_inquiries(cx);
    }

    pub(super) fn wake_census(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.census.is_round_due) {
            self.census.next_round = cx.now() + BETWEEN_ROUNDS;
            let sessions = self.core.sessions_to_look_up(now(cx));
            if !sessions.is_empty() {
                cx.look_up(sessions.iter().map(|id| SessionId::from(&**id)).collect());
            }
        }
        self.settle_inquiries(cx);
    }

    fn settle_inquiries(&mut self, cx: &mut Context) {
        let time = cx.now();
        let is_over = |inquiry: &mut Inquiry| inquiry.screen.doubtful.is_empty() || inquiry.until <= time;
        for Inquiry { call, mut screen, .. } in
            self.census.inquiries.extract_if(.., is_over).collect::<Vec<_>>()
        {
            screen.is_waived = !std::mem::take(&mut screen.doubtful).is_empty();
            // With a deleted session's originals gone, others may have taken their places among the hits.
            match call {
                Waiting::Tool(call, ticket) => {
                    if let Answer::Now(output) = self.answer_tool(cx, &call, screen, Some(ticket)) {
                        cx.resolve(ticket, output);
                    }
                }
                Waiting::Command(call, ticket) => {
                    if let Answer::Now(output) = self.answer_command(cx, &call, screen, Some(ticket)) {
                        cx.resolve(ticket, output);
                    }
                }
            }
        }
    }
}
