//! The answer in three lines.

use host_adapter::{abbreviated, dollars, percent};
use unicode_width::UnicodeWidthStr;

use crate::amount::Amount;
use crate::report::ranked;
use crate::setups::YOURS;
use crate::spend::Spend;
use crate::words::{COLUMNS, capitalised, count, cut, cut_start, money};
use crate::{Depth, Report};

/// What a name may take of a line.
const NAME_COLUMNS: usize = 48;

pub(super) fn lines(report: &Report) -> [String; 3] {
    match report.depth {
        Depth::Content => [spent(report), causes(report), saving(report)],
        Depth::Usage => [
            spent(report),
            largest(report, "model", &ranked(&report.models)),
            largest(report, "project", &ranked(&report.projects)),
        ],
    }
}

/// The first of these that fits on a line.
fn fitting(wordings: impl IntoIterator<Item = String>) -> String {
    let mut line = String::new();
    for wording in wordings {
        line = wording;
        if line.width() <= COLUMNS {
            break;
        }
    }
    cut(&line, COLUMNS)
}

fn spent(report: &Report) -> String {
    let total = &report.total;
    let (cost, unpriced) = (dollars(total.usage.cost), abbreviated(total.unpriced_tokens as f64));
    let what = if total.unpriced_tokens == 0 {
        format!("Spent {cost}")
    } else if total.has_dollars() {
        format!("Spent {cost}, and {unpriced} tokens with no price,")
    } else {
        format!("Used {unpriced} tokens, on models with no price,")
    };
    let sessions = count(report.sessions, "session");
    let days = match (report.days.keys().next(), report.days.keys().next_back()) {
        (Some(first), Some(last)) if first != last => format!(" from {first} to {last}"),
        (Some(day), _) => format!(" on {day}"),
        _ => String::new(),
    };
    let requests = count(total.requests, "request");
    fitting([
        format!("{what} in {sessions} ({requests}){days}."),
        format!("{what} in {sessions}{days}."),
        format!("{what} in {sessions} ({requests})."),
        format!("{what} in {sessions}."),
    ])
}

fn largest(report: &Report, noun: &str, ranked: &[(&str, Spend)]) -> String {
    let Some((name, spend)) = ranked.first() else { return format!("No {noun} has a recorded request.") };
    let share = match report.total.has_dollars() {
        true => spend.usage.cost / report.total.usage.cost,
        false => spend.tokens as f64 / report.total.tokens.max(1) as f64,
    };
    format!("The top {noun} is {} ({}).", cut_start(name, NAME_COLUMNS), percent(share))
}

fn causes(report: &Report) -> String {
    let ranked = report.breakdown.ranked();
    let shown = ranked.iter().filter_map(|(cause, portion)| {
        let share = portion.amount.share_of(report.total.amount)?;
        Some(format!("{} {}", cut(&cause.label(report.name), NAME_COLUMNS), percent(share)))
    });
    let shown: Vec<_> = shown.take(3).collect();
    if shown.is_empty() {
        return "No provider reported its tokens, so it is not known where they went.".into();
    }
    fitting((1..=shown.len()).rev().map(|count| format!("Where it went: {}.", shown[..count].join(", "))))
}

fn saving(report: &Report) -> String {
    let (name, preview) = (capitalised(report.name), &report.preview);
    let saved = preview.saved;
    // A short trial must not hide the estimate for a long history, nor the reverse.
    let past_share = saved.share().filter(|_| saved.input.weight() >= preview.bare.weight());
    let (verbs, amount, share) = match (past_share, preview.share(YOURS)) {
        (Some(share), _) => (["saved", "cost"], saved.saving, share),
        (None, Some(share)) => (["would save", "would cost"], preview.saving(YOURS), share),
        (None, None) => {
            return format!("No session has a reply from which to estimate what {name} would save.");
        }
    };
    let part = percent((1.0 - share).abs());
    let (verb, amount) = match amount.weight() < 0.0 {
        true => (verbs[1], format!("{} more", money(Amount::default() - amount))),
        false => (verbs[0], money(amount)),
    };
    let scope = match (past_share, report.scheme) {
        (Some(_), _) if preview.sessions > 0 => " where it ran".into(),
        (None, Some(scheme)) => format!(" at {} prices", scheme.name()),
        (None, None) if saved.sessions > 0 => " where it was off".into(),
        _ => String::new(),
    };
    fitting([
        format!("{name} {verb} an estimated {amount}{scope}, {part} of the input bill."),
        format!("{name} {verb} about {amount}{scope}, {part} of the input."),
        format!("{name} {verb} about {amount}{scope} ({part})."),
    ])
}
