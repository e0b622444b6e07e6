//! What the user reads.

use host_adapter::{Panel, Place, Row, Tone, counted};

use crate::{Message, Mode, Modes, Pause, Queue};

const LIST_WIDTH: usize = 60;
const PANEL_ROWS: usize = 5;

pub(super) const TOO_LATE: &str = "Too late: it has been sent.";
/// What the model reads after `/queue resume`. It has the task's text already.
pub(super) const GO_ON: &str = "Your last turn was cut short. Go on with that task from where it stopped.";

/// Mode, size and state, with nothing of the messages' text.
pub(super) fn summary(modes: &Modes, session: &str, queue: &Queue, size: usize) -> String {
    let mode = modes.of(session);
    let scope = if mode == modes.project() { "" } else { " (this session only)" };
    let pause = queue.pause().map(|pause| format!("\nPaused: {}", cause(pause))).unwrap_or_default();
    let busy = queue.is_busy();
    format!("Mode: {mode}{scope}\nQueued messages: {size}\nSession busy: {busy}{pause}")
}

/// The waiting messages with their numbers, each on a new line.
pub(super) fn list(messages: &[Message]) -> String {
    messages
        .iter()
        .zip(1..)
        .map(|(message, number)| format!("\n{number}. {}", message.label(LIST_WIDTH)))
        .collect()
}

/// The start of a task's text.
pub(super) fn line(text: &str) -> String {
    Message::new("", text, 0).label(LIST_WIDTH)
}

/// What the mode means, and how to switch it.
pub(super) fn mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Immediate => "mode immediate: what you type mid-turn joins the turn; /queue hold makes it wait",
        Mode::Hold => "mode hold: what you type mid-turn waits; /queue immediate lets it join the turn",
    }
}

pub(super) fn dropped(messages: &[Message]) -> String {
    let lines: String = messages.iter().map(|message| format!("\n- {}", message.label(usize::MAX))).collect();
    format!("Dropped {}:{lines}", count(messages.len()))
}

/// `failed` is the task that the model may go on with.
/// `failure` is present if a task can be resumed, and is why that failed.
pub(super) fn paused(pause: Pause, queue: &Queue, failure: Option<String>) -> String {
    let start = format!("Paused with {}: {}.", count(queue.waiting().count()), cause(pause));
    let Some(reason) = failure else {
        return match queue.resumes_at_prompt() {
            true => format!("{start}\nSend a prompt, which runs first, or /queue resume."),
            false => format!("{start}\n/queue resume goes on."),
        };
    };
    let reason = if reason.is_empty() { reason } else { format!("\n{reason}") };
    format!("{start}{reason}\n/queue resume goes on with that task, and /queue skip without it.")
}

pub(super) fn count(messages: usize) -> String {
    counted(messages, "message")
}

/// By the composer and not in the sidebar, so that it shows at any width.
pub(super) fn panel(messages: &[Message], queue: &Queue, has_failed_task: bool) -> Option<Panel> {
    let (size, pause) = (messages.len(), queue.pause());
    let mut rows = Vec::new();
    if let Some(pause) = pause {
        let way_on = if has_failed_task {
            "/queue resume goes on with it, /queue skip without it"
        } else if queue.resumes_at_prompt() {
            "/queue resume or send a prompt"
        } else {
            "/queue resume"
        };
        rows.push(Row::text("Paused:", format!("{}; {way_on}", cause(pause))).toned(Tone::Warning));
    }
    let shown = if size > PANEL_ROWS { PANEL_ROWS - 1 } else { size };
    let numbered = messages.iter().take(shown).zip(1..);
    rows.extend(numbered.map(|(message, number)| Row::text(format!("{number}."), message.label(LIST_WIDTH))));
    if size > shown {
        rows.push(Row::text("", format!("and {} more; see /queue status", size - shown)).toned(Tone::Muted));
    }
    let is_shown = size > 0 || pause == Some(Pause::ByUser);
    is_shown.then(|| Panel::new(format!("Queue: {} held", count(size)), Place::Composer, rows))
}

fn cause(pause: Pause) -> &'static str {
    match pause {
        Pause::Aborted => "the turn was stopped",
        Pause::Failed => "the turn failed",
        Pause::Restarted => "held before a restart",
        Pause::Undeliverable => "the first could not be sent",
        Pause::NotStarted => "not started",
        Pause::ByUser => "you paused it",
    }
}
