//! The report's four parts as headings, tables and notes, which the terminal and the page both show.

use host_adapter::{abbreviated, dollars, grouped, percent};

use super::headline;
use crate::advice::advise;
use crate::amount::Amount;
use crate::breakdown::Portion;
use crate::cause::{Cause, Content};
use crate::preview::Preview;
use crate::report::{Family, Member, ranked};
use crate::setups::{DEFAULTS, YOURS};
use crate::spend::Spend;
use crate::words::{capitalised, count, money};
use crate::{Depth, Report};

/// The tools that are named; the results of the others share a row.
const MOST_TOOLS: usize = 5;
/// The subagents that are named under a session.
const MOST_SUBAGENTS: usize = 3;

pub(super) struct Outline {
    pub headline: [String; 3],
    pub parts: Vec<Part>,
}

pub(super) struct Part {
    pub title: String,
    pub items: Vec<Item>,
}

pub(super) enum Item {
    /// A finding, and the small print.
    Text(String),
    Note(String),
    /// One of a numbered list: what to do, and why.
    Step(usize, String, String),
    Table(Table),
    Chart(Chart),
}

/// Only the page has room for these.
pub(super) enum Chart {
    Days,
    Growth,
}

pub(super) struct Table {
    /// That of the names, then those of the figures.
    pub headings: Vec<&'static str>,
    pub rows: Vec<Row>,
    /// Whether a name that is too long loses its start, as a path should.
    pub keeps_ends: bool,
}

#[derive(Default)]
pub(super) struct Row {
    pub name: String,
    pub is_nested: bool,
    /// More about it, shown under its name.
    pub detail: Option<String>,
    pub figures: Vec<String>,
    /// Its cause, and its share of the bill.
    pub bar: Option<(Cause, f64)>,
}

impl Outline {
    pub fn of(report: &Report) -> Self {
        let mut parts = vec![spent(report)];
        if report.depth == Depth::Content {
            parts.extend([causes(report), preview(report), advice(report)]);
        }
        if !report.skipped.is_empty() {
            let notes = report.skipped.iter().map(|it| Item::Text(format!("{}: {}", it.name, it.reason)));
            parts.push(Part { title: "Skipped".into(), items: notes.collect() });
        }
        Self { headline: headline::lines(report), parts }
    }
}

fn spent(report: &Report) -> Part {
    let total = &report.total;
    let mut days: Vec<_> = report.days.iter().rev().map(|(day, spend)| (day.to_string(), *spend)).collect();
    let earlier = days.split_off(report.rows.min(days.len()));
    days.extend(rest(earlier.iter().map(|(_, spend)| *spend), "earlier day"));
    days.reverse();
    days.push(("Total".into(), *total));
    let days = days.iter().map(|(name, spend)| spend_row(report, name, spend)).collect();

    let mut items = vec![Item::Chart(Chart::Days), spend_table(report, "Day", days, false)];
    for (heading, noun, spends) in
        [("Project", "other project", &report.projects), ("Model", "other model", &report.models)]
    {
        let mut shown = ranked(spends);
        let others = shown.split_off(report.rows.min(shown.len()));
        let mut rows: Vec<_> = shown.iter().map(|(name, spend)| spend_row(report, name, spend)).collect();
        let others = rest(others.iter().map(|(_, spend)| *spend), noun);
        rows.extend(others.map(|(name, spend)| spend_row(report, &name, &spend)));
        items.push(spend_table(report, heading, rows, true));
    }
    let sessions = report.dearest.iter().flat_map(|family| family_rows(report, family)).collect();
    items.push(spend_table(report, "Dearest sessions", sessions, false));

    if total.unpriced_tokens > 0 {
        let mark = if total.has_dollars() { "A cost with + leaves out such requests." } else { "" };
        items.push(Item::Note(format!(
            "No price was recorded for {} ({} tokens), as on a subscription or a free model. {mark}",
            count(total.unpriced_requests, "request"),
            abbreviated(total.unpriced_tokens as f64),
        )));
    }
    if report.unlisted.prompt() > 0 {
        let cost = report.unlisted.cost;
        let cost = if cost > 0.0 { format!(" ({})", dollars(cost)) } else { String::new() };
        items.push(Item::Note(format!(
            "Not in these figures: {} input tokens{cost} that the host counted but has no message for, such as \
             titles and undone steps.",
            abbreviated(report.unlisted.prompt() as f64),
        )));
    }
    Part { title: "Spent, as reported".into(), items }
}

