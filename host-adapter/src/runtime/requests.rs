//! A request's way through the plugins: any may veto it, then one may answer it, then all hear what became of it.

use serde::Deserialize;

use super::{Runtime, declares};
use crate::{
    Answer, Attempt, Effect, Event, Failure, Hook, ModelRequest, ModelResponse, Refusal, RefusalVerdict,
    RequestVerdict, Retry, RetryVerdict,
};

/// A request that waits for a plugin's ticket.
pub(super) struct Undecided {
    request: ModelRequest,
    plugin: &'static str,
}

impl Runtime {
    /// Calls [`Plugin::veto_request`](crate::Plugin::veto_request) on every plugin, and returns the first reason.
    pub fn veto_request(&mut self, attempt: &Attempt) -> Option<String> {
        let acts = self.acts_in(attempt.session.root(), Hook::VetoRequest);
        let mut reasons = self.each(acts, |plugin, cx| plugin.veto_request(cx, attempt)).flatten();
        let reason = reasons.next()?;
        if attempt.session.parent.is_none() {
            let failure = Failure { status: None, error: reason.clone(), is_veto: true };
            self.event(&attempt.session.id, &Event::Failed(failure));
        }
        Some(reason)
    }

    /// Calls [`Plugin::request`](crate::Plugin::request) until one does more than let the request go.
    pub fn request(&mut self, request: &ModelRequest) -> Answer<RequestVerdict> {
        let mut decision = Answer::Pass;
        let mut decided_by = None;
        let acts = self.acts_in(request.session.root(), Hook::Request);
        for slot in self.slots.iter_mut().filter(|slot| acts(slot)) {
            match slot.call(&mut self.shared, |plugin, cx| plugin.request(cx, request)) {
                None | Some(Answer::Pass | Answer::Now(RequestVerdict::Send { watch: false })) => {}
                Some(watch @ Answer::Now(RequestVerdict::Send { .. })) => decision = watch,
                Some(answer) => {
                    (decision, decided_by) = (answer, Some(slot.registration.name));
                    break;
                }
            }
        }
        let request = request.clone();
        match (&decision, decided_by) {
            (Answer::Later(ticket), Some(plugin)) => {
                self.undecided.insert(ticket.id(), Undecided { request, plugin });
            }
            (Answer::Now(RequestVerdict::NeedsCircumstances), _) => {}
            _ => self.announce_request(request, decided_by),
        }
        self.deliver_announcements();
        decision
    }

    /// Calls [`Plugin::response`](crate::Plugin::response).
    pub fn response(&mut self, response: &ModelResponse) {
        self.each(declares(Hook::Request), |plugin, cx| plugin.response(cx, response)).for_each(drop);
    }

    /// Calls [`Plugin::refusal`](crate::Plugin::refusal) on every plugin, and returns the first verdict.
    pub fn refusal(&mut self, refusal: &Refusal) -> Option<RefusalVerdict> {
        let acts = self.acts_in(refusal.session.root(), Hook::Retry);
        let verdict = self.each(acts, |plugin, cx| plugin.refusal(cx, refusal)).flatten().next();
        if let Some(RefusalVerdict::Wait(wait)) = verdict {
            self.event(&refusal.session.id, &Event::Postponed { until: self.now().saturating_add(wait) });
        }
        verdict
    }

    /// Calls [`Plugin::retry`](crate::Plugin::retry). A ticket counts as no opinion.
    pub fn retry(&mut self, retry: &Retry) -> Answer<RetryVerdict> {
        let acts = self.acts_in(&retry.root, Hook::Retry);
        let answer = self.first(acts, |plugin, cx| plugin.retry(cx, retry));
        if matches!(answer, Answer::Now(RetryVerdict::Stop { .. })) && retry.session == retry.root {
            let failure = Failure { status: retry.status, error: retry.error.clone(), is_veto: false };
            self.event(&retry.session, &Event::Failed(failure));
        }
        answer
    }

    /// Announces the requests whose tickets have been resolved.
    pub(super) fn announce_decided_requests(&mut self) {
        if self.undecided.is_empty() {
            return;
        }
        let mut decided = Vec::new();
        for effect in &self.shared.effects {
            if let Effect::Resolved(ticket, value) = effect
                && let Some(Undecided { request, plugin }) = self.undecided.remove(ticket)
            {
                match RequestVerdict::deserialize(value) {
                    Ok(RequestVerdict::NeedsCircumstances) => {}
                    Ok(RequestVerdict::Reply { .. }) => decided.push((request, Some(plugin))),
                    Ok(RequestVerdict::Send { .. }) | Err(_) => decided.push((request, None)),
                }
            }
        }
        for (request, answered_by) in decided {
            self.announce_request(request, answered_by);
        }
    }

    fn announce_request(&mut self, request: ModelRequest, answered_by: Option<&'static str>) {
        let session = request.session.id.clone();
        self.shared.announced.push_back((session, Event::Requested { request, answered_by }));
    }
}
