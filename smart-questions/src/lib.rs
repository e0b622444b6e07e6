//! Picks a coding agent's recommended answer after a countdown.
//!
//! A [`Detector`] says whether a request has a clear recommendation, and [`Countdowns`] says when to give it.
//! Neither reads a clock or knows a host. Selection is not permission: send the model [`Selection::report`],
//! which says that a timer chose.
//!
//! ```
//! use smart_questions::{Countdowns, Detector, Origin, Question};
//! use std::time::Duration;
//!
//! let question = Question::single("Which test runner?", ["nextest [SQ:recommended]", "cargo test"]);
//! let selection = Detector::default().select(&[question])?;
//!
//! let mut countdowns = Countdowns::new(Duration::from_secs(30), 10);
//! countdowns.ask("request-1", Origin::root("session-1"), selection, Duration::ZERO);
//! assert!(countdowns.expire(Duration::from_secs(29)).is_empty());
//!
//! let due = countdowns.expire(Duration::from_secs(30));
//! assert_eq!(due[0].selection.labels(), [["nextest [SQ:recommended]"]]);
//! # Ok::<(), smart_questions::LeftToUser>(())
//! ```

mod countdown;
mod detector;
mod manual_words;
#[cfg(feature = "plugin")]
mod plugin;
mod question;

pub use countdown::{Countdowns, MAX_OPEN_REQUESTS, Origin, Phase, Request};
pub use detector::{DEFAULT_MARKERS, Detector, InvalidMarkers, LeftToUser, MANUAL_MARKER};
pub use manual_words::DEFAULT_MANUAL_WORDS;
#[cfg(feature = "plugin")]
pub use plugin::{Settings, SmartQuestions, UiText};
pub use question::{Choice, Pick, Question, Selection};
