//! The figures as the user sees them: a panel, and a line in the log.

use std::collections::BTreeSet;

use host_adapter::{Cell, Context, Level, Millis, Panel, Place, Result, Row, SessionId, Tone};
use serde::{Deserialize, Serialize};

use crate::Metrics;

/// A whole id does not fit the sidebar beside its label.
const SHOWN_ID_CHARS: usize = 16;

/// Remembered at each change, so that it outlasts the engine.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Status {
    started_at: Millis,
    metrics: Metrics,
    last_idle: Option<SessionId>,
    answered_providers: BTreeSet<String>,
    /// Set only while a change is unlogged, so that an idle engine is never woken.
    log_at: Option<Millis>,
    #[serde(skip)]
    log_interval_ms: u64,
}

impl Status {
    pub(super) fn resume(cx: &Context, log_interval_ms: u64) -> Self {
        let earlier = cx.recall().unwrap_or(Self { started_at: cx.now(), ..Self::default() });
        Self { log_interval_ms, ..earlier }
    }

    pub(super) fn metrics(&self) -> Metrics {
        self.metrics
    }

    pub(super) fn answered_providers(&self) -> &BTreeSet<String> {
        &self.answered_providers
    }

    pub(super) fn update(
        &mut self,
        cx: &mut Context,
        metrics: Metrics,
        answered: &BTreeSet<String>,
    ) -> Result<()> {
        if self.answered_providers != *answered {
            self.answered_providers.clone_from(answered);
            cx.remember(self)?;
        }
        if self.metrics == metrics {
            return Ok(());
        }
        self.metrics = metrics;
        let next_interval = (self.uptime(cx) + 1).checked_next_multiple_of(self.log_interval_ms);
        self.log_at = self.log_at.or(next_interval.and_then(|uptime| self.started_at.checked_add(uptime)));
        cx.remember(self)
    }

    pub(super) fn went_idle(&mut self, cx: &mut Context, session: &SessionId) -> Result<()> {
        self.last_idle = Some(session.clone());
        cx.remember(self)
    }

    pub(super) fn deadline(&self) -> Option<Millis> {
        self.log_at
    }

    pub(super) fn log_if_due(&mut self, cx: &mut Context) -> Result<()> {
        if self.log_at.take_if(|due| *due <= cx.now()).is_none() {
            return Ok(());
        }
        cx.log(Level::Info, serde_json::to_string(&self.metrics.report(self.uptime(cx)))?);
        cx.remember(self)
    }

    pub(super) fn panel(&self, activity: &str) -> Panel {
        let last_idle = self.last_idle.as_ref().map_or("none", SessionId::as_str);
        let rows = vec![
            Row::text("Version", env!("CARGO_PKG_VERSION")),
            Row::text("Status", activity).beside(),
            Row::text("Requests", self.metrics.requests),
            Row::text("Retries blocked", self.metrics.retries_prevented).beside(),
            Row::text("", "Replays, not the provider's cache:").toned(Tone::Muted),
            Row::text("Cache hits", self.metrics.cache_hits),
            Row::text("Hit rate", self.metrics.cache_hit_rate()).beside(),
            Row::text("Batches merged", self.metrics.batches_merged),
            Row::new("Uptime", Cell::Since(self.started_at)).beside(),
            Row::text("Last idle", format!("{last_idle:.SHOWN_ID_CHARS$}")).toned(Tone::Muted),
        ];
        Panel::new("OneShot", Place::Sidebar, rows)
    }

    fn uptime(&self, cx: &Context) -> Millis {
        cx.now().saturating_sub(self.started_at)
    }
}
