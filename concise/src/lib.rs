//! Tells a coding agent to report results and not narrate.
