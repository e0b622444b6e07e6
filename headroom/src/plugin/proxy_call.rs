//! A tool call that the proxy answers later.

use std::sync::Arc;

use host_adapter::{SessionId, Ticket, ToolOutput};

use crate::{Miss, Reference, Selection};

/// A tool call that waits for the proxy.
pub(super) struct ProxyCall {
    pub ticket: Ticket<ToolOutput>,
    pub session: SessionId,
    pub task: ProxyTask,
}

pub(super) enum ProxyTask {
    /// With why our own store did not have it.
    Retrieve(Reference, Option<Selection>, Miss),
    Compress(Arc<str>),
}
