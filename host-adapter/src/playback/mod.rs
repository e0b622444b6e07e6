//! Prices a recorded session as it would have been sent with a set of plugins.
//!
//! The cache is simulated, and the model is a recording that cannot react. So its needs stand in: where a
//! recorded call copied a line or a name that the request no longer has, the bill gains a *lookup*.

mod lookups;
mod recording;
mod wire;

use std::collections::HashSet;
use std::time::Duration;

use self::recording::Copied;
pub use self::recording::{Measured, Recorded, Size};
use self::wire::Wire;
use crate::{
    Block, Edit, Event, HistoryRequest, Hook, Message, Millis, Model, PromptCache, Purpose, Reading, Rewrite,
    Role, Runtime, Session, SystemRequest, Tariff, Usage, estimate_tokens,
};

/// What a lookup's answer is taken to add to every later request.
const LOOKUP_TOKENS: u64 = 580;
/// What the model writes to make a lookup, as the input tokens that cost the same.
const LOOKUP_CALL_COST: f64 = 400.0;

/// A host's own tools and system text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FixedPrompt {
    /// Their size.
    pub tokens: u64,
    /// What shorter descriptions take off that, if a plugin asks for them.
    pub spared_tokens: u64,
}

/// What the provider's cache still holds when a request arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    /// The last request, unless the pause has outlasted the cache's lifetime.
    ByTheClock,
    /// The last request.
    All,
    /// Only the tools and system text.
    Preamble,
    /// Nothing.
    Nothing,
}

/// What one request is played with.
#[derive(Clone, Copy, Debug)]
pub struct Conditions<'a> {
    /// The model that the plugins are told of.
    pub model: &'a Model,
    /// How its provider caches and bills.
    pub tariff: Tariff,
    /// What its cache holds.
    pub held: Held,
    /// How much the request has grown by what the recording has no text of, such as an image.
    pub unseen_tokens: u64,
}

/// What one request's input costs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Charge {
    /// In uncached input tokens, its lookup included.
    pub input: f64,
    /// Whether it needed a lookup.
    pub needs_lookup: bool,
}

/// Plays a session through `runtime`. There is one of `conditions`, and one charge, for each of the model's messages.
///
/// Start the runtime in an [`Environment`](crate::Environment) that is a rehearsal. It can play any number of sessions.
pub fn play(
    runtime: &mut Runtime,
    recording: &[Measured],
    fixed: FixedPrompt,
    conditions: &[Conditions],
) -> Vec<Charge> {
    let mut player = Player::new(runtime, fixed);
    for stretch in recording.chunk_by(|_, next| !next.recorded.follows_compaction) {
        player.play(runtime, stretch, &conditions[player.charges.len()..]);
        runtime.event(&player.request.session.id, &Event::Deleted);
        runtime.take_effects();
    }
    player.charges
}

struct Player {
    request: HistoryRequest,
    preamble: Block,
    cache: Option<PromptCache>,
    last_time: Millis,
    charges: Vec<Charge>,
}

impl Player {
    fn new(runtime: &mut Runtime, fixed: FixedPrompt) -> Self {
        let session = Session::from("recording");
        let instructions =
            runtime.system(&SystemRequest { session: session.clone(), segments: vec![String::new()] });
        let texts = instructions.into_iter().map(|instruction| instruction.text);
        let texts = texts.chain(runtime.tools().into_iter().map(|tool| tool.to_json()));
        let added: usize = texts.map(|text| estimate_tokens(&text)).sum();
        let spared_tokens = if runtime.hooks().contains(&Hook::Describe) { fixed.spared_tokens } else { 0 };
        Self {
            request: HistoryRequest {
                session,
                model: Model::default(),
                purpose: Purpose::Turn,
                spared_tokens,
            },
            preamble: Block { digest: 0, tokens: fixed.tokens.saturating_sub(spared_tokens) + added as u64 },
            cache: None,
            last_time: 0,
            charges: Vec::new(),
        }
    }

    fn play(&mut self, runtime: &mut Runtime, stretch: &[Measured], conditions: &[Conditions]) {
        let (mut wire, mut fetched) = (Wire::default(), HashSet::new());
        let (mut known, mut carried) = (0, 0);
        let replies =
            stretch.iter().enumerate().filter(|(_, it)| it.recorded.message.role == Role::Assistant);
        for ((end, reply), conditions) in replies.zip(conditions) {
            if self.request.model != *conditions.model {
                (self.request.model, self.cache) = (conditions.model.clone(), None);
            }
            runtime.advance(reply.recorded.at);
            let new = stretch[known..end].iter().map(|measured| measured.recorded.message.clone()).collect();
            wire.update(&stretch[..end], self.edits(runtime, known, new), conditions.unseen_tokens);
            known = end;

            let reading = self.read(&wire, reply.recorded.at, conditions);
            let is_lost =
                |copied: &&Copied| !fetched.contains(&copied.text) && wire.has_lost(copied, &stretch[..end]);
            let lost: Vec<_> = reply.copied.iter().filter(is_lost).map(|copied| &copied.text).collect();
            self.charges.push(charge(conditions.tariff, reading, carried, !lost.is_empty()));
            if !lost.is_empty() {
                carried += LOOKUP_TOKENS;
                fetched.extend(lost);
            }

            let usage = Usage {
                input: reading.total - reading.cached,
                cache_read: reading.cached,
                ..Usage::default()
            };
            runtime.event(
                &self.request.session.id,
                &Event::StepEnded {
                    message: reply.recorded.message.id.clone(),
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

    fn read(&mut self, wire: &Wire, now: Millis, conditions: &Conditions) -> Reading {
        let cache = self.cache.get_or_insert_with(|| PromptCache::new(conditions.tariff));
        let mut idle = Duration::ZERO;
        match conditions.held {
            Held::ByTheClock => idle = Duration::from_millis(now.saturating_sub(self.last_time)),
            Held::All => {}
            Held::Preamble => cache.hold(vec![self.preamble]),
            Held::Nothing => cache.hold(Vec::new()),
        }
        self.last_time = now;
        cache.read([self.preamble].into_iter().chain(wire.blocks()).collect(), idle)
    }
}

/// `carried` is what earlier lookups have added to the request.
fn charge(tariff: Tariff, reading: Reading, carried: u64, needs_lookup: bool) -> Charge {
    let cached = reading.cached + if reading.cached > 0 { carried } else { 0 };
    let total = reading.total + carried;
    let mut input = tariff.cost(Reading { total, cached });
    if needs_lookup {
        input += tariff.cost(Reading { total: total + LOOKUP_TOKENS, cached: total }) + LOOKUP_CALL_COST;
    }
    Charge { input, needs_lookup }
}