/// One name and one sum for the rows that a list has no room for.
fn rest(spends: impl ExactSizeIterator<Item = Spend>, noun: &str) -> Option<(String, Spend)> {
    let name = count(spends.len() as u64, noun);
    let sum = spends.reduce(|mut sum, spend| {
        sum += spend;
        sum
    });
    Some((name, sum?))
}

fn spend_table(report: &Report, heading: &'static str, rows: Vec<Row>, keeps_ends: bool) -> Item {
    let mut headings = vec![heading, "Requests", "Input", "Cached", "Output"];
    headings.extend(report.total.has_dollars().then_some("Cost"));
    Item::Table(Table { headings, rows, keeps_ends })
}

fn spend_row(report: &Report, name: &str, spend: &Spend) -> Row {
    let prompt = spend.usage.prompt();
    let mut figures = vec![
        grouped(spend.requests),
        abbreviated(prompt as f64),
        percent(spend.usage.cache_read as f64 / prompt.max(1) as f64),
        abbreviated((spend.tokens - prompt) as f64),
    ];
    figures.extend(report.total.has_dollars().then(|| cost(spend.amount)));
    Row { name: name.into(), figures, ..Row::default() }
}

/// For a column of dollars.
fn cost(amount: Amount) -> String {
    if amount.tokens == 0.0 {
        dollars(amount.dollars)
    } else if amount.dollars == 0.0 {
        "no price".into()
    } else {
        dollars(amount.dollars) + "+"
    }
}

pub(super) fn title_of(member: &Member) -> &str {
    if member.title.trim().is_empty() { "(untitled)" } else { &member.title }
}

fn family_rows(report: &Report, family: &Family) -> Vec<Row> {
    let mut detail = family.root.id.clone();
    if family.subagent_count > 0 {
        detail += &format!(", with {}", count(family.subagent_count, "subagent"));
    }
    let mut rows =
        vec![Row { detail: Some(detail), ..spend_row(report, title_of(&family.root), &family.spend) }];
    for subagent in family.subagents.iter().take(MOST_SUBAGENTS) {
        rows.push(Row { is_nested: true, ..spend_row(report, title_of(subagent), &subagent.spend) });
    }
    rows
}

fn causes(report: &Report) -> Part {
    let (mut shown, mut tools, mut others) = (Vec::new(), 0, Portion::default());
    for (cause, portion) in report.breakdown.ranked() {
        let is_tool = matches!(cause, Cause::Input(Content::Results(_)));
        tools += usize::from(is_tool);
        if is_tool && tools > MOST_TOOLS {
            others += *portion;
        } else {
            shown.push((cause.clone(), *portion));
        }
    }
    if tools > MOST_TOOLS {
        shown.push((Cause::Input(Content::Results("other tools'".into())), others));
    }

    let has_dollars = report.total.has_dollars();
    let row = |(cause, portion): (Cause, Portion)| {
        let share = portion.amount.share_of(report.total.amount).unwrap_or(0.0);
        let mut figures = vec![abbreviated(portion.tokens), percent(share)];
        figures.extend(has_dollars.then(|| cost(portion.amount)));
        let mut name = cause.label(report.name);
        if let Cause::Miss(_) = cause {
            name += &format!(" ×{}", grouped(portion.requests));
        }
        Row { name, figures, bar: Some((cause, share)), ..Row::default() }
    };
    let mut headings = vec!["Cause", "Tokens", "Share"];
    headings.extend(has_dollars.then_some("Cost"));
    let mut note = String::from(
        "Input counts each time that it was sent. A cache miss counts what it cost beyond a hit, and its tokens are \
         in the other rows too.",
    );
    if report.total.unpriced_tokens > 0 {
        note += match report.total.amount.is_mostly_dollars() {
            true => " Shares leave out the models with no price.",
            false => " Shares weigh the models with no price at typical prices.",
        };
    }
    let table = Table { headings, rows: shown.into_iter().map(row).collect(), keeps_ends: false };
    Part {
        title: "Where it went, estimated".into(),
        items: vec![Item::Table(table), Item::Note(note), Item::Chart(Chart::Growth)],
    }
}

