//! A session's context step by step, small enough to keep for a chart.

use crate::cause::{Content, Miss};
use crate::context::{Prompt, Trace};

/// More steps than a chart has room for are thinned out.
const MOST_POINTS: usize = 300;
/// The layers of a context, from the bottom up.
pub(crate) const LAYERS: [&str; 7] = [
    "fixed prompt",
    "prompts and replies",
    "reads",
    "other results",
    "edits",
    "reasoning",
    "summaries and the rest",
];

#[derive(Clone, Debug)]
pub(crate) struct Point {
    /// The request's number, from 1.
    pub request: usize,
    pub layers: [u32; LAYERS.len()],
    pub miss: Option<Miss>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Growth(pub Vec<Point>);

impl Growth {
    pub fn of(trace: &Trace) -> Self {
        let prompts: Vec<(usize, &Prompt)> = (1..).zip(trace.prompts.iter().flatten()).collect();
        let point = |run: &[(usize, &Prompt)]| {
            let (request, prompt) = run[run.len() - 1];
            let mut layers = [0; LAYERS.len()];
            for (content, tokens) in prompt.whole().0 {
                layers[layer_of(&content)] =
                    (tokens.round() as u32).saturating_add(layers[layer_of(&content)]);
            }
            Point { request, layers, miss: run.iter().find_map(|(_, prompt)| prompt.miss) }
        };
        Self(prompts.chunks(prompts.len().div_ceil(MOST_POINTS).max(1)).map(point).collect())
    }
}

pub(crate) fn layer_of(content: &Content) -> usize {
    match content {
        Content::Fixed => 0,
        Content::Prompts | Content::Replies => 1,
        Content::Reads => 2,
        Content::Results(_) | Content::InvalidCalls => 3,
        Content::Edits => 4,
        Content::Reasoning => 5,
        Content::Summaries | Content::Unseen => 6,
    }
}
