//! Loads what other processes left in the store, and goes on from each write once it has ended.

use std::collections::HashSet;
use std::time::Duration;

use host_adapter::{Context, HeldMessage, InboxAction, Level, Millis, SessionId};

use super::{Inboxes, Look, News, Progress, Purpose, TakeOver, report};
use crate::{Draft, Event, Pause, Queue, Revision, StoreError};

/// How soon the store is looked at again after another process had it locked.
const LOCK_RETRY: Millis = 100;

impl Inboxes {
    /// Shows what dead processes left behind for the session.
    pub fn peek(&mut self, cx: &mut Context, session: &SessionId) {
        let queue = self.queue(session);
        let may_send = queue.unsent().next().is_some() && queue.pause() != Some(Pause::Restarted);
        self.load(cx, session, if may_send { Look::Claim } else { Look::Peek });
    }

    /// Takes what dead processes left behind for the session, before anything is sent or changed.
    pub fn claim(&mut self, cx: &mut Context, session: &SessionId) {
        self.load(cx, session, Look::Claim);
    }

    /// Goes on with what waited for the disk, the lock or the time.
    pub fn catch_up(&mut self, cx: &mut Context) {
        while let Some((session, id, purpose, written)) = self.writer.finished() {
            let stored = self.store.finish(written);
            let progress = match stored {
                Ok(()) => self.after_writing(cx, &session, &id, purpose),
                Err(error) => self.after_failing(cx, &session, &id, &purpose, &error),
            };
            self.news.extend(progress.map(|progress| (session, News::Message(id, progress))));
        }
        let now = cx.now();
        for (session, (look, _)) in self.locked_out.extract_if(|_, (_, due)| *due <= now).collect::<Vec<_>>()
        {
            self.load(cx, &session, look);
        }
        let is_due = |queue: &Queue| queue.deadline().is_some_and(|due| due <= Duration::from_millis(now));
        for session in self.sessions(|_, queue| is_due(queue)) {
            self.apply(cx, &session, Event::Tick);
        }
    }

    pub(super) fn store_fetched(&mut self, cx: &Context, session: &SessionId, held: &HeldMessage) {
        let id = &held.summary.id;
        if self.inbox(session).take_overs.get(id) == Some(&TakeOver::Fetching)
            && let Some(draft) = self.store.revise(session.as_str(), id, &Revision::WithHost(false))
        {
            self.inbox(session).take_overs.insert(id.clone(), TakeOver::Writing);
            self.write(cx, session, draft, held.content.as_deref().unwrap_or_default(), Purpose::TakeOver);
        }
    }

    pub(super) fn write(
        &mut self,
        cx: &Context,
        session: &SessionId,
        draft: Draft,
        content: &str,
        purpose: Purpose,
    ) {
        let (session, id, content) = (session.clone(), draft.id().to_owned(), content.to_owned());
        self.writer.run(cx, move || (session, id, purpose, draft.write(&content)));
    }

    fn after_writing(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        id: &str,
        purpose: Purpose,
    ) -> Option<Progress> {
        // It has been sent or dropped meanwhile, or its session is gone.
        if !self.store.has(session.as_str(), id) {
            return Some(Progress::Sent);
        }
        let inbox = self.inbox(session);
        let waiting = inbox.queue.waiting().find(|message| message.id == id).cloned();
        match (purpose, waiting) {
            (Purpose::Hold, _) => {
                inbox.unwritten.remove(id);
                return None;
            }
            (Purpose::TakeOver, _) => {
                *inbox.take_overs.get_mut(id).filter(|stage| **stage == TakeOver::Writing)? =
                    TakeOver::Withdrawing;
                cx.inbox(session, InboxAction::Withdraw(vec![id.to_owned()]));
                return None;
            }
            (Purpose::Add(task), _) => self.apply(cx, session, Event::Added(task)),
            (Purpose::Revise(_), None) => return Some(Progress::Sent),
            (Purpose::Revise(Revision::Text(text)), Some(message)) => {
                inbox.in_memory.remove(id);
                cx.inbox(session, InboxAction::Discard(vec![id.to_owned()]));
                self.apply(cx, session, Event::Changed(message.with_text(&text)));
            }
            (Purpose::Revise(Revision::Before(before)), _) => {
                self.apply(cx, session, Event::Moved { id: id.to_owned(), before });
            }
            (Purpose::Revise(Revision::WithHost(_)), _) => {}
        }
        Some(Progress::Written)
    }

    fn after_failing(
        &mut self,
        cx: &mut Context,
        session: &SessionId,
        id: &str,
        purpose: &Purpose,
        error: &StoreError,
    ) -> Option<Progress> {
        if !matches!(purpose, Purpose::Hold) {
            return Some(Progress::NotWritten(error.to_string()));
        }
        self.inbox(session).unwritten.remove(id);
        let consequence = if self.queue(session).get(id)?.is_with_host {
            "Held messages are safe, but /queue will not list them after a restart"
        } else {
            self.apply(cx, session, Event::Release(vec![id.to_owned()]));
            "Messages cannot be stored, so they are sent at once"
        };
        cx.notify_once("store", Level::Warning, &format!("{consequence}: {error}"));
        None
    }

    fn load(&mut self, cx: &mut Context, session: &SessionId, look: Look) {
        let look = self.locked_out.remove(session).map_or(look, |(owed, _)| owed.max(look));
        let found = match look {
            Look::Peek => self.store.try_peek(session.as_str()),
            Look::Claim => self.store.try_claim(session.as_str()),
        };
        let Some(found) = found else { return self.load_later(cx, session, look) };
        for problem in found.problems {
            report::<()>(cx, Err(problem));
        }
        let inbox = self.inbox(session);
        let stored: HashSet<_> = found.messages.iter().map(|message| &message.id).collect();
        let taken: Vec<_> = inbox.unclaimed.extract_if(|id| !stored.contains(id)).collect();
        let known: HashSet<_> = inbox.queue.unsent().map(|message| &message.id).collect();
        let new: Vec<_> = found.messages.into_iter().filter(|message| !known.contains(&message.id)).collect();
        let new_ids: Vec<_> = new.iter().map(|message| message.id.clone()).collect();
        if look == Look::Claim {
            inbox.unclaimed.clear();
        } else {
            inbox.unclaimed.extend(new_ids.clone());
        }

        self.apply(cx, session, Event::Restored(new));
        for id in taken {
            self.apply(cx, session, Event::Removed(id));
        }
        // The process that held them may have died between sending one and deleting it.
        if !new_ids.is_empty() {
            cx.inbox(session, InboxAction::Check(new_ids));
        }
    }

    fn load_later(&mut self, cx: &mut Context, session: &SessionId, look: Look) {
        self.locked_out.insert(session.clone(), (look, cx.now() + LOCK_RETRY));
        // What is only shown here must not be sent from here. It comes back, paused, with the claim.
        if look == Look::Claim {
            for id in std::mem::take(&mut self.inbox(session).unclaimed) {
                self.apply(cx, session, Event::Removed(id));
            }
        }
    }
}