fn preview(report: &Report) -> Part {
    let (name, preview) = (capitalised(report.name), &report.preview);
    let mut items = Vec::new();
    if let Some(share) = preview.saved.share() {
        items.push(Item::Text(format!(
"{} ran with {name}. By its own estimate it saved {}, and their input bill was {share:.2} of the bare \
             host's.",
            count(preview.saved.sessions, "session"),
            money(preview.saved.saving),
        )));
    }
    if report.has_trial_options
        && let Some(share) = preview.saved.trial_share()
    {
        let gain = preview.saved.trial_gain;
        let (amount, way) = if gain.weight() < 0.0 { (gain * -1.0, "more") } else { (gain, "less") };
        items.push(Item::Text(format!(
            "With --options in place of your settings, that bill would be {share:.2} of what it was: {} {way}.",
            money(amount),
        )));
    }
    if preview.sessions > 0 {
        let rows =
            (0..report.setups.len()).filter_map(|setup| forecast_row(report, preview, setup)).collect();
        let headings = vec!["Settings", "Input bill", "Median", "Worst", "Lookups", "Saving"];
        items.push(Item::Table(Table { headings, rows, keeps_ends: false }));
        let prices = match report.scheme {
            Some(scheme) => format!("as {} at {} prices", scheme.model_name(), scheme.name()),
            None => "with the recorded models, prices and cache misses".into(),
        };
        items.push(Item::Note(format!(
            "Shares of the bare host's input bill ({}): in all, for the median session and for the worst. {} that \
             ran without {name}, subagents included, played through its plugins {prices}. The cache is simulated \
             and the model is a recording, charged a lookup whenever it used something that was left out. \
             Shorter replies and prevented requests are not counted.",
            money(preview.bare),
            count(preview.sessions, "session"),
        )));
    }
    if preview.bare.tokens > 0.0 || preview.saved.saving.tokens != 0.0 {
        items.push(Item::Note("With no price, amounts are in tokens at the price of uncached input.".into()));
    }
    if items.is_empty() {
        items.push(Item::Text("No session has a reply to play.".into()));
    }
    Part { title: format!("What {name} would change, estimated"), items }
}

fn forecast_row(report: &Report, preview: &Preview, setup: usize) -> Option<Row> {
    let (share, (median, worst)) = (preview.share(setup)?, preview.median_and_worst(setup)?);
    let name = match setup {
        DEFAULTS => "Defaults".into(),
        YOURS => "Yours".into(),
        _ => format!("Yours with {}", report.setups[setup].name),
    };
    let mut figures = [share, median, worst].map(|share| format!("{share:.2}")).to_vec();
    figures.extend([format!("{:.1}%", 100.0 * preview.lookups(setup)?), money(preview.saving(setup))]);
    Some(Row { name, figures, ..Row::default() })
}

fn advice(report: &Report) -> Part {
    let mut items = Vec::new();
    for (number, advice) in (1..).zip(advise(report)) {
        items.push(Item::Step(
            number,
            format!("{} At stake: {}.", advice.action, money(advice.stake)),
            advice.reason,
        ));
    }
    match items.len() {
        0 => items.push(Item::Text("Nothing stands out: no step would take 1% off the bill.".into())),
        1 => {}
        _ => items.push(Item::Note("These are estimates, and they overlap, so do not add them up.".into())),
    }
    Part { title: "What to do".into(), items }
}
