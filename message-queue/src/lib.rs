//! Holds messages to a coding agent until its running turn ends.
//!
//! A [`Queue`] is one session's state machine. It takes [`Event`]s and the time, and returns [`Action`]s:
//!
//! ```
//! use message_queue::{Action, Event, Keeper, Message, Mode, Outcome, Queue};
//! use std::time::Duration;
//!
//! let now = Duration::ZERO;
//! let mut queue = Queue::new(Keeper::Caller);
//! queue.handle(Event::TurnStarted, now);
//!
//! assert!(queue.should_hold(Mode::Hold));
//! queue.handle(Event::Held(Message::new("m1", "Then update the docs", 0)), now);
//!
//! let actions = queue.handle(Event::TurnEnded(Outcome::Completed), now);
//! assert_eq!(actions, [Action::Send("m1".into())]);
//! ```
//!
//! A [`Store`] keeps held messages across crashes, and [`Modes`] says which sessions hold at all.

mod event;
mod message;
mod mode;
#[cfg(feature = "plugin")]
mod plugin;
mod queue;
mod store;

pub use event::{Action, Event, Outcome, Pause};
pub use message::Message;
pub use mode::{Mode, Modes};
#[cfg(feature = "plugin")]
pub use plugin::{MessageQueue, Settings};
pub use queue::{Keeper, Queue};
pub use store::{Draft, Found, Store, StoreError, Written};
