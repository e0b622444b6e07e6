//! Tool calls that the proxy answers later.

use std::sync::Arc;

use host_adapter::{Answer, Context, SessionId, Ticket, ToolOutput};

use super::{
    HeadroomPlugin,
    convert::now,
    remote::{self, Remote},
    tools::refusal,
};
use crate::{Miss, Output, Reference, Selection};

/// A tool call that waits for the proxy.
pub(super) struct Errand {
    ticket: Ticket<ToolOutput>,
    session: SessionId,
    task: Task,
}

pub(super) enum Task {
    /// With why our own store did not have it.
    Retrieve(Reference, Option<Selection>, Miss),
    Compress(Arc<str>),
}

impl Remote {
    pub fn start_errand(
        &self,
        cx: &mut Context,
        session: &SessionId,
        task: Task,
        ticket: Option<Ticket<ToolOutput>>,
    ) -> Answer<ToolOutput> {
        let ticket = ticket.unwrap_or_else(|| cx.ticket());
        self.send(Errand { ticket, session: session.clone(), task }, |proxy, errand| match &errand.task {
            Task::Retrieve(reference, ..) => proxy.retrieve(reference.as_str()),
            Task::Compress(text) => remote::compress(proxy, "bash", Output::plain(text)),
        });
        Answer::Later(ticket)
    }
}

impl HeadroomPlugin {
    /// The original of the result that quotes a hash which the proxy itself no longer knows.
    fn own_copy(&mut self, cx: &Context, session: &SessionId, foreign: &Reference) -> Option<Arc<str>> {
        let hash = self.core.original_quoting(session.as_str(), foreign)?;
        self.core.retrieve(session.as_str(), &hash.into(), now(cx)).ok()
    }

    pub(super) fn finish_errand(
        &mut self,
        cx: &mut Context,
        errand: Errand,
        answer: Result<Option<String>, headroom_proxy::Error>,
    ) {
        let Errand { ticket, session, task } = errand;
        let output = match (task, answer) {
            (Task::Compress(text), Ok(short)) => self.keep_compressed(cx, &session, &text, short),
            (Task::Compress(_), Err(error)) => refusal(format!("Not shortened: {error}")),
            (Task::Retrieve(reference, selection, miss), answer) => {
                let found = match answer {
                    Ok(Some(text)) => {
                        self.core.count_retrieval(session.as_str());
                        Ok(text.into())
                    }
                    Ok(None) => self.own_copy(cx, &session, &reference).ok_or(miss.to_string()),
                    Err(error) => {
                        self.own_copy(cx, &session, &reference).ok_or(format!("{miss}. Also, {error}"))
                    }
                };
                let selected = found.and_then(|found| self.select(cx, &session, &found, selection.as_ref()));
                selected.map_or_else(ToolOutput::Refusal, ToolOutput::Text)
            }
        };
        cx.resolve(ticket, output);
    }
}
