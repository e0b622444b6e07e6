//! Works out what each request's prompt was made of.
//!
//! The provider reports only a prompt's size. What it has grown by since the last request is divided among the
//! messages that came between, by their estimated tokens.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::time::Duration;

use host_adapter::playback::Measured;
use host_adapter::{Dialect, Millis, Part, Role, Tariff, ToolKind, ToolStatus};

use crate::Step;
use crate::cause::{Content, Miss};

/// Growth smaller than this says more about framing than about the tokenizer.
const TELLING_GROWTH: f64 = 300.0;
/// Reported tokens for each estimated one. Outside this range, something other than the new messages has changed.
const PLAUSIBLE_SCALE: RangeInclusive<f64> = 0.5..=2.0;
/// Providers cache in blocks, so this much of a prompt's end may be uncached on a hit.
const CACHE_BLOCK_TOKENS: f64 = 2048.0;
/// The shortest time for which a provider keeps its cache.
const SHORTEST_LIFETIME: Duration = Tariff::BREAKPOINT.lifetime;
/// After this many requests without a hit, a model is taken to have no cache.
const REQUESTS_TO_SHOW_A_CACHE: usize = 3;
/// Providers accept no longer name for a tool.
const LONGEST_TOOL_NAME: usize = 64;

/// Tokens, by what they hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mix(pub BTreeMap<Content, f64>);

impl Mix {
    pub fn total(&self) -> f64 {
        self.0.values().sum()
    }

    pub fn get(&self, content: &Content) -> f64 {
        self.0.get(content).copied().unwrap_or(0.0)
    }

    pub fn add(&mut self, content: Content, tokens: f64) {
        if tokens != 0.0 {
            *self.0.entry(content).or_default() += tokens;
        }
    }

    /// Scales it to `tokens` in all. If it is empty, they are unseen.
    fn resize(&mut self, tokens: f64) {
        let total = self.total();
        if total > 0.0 {
            self.0.values_mut().for_each(|part| *part *= tokens / total);
        } else {
            self.add(Content::Unseen, tokens);
        }
    }

    /// Takes off `tokens`, and from the fixed prompt only once nothing else is left.
    fn shrink(&mut self, tokens: f64) {
        let left = (self.total() - tokens).max(0.0);
        let fixed = self.0.remove(&Content::Fixed).unwrap_or(0.0).min(left);
        self.resize(left - fixed);
        self.add(Content::Fixed, fixed);
    }
}

/// One request's prompt. Its two parts add up to the reported size.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prompt {
    /// What a cache could have held.
    pub old: Mix,
    pub new: Mix,
    pub miss: Option<Miss>,
}

impl Prompt {
    pub fn whole(&self) -> Mix {
        let mut whole = self.old.clone();
        self.new.0.iter().for_each(|(content, tokens)| whole.add(content.clone(), *tokens));
        whole
    }
}

/// A session's prompts.
pub(crate) struct Trace {
    /// One for each step; `None` for a summary's, and where no size was reported.
    pub prompts: Vec<Option<Prompt>>,
    /// Reported tokens for each estimated one.
    pub scale: f64,
    /// The size of the fixed prompt at the first request.
    pub fixed_tokens: Option<f64>,
}

/// What came between two requests, in estimated tokens.
#[derive(Default)]
struct Arrivals {
    /// All but reasoning, which only some providers are sent again.
    texts: Mix,
    reasoning: f64,
    starts_turn: bool,
    follows_compaction: bool,
}

/// A request, with the one before it.
struct Pair<'a> {
    index: usize,
    step: &'a Step,
    before: Option<&'a Step>,
    arrivals: Arrivals,
}

/// The plugins took part in the requests from `joined` on.
pub(crate) fn trace(
    steps: &[Step],
    messages: &[Measured],
    dialect: &dyn Dialect,
    joined: Option<Millis>,
) -> Trace {
    let tools = real_tools(messages);
    let (mut pairs, mut before) = (Vec::new(), None::<&Step>);
    for (index, step) in steps.iter().enumerate().filter(|(_, it)| !it.is_summary && it.usage.prompt() > 0) {
        let between = &messages[before.map_or(0, |before| before.position)..step.position];
        pairs.push(Pair {
            index,
            step,
            before: before.replace(step),
            arrivals: arrivals(between, dialect, &tools),
        });
    }
    let scale = scale(&pairs);
    let uncached = models_without_cache(steps);

    let mut trace = Trace { prompts: vec![None; steps.len()], scale, fixed_tokens: None };
    let mut held = Mix::default();
    for pair in &pairs {
        let mut prompt = divide(pair, held, scale);
        prompt.miss = miss(pair, &prompt, &uncached);
        if prompt.miss == Some(Miss::Unexplained) && joined.is_some_and(|joined| pair.step.at >= joined) {
            prompt.miss = Some(Miss::Plugins);
        }
        held = prompt.whole();
        trace.fixed_tokens.get_or_insert(held.get(&Content::Fixed));
        trace.prompts[pair.index] = Some(prompt);
    }
    trace
}

/// The names that are known to be those of tools. A malformed call has whatever the model wrote as its name.
fn real_tools(messages: &[Measured]) -> HashSet<&str> {
    let parts = messages.iter().flat_map(|it| &it.recorded.message.parts);
    let completed = parts.filter_map(|part| match part {
        Part::Tool(tool) if matches!(tool.status, ToolStatus::Completed | ToolStatus::Cleared) => {
            Some(tool.name.as_str())
        }
        _ => None,
    });
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    completed
        .filter(|name| (1..=LONGEST_TOOL_NAME).contains(&name.len()) && name.bytes().all(is_plain))
        .collect()
}

