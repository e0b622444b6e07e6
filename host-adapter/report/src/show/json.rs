//! The report for programs. `docs/report.md` lists its fields.

use host_adapter::Usage;
use serde_json::{Map, Value, json};

use crate::advice::advise;
use crate::amount::Amount;
use crate::breakdown::Portion;
use crate::cause::{Cause, Content};
use crate::preview::Preview;
use crate::report::{Family, Member, ranked};
use crate::spend::Spend;
use crate::{Depth, Report, Scheme};

/// Finer than any price, and coarse enough to hide the error of summing fractions.
const DECIMALS: i32 = 8;

impl Report {
    /// All its figures, with every day, project and model.
    pub fn to_json(&self) -> Value {
        let named =
            |key: &str, (name, spend): (&str, Spend)| joined(json!({ key: name }), spend_fields(&spend));
        let days = self.days.iter().map(|(day, spend)| named("day", (&day.to_string(), *spend)));
        let counts = json!({ "sessions": self.sessions, "subagents": self.subagents });
        let mut total = joined(counts, self.figures(&self.total, &self.preview));
        total["unlisted"] = usage_fields(&self.unlisted);
        let mut all = json!({
            "total": total,
            "days": Value::from_iter(days),
            "projects": Value::from_iter(ranked(&self.projects).into_iter().map(|row| named("project", row))),
            "models": Value::from_iter(ranked(&self.models).into_iter().map(|row| named("model", row))),
            "sessions": Value::from_iter(self.dearest.iter().map(|family| self.family(family))),
        });
        if self.depth == Depth::Content {
            all["causes"] =
                self.breakdown.ranked().into_iter().map(|(cause, it)| self.cause(cause, it)).collect();
            all["preview"] = self.preview_details();
            let advice = advise(self).into_iter().map(
                |it| json!({ "key": it.key, "action": it.action, "reason": it.reason, "stake": amount(it.stake) }),
            );
            all["advice"] = advice.collect();
        }
        all["skipped"] =
            self.skipped.iter().map(|it| json!({ "name": it.name, "reason": it.reason })).collect();
        all
    }

    fn figures(&self, spend: &Spend, preview: &Preview) -> Value {
        let mut figures = spend_fields(spend);
        if self.depth == Depth::Content {
            let shares = self
                .setups
                .iter()
                .enumerate()
                .map(|(at, setup)| (setup.name, preview.share(at).map(rounded)));
            figures["preview"] = shares.collect();
            let saved = preview.saved;
            let share = saved.share().map(rounded);
            let fields =
                json!({ "sessions": saved.sessions, "share": share, "saving": amount(saved.saving) });
            figures["saved"] = if saved.sessions > 0 { fields } else { Value::Null };
        }
        figures
    }

    fn family(&self, family: &Family) -> Value {
        let names = |member: &Member| json!({ "id": member.id, "title": member.title });
        let subagent = |it: &Member| joined(names(it), self.figures(&it.spend, &it.preview));
        let mut fields = joined(names(&family.root), json!({ "project": family.project }));
        fields = joined(fields, self.figures(&family.spend, &family.preview));
        fields["subagents"] = family.subagents.iter().map(subagent).collect();
        fields
    }

    fn cause(&self, cause: &Cause, portion: &Portion) -> Value {
        let mut fields = json!({ "cause": cause.key() });
        match cause {
            Cause::Input(Content::Results(tool)) => fields["tool"] = json!(tool),
            Cause::Miss(_) => fields = json!({ "cause": "cacheMiss", "after": cause.key() }),
            _ => {}
        }
        let figures = json!({
            "requests": portion.requests,
            "tokens": portion.tokens.round() as u64,
            "cost": rounded(portion.amount.dollars),
            "share": portion.amount.share_of(self.total.amount).map(rounded),
        });
        joined(fields, figures)
    }

    fn preview_details(&self) -> Value {
        let preview = &self.preview;
        let mut settings = Map::new();
        for (at, setup) in self.setups.iter().enumerate() {
            let (median, worst) = preview.median_and_worst(at).unzip();
            let [share, median, worst, lookups] =
                [preview.share(at), median, worst, preview.lookups(at)].map(|share| share.map(rounded));
            let saving = amount(preview.saving(at));
            let fields = json!({ "share": share, "median": median, "worst": worst, "lookups": lookups, "saving": saving });
            settings.insert(setup.name.into(), fields);
        }
        let mut details = json!({
            "isEstimate": true,
            "prices": self.scheme.map_or("recorded", Scheme::name),
            "sessions": preview.sessions,
            "requests": preview.requests,
            "bareInput": amount(preview.bare),
            "settings": settings,
        });
        if self.has_trial_options
            && let Some(share) = preview.saved.trial_share()
        {
            details["options"] =
                json!({ "share": rounded(share), "saving": amount(preview.saved.trial_gain) });
        }
        details
    }
}

fn rounded(value: f64) -> f64 {
    (value * 10_f64.powi(DECIMALS)).round() / 10_f64.powi(DECIMALS)
}

fn amount(amount: Amount) -> Value {
    json!({ "dollars": rounded(amount.dollars), "tokens": amount.tokens.round() as i64 })
}

fn usage_fields(usage: &Usage) -> Value {
    json!({
        "input": usage.input,
        "cacheRead": usage.cache_read,
        "cacheWrite": usage.cache_write,
        "output": usage.output,
        "reasoning": usage.reasoning,
        "cost": rounded(usage.cost),
    })
}

fn spend_fields(spend: &Spend) -> Value {
    let unpriced = json!({ "requests": spend.unpriced_requests, "tokens": spend.unpriced_tokens });
    let counted = joined(json!({ "requests": spend.requests }), usage_fields(&spend.usage));
    joined(counted, json!({ "tokens": spend.tokens, "unpriced": unpriced }))
}

/// The fields of two objects.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}
