//! What a report is asked for.

use host_adapter::playback::FixedPrompt;
use host_adapter::settings::Options;
use host_adapter::{Environment, Registration};

use crate::{Depth, Filter, Scheme};

/// What to report on, and with which plugins.
pub struct Request<'a> {
    /// The bundle's program.
    pub name: &'static str,
    /// Its plugins.
    pub plugins: &'a [Registration],
    /// The user's options for them.
    pub options: &'a Options,
    /// The options in use, if those above were given in their place for this report.
    pub replaced_options: Option<&'a Options>,
    /// Whether the host already loads the bundle.
    pub is_installed: bool,
    /// The user's folders and variables, and the host's dialect.
    pub env: &'a Environment,
    /// Which sessions.
    pub filter: Filter,
    /// [`Depth::Usage`] reports only what was spent.
    pub depth: Depth,
    /// Plays every session under this scheme and with this fixed prompt, in place of its own.
    pub scheme: Option<(Scheme, FixedPrompt)>,
    /// How many rows each list has.
    pub rows: usize,
}
