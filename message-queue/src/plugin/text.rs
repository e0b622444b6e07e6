//! What the user reads.

use host_adapter::{Panel, Place, Row, Tone};

use crate::{Message, Modes, Pause, Queue};

const LIST_WIDTH: usize = 60;
const PANEL_ROWS: usize = 5;

/// Mode, size and state, with nothing of the messages' text.
pub(super) fn summary(modes: &Modes, session: &str, queue: &Queue) -> String {
    let mode = modes.of(session);
    let scope = if mode == modes.project() { "" } else { " (this session only)" };
    let pause = queue.pause().map(|pause| format!("\nPaused: {}", cause(pause))).unwrap_or_default();
    let (size, busy) = (queue.waiting().count(), queue.is_busy());
    format!("Mode: {mode}{scope}\nQueued messages: {size}\nSession busy: {busy}{pause}")
}

/// The waiting messages with their numbers, each on a new line.
pub(super) fn list(queue: &Queue) -> String {
    queue
        .waiting()
        .zip(1..)
        .map(|(message, number)| format!("\n{number}. {}", message.label(LIST_WIDTH)))
        .collect()
}

pub(super) fn dropped(messages: &[Message]) -> String {
    let lines: String = messages.iter().map(|message| format!("\n- {}", message.label(usize::MAX))).collect();
    format!("Dropped {}:{lines}", count(messages.len()))
}

pub(super) fn paused(pause: Pause, queue: &Queue) -> String {
    let waiting = count(queue.waiting().count());
    format!("Paused with {waiting}: {}.\nSend a prompt, which runs first, or /queue resume.", cause(pause))
}

pub(super) fn count(messages: usize) -> String {
    format!("{messages} {}", if messages == 1 { "message" } else { "messages" })
}

/// By the composer and not in the sidebar, so that it shows at any width.
pub(super) fn panel(queue: &Queue) -> Option<Panel> {
    let size = queue.waiting().count();
    let pause = queue.pause().map(|pause| {
        Row::text("Paused:", format!("{}; /queue resume or send a prompt", cause(pause))).toned(Tone::Warning)
    });
    let shown = if size > PANEL_ROWS { PANEL_ROWS - 1 } else { size };
    let messages = queue.waiting().take(shown).zip(1..);
    let messages =
        messages.map(|(message, number)| Row::text(format!("{number}."), message.label(LIST_WIDTH)));
    let rest = (size > shown)
        .then(|| Row::text("", format!("and {} more; see /queue status", size - shown)).toned(Tone::Muted));
    let rows = pause.into_iter().chain(messages).chain(rest).collect();
    (size > 0).then(|| Panel::new(format!("Queue: {} held", count(size)), Place::Composer, rows))
}

fn cause(pause: Pause) -> &'static str {
    match pause {
        Pause::Aborted => "the turn was stopped",
        Pause::Failed => "the turn failed",
        Pause::Restarted => "held before a restart",
        Pause::Undeliverable => "the first could not be sent",
    }
}
