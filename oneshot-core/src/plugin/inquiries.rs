//! Requests that could have another session's reply, while the host looks up whether they may.

use std::collections::HashMap;
use std::sync::Arc;

use host_adapter::{Millis, SessionId};

use crate::{Metrics, RequestId};

/// Why the host was asked about a request.
#[derive(Debug)]
pub(super) enum Inquiry {
    /// It came at this time, which is what counts for the batch window.
    Arrived(Millis),
    /// The call that it waited for has ended, and its TUI may have left meanwhile.
    Offered(Offer),
}

/// A shared reply that counts in the metrics only once it is taken.
#[derive(Debug)]
pub(super) struct Offer {
    stream: Arc<str>,
    is_batch_counted: bool,
}

/// A session has one request under way, and so at most one inquiry.
#[derive(Debug, Default)]
pub(super) struct Inquiries(HashMap<SessionId, (RequestId, Inquiry)>);

impl Inquiries {
    pub fn note_arrival(&mut self, session: &SessionId, id: RequestId, now: Millis) {
        self.0.insert(session.clone(), (id, Inquiry::Arrived(now)));
    }

    /// Keeps back a reply that `metrics` have just counted as shared.
    pub fn offer(&mut self, session: &SessionId, id: RequestId, stream: Arc<str>, metrics: &mut Metrics) {
        metrics.requests -= 1;
        metrics.shared_calls -= 1;
        metrics.batches_merged -= u64::from(self.offers_of(&stream).next().is_none());
        self.0.insert(session.clone(), (id, Inquiry::Offered(Offer { stream, is_batch_counted: false })));
    }

    pub fn accept(&mut self, offer: Offer, metrics: &mut Metrics) -> Arc<str> {
        metrics.requests += 1;
        metrics.shared_calls += 1;
        metrics.batches_merged += u64::from(!offer.is_batch_counted);
        self.offers_of(&offer.stream).for_each(|other| other.is_batch_counted = true);
        offer.stream
    }

    /// Ends the session's inquiry, and returns it if it concerns the request `id`.
    pub fn take(&mut self, session: &SessionId, id: RequestId) -> Option<Inquiry> {
        self.0.remove(session).filter(|(asked, _)| *asked == id).map(|(_, inquiry)| inquiry)
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.0.remove(session);
    }

    fn offers_of(&mut self, stream: &Arc<str>) -> impl Iterator<Item = &mut Offer> {
        self.0.values_mut().filter_map(move |(_, inquiry)| match inquiry {
            Inquiry::Offered(offer) if Arc::ptr_eq(&offer.stream, stream) => Some(offer),
            _ => None,
        })
    }
}
