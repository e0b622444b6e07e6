//! The steps that would lower the bill most.

use host_adapter::{abbreviated, percent};

use crate::Report;
use crate::amount::Amount;
use crate::breakdown::Portion;
use crate::cause::{Cause, Miss};
use crate::setups::{DEFAULTS, YOURS};
use crate::words::count;

const MOST_STEPS: usize = 3;
/// A smaller share of the bill is not worth a change of habit.
const LEAST_STAKE: f64 = 0.01;
/// Instruction files commonly add half again to the host's own prompt. More than that is worth a look.
const LARGE_FIXED_PROMPT: f64 = 1.5;

pub(crate) struct Advice {
    /// Its name for programs.
    pub key: &'static str,
    pub action: String,
    pub reason: String,
    /// The most that it would have saved.
    pub stake: Amount,
}

pub(crate) fn advise(report: &Report) -> Vec<Advice> {
    let mut all: Vec<_> = install(report).into_iter().chain(fixed_prompt(report)).collect();
    all.extend(settings(report));
    all.extend(report.breakdown.0.iter().filter_map(|(cause, portion)| misses(cause, portion)));
    all.retain(|advice| advice.stake.weight() > LEAST_STAKE * report.total.amount.weight());
    all.sort_by(|a, b| b.stake.weight().total_cmp(&a.stake.weight()));
    all.truncate(MOST_STEPS);
    all
}

fn install(report: &Report) -> Option<Advice> {
    if report.is_installed {
        return None;
    }
    let share = report.preview.share(YOURS)?;
    Some(Advice {
        key: "install",
        action: format!("Run `{} install`.", report.name),
        reason: format!("It would have taken {} off the input bill.", percent(1.0 - share)),
        stake: report.preview.saving(YOURS),
    })
}

fn settings(report: &Report) -> Vec<Advice> {
    let mut all = Vec::new();
    for (place, (setup, forecast)) in report.setups.iter().zip(&report.preview.forecasts).enumerate() {
        let (action, reason) = match setup.variant {
            Some((plugin, it)) => {
                (format!("Set \"{}\": {} in {plugin}'s options.", it.key, it.value), it.drawback)
            }
            None if place == DEFAULTS => ("Go back to the default settings.".into(), "Yours save less."),
            None => continue,
        };
        all.push(Advice { key: setup.name, action, reason: reason.into(), stake: forecast.gain });
    }
    all
}

fn fixed_prompt(report: &Report) -> Option<Advice> {
    let (fixed, host_tokens) = (report.breakdown.fixed_prompt(), report.fixed_prompt.host_tokens);
    let [theirs, hosts] = [fixed.tokens, host_tokens].map(|sum| abbreviated(sum / fixed.requests as f64));
    (fixed.tokens > LARGE_FIXED_PROMPT * host_tokens).then(|| Advice {
        key: "fixedPrompt",
        action: "Trim the fixed prompt.".into(),
        reason: format!(
            "It averages {theirs} tokens in every request, and the host's own is about {hosts}. \
             The rest is instruction files, skills, and the tools of MCP servers and plugins."
        ),
        stake: report.fixed_prompt.excess,
    })
}

fn misses(cause: &Cause, portion: &Portion) -> Option<Advice> {
    let Cause::Miss(miss) = cause else { return None };
    let (action, when) = match miss {
        Miss::Idle => {
            ("Compact before a break, or start a new session after it.", "after a pause of over 5 minutes")
        }
        Miss::Model => ("Change model at the start of a session.", "after a change of model"),
        Miss::Agent => ("Change agent less often in a long session.", "after a change of agent"),
        Miss::NoCache => ("Use a provider that caches prompts.", "to a model that reported no cache"),
        Miss::Unexplained => (
            "Try another provider for the model, or look for a plugin that changes earlier text.",
            "that missed the cache for no recorded reason",
        ),
        Miss::Compaction | Miss::Rewritten | Miss::Plugins => return None,
    };
    Some(Advice {
        key: miss.names().0,
        action: action.into(),
        reason: format!(
            "{} {when} sent {} tokens again at the full price.",
            count(portion.requests, "request"),
            abbreviated(portion.tokens)
        ),
        stake: portion.amount,
    })
}
