//! What a rewrite is made of.

use super::forms::Form;
use crate::conversation::Key;

/// One thing that a rewrite would do.
pub(super) struct PendingChange {
    /// The first message that it changes.
    pub message: usize,
    pub gain: u64,
    pub forms: Vec<(Key, Form)>,
    /// The positions of the results whose output, and of those whose whole call, its markers point to.
    pub outputs: Vec<usize>,
    pub calls: Vec<usize>,
}
