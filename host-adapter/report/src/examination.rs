//! All that the report learns from one session.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use host_adapter::playback::{Measured, Recorded};
use host_adapter::{Millis, Part, PastSaving, Usage};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::amount::Amount;
use crate::breakdown::Breakdown;
use crate::context::trace;
use crate::growth::Growth;
use crate::preview::Preview;
use crate::prices::SessionPrices;
use crate::rehearsal::{Script, Stage};
use crate::selection::day_of;
use crate::setups::Setup;
use crate::spend::Spend;
use crate::{Depth, Listing, Request, Step, Transcript};

/// A running plugin may fail to count one request in so many, as when the host is closed during a reply.
const REQUESTS_PER_UNCOUNTED: usize = 20;

#[derive(Default)]
pub(crate) struct Findings {
    pub spend: Spend,
    pub days: BTreeMap<Date, Spend>,
    pub models: BTreeMap<Arc<str>, Spend>,
    pub unlisted: Usage,
    pub breakdown: Breakdown,
    pub fixed_prompt: FixedPromptUse,
    pub growth: Growth,
    pub preview: Preview,
}

/// How the fixed prompt compares with the host's own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FixedPromptUse {
    /// The host's own, summed over the requests as the fixed prompt's tokens are.
    pub host_tokens: f64,
    /// What the rest has cost.
    pub excess: Amount,
}

/// What all threads share.
pub(crate) struct Brief<'a> {
    pub request: &'a Request<'a>,
    pub zone: TimeZone,
    pub setups: Vec<Setup>,
    /// The settings in use, if others are on trial.
    pub replaced: Option<Setup>,
    pub past_savings: HashMap<String, PastSaving>,
}

/// Examines sessions on one thread.
pub(crate) struct Examiner<'a> {
    brief: &'a Brief<'a>,
    stage: Option<Stage>,
}

impl<'a> Examiner<'a> {
    pub fn new(brief: &'a Brief) -> Self {
        Self { brief, stage: None }
    }

    /// Steps up to `copied_until` are another session's.
    pub fn examine(
        &mut self,
        listing: &Listing,
        transcript: Transcript,
        copied_until: Option<Millis>,
    ) -> Findings {
        let own_from = copied_until.map_or(0, |last| last + 1);
        let since = self.brief.request.filter.since.unwrap_or(0);
        let counts_from = own_from.max(since);
        let mut findings = Findings::default();
        for step in transcript.steps.iter().filter(|step| step.at >= counts_from) {
            let spend = Spend::of(step);
            findings.spend += spend;
            *findings.days.entry(day_of(step.at, &self.brief.zone)).or_default() += spend;
            *findings.models.entry(Arc::clone(&step.model)).or_default() += spend;
        }
        // It has no time of its own, so it counts only where all of the session does.
        if listing.created >= since {
            findings.unlisted = transcript.unlisted;
        }
        let has_replies = transcript.messages.last().is_some_and(|last| last.at >= counts_from);
        if self.brief.request.depth == Depth::Content && (findings.spend.requests > 0 || has_replies) {
            self.explain(listing, transcript, own_from, counts_from, &mut findings);
        }
        findings
    }

    fn explain(
        &mut self,
        listing: &Listing,
        Transcript { steps, mut messages, host_prompt, .. }: Transcript,
        own_from: Millis,
        counts_from: Millis,
        findings: &mut Findings,
    ) {
        let Brief { request, setups, replaced, past_savings, .. } = self.brief;
        let dialect = request.env.dialect;
        if request.scheme.is_some() {
            messages.iter_mut().for_each(unsign);
        }
        let messages: Vec<_> = messages.into_iter().map(|message| Measured::new(message, dialect)).collect();
        let past =
            past_savings.get(&listing.id).map(|past| (past, joined_at(&steps, own_from, past.requests)));
        let joined = past.map(|(_, joined)| joined);
        let (prices, trace) = (SessionPrices::of(&steps), trace(&steps, &messages, dialect, joined));
        for (step, prompt) in steps.iter().zip(&trace.prompts).filter(|(step, _)| step.at >= counts_from) {
            findings.breakdown.add_step(step, prompt.as_ref(), &prices.split(step));
        }
        findings.growth = Growth::of(&trace);
        let fixed = findings.breakdown.fixed_prompt();
        let host_tokens = (host_prompt.tokens * fixed.requests) as f64 * trace.scale;
        let excess = fixed.amount * (1.0 - host_tokens / fixed.tokens.max(1.0)).max(0.0);
        findings.fixed_prompt = FixedPromptUse { host_tokens, excess };

        let input_in = |time: &Range<Millis>| -> Amount {
            let is_counted = |step: &&Step| time.contains(&step.at) && !step.is_summary;
            steps.iter().filter(is_counted).map(|step| prices.split(step).input).sum()
        };
        let mut script = match request.scheme {
            Some((scheme, fixed)) => Script::under(scheme, fixed, &messages),
            None => Script::as_recorded(&steps, &messages, host_prompt, &prices, &trace),
        };
        let stage = self.stage.get_or_insert_with(|| Stage::new(request.plugins, setups, replaced.as_ref()));
        let without = counts_from..joined.unwrap_or(Millis::MAX);
        if !without.is_empty() {
            let (reported, (bare, bills)) = (input_in(&without), stage.play(&script, &messages, &without));
            let is_simulated = request.scheme.is_some() || reported.weight() == 0.0;
            findings.preview =
                Preview::of_bare_session(if is_simulated { bare.input } else { reported }, bare, &bills);
        }
        if let Some((past, joined)) = past {
            script.ignore_recorded_misses();
            let with = counts_from.max(joined)..Millis::MAX;
            let (reported, (_, bills)) = (input_in(&with), stage.play(&script, &messages, &with));
            let part = reported.share_of(input_in(&(joined..Millis::MAX))).unwrap_or(1.0);
            let in_use = stage.play_replaced(&script, &messages, &with);
            findings.preview.merge(&Preview::of_past_session(reported, past, part, &bills, in_use));
        }
    }
}

/// When the plugins joined a session, given that they took part in its last `requests`.
fn joined_at(steps: &[Step], own_from: Millis, requests: u64) -> Millis {
    let is_own = |step: &&Step| step.at >= own_from && !step.is_summary && step.usage.prompt() > 0;
    let own: Vec<_> = steps.iter().filter(is_own).collect();
    let unseen = own.len().saturating_sub(requests as usize);
    let is_whole = unseen <= (own.len() / REQUESTS_PER_UNCOUNTED).max(1);
    if is_whole { own_from } else { own.get(unseen).map_or(own_from, |step| step.at) }
}

/// Another model would not be sent this one's signatures.
fn unsign(recorded: &mut Recorded) {
    for part in &mut recorded.message.parts {
        match part {
            Part::Reasoning { signed, .. } => *signed = false,
            Part::Tool(tool) => tool.signed = false,
            _ => {}
        }
    }
}
