//! A plan under way: the request's circumstances, and the state as the plan has changed it so far.

use super::{
    forms::Forms,
    state::{Continuity, State},
    view::{Sources, View},
};
use crate::{
    Config, CurrentTurn, Hash,
    conversation::{Conversation, ToolResult},
    folds::Folds,
};

/// From this share of the window the running turn's older results may go, since a compaction would lose more.
const NEARLY_FULL: f64 = 0.75;
/// A host that compacts a small window early brings that forward, to this share of the size at which it does.
const NEAR_COMPACTION: f64 = 0.9;
/// Below this many characters, a marker takes too much of what a short form would save.
const DEFAULT_MIN_CHARS: usize = 800;
/// A result larger than this fits no model's window, so its request fails before we could help.
const LARGEST_RESULT: usize = 16 << 20;

pub(super) struct Planning<'a> {
    pub conversation: &'a Conversation,
    pub config: &'a Config,
    pub preamble: Hash,
    /// Whether it may only repeat and restore.
    pub is_paused: bool,
    pub continuity: Continuity,
    pub state: State,
    pub folds: Folds,
    pub forms: Forms<'a>,
}

impl Planning<'_> {
    pub fn view(&self) -> View {
        let Self { conversation, forms, folds, .. } = self;
        let State { reminders, model, .. } = &self.state;
        View::of(&Sources { conversation, forms, folds, reminders, model, crops_results: false })
    }

    /// About how many tokens the provider would count for `view`.
    pub fn prompt_size(&self, view: &View) -> f64 {
        let estimated = view.tokens(self.conversation.all()) as f64;
        match self.state.ledger.project(estimated) {
            Some(projected) if self.state.context > 0 => projected,
            _ => estimated * self.state.scale(),
        }
    }

    pub fn is_nearly_full(&self, view: &View) -> bool {
        let Some(limit) = self.state.model.largest_prompt() else { return false };
        let threshold = (NEARLY_FULL * self.state.model.window as f64).min(NEAR_COMPACTION * limit);
        self.prompt_size(view) >= threshold
    }

    /// The index of the first result that is too new to be shortened or left out.
    pub fn first_recent_result(&self, view: &View) -> usize {
        if self.is_paused {
            return 0;
        }
        let (conversation, policy) = (self.conversation, &self.config.policy);
        let before = |message| conversation.results.partition_point(|result| result.message < message);
        let ages_running_turn = match policy.current_turn {
            CurrentTurn::Keep => false,
            CurrentTurn::Auto => self.is_nearly_full(view),
            CurrentTurn::Trim => true,
        };
        let finished = before(conversation.current_start());
        if !ages_running_turn || self.state.has_bound_reasoning(conversation) {
            return finished;
        }
        let older = conversation.results.len().saturating_sub(policy.keep_recent);
        older.min(before(conversation.unanswered_start())).max(finished)
    }
}

/// Whether `result` is of a kind and a size to be shortened.
pub(crate) fn is_large(result: &ToolResult, config: &Config) -> bool {
    result.may_be_shortened()
        && result.chars >= config.policy.min_chars.unwrap_or(DEFAULT_MIN_CHARS)
        && is_storable(&result.text, config)
}

pub(super) fn is_storable(text: &str, config: &Config) -> bool {
    text.len() <= LARGEST_RESULT && config.limits.admits(text)
}
