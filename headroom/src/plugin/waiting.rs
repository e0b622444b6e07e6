//! Requests that have had to wait for short forms, until they are sent.

use std::collections::HashMap;

use host_adapter::{Context, Millis, Rewrite, SessionId, Ticket};

pub(super) struct WaitingRequests {
    timeout: Millis,
    by_session: HashMap<SessionId, WaitingRequest>,
}

struct WaitingRequest {
    /// Absent once the host has been told to ask again.
    ticket: Option<Ticket<()>>,
    /// When it stops waiting for the proxy.
    until: Millis,
}

impl WaitingRequests {
    pub fn new(timeout: Millis) -> Self {
        Self { timeout, by_session: HashMap::new() }
    }

    /// When the session's request stops waiting for the proxy, if it has had to wait.
    pub fn until(&self, session: &SessionId) -> Option<Millis> {
        self.by_session.get(session).map(|request| request.until)
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.by_session.values().filter(|request| request.ticket.is_some()).map(|request| request.until).min()
    }

    /// Lets the request be asked for again: at once, unless the proxy has yet to answer.
    pub fn add(&mut self, cx: &mut Context, session: &SessionId) -> Rewrite {
        let ticket = cx.ticket();
        let until = cx.now() + self.timeout;
        let request =
            self.by_session.entry(session.clone()).or_insert(WaitingRequest { ticket: None, until });
        if let Some(earlier) = request.ticket.replace(ticket) {
            cx.resolve(earlier, ());
        }
        cx.waker().wake();
        Rewrite::Wait(ticket)
    }

    pub fn remove(&mut self, cx: &mut Context, session: &SessionId) {
        if let Some(ticket) = self.by_session.remove(session).and_then(|request| request.ticket) {
            cx.resolve(ticket, ());
        }
    }

    /// Has the host ask again for each request that has nothing left to wait for.
    pub fn release(&mut self, cx: &mut Context, is_proxy_busy: bool) {
        let now = cx.now();
        // A request that was aborted while it waited never comes back.
        self.by_session.retain(|_, request| request.ticket.is_some() || now < request.until + self.timeout);
        for request in self.by_session.values_mut().filter(|request| !is_proxy_busy || request.until <= now) {
            if let Some(ticket) = request.ticket.take() {
                cx.resolve(ticket, ());
            }
        }
    }
}
