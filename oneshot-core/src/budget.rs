//! What has been spent, against the caps on it.

use std::fmt;

use crate::Settings;

/// The share of a cap at which the user is warned.
const WARNING_SHARE: f64 = 0.8;
/// Sums of prices are inexact, and ten steps of $0.10 have to reach a cap of $1.
const ROUNDING: f64 = 1e-9;

/// What a cap limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The dollars from one prompt to the next.
    Turn,
    /// The dollars of a session.
    Session,
    /// The dollars of a calendar day.
    Day,
    /// The steps from one prompt to the next.
    TurnSteps,
}

impl Scope {
    /// The setting that caps it.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Turn => "maxTurnDollars",
            Self::Session => "maxSessionDollars",
            Self::Day => "maxDayDollars",
            Self::TurnSteps => "maxTurnSteps",
        }
    }

    /// An amount in its unit, such as `$1.50`.
    pub fn amount(self, amount: f64) -> String {
        if self == Self::TurnSteps {
            format!("{amount:.0} steps")
        } else {
            host_adapter_common::dollars(amount)
        }
    }
}

/// The dollars of one scope.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Account {
    /// What has been spent.
    pub spent: f64,
    /// What the user has allowed beyond the cap.
    pub extra: f64,
}

/// Where a session stands, its subagents included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spending {
    /// The latest turn.
    pub turn: Account,
    /// The whole session.
    pub session: Account,
    /// Today, in all sessions.
    pub day: Account,
    /// The steps of the latest turn.
    pub turn_steps: u32,
}

/// One scope's amount against its limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gauge {
    /// What is measured.
    pub scope: Scope,
    /// The amount so far.
    pub used: f64,
    /// The cap, with what was allowed beyond it. `None` if there is no cap.
    pub limit: Option<f64>,
}

impl Gauge {
    /// Whether no further request may be made.
    pub fn is_reached(&self) -> bool {
        self.is_at(1.0)
    }

    /// Whether the user should be warned.
    pub fn is_near(&self) -> bool {
        self.is_at(WARNING_SHARE)
    }

    fn is_at(&self, share: f64) -> bool {
        self.limit.is_some_and(|limit| self.used >= limit * share - ROUNDING)
    }
}

impl fmt::Display for Gauge {
    /// Such as "This turn has cost $0.84 of $1.00 (maxTurnDollars)".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scope, used, limit } = *self;
        match scope {
            Scope::Turn => write!(f, "This turn has cost {}", scope.amount(used))?,
            Scope::Session => write!(f, "This session has cost {}", scope.amount(used))?,
            Scope::Day => write!(f, "Today has cost {}", scope.amount(used))?,
            Scope::TurnSteps if limit.is_some() => write!(f, "This turn has taken {used:.0}")?,
            Scope::TurnSteps => write!(f, "Steps in this turn: {used:.0}")?,
        }
        limit.map_or(Ok(()), |limit| write!(f, " of {} ({})", scope.amount(limit), scope.setting()))
    }
}

impl Spending {
    /// Each scope against its cap in `settings`.
    ///
    /// ```
    /// use oneshot_core::{Account, Settings, Spending};
    ///
    /// let settings = Settings { max_session_dollars: Some(5.0), ..Settings::default() };
    /// let spending = Spending { session: Account { spent: 5.2, extra: 0.0 }, ..Spending::default() };
    /// let reached = spending.gauges(&settings).into_iter().find(|gauge| gauge.is_reached());
    /// assert_eq!(reached.unwrap().to_string(), "This session has cost $5.20 of $5.00 (maxSessionDollars)");
    /// ```
    pub fn gauges(&self, settings: &Settings) -> [Gauge; 4] {
        let gauge = |scope, Account { spent, extra }, cap: Option<f64>| Gauge {
            scope,
            used: spent,
            limit: cap.filter(|cap| *cap > 0.0).map(|cap| cap + extra),
        };
        let steps = Account { spent: self.turn_steps.into(), extra: 0.0 };
        [
            gauge(Scope::Day, self.day, settings.max_day_dollars),
            gauge(Scope::Session, self.session, settings.max_session_dollars),
            gauge(Scope::Turn, self.turn, settings.max_turn_dollars),
            gauge(Scope::TurnSteps, steps, settings.max_turn_steps.map(f64::from)),
        ]
    }

    /// What to add to each cap so that `dollars` more can be spent than now. A cap that is not in the way stays.
    pub fn raises_for(&self, dollars: f64, settings: &Settings) -> Vec<(Scope, f64)> {
        let gauges = self.gauges(settings).into_iter().filter(|gauge| gauge.scope != Scope::TurnSteps);
        let rooms: Vec<_> =
            gauges.filter_map(|gauge| Some((gauge.scope, gauge.limit? - gauge.used))).collect();
        let least = rooms.iter().map(|(_, room)| *room).fold(f64::INFINITY, f64::min);
        let wanted = least.max(0.0) + dollars;
        rooms
            .into_iter()
            .filter(|(_, room)| *room < wanted)
            .map(|(scope, room)| (scope, wanted - room))
            .collect()
    }
}
