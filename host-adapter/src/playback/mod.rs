//! Prices a recorded session as it would have been sent with a set of plugins.
//!
//! The cache is simulated, and the model is a recording that cannot react. So its needs stand in: where a
//! recorded call copied a line or a name that the request no longer has, the bill gains a *lookup*.

mod lookups;
mod wire;

use std::time::Duration;

use self::lookups::Lookups;
use self::wire::Wire;
use crate::{
    Block, Edit, Event, HistoryRequest, Hook, Message, Millis, Model, PromptCache, Purpose, Reading, Rewrite,
    Role, Runtime, Session, SystemRequest, Tariff, Usage, estimate_tokens,
};

/// What a lookup's answer is taken to add to every later request.
const LOOKUP_TOKENS: u64 = 580;
/// What the model writes to make a lookup, as the input tokens that cost the same.
const LOOKUP_CALL_COST: f64 = 400.0;

/// One message of a recorded session. Each of the model's answers one request.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The message.
    pub message: Message,
    /// When it began.
    pub at: Millis,
    /// The text of its reasoning.
    pub reasoning: String,
    /// Whether a compaction has dropped all that came before it.
    pub follows_compaction: bool,
}

/// What a session is played with.
#[derive(Clone, Debug)]
pub struct Conditions {
    /// The model that the plugins are told of.
    pub model: Model,
    /// How its provider caches and bills.
    pub tariff: Tariff,
    /// The bare host's tools and system text.
    pub fixed_tokens: u64,
    /// What shorter descriptions take off those, if a plugin asks for them.
    pub spared_tokens: u64,
}

/// The input of a session, or of its start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bill {
    /// In uncached input tokens, lookups included.
    pub input: f64,
    /// The recorded requests.
    pub requests: u64,
    /// Those that needed a lookup.
    pub lookups: u64,
}

/// Plays a session through `runtime`, and returns the bill as it stood after each request.
///
/// Start the runtime in an [`Environment`](crate::Environment) that is a rehearsal.
pub fn play(runtime: &mut Runtime, name: &str, recording: &[Recorded], conditions: &Conditions) -> Vec<Bill> {
    let mut player = Player::new(runtime, name, conditions);
    for (number, stretch) in recording.chunk_by(|_, next| !next.follows_compaction).enumerate() {
        player.request.session = Session::from(format!("{name} {number}").as_str());
        player.play(runtime, stretch);
        runtime.event(&player.request.session.id, &Event::Deleted);
        runtime.take_effects();
    }
    player.bills
}

struct Player {
    request: HistoryRequest,
    tariff: Tariff,
    preamble: Block,
    cache: PromptCache,
    last_time: Millis,
    bills: Vec<Bill>,
}

impl Player {
    fn new(runtime: &mut Runtime, name: &str, conditions: &Conditions) -> Self {
        let session = Session::from(name);
        let instructions =
            runtime.system(&SystemRequest { session: session.clone(), segments: vec![String::new()] });
        let texts = instructions.into_iter().map(|instruction| instruction.text);
        let texts = texts.chain(runtime.tools().into_iter().map(|tool| tool.to_json()));
        let added: usize = texts.map(|text| estimate_tokens(&text)).sum();
        let spared_tokens =
            if runtime.hooks().contains(&Hook::Describe) { conditions.spared_tokens } else { 0 };
        Self {
            request: HistoryRequest {
                session,
                model: conditions.model.clone(),
                purpose: Purpose::Turn,
                spared_tokens,
            },
            tariff: conditions.tariff,
            preamble: Block {
                digest: 0,
                tokens: conditions.fixed_tokens.saturating_sub(spared_tokens) + added as u64,
            },
            cache: PromptCache::new(conditions.tariff),
            last_time: 0,
            bills: Vec::new(),
        }
    }

    fn play(&mut self, runtime: &mut Runtime, stretch: &[Recorded]) {
        let (mut wire, mut lookups) = (Wire::default(), Lookups::default());
        let mut known = 0;
        for (end, reply) in
            stretch.iter().enumerate().filter(|(_, reply)| reply.message.role == Role::Assistant)
        {
            runtime.advance(reply.at);
            let new = stretch[known..end].iter().map(|recorded| recorded.message.clone()).collect();
            let edits = self.edits(runtime, known, new);
            known = end;
            wire.update(&stretch[..end], edits);

            let idle = Duration::from_millis(reply.at.saturating_sub(self.last_time));
            let reading = self.cache.read([self.preamble].into_iter().chain(wire.blocks()).collect(), idle);
            self.last_time = reply.at;
            let carried = lookups.count * LOOKUP_TOKENS;
            let needs_lookup = lookups.is_needed(&reply.message, &wire, runtime.dialect());
            self.charge(reading, carried, needs_lookup);

            let usage = Usage {
                input: reading.total - reading.cached,
                cache_read: reading.cached,
                ..Usage::default()
            };
            runtime.event(
                &self.request.session.id,
                &Event::StepEnded {
                    message: reply.message.id.clone(),
                    root: self.request.session.id.clone(),
                    usage,
                },
            );
        }
    }

    /// `None` keeps the last edits, as a host does when a plugin fails.
    fn edits(&self, runtime: &mut Runtime, keep: usize, new: Vec<Message>) -> Option<Vec<Edit>> {
        runtime.update_history(&self.request.session.id, keep, new).ok()?;
        loop {
            match runtime.history(&self.request).ok()?? {
                Rewrite::Edits(edits) => return Some(edits),
                Rewrite::Wait(_) => runtime.wake_all(),
            }
        }
    }

    /// `carried` is what earlier lookups have added to the request.
    fn charge(&mut self, reading: Reading, carried: u64, needs_lookup: bool) {
        let (tariff, mut bill) = (self.tariff, self.bills.last().copied().unwrap_or_default());
        let cached = reading.cached + if reading.cached > 0 { carried } else { 0 };
        let total = reading.total + carried;
        bill.input += tariff.cost(Reading { total, cached });
        bill.requests += 1;
        if needs_lookup {
            bill.input +=
                tariff.cost(Reading { total: total + LOOKUP_TOKENS, cached: total }) + LOOKUP_CALL_COST;
            bill.lookups += 1;
        }
        self.bills.push(bill);
    }
}
