//! Catches up on deletions that no event told of: now and then, and before another session's original is shown.

use std::collections::HashSet;

use host_adapter::{
    Answer, CommandCall, CommandOutput, Context, Millis, SessionId, Ticket, ToolCall, ToolOutput,
};

use super::{HeadroomPlugin, commands, convert::now, tools::MOST_HITS};
use crate::{Hash, Reference, own_tools};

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
    asked: HashSet<SessionId>,
    unanswered: HashSet<SessionId>,
    until: Millis,
}

enum Waiting {
    Tool(ToolCall, Ticket<ToolOutput>),
    Command(CommandCall, Ticket<CommandOutput>),
}

/// What a call would show.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Hits(&'a str),
    Original(&'a str),
}

fn wanted_by_tool(call: &ToolCall) -> Option<Wanted<'_>> {
    match call.name.as_str() {
        own_tools::SEARCH => call.input["query"].as_str().map(Wanted::Hits),
        own_tools::RETRIEVE => call.input["hash"].as_str().map(Wanted::Original),
        _ => None,
    }
}

fn wanted_by_command(call: &CommandCall) -> Option<Wanted<'_>> {
    match call.name.as_str() {
        commands::SEARCH => Some(Wanted::Hits(&call.arguments)),
        commands::RETRIEVE => call.arguments.split_whitespace().next().map(Wanted::Original),
        _ => None,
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
}

impl HeadroomPlugin {
    /// Holds a call if it would show what only sessions that may be gone refer to.
    pub(super) fn hold_tool(&mut self, cx: &mut Context, call: &ToolCall) -> Option<Answer<ToolOutput>> {
        let doubtful = self.doubtful(&call.session.id, wanted_by_tool(call), &HashSet::new())?;
        let ticket = cx.ticket();
        self.inquire(cx, Waiting::Tool(call.clone(), ticket), HashSet::new(), doubtful);
        Some(Answer::Later(ticket))
    }

    pub(super) fn hold_command(
        &mut self,
        cx: &mut Context,
        call: &CommandCall,
    ) -> Option<Answer<CommandOutput>> {
        let doubtful = self.doubtful(&call.session.id, wanted_by_command(call), &HashSet::new())?;
        let ticket = cx.ticket();
        self.inquire(cx, Waiting::Command(call.clone(), ticket), HashSet::new(), doubtful);
        Some(Answer::Later(ticket))
    }

    /// For each original that is wanted and has no holder that was `asked` about, one to ask about.
    fn doubtful(
        &mut self,
        session: &SessionId,
        wanted: Option<Wanted>,
        asked: &HashSet<SessionId>,
    ) -> Option<HashSet<SessionId>> {
        let hashes: Vec<Hash> = match wanted? {
            Wanted::Hits(query) => {
                self.core.search(query, MOST_HITS).ok()?.iter().map(|hit| hit.hash).collect()
            }
            Wanted::Original(hash) => vec![hash.parse::<Reference>().ok()?.hash()?],
        };
        let doubtful = hashes.into_iter().filter_map(|hash| {
            let holders = Vec::from_iter(self.core.holders(hash).iter().map(|id| SessionId::from(&**id)));
            let is_vouched_for = holders.iter().any(|holder| holder == session || asked.contains(holder));
            holders.into_iter().next().filter(|_| !is_vouched_for)
        });
        Some(doubtful.collect::<HashSet<_>>()).filter(|doubtful| !doubtful.is_empty())
    }

    fn inquire(
        &mut self,
        cx: &mut Context,
        call: Waiting,
        mut asked: HashSet<SessionId>,
        unanswered: HashSet<SessionId>,
    ) {
        cx.look_up(unanswered.iter().cloned().collect());
        asked.extend(unanswered.iter().cloned());
        self.census.inquiries.push(Inquiry { call, asked, unanswered, until: cx.now() + PATIENCE });
    }

    pub(super) fn take_answer(&mut self, cx: &mut Context, session: &SessionId, exists: Option<bool>) {
        if let Some(exists) = exists {
            self.core.note_look_up(session.as_str(), exists, now(cx));
        }
        self.census.inquiries.iter_mut().for_each(|inquiry| _ = inquiry.unanswered.remove(session));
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
        let is_over = |inquiry: &mut Inquiry| inquiry.unanswered.is_empty() || inquiry.until <= time;
        for Inquiry { call, asked, unanswered, .. } in
            self.census.inquiries.extract_if(.., is_over).collect::<Vec<_>>()
        {
            // With a deleted session's originals gone, others may have taken their places among the hits.
            let (session, wanted) = match &call {
                Waiting::Tool(call, _) => (&call.session.id, wanted_by_tool(call)),
                Waiting::Command(call, _) => (&call.session.id, wanted_by_command(call)),
            };
            match (self.doubtful(session, wanted.filter(|_| unanswered.is_empty()), &asked), call) {
                (Some(doubtful), call) => self.inquire(cx, call, asked, doubtful),
                (None, Waiting::Tool(call, ticket)) => {
                    match self.run_tool(cx, &call, Some(ticket)).unwrap_or_else(Answer::Now) {
                        Answer::Now(output) => cx.resolve(ticket, output),
                        Answer::Pass => cx.pass(ticket),
                        Answer::Later(_) => {}
                    }
                }
                (None, Waiting::Command(call, ticket)) => match self.run_command(cx, &call) {
                    Some(output) => cx.resolve(ticket, output),
                    None => cx.pass(ticket),
                },
            }
        }
    }
}
