use std::fmt;
use std::marker::PhantomData;

/// A hook's decision. Where several plugins implement a hook, the first that does not pass decides.
#[derive(Debug, PartialEq, Eq)]
pub enum Answer<T> {
    /// No opinion.
    Pass,
    /// The decision.
    Now(T),
    /// The host waits until the plugin resolves this ticket.
    Later(Ticket<T>),
}

/// Names a ticket, whatever its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TicketId(pub(crate) u64);

/// Stands for an answer of type `T` that [`Context::resolve`](crate::Context::resolve) gives later.
pub struct Ticket<T>(TicketId, PhantomData<fn(T)>);

impl<T> Ticket<T> {
    pub(crate) fn new(id: TicketId) -> Self {
        Self(id, PhantomData)
    }

    /// Its name in [`Effect::Resolved`](crate::Effect::Resolved).
    pub fn id(self) -> TicketId {
        self.0
    }
}

// Deriving these would demand them of `T`, which a ticket does not hold.
impl<T> Copy for Ticket<T> {}

impl<T> Clone for Ticket<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Ticket<T> {}

impl<T> PartialEq for Ticket<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> fmt::Debug for Ticket<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
