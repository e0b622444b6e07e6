//! Answers a request's history with the edits that the shim does not have yet.

use host_adapter::{HistoryRequest, Rewrite, UnknownHistory};

use super::{Engine, Waiting};
use crate::protocol::{CallId, HistoryReply, HistoryUpdate};

impl Engine<'_> {
    pub(super) fn update_history(
        &mut self,
        id: CallId,
        HistoryUpdate { request, keep, messages }: HistoryUpdate,
    ) {
        let session = &request.session.id;
        // A request that still waits was interrupted, and its indices mean nothing in the new history.
        if let Some((stale, _)) = self.held_histories.remove(session) {
            self.reply(stale, ());
        }
        if keep == 0 {
            self.sent_edits.pop(session);
        }
        match self.runtime.update_history(session, keep, messages) {
            Ok(()) => self.rewrite(id, request),
            Err(UnknownHistory) => self.reply(id, HistoryReply::Resend),
        }
    }

    pub(super) fn rewrite(&mut self, id: CallId, request: HistoryRequest) {
        match self.runtime.history(&request) {
            Ok(Some(Rewrite::Edits(all))) => {
                let sent = self.sent_edits.get_or_insert_mut(request.session.id, Vec::new);
                let keep = sent.iter().zip(&all).take_while(|(old, new)| old == new).count();
                let edits = all[keep..].to_vec();
                *sent = all;
                self.reply(id, HistoryReply::Edits { keep, edits });
            }
            Ok(Some(Rewrite::Wait(ticket))) => {
                self.wait(id, ticket.id(), Waiting::History(request.session.id.clone()));
                self.held_histories.insert(request.session.id.clone(), (id, request));
            }
            Ok(None) => self.reply(id, HistoryReply::Repeat),
            Err(UnknownHistory) => self.reply(id, HistoryReply::Resend),
        }
    }
}
