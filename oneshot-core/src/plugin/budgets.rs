//! Counts what is spent, warns near a cap, stops at it, and answers `/budget`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use host_adapter::{Attempt, Context, Level, Message, Notice, Part, Result, Role, SessionId, Usage, dollars};

use super::ledger::Ledger;
use crate::{Gauge, Scope, Settings};

/// More than this is a slip of the finger.
const MAX_RAISE: f64 = 100_000.0;
const USAGE: &str = "Use /budget to see what is spent, or /budget +2 to allow two dollars more.";

#[derive(Debug, Default)]
struct Turn {
    prompt: Option<Arc<str>>,
    /// The caps that the user has been warned of.
    warned: HashSet<Scope>,
}

/// Sessions here are top-level ones.
#[derive(Debug)]
pub(super) struct Budgets {
    settings: Settings,
    ledger: Ledger,
    /// The sessions that are in a turn.
    turns: HashMap<SessionId, Turn>,
    /// The models without a price that have been used under a dollar cap.
    unpriced: Vec<String>,
}

impl Budgets {
    pub fn new(settings: &Settings, folder: Option<PathBuf>) -> Self {
        Self {
            settings: settings.clone(),
            ledger: Ledger::new(folder),
            turns: HashMap::new(),
            unpriced: Vec::new(),
        }
    }

