//! What goes into a queue, and what comes out.

use crate::Message;

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The agent finished.
    Completed,
    /// It ended in an error.
    Failed,
    /// The user stopped it.
    Aborted,
}

/// Why a queue waits for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The user stopped the turn.
    Aborted,
    /// The turn failed.
    Failed,
    /// The messages are from before a restart.
    Restarted,
    /// The first message was sent several times and never arrived.
    Undeliverable,
    /// Tasks were added to an idle session, and the user has yet to start them.
    NotStarted,
    /// The user asked for it. It always outlasts the next prompt.
    ByUser,
}

/// Something that happened in a session. Any event may be repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The user's message was held.
    Held(Message),
    /// A message goes to the end of the queue. In an idle session it waits for [`Resume`](Self::Resume).
    Added(Message),
    /// The message with this one's id is now like this.
    Changed(Message),
    /// A message has a new place.
    Moved {
        /// The message.
        id: String,
        /// The one that now follows it; `None` at the end.
        before: Option<String>,
    },
    /// The user's message with this id was let through.
    Passed(String),
    /// The message with this id is in the transcript.
    Arrived(String),
    /// The message with this id was dropped, or is someone else's to send.
    Removed(String),
    /// These messages were found in storage. A queue that was empty comes back paused.
    Restored(Vec<Message>),
    /// The restored messages were not paused before the restart, and one may have just been sent.
    Continue,
    /// A turn is running.
    TurnStarted,
    /// The turn is over.
    TurnEnded(Outcome),
    /// The user wants nothing sent until further notice.
    Pause,
    /// The user wants a paused queue to go on.
    Resume,
    /// The same, with this message first.
    ResumeWith(Message),
    /// The messages with these ids are to be sent now, even into a running turn.
    Release(Vec<String>),
    /// The host cannot deliver the messages in its inbox early, so they wait for their turns after all.
    ReleaseFailed,
    /// The time has reached [`Queue::deadline`](crate::Queue::deadline).
    Tick,
}

/// What the caller has to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Send this message under its own id, unless the transcript has it. Repeated until it has
    /// [`Arrived`](Event::Arrived), so sending one id twice must make one message.
    Send(String),
    /// Tell the user that the queue has paused.
    Announce(Pause),
}
