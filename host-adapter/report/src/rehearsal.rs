//! Plays one session without the plugins, and with each setup of them.

use std::collections::HashMap;
use std::ops::Range;

use host_adapter::playback::{self, Conditions, FixedPrompt, Held, Measured};
use host_adapter::{Millis, Model, Registration, Role, Runtime, Tariff};

use crate::Step;
use crate::amount::{Amount, TYPICAL_INPUT_PRICE};
use crate::cause::Content;
use crate::context::{Prompt, Trace};
use crate::prices::SessionPrices;
use crate::scheme::{Scheme, WINDOW};
use crate::setups::{DEFAULTS, Setup};

/// A session's simulated input bill.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bill {
    pub input: Amount,
    pub requests: u64,
    pub lookups: u64,
}

/// A model, as the plugins and the simulated cache see it.
struct Provider {
    model: Model,
    tariff: Tariff,
    input_token: Amount,
}

/// One request to be played.
struct Cue {
    at: Millis,
    provider: usize,
    held: Held,
    unseen_tokens: u64,
}

/// What a session is played with.
pub(crate) struct Script {
    fixed: FixedPrompt,
    providers: Vec<Provider>,
    cues: Vec<Cue>,
}

impl Script {
    /// The same model and prices for every request, and a cache that only a pause empties.
    pub fn under(scheme: Scheme, fixed: FixedPrompt, messages: &[Measured]) -> Self {
        let provider = Provider {
            model: scheme.model(),
            tariff: scheme.tariff(),
            input_token: Amount::dollars(TYPICAL_INPUT_PRICE),
        };
        let cue = |(_, at)| Cue { at, provider: 0, held: Held::ByTheClock, unseen_tokens: 0 };
        Self { fixed, providers: vec![provider], cues: replies(messages).map(cue).collect() }
    }

    /// The session's own models, prices and fixed prompt, and a cache that misses when the real one did.
    pub fn as_recorded(
        steps: &[Step],
        messages: &[Measured],
        host_prompt: FixedPrompt,
        prices: &SessionPrices,
        trace: &Trace,
    ) -> Self {
        let tokens =
            trace.fixed_tokens.map_or(host_prompt.tokens, |reported| (reported / trace.scale) as u64);
        // An agent with fewer tools has less to spare.
        let spared_tokens =
            host_prompt.spared_tokens * tokens.min(host_prompt.tokens) / host_prompt.tokens.max(1);
        let mut script =
            Self { fixed: FixedPrompt { tokens, spared_tokens }, providers: Vec::new(), cues: Vec::new() };

        let mut known = HashMap::new();
        for (position, at) in replies(messages) {
            // A reply that was cut off has no step, and takes the model of the one before.
            let index = steps.partition_point(|step| step.position <= position).saturating_sub(1);
            let step = steps.get(index);
            let name = step.map_or("", |step| &step.model);
            let provider = *known.entry(name).or_insert_with(|| {
                script.providers.push(Provider::of(name, steps, prices));
                script.providers.len() - 1
            });
            let mut cue = Cue { at, provider, held: Held::ByTheClock, unseen_tokens: 0 };
            if let Some(step) = step.filter(|step| step.position == position)
                && let Some(prompt) = &trace.prompts[index]
            {
                cue.held = held(step, prompt);
                cue.unseen_tokens = unseen_tokens(prompt, &messages[..position], trace.scale);
            }
            script.cues.push(cue);
        }
        script
    }

    /// For a session whose misses were partly the plugins' own rewrites.
    pub fn ignore_recorded_misses(&mut self) {
        self.cues.iter_mut().for_each(|cue| cue.held = Held::ByTheClock);
    }

    fn play(&self, runtime: &mut Runtime, messages: &[Measured], counted: &Range<Millis>) -> Bill {
        let conditions = |cue: &Cue| {
            let Provider { model, tariff, .. } = &self.providers[cue.provider];
            Conditions { model, tariff: *tariff, held: cue.held, unseen_tokens: cue.unseen_tokens }
        };
        let conditions: Vec<_> = self.cues.iter().map(conditions).collect();
        let charges = playback::play(runtime, messages, self.fixed, &conditions);
        let mut bill = Bill::default();
        for (cue, charge) in self.cues.iter().zip(charges).filter(|(cue, _)| counted.contains(&cue.at)) {
            bill.input += self.providers[cue.provider].input_token * charge.input;
            bill.requests += 1;
            bill.lookups += u64::from(charge.needs_lookup);
        }
        bill
    }
}

