//! What the user sees beside a question.

use host_adapter::{Cell, Panel, Place, Row, Tone};

use super::{Settings, millis};
use crate::{Detector, LeftToUser, Origin, Phase, Request};

/// Parallel subagents must not push the question itself off the screen.
const MAX_PANELS: usize = 3;
const MAX_RECOMMENDATION_CHARS: usize = 200;

const TITLE: &str = "Smart questions";

/// An open request that gets no countdown.
pub(super) struct LeftRequest {
    pub id: String,
    pub origin: Origin,
    pub reason: LeftToUser,
}

pub(super) fn of<'a>(
    requests: impl Iterator<Item = &'a Request>,
    left: impl Iterator<Item = &'a LeftRequest>,
    detector: &Detector,
    settings: &Settings,
) -> Vec<Panel> {
    let mut requests: Vec<_> = requests.collect();
    // A running countdown must always be among those shown, or no key press could stop it.
    requests.sort_by_key(|request| request.deadline().is_none());
    let panels = requests.into_iter().filter_map(|request| panel(request, detector, settings));
    panels.chain(left.map(why_it_waits)).take(MAX_PANELS).collect()
}

fn why_it_waits(left: &LeftRequest) -> Panel {
    let setting = if matches!(left.reason, LeftToUser::ManualWord(..)) { " (manualWords)" } else { "" };
    let row = Row::text("Waiting for you:", format!("{}{setting}", left.reason)).toned(Tone::Warning);
    Panel::new(TITLE, Place::Composer, vec![row])
}

fn panel(request: &Request, detector: &Detector, settings: &Settings) -> Option<Panel> {
    let text = &settings.ui_text;
    let status = match request.phase {
        Phase::Counting { until } => Row::new("Any key cancels. Selecting in", Cell::Until(millis(until))),
        Phase::Interrupted => Row::text("", &text.disabled),
        Phase::OverLimit => {
            Row::text(&text.disabled, format!("(limit of {} in a row reached)", settings.max_consecutive))
        }
        Phase::Failed => Row::text("", &text.auto_reply_failed),
        Phase::Answered => return None,
    };
    let origin = &request.origin;
    let agent = origin.agent.as_ref().map(|agent| format!("{} {agent}  ", text.agent)).unwrap_or_default();
    let rows = vec![
        Row::text(&text.recommendation, recommendation(request, detector)).toned(Tone::Good),
        status.toned(Tone::Warning),
        Row::text("", format!("{agent}{} {}", text.session, origin.session)).toned(Tone::Muted),
    ];
    let watches_input = request.deadline().is_some();
    Some(Panel { watches_input, ..Panel::new(TITLE, Place::Composer, rows) })
}

fn recommendation(request: &Request, detector: &Detector) -> String {
    let answer = |labels: &[String]| {
        labels.iter().filter_map(|label| detector.unmarked(label)).collect::<Vec<_>>().join(", ")
    };
    let all = request.selection.0.iter().map(|pick| answer(&pick.labels)).collect::<Vec<_>>().join("; ");
    match all.char_indices().nth(MAX_RECOMMENDATION_CHARS) {
        Some((cut, _)) => format!("{}…", &all[..cut]),
        None => all,
    }
}
