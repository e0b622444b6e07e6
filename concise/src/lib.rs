//! Tells a coding agent to report results and not narrate.
//!
//! It adds one instruction to the system prompt, and never rewrites the model's text.
//!
//! ```
//! use concise::{Level, inject};
//!
//! let mut system = vec!["You are a coding agent.".to_owned(), "Today is Monday.".to_owned()];
//! assert!(inject(&mut system, Level::Balanced));
//! assert!(system[1].starts_with("[concise-communication]\nLevel: balanced\n"));
//! assert!(!inject(&mut system, Level::Compact), "the policy is added once");
//! ```

#[cfg(feature = "plugin")]
mod plugin;
mod policy;

#[cfg(feature = "plugin")]
pub use plugin::{Concise, Settings};
pub use policy::{Level, MARKER, inject, is_present};
