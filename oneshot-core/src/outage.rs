//! Tells a refusal that is worth waiting out from one that is not, and spaces the tries.

/// Too many requests, a bad gateway, unavailable, and Anthropic's overloaded. Providers bill none of these.
const UNBILLED: [u16; 4] = [429, 502, 503, 529];
const BAD_KEY: [u16; 2] = [401, 403];
const PAYMENT_REQUIRED: u16 = 402;

/// Codes and phrases for a quota that no short wait refills, in lower case and without spaces or punctuation.
const QUOTA_USED_UP: [&str; 14] = [
    "insufficientquota",
    "insufficientbalance",
    "insufficientcredit",
    "creditbalance",
    "creditlimit",
    "billingerror",
    "budgetexceeded",
    "budgetlimit",
    "spendlimit",
    "usagelimit",
    "usagenotincluded",
    "limitexhausted",
    "packagehasexpired",
    "plandoesnotyetinclude",
];
/// Some daily limits refill by the second, and then the provider says how long to wait.
const DAILY_LIMIT: &str = "perday";
/// Google and Azure also say these of a limit for each minute.
const QUOTA_PERHAPS: [&str; 2] = ["quotaexceeded", "exceededyourcurrentquota"];
const SHORT_LIMIT: [&str; 5] = ["permin", "persecond", "tokenquota", "retryin", "retrydelay"];

/// The hosts' own first wait.
const FIRST_WAIT_MS: f64 = 2000.0;
/// A provider that is back is found within about this long.
const LONGEST_WAIT_MS: f64 = 60_000.0;
/// Sessions that failed together spread their tries by up to this share of the wait.
const JITTER: f64 = 0.25;
/// A provider that keeps asking for next to no wait gets it at first, and then ever longer ones.
const FIRST_FLOOR_MS: f64 = 50.0;
const FLOOR_GROWTH: f64 = 1.3;
/// A try that ends much later than it was due means that the machine slept, which does not count as waiting.
const LONGEST_TRY_MS: u64 = 300_000;

/// A request that got an error status, or no connection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Refusal<'a> {
    /// The HTTP status; `None` if there was no connection.
    pub status: Option<u16>,
    /// The error's body.
    pub body: &'a str,
    /// Whether this provider has ever answered. If not, no connection more likely means a wrong address.
    pub has_answered_before: bool,
    /// Whether it says when to try again, as with `Retry-After`.
    pub names_a_wait: bool,
}

/// What a [`Refusal`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It was not billed, and may pass.
    Outage,
    /// The account has no quota or credit left.
    Quota,
    /// The key is wrong, or not allowed this.
    BadKey,
    /// Anything else. It may have been billed.
    Other,
}

impl Refusal<'_> {
    /// What it means.
    pub fn cause(&self) -> Cause {
        match self.status {
            Some(PAYMENT_REQUIRED) => Cause::Quota,
            Some(429) if is_quota_used_up(self.body, self.names_a_wait) => Cause::Quota,
            Some(status) if BAD_KEY.contains(&status) => Cause::BadKey,
            Some(status) if UNBILLED.contains(&status) => Cause::Outage,
            None if self.has_answered_before => Cause::Outage,
            _ => Cause::Other,
        }
    }
}

fn is_quota_used_up(body: &str, names_a_wait: bool) -> bool {
    let letters: String =
        body.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| letters.contains(phrase));
    has_any(&QUOTA_USED_UP)
        || has_any(&[DAILY_LIMIT]) && !names_a_wait
        || has_any(&QUOTA_PERHAPS) && !has_any(&SHORT_LIMIT)
}

/// How many more tries the caller can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tries {
    /// Any number, while each is due sooner than this.
    pub free_within_ms: u64,
    /// This many later ones.
    pub left: u32,
}

impl Tries {
    /// No limit.
    pub const UNLIMITED: Self = Self { free_within_ms: u64::MAX, left: 0 };
}

/// One request's wait for its provider. Times are milliseconds from any fixed moment.
///
/// ```
/// use oneshot_core::{Outage, Tries};
///
/// let mut outage = Outage::new(10_000);
/// assert_eq!(outage.next_wait(Some(7_000), Tries::UNLIMITED, 0, 0.0), Some(7_000));
/// assert_eq!(outage.next_wait(None, Tries::UNLIMITED, 7_000, 0.0), Some(3_000));
/// assert_eq!(outage.next_wait(None, Tries::UNLIMITED, 10_000, 0.0), None);
/// ```
#[derive(Clone, Debug)]
pub struct Outage {
    remaining_ms: u64,
    refusals: i32,
    last_refused_at: Option<u64>,
    last_wait_ms: u64,
}

impl Outage {
    /// An outage that is waited out for `limit_ms` at most.
    pub fn new(limit_ms: u64) -> Self {
        Self { remaining_ms: limit_ms, refusals: 0, last_refused_at: None, last_wait_ms: 0 }
    }

    /// How much of the limit was left at the latest refusal.
    pub fn remaining_ms(&self) -> u64 {
        self.remaining_ms
    }

    /// Takes a refusal, and says how long to wait before the next try. `None` means giving up.
    ///
    /// `random` is from 0 to 1. Where tries are scarce they are spread, so that the last is made at the limit.
    pub fn next_wait(
        &mut self,
        retry_after_ms: Option<u64>,
        tries: Tries,
        now: u64,
        random: f64,
    ) -> Option<u64> {
        if let Some(last) = self.last_refused_at.replace(now) {
            let waited = now.saturating_sub(last).min(self.last_wait_ms.saturating_add(LONGEST_TRY_MS));
            self.remaining_ms = self.remaining_ms.saturating_sub(waited);
        }
        let asked = retry_after_ms.unwrap_or(0);
        if self.remaining_ms == 0 || asked > self.remaining_ms {
            return None;
        }
        let backoff = match retry_after_ms {
            Some(_) => (FIRST_FLOOR_MS * FLOOR_GROWTH.powi(self.refusals)).min(LONGEST_WAIT_MS),
            None => (FIRST_WAIT_MS * 2f64.powi(self.refusals)).min(LONGEST_WAIT_MS) * (1.0 - JITTER * random),
        };
        let mut wait = (backoff as u64).clamp(asked, self.remaining_ms);
        if wait >= tries.free_within_ms {
            wait = match tries.left {
                0 => tries.free_within_ms.checked_sub(1).filter(|last| *last >= asked.max(1))?,
                left => wait.max(self.stretched_wait(left)),
            };
        }
        self.refusals = self.refusals.saturating_add(1);
        self.last_wait_ms = wait;
        Some(wait)
    }

    /// The first of `tries` waits that grow by one factor, from the last wait to all that remains.
    fn stretched_wait(&self, tries: u32) -> u64 {
        let last = (self.last_wait_ms as f64).max(FIRST_WAIT_MS / 2.0);
        let growth = (self.remaining_ms as f64 / last).powf(1.0 / f64::from(tries));
        ((last * growth).ceil() as u64).min(self.remaining_ms)
    }
}
