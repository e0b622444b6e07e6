//! What the plugins would change, or have changed, over any number of sessions.

use host_adapter::PastSaving;

use crate::amount::Amount;
use crate::rehearsal::Bill;
use crate::setups::YOURS;

/// One setup's figures.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forecast {
    pub input: Amount,
    pub lookups: u64,
    /// Each session's input bill, as a share of the bare host's.
    shares: Vec<f32>,
    /// What it would save beyond the user's settings, also in the sessions that ran with the plugins.
    pub gain: Amount,
}

/// The sessions that ran with the plugins.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Saved {
    pub sessions: u64,
    /// Their input bill, as it was reported.
    pub input: Amount,
    pub saving: Amount,
    /// What the options on trial would save beyond those in use.
    pub trial_gain: Amount,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Preview {
    /// The sessions that ran without the plugins, their played requests, and their input bill.
    pub sessions: u64,
    pub requests: u64,
    pub bare: Amount,
    /// One for each setup.
    pub forecasts: Vec<Forecast>,
    pub saved: Saved,
}

impl Preview {
    /// For a session that ran without the plugins. Each setup's share of the simulated bill is applied to `input`.
    pub fn of_bare_session(input: Amount, bare: Bill, bills: &[Bill]) -> Self {
        let Some(shares) = shares(bills, bare) else { return Self::default() };
        let forecast = |(bill, share): (&Bill, &f64)| Forecast {
            input: input * *share,
            lookups: bill.lookups,
            shares: vec![*share as f32],
            gain: input * (shares[YOURS] - share),
        };
        let forecasts = bills.iter().zip(&shares).map(forecast).collect();
        Self { sessions: 1, requests: bare.requests, bare: input, forecasts, saved: Saved::default() }
    }

    /// For a session that ran with them. The report covers `part` of it, whose reported bill is `input`.
    pub fn of_past_session(
        input: Amount,
        past: &PastSaving,
        part: f64,
        bills: &[Bill],
        replaced: Option<Bill>,
    ) -> Self {
        let dollars = past.dollars.filter(|_| input.dollars > 0.0);
        let saving = dollars.map_or(Amount::tokens(past.tokens), Amount::dollars) * part;
        let forecast = |share: f64| Forecast { gain: input * (1.0 - share), ..Forecast::default() };
        let forecasts = shares(bills, bills[YOURS]).into_iter().flatten().map(forecast).collect();
        let trial_share = replaced.and_then(|replaced| bills[YOURS].input.share_of(replaced.input));
        let trial_gain = input * (1.0 - trial_share.unwrap_or(1.0));
        Self { forecasts, saved: Saved { sessions: 1, input, saving, trial_gain }, ..Self::default() }
    }

    pub fn merge(&mut self, other: &Self) {
        self.sessions += other.sessions;
        self.requests += other.requests;
        self.bare += other.bare;
        self.forecasts.resize_with(self.forecasts.len().max(other.forecasts.len()), Forecast::default);
        for (sum, more) in self.forecasts.iter_mut().zip(&other.forecasts) {
            sum.input += more.input;
            sum.lookups += more.lookups;
            sum.shares.extend(&more.shares);
            sum.gain += more.gain;
        }
        self.saved.sessions += other.saved.sessions;
        self.saved.input += other.saved.input;
        self.saved.saving += other.saved.saving;
        self.saved.trial_gain += other.saved.trial_gain;
    }

    /// A setup's pooled input bill, as a share of the bare host's.
    pub fn share(&self, setup: usize) -> Option<f64> {
        self.forecasts.get(setup)?.input.share_of(self.bare)
    }

    pub fn saving(&self, setup: usize) -> Amount {
        self.forecasts.get(setup).map(|forecast| self.bare - forecast.input).unwrap_or_default()
    }

    /// The share of requests that needed a lookup.
    pub fn lookups(&self, setup: usize) -> Option<f64> {
        if self.requests == 0 {
            return None;
        }
        let forecast = self.forecasts.get(setup)?;
        Some(forecast.lookups as f64 / self.requests as f64)
    }

    /// The shares of the median session and of the worst.
    pub fn median_and_worst(&self, setup: usize) -> Option<(f64, f64)> {
        let mut shares = self.forecasts.get(setup)?.shares.clone();
        shares.sort_by(f32::total_cmp);
        let worst = *shares.last()?;
        let median = shares[shares.len() / 2].midpoint(shares[(shares.len() - 1) / 2]);
        Some((median.into(), worst.into()))
    }
}

impl Saved {
    /// Their input bill with the options on trial, as a share of what it was.
    pub fn trial_share(&self) -> Option<f64> {
        (self.input - self.trial_gain).share_of(self.input)
    }

    /// Their input bill, as a share of what it would have been on the bare host.
    pub fn share(&self) -> Option<f64> {
        self.input.share_of(self.input + self.saving)
    }
}

fn shares(bills: &[Bill], whole: Bill) -> Option<Vec<f64>> {
    bills.iter().map(|bill| bill.input.share_of(whole.input)).collect()
}
