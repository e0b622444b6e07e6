//! Queues tasks and messages for a coding agent, and gives each a turn of its own.
//!
//! A [`Queue`] is one session's state machine. It takes [`Event`]s and the time, and returns [`Action`]s:
//!
//! ```
//! use message_queue::{Action, Event, Message, Mode, Outcome, Queue};
//! use std::time::Duration;
//!
//! let now = Duration::ZERO;
//! let mut queue = Queue::new();
//! queue.handle(Event::TurnStarted, now);
//!
//! assert!(queue.should_hold(Mode::Hold));
//! queue.handle(Event::Held(Message::new("m1", "Then update the docs", 0)), now);
//!
//! let actions = queue.handle(Event::TurnEnded(Outcome::Completed), now);
//! assert_eq!(actions, [Action::Send("m1".into())]);
//! ```
//!
//! A [`Store`] keeps held messages across crashes, [`Modes`] says which sessions hold at all, and [`TaskList`] reads
//! tasks from Markdown.

mod event;
mod message;
mod mode;
#[cfg(feature = "plugin")]
mod plugin;
mod queue;
mod store;
mod task_list;

pub use event::{Action, Event, Outcome, Pause};
pub use message::Message;
pub use mode::{Mode, Modes};
#[cfg(feature = "plugin")]
pub use plugin::{MessageQueue, Settings};
pub use queue::Queue;
pub use store::{Draft, Found, Revision, Store, StoreError, Written};
pub use task_list::TaskList;