/// The position and time of each of the model's messages.
fn replies(messages: &[Measured]) -> impl Iterator<Item = (usize, Millis)> {
    let replies = messages.iter().enumerate().filter(|(_, it)| it.recorded.message.role == Role::Assistant);
    replies.map(|(position, reply)| (position, reply.recorded.at))
}

fn held(step: &Step, prompt: &Prompt) -> Held {
    let (cached, old) = (step.usage.cache_read as f64, prompt.old.total());
    let fixed = prompt.old.get(&Content::Fixed) + prompt.new.get(&Content::Fixed);
    if old > 0.0 && (prompt.miss.is_none() || cached > old.midpoint(fixed)) {
        Held::All
    } else if cached > fixed / 2.0 {
        Held::Preamble
    } else {
        Held::Nothing
    }
}

/// What a prompt has gained that its `history` has no text of: images, hidden reasoning, or what a compaction kept.
fn unseen_tokens(prompt: &Prompt, history: &[Measured], scale: f64) -> u64 {
    let last_reply = history.iter().rposition(|it| it.recorded.message.role == Role::Assistant);
    let newest = &history[last_reply.unwrap_or(0)..];
    let summary = newest.iter().rposition(|it| it.recorded.follows_compaction);
    let sizes = newest[summary.unwrap_or(0)..].iter().flat_map(|message| &message.sizes);
    let seen: u64 = sizes.map(|size| size.said + size.result).sum();
    let summary_tokens = if summary.is_some() { prompt.old.get(&Content::Summaries) } else { 0.0 };
    let explained = prompt.new.total() - prompt.new.get(&Content::Fixed) + summary_tokens;
    let hidden = prompt.new.get(&Content::Unseen) + prompt.new.get(&Content::Reasoning) + summary_tokens;
    ((explained / scale) as u64).saturating_sub(seen).min((hidden / scale) as u64)
}

impl Provider {
    fn of(name: &str, steps: &[Step], prices: &SessionPrices) -> Self {
        let prices = prices.of_model(name);
        let has_writes = steps.iter().any(|step| *step.model == *name && step.usage.cache_write > 0);
        // OpenAI also charges for writes, but finds its breakpoints at any depth.
        let has_breakpoints = name.contains("claude") || has_writes && !name.contains("gpt-");
        let (read, write) = prices.read_and_write();
        let kind = if has_breakpoints { Tariff::BREAKPOINT } else { Tariff::PREFIX };
        let largest = steps.iter().map(|step| step.usage.prompt()).max().unwrap_or(0);
        let (provider, id) = name.split_once('/').unwrap_or(("", name));
        Self {
            model: Model {
                provider: provider.into(),
                id: id.into(),
                wire_id: id.into(),
                context_limit: Some(WINDOW.max(2 * largest)),
                prices: prices.per_million(has_writes).into_iter().collect(),
                ..Model::default()
            },
            tariff: Tariff { read, write: if has_writes { write } else { 1.0 }, ..kind },
            input_token: prices.input_token(),
        }
    }
}

/// One thread's runtimes.
pub(crate) struct Stage {
    bare: Runtime,
    setups: Vec<Player>,
    replaced: Option<Runtime>,
}

enum Player {
    Own(Box<Runtime>),
    SameAs(usize),
}

impl Stage {
    pub fn new(plugins: &[Registration], setups: &[Setup], replaced: Option<&Setup>) -> Self {
        let player = |setup: &Setup| {
            setup.same_as.map_or_else(|| Player::Own(setup.start(plugins).into()), Player::SameAs)
        };
        Self {
            bare: setups[DEFAULTS].start(&[]),
            setups: setups.iter().map(player).collect(),
            replaced: replaced.map(|setup| setup.start(plugins)),
        }
    }

    /// The bill with the settings in use, if others are on trial.
    pub fn play_replaced(
        &mut self,
        script: &Script,
        messages: &[Measured],
        counted: &Range<Millis>,
    ) -> Option<Bill> {
        Some(script.play(self.replaced.as_mut()?, messages, counted))
    }

    /// The bare host's bill, and each setup's, for the requests in the `counted` time.
    pub fn play(
        &mut self,
        script: &Script,
        messages: &[Measured],
        counted: &Range<Millis>,
    ) -> (Bill, Vec<Bill>) {
        let mut bills = Vec::new();
        for player in &mut self.setups {
            bills.push(match player {
                Player::Own(runtime) => script.play(runtime, messages, counted),
                Player::SameAs(earlier) => bills[*earlier],
            });
        }
        (script.play(&mut self.bare, messages, counted), bills)
    }
}