    /// The session is about to take a step with this history.
    pub fn note_turn(&mut self, session: &SessionId, history: &[Message]) {
        let turn = self.turns.entry(session.clone()).or_default();
        let Some(place) = history.iter().rposition(|message| message.role == Role::User) else { return };
        let prompt = &history[place];
        let text = prompt
            .parts
            .iter()
            .find_map(|part| if let Part::Text { text } = part { Some(text) } else { None });
        // After an overflow, a host may repeat the prompt under a new id.
        let follows_summary = history[..place].last().is_some_and(|message| message.role == Role::Summary);
        if follows_summary && text.is_some() && turn.prompt.as_ref() == text {
            self.ledger.note_repeated_prompt(session, &prompt.id);
        } else if self.ledger.note_prompt(session, &prompt.id) {
            turn.warned.clear();
        }
        turn.prompt = text.cloned();
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    pub fn end_turn(&mut self, session: &SessionId) {
        self.turns.remove(session);
    }

    pub fn delete(&mut self, session: &SessionId) -> Result<()> {
        self.end_turn(session);
        Ok(self.ledger.delete(session)?)
    }

    /// The error to stop with, if a cap is reached.
    pub fn veto(&mut self, cx: &mut Context, attempt: &Attempt) -> Option<String> {
        if !self.has_cap() {
            return None;
        }
        let session = attempt.session.root();
        if self.has_dollar_cap() && !attempt.model.is_priced() && !self.unpriced.contains(&attempt.model.id) {
            self.unpriced.push(attempt.model.id.clone());
            cx.notify_once(&attempt.model.id, Level::Warning, &no_price(&attempt.model.id));
        }
        // A summary that the user asks for between turns belongs to none.
        let spending = match attempt.is_summary && !self.turns.contains_key(session) {
            true => self.ledger.spending_at_next_turn(session, cx.now()),
            false => self.ledger.spending(session, cx.now()),
        };
        let adds_step = !attempt.is_retry && !attempt.is_summary;
        let stops = |gauge: &Gauge| gauge.is_reached() && (adds_step || gauge.scope != Scope::TurnSteps);
        let reached = spending.gauges(&self.settings).into_iter().find(stops)?;
        let way_on = match reached.scope {
            Scope::Turn | Scope::TurnSteps => "A new prompt starts a new turn.",
            Scope::Session | Scope::Day => "/budget +2 allows two dollars more.",
        };
        Some(format!("Stopped at the budget. {reached}. {way_on}"))
    }

    pub fn note_step(&mut self, cx: &mut Context, session: &SessionId) {
        self.ledger.note_step(session);
        self.warn(cx, session);
    }

    pub fn note_usage(&mut self, cx: &mut Context, session: &SessionId, usage: &Usage) {
        if usage.cost > 0.0 {
            self.ledger.note_cost(session, usage.cost, cx.now());
            self.warn(cx, session);
        }
    }

    /// Carries out `/budget` with these arguments.
    pub fn command(&mut self, cx: &mut Context, session: &SessionId, arguments: &str) -> Notice {
        let (level, text) = match (arguments.trim(), amount_in(arguments)) {
            ("" | "status", _) => (Level::Info, self.report(cx, session)),
            (_, None) => (Level::Warning, format!("\"{:.40}\" is not understood. {USAGE}", arguments.trim())),
            (_, Some(_)) if !self.has_dollar_cap() => {
                (Level::Warning, "No dollar cap is set, so there is none to raise.".into())
            }
            (_, Some(amount)) => {
                self.raise(cx, session, amount);
                (Level::Info, format!("Allowed {} more.\n{}", dollars(amount), self.report(cx, session)))
            }
        };
        self.report_problem(cx, session);
        Notice::new(level, "Budget", &text)
    }

    fn raise(&mut self, cx: &Context, session: &SessionId, amount: f64) {
        let is_in_turn = self.turns.get_mut(session).map(|turn| turn.warned.clear()).is_some();
        let spending = match is_in_turn {
            true => self.ledger.spending(session, cx.now()),
            false => self.ledger.spending_at_next_turn(session, cx.now()),
        };
        for (scope, raise) in spending.raises_for(amount, &self.settings) {
            self.ledger.raise(session, scope, raise, is_in_turn, cx.now());
        }
    }

    fn report(&mut self, cx: &Context, session: &SessionId) -> String {
        let [day, whole, turn, steps] = self.ledger.spending(session, cx.now()).gauges(&self.settings);
        let mut lines: Vec<_> = [turn, whole, day, steps].map(|gauge| format!("{gauge}.")).into();
        let [_, _, next_turn, _] =
            self.ledger.spending_at_next_turn(session, cx.now()).gauges(&self.settings);
        if let Some(limit) = next_turn.limit.filter(|limit| Some(*limit) != self.settings.max_turn_dollars) {
            lines.push(format!("The next turn may cost {}.", dollars(limit)));
        }
        if !self.has_cap() {
            lines.push("No cap is set: see maxTurnDollars, maxSessionDollars and maxDayDollars.".into());
        }
        lines.extend(self.unpriced.iter().map(|model| no_price(model)));
        lines.join("\n")
    }

    /// Once in each turn, for each cap that is nearly reached.
    fn warn(&mut self, cx: &mut Context, session: &SessionId) {
        if self.has_cap()
            && let Some(Turn { warned, .. }) = self.turns.get_mut(session)
        {
            let gauges = self.ledger.spending(session, cx.now()).gauges(&self.settings);
            for gauge in gauges.into_iter().filter(|gauge| gauge.is_near() && warned.insert(gauge.scope)) {
                cx.notify(Level::Warning, &format!("{gauge}."));
            }
        }
        self.report_problem(cx, session);
    }

    /// Without a cap, nothing depends on the files.
    fn report_problem(&mut self, cx: &mut Context, session: &SessionId) {
        if let Some(problem) = self.ledger.take_problem(session)
            && self.has_cap()
        {
            let text = format!("The caps count only what this process spends until it restarts: {problem}");
            cx.notify_once("ledger", Level::Warning, &text);
        }
    }

    fn has_dollar_cap(&self) -> bool {
        let Settings { max_turn_dollars, max_session_dollars, max_day_dollars, .. } = self.settings;
        [max_turn_dollars, max_session_dollars, max_day_dollars].into_iter().flatten().any(|cap| cap > 0.0)
    }

    fn has_cap(&self) -> bool {
        self.has_dollar_cap() || self.settings.max_turn_steps.is_some_and(|cap| cap > 0)
    }
}

/// The dollars in `+2`, `+ $2.50` or `+0,5`. `+1,000` could be either of two amounts, and so is none.
fn amount_in(arguments: &str) -> Option<f64> {
    let number = arguments.trim().strip_prefix('+')?.trim().trim_matches('$').trim();
    if number.split_once(',').is_some_and(|(_, decimals)| decimals.len() > 2) {
        return None;
    }
    number.replace(',', ".").parse().ok().filter(|amount| *amount > 0.0 && *amount <= MAX_RAISE)
}

fn no_price(model: &str) -> String {
    format!("The model {model} has no price, so a dollar cap cannot count it. Set maxTurnSteps instead.")
}