fn arrivals(messages: &[Measured], dialect: &dyn Dialect, tools: &HashSet<&str>) -> Arrivals {
    let mut arrivals = Arrivals::default();
    for Measured { recorded, sizes, .. } in messages {
        if recorded.follows_compaction {
            arrivals = Arrivals { follows_compaction: true, ..Arrivals::default() };
            continue;
        }
        let is_reply = recorded.message.role == Role::Assistant;
        arrivals.starts_turn |= !is_reply;
        for (part, size) in recorded.message.parts.iter().zip(sizes) {
            let (said, result) = (size.said as f64, size.result as f64);
            match part {
                Part::Reasoning { .. } => arrivals.reasoning += said,
                Part::Tool(tool) => {
                    let (call, outcome) = match dialect.kind(&tool.name) {
                        ToolKind::Change => (Content::Edits, Content::Edits),
                        ToolKind::Read => (Content::Replies, Content::Reads),
                        _ if !tools.contains(tool.name.as_str()) => (Content::Replies, Content::InvalidCalls),
                        _ => (Content::Replies, Content::Results(tool.name.as_str().into())),
                    };
                    arrivals.texts.add(call, said);
                    arrivals.texts.add(outcome, result);
                }
                _ if is_reply => arrivals.texts.add(Content::Replies, said),
                _ => arrivals.texts.add(Content::Prompts, said),
            }
        }
    }
    arrivals
}

/// The median ratio of reported to estimated growth.
fn scale(pairs: &[Pair]) -> f64 {
    let ratio = |Pair { step, before, arrivals, .. }: &Pair| {
        let before = before.filter(|before| before.model == step.model && !arrivals.follows_compaction)?;
        let growth = step.usage.prompt() as f64 - before.usage.prompt() as f64;
        let estimated = arrivals.texts.total();
        // Reasoning may or may not be in the growth, so it must be too small to matter.
        let reasoning = arrivals.reasoning.max(before.usage.reasoning as f64);
        (estimated >= TELLING_GROWTH + 10.0 * reasoning).then_some(growth / estimated)
    };
    let mut ratios: Vec<_> =
        pairs.iter().filter_map(ratio).filter(|it| PLAUSIBLE_SCALE.contains(it)).collect();
    ratios.sort_by(f64::total_cmp);
    ratios.get(ratios.len() / 2).copied().unwrap_or(1.0)
}

/// Divides a prompt, given what the one before it `held`.
fn divide(Pair { step, before, arrivals, .. }: &Pair, held: Mix, scale: f64) -> Prompt {
    let size = step.usage.prompt() as f64;
    let (mut old, mut new) = (held, arrivals.texts.clone());
    new.resize((new.total() * scale).min(size));
    let Some(before) = before else {
        new.add(Content::Fixed, size - new.total());
        return Prompt { old, new, miss: None };
    };
    if arrivals.follows_compaction {
        old.shrink(old.total() - old.get(&Content::Fixed).min(size - new.total()));
        old.add(Content::Summaries, size - old.total() - new.total());
        return Prompt { old, new, miss: None };
    }
    if before.model != step.model {
        // Another tokenizer counts the same history differently.
        old.resize(size - new.total());
        return Prompt { old, new, miss: None };
    }

    let mut unexplained = size - old.total() - new.total();
    let noise = new.total() * (1.0 - PLAUSIBLE_SCALE.start());
    if unexplained > 0.0 {
        let reasoning = unexplained.min((arrivals.reasoning * scale).max(before.usage.reasoning as f64));
        unexplained -= reasoning;
        if unexplained <= noise + TELLING_GROWTH {
            new.resize(new.total() + unexplained);
        } else if before.agent != step.agent {
            new.add(Content::Fixed, unexplained);
        } else {
            new.add(Content::Unseen, unexplained);
        }
        new.add(Content::Reasoning, reasoning);
    } else {
        if arrivals.starts_turn {
            // Most providers drop the reasoning of finished turns.
            let dropped = unexplained.max(-old.get(&Content::Reasoning));
            old.add(Content::Reasoning, dropped);
            unexplained -= dropped;
        }
        if -unexplained <= noise {
            new.resize(new.total() + unexplained);
        } else {
            old.shrink(-unexplained);
        }
    }
    Prompt { old, new, miss: None }
}

fn miss(Pair { step, before, arrivals, .. }: &Pair, prompt: &Prompt, uncached: &[&str]) -> Option<Miss> {
    let (before, old) = ((*before)?, prompt.old.total());
    let missed = old - step.usage.cache_read as f64;
    if missed <= 0.0 {
        return None;
    }
    if arrivals.follows_compaction {
        return Some(Miss::Compaction);
    }
    if missed <= CACHE_BLOCK_TOKENS.min(old / 2.0) {
        return None;
    }
    Some(if before.model != step.model {
        Miss::Model
    } else if uncached.contains(&&*step.model) {
        Miss::NoCache
    } else if Duration::from_millis(step.at.saturating_sub(before.at)) > SHORTEST_LIFETIME {
        Miss::Idle
    } else if before.agent != step.agent {
        Miss::Agent
    } else if old + TELLING_GROWTH < before.usage.prompt() as f64 {
        Miss::Rewritten
    } else {
        Miss::Unexplained
    })
}

fn models_without_cache(steps: &[Step]) -> Vec<&str> {
    let mut models: BTreeMap<&str, (usize, u64)> = BTreeMap::new();
    for step in steps {
        let (requests, cached) = models.entry(&step.model).or_default();
        *requests += 1;
        *cached += step.usage.cache_read + step.usage.cache_write;
    }
    models.retain(|_, (requests, cached)| *requests >= REQUESTS_TO_SHOW_A_CACHE && *cached == 0);
    models.into_keys().collect()
}
