//! Turns a long tool output into a short form that a model can work from.

mod hash;

pub use hash::Hash;

/// Why a call was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The text is not a [`struct@Hash`].
    #[error("{0:?} is not a hash: expected the 16 hex digits after `hash=` in a marker")]
    BadHash(String),
}
