//! The sum of all sessions' findings. It keeps no more of single sessions than it will show.

use std::collections::BTreeMap;
use std::sync::Arc;

use host_adapter::Usage;
use jiff::civil::Date;

use crate::breakdown::Breakdown;
use crate::examination::{Findings, FixedPromptUse};
use crate::growth::Growth;
use crate::preview::Preview;
use crate::setups::Setup;
use crate::spend::{Spend, add_usage};
use crate::{Depth, Listing, Request, Scheme};

/// A session that could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its id or its file.
    pub name: String,
    /// What is wrong with it.
    pub reason: String,
}

/// One session's own figures.
pub(crate) struct Member {
    pub id: String,
    pub title: String,
    pub spend: Spend,
    pub preview: Preview,
    pub growth: Growth,
}

/// A session with its subagents.
pub(crate) struct Family {
    pub root: Member,
    pub project: Arc<str>,
    /// The dearest of them.
    pub subagents: Vec<Member>,
    pub subagent_count: u64,
    pub spend: Spend,
    pub preview: Preview,
}

/// A finished report. Show it with [`Self::to_text`], [`Self::to_html`] or [`Self::to_json`].
pub struct Report {
    /// What could not be read, and so is in no figure.
    pub skipped: Vec<Skipped>,
    pub(crate) name: &'static str,
    pub(crate) is_installed: bool,
    pub(crate) has_trial_options: bool,
    pub(crate) depth: Depth,
    pub(crate) scheme: Option<Scheme>,
    pub(crate) rows: usize,
    pub(crate) setups: Vec<Setup>,

    pub(crate) sessions: u64,
    pub(crate) subagents: u64,
    pub(crate) total: Spend,
    pub(crate) unlisted: Usage,
    pub(crate) days: BTreeMap<Date, Spend>,
    pub(crate) projects: BTreeMap<Arc<str>, Spend>,
    pub(crate) models: BTreeMap<Arc<str>, Spend>,
    pub(crate) dearest: Vec<Family>,
    pub(crate) breakdown: Breakdown,
    pub(crate) fixed_prompt: FixedPromptUse,
    pub(crate) preview: Preview,
}

impl Member {
    fn of(listing: &Listing) -> Self {
        let (spend, preview, growth) = Default::default();
        Self { id: listing.id.clone(), title: listing.title.clone(), spend, preview, growth }
    }
}

impl Family {
    pub fn of(root: &Listing) -> Self {
        let (subagents, subagent_count, spend, preview) = Default::default();
        Self {
            root: Member::of(root),
            project: Arc::clone(&root.project),
            subagents,
            subagent_count,
            spend,
            preview,
        }
    }
}

impl Report {
    pub(crate) fn new(request: &Request) -> Self {
        Self {
            skipped: Vec::new(),
            name: request.name,
            is_installed: request.is_installed,
            has_trial_options: request.replaced_options.is_some(),
            depth: request.depth,
            scheme: request.scheme.map(|(scheme, _)| scheme),
            rows: request.rows,
            setups: Vec::new(),
            sessions: 0,
            subagents: 0,
            total: Spend::default(),
            unlisted: Usage::default(),
            days: BTreeMap::new(),
            projects: BTreeMap::new(),
            models: BTreeMap::new(),
            dearest: Vec::new(),
            breakdown: Breakdown::default(),
            fixed_prompt: FixedPromptUse::default(),
            preview: Preview::default(),
        }
    }

    /// Whether it has found no request at all.
    pub fn is_empty(&self) -> bool {
        self.sessions == 0
    }

    /// Adds a session of `family`: a subagent, or with `None` its root.
    pub(crate) fn add(&mut self, family: &mut Family, subagent: Option<&Listing>, findings: Findings) {
        let Findings { spend, days, models, unlisted, breakdown, fixed_prompt, growth, preview } = findings;
        add_usage(&mut self.unlisted, &unlisted);
        if spend.requests == 0 && preview.requests == 0 {
            return;
        }
        days.into_iter().for_each(|(day, spend)| *self.days.entry(day).or_default() += spend);
        models.into_iter().for_each(|(model, spend)| *self.models.entry(model).or_default() += spend);
        self.breakdown.merge(breakdown);
        self.fixed_prompt.host_tokens += fixed_prompt.host_tokens;
        self.fixed_prompt.excess += fixed_prompt.excess;
        family.spend += spend;
        family.preview.merge(&preview);
        match subagent {
            Some(listing) => {
                family.subagent_count += 1;
                let member = Member { spend, preview, ..Member::of(listing) };
                keep_dearest(&mut family.subagents, member, self.rows, |member| member.spend);
            }
            None => (family.root.spend, family.root.preview, family.root.growth) = (spend, preview, growth),
        }
    }

    pub(crate) fn close(&mut self, family: Family) {
        if family.spend.requests == 0 && family.preview.requests == 0 {
            return;
        }
        self.sessions += 1;
        self.subagents += family.subagent_count;
        self.total += family.spend;
        *self.projects.entry(Arc::clone(&family.project)).or_default() += family.spend;
        self.preview.merge(&family.preview);
        keep_dearest(&mut self.dearest, family, self.rows, |family| family.spend);
    }
}

/// Puts `item` in its place in a list of at most `most`.
fn keep_dearest<T>(list: &mut Vec<T>, item: T, most: usize, spend: impl Fn(&T) -> Spend) {
    let place = list.partition_point(|listed| spend(listed).rank() >= spend(&item).rank());
    list.insert(place, item);
    list.truncate(most);
}

/// The dearest first.
pub(crate) fn ranked(spends: &BTreeMap<Arc<str>, Spend>) -> Vec<(&str, Spend)> {
    let mut ranked: Vec<_> = spends.iter().map(|(name, spend)| (&**name, *spend)).collect();
    ranked.sort_by(|(_, a), (_, b)| b.rank().partial_cmp(&a.rank()).unwrap_or(std::cmp::Ordering::Equal));
    ranked
}
