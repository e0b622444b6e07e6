use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::watch;

/// Holds replies back until the test opens it. See [`Reply::after`](crate::Reply::after).
#[derive(Clone, Debug, Default)]
pub struct Gate {
    open: watch::Sender<bool>,
    arrivals: Arc<AtomicUsize>,
}

impl Gate {
    /// A closed gate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets all waiting and later replies through.
    pub fn open(&self) {
        self.open.send_replace(true);
    }

    /// How many replies have come to the gate.
    pub fn arrivals(&self) -> usize {
        self.arrivals.load(Ordering::SeqCst)
    }

    /// Waits until a reply has come to the gate.
    #[track_caller]
    pub fn wait_until_reached(&self) {
        crate::wait_until("a request to reach the gate", || self.arrivals() > 0);
    }

    pub(crate) async fn pass(&self) {
        self.arrivals.fetch_add(1, Ordering::SeqCst);
        self.open.subscribe().wait_for(|open| *open).await.ok();
    }
}
