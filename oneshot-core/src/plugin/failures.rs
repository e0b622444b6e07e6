//! What follows a failed request: waiting out an outage, or counting a retry against the cap.

use std::collections::{BTreeSet, HashMap};

use host_adapter::{
    Attempt, Cell, Context, Failure, Level, Millis, Panel, Place, Refusal, RefusalVerdict, Retry,
    RetryVerdict, Row, SessionId, Tone,
};

use crate::{Cause, Outage, RetryCap, Settings, Tries};

/// Parallel subagents must not push the composer off the screen.
const MAX_PANELS: usize = 2;
/// The panel outlasts a try by this long, so that it does not flicker while the provider keeps refusing.
const PANEL_LINGERS: Millis = 1000;

/// Why a turn gets no more retries.
#[derive(Clone, Copy, Debug)]
enum Ending {
    MaxRetries,
    OutageTooLong,
    Quota,
    BadKey,
}

impl Ending {
    /// OpenCode V1 retries an error that sounds like a provider's, so these have no figure and no such words.
    fn error(self) -> &'static str {
        match self {
            Self::MaxRetries => {
                "The provider kept failing, and oneshot's maxRetries setting allows no more retries."
            }
            Self::OutageTooLong => {
                "The provider is still down, and oneshot's outageWaitMs setting allows no more waiting."
            }
            Self::Quota => "The provider says that the account's quota or credit is used up.",
            Self::BadKey => "The provider does not accept the key.",
        }
    }
}

#[derive(Debug)]
struct Waiting {
    outage: Outage,
    root: SessionId,
    cause: String,
    next_try: Millis,
    gives_up: Millis,
    is_shown: bool,
}

/// A running session's latest attempt.
#[derive(Debug, Default)]
struct Progress {
    provider: String,
    waiting: Option<Waiting>,
    /// Known before the host asks to retry.
    ending: Option<Ending>,
    /// Shown after the host's own error, whose toast would otherwise replace it.
    last_words: Option<String>,
}

#[derive(Debug)]
pub(super) struct Failures {
    outage_wait_ms: u64,
    max_retries: u32,
    retries: RetryCap,
    sessions: HashMap<SessionId, Progress>,
    /// The providers that have answered since the host started.
    pub answered: BTreeSet<String>,
}

impl Failures {
    pub fn new(settings: &Settings, answered: BTreeSet<String>) -> Self {
        let Settings { outage_wait_ms, max_retries, .. } = *settings;
        Self {
            outage_wait_ms,
            max_retries,
            retries: RetryCap::new(max_retries),
            sessions: HashMap::new(),
            answered,
        }
    }

    pub fn note_attempt(&mut self, cx: &mut Context, attempt: &Attempt) {
        let session = &attempt.session.id;
        if !attempt.is_retry {
            self.end(cx, session);
        }
        let progress = self.sessions.entry(session.clone()).or_default();
        progress.provider.clone_from(&attempt.model.provider);
        progress.ending = None;
    }

    pub fn note_answer(&mut self, session: &SessionId) {
        if let Some(progress) = self.sessions.get(session).filter(|it| !self.answered.contains(&it.provider))
        {
            self.answered.insert(progress.provider.clone());
        }
    }

    /// The session's run has ended, or has gone on to another step.
    pub fn end(&mut self, cx: &mut Context, session: &SessionId) {
        self.retries.reset(session.as_str());
        if let Some(words) = self.sessions.remove(session).and_then(|progress| progress.last_words) {
            cx.notify(Level::Error, &words);
        }
    }

    pub fn refusal(&mut self, cx: &mut Context, refusal: &Refusal) -> Option<RefusalVerdict> {
        let Refusal { status, ref body, ref provider, .. } = *refusal;
        if status.is_some() {
            self.answered.insert(provider.clone());
        }
        let has_answered_before = self.answered.contains(provider);
        let (session, names_a_wait) = (&refusal.session.id, refusal.retry_after.is_some());
        let ending = match (crate::Refusal { status, body, has_answered_before, names_a_wait }).cause() {
            Cause::Quota => Ending::Quota,
            Cause::BadKey => Ending::BadKey,
            Cause::Outage if self.outage_wait_ms > 0 => match self.wait(cx, refusal) {
                Some(wait) => return Some(RefusalVerdict::Wait(wait)),
                None => Ending::OutageTooLong,
            },
            Cause::Outage | Cause::Other if self.retries.is_spent(session.as_str()) => Ending::MaxRetries,
            Cause::Outage | Cause::Other => return None,
        };
        self.sessions.entry(session.clone()).or_default().ending = Some(ending);
        Some(RefusalVerdict::NoRetry)
    }

    pub fn retry(&mut self, cx: &mut Context, retry: &Retry) -> Option<RetryVerdict> {
        let progress = self.sessions.entry(retry.session.clone()).or_default();
        let ending = match progress.ending.take() {
            Some(ending) => ending,
            None if self.retries.allow(retry.session.as_str()) => return None,
            None => Ending::MaxRetries,
        };
        let why = match ending {
            Ending::MaxRetries => format!("Gave up at maxRetries ({})", self.max_retries),
            Ending::OutageTooLong => format!("Gave up at outageWaitMs ({})", duration(self.outage_wait_ms)),
            Ending::Quota => "Gave up, since the quota is used up".into(),
            Ending::BadKey => "Gave up, since the key is not accepted".into(),
        };
        cx.log(Level::Warning, format!("[oneshot] {why}, in {}", retry.session));
        let failure = Failure { status: retry.status, error: retry.error.clone(), is_veto: false };
        progress.last_words = Some(format!("{why}. Last failure: {failure}"));
        Some(RetryVerdict::Stop { message: ending.error().into() })
    }

    /// The outages of a session and of its subagents.
    pub fn panels(&self, session: &SessionId) -> Vec<Panel> {
        let mut shown: Vec<_> =
            self.shown().filter(|(id, waiting)| *id == session || waiting.root == *session).collect();
        shown.sort_by_key(|(id, _)| *id);
        let panel = |(_, waiting): (_, &Waiting)| {
            let rows = vec![
                Row::text("", &waiting.cause).toned(Tone::Warning),
                Row::new("Next try in", Cell::Until(waiting.next_try)),
                Row::new("Esc ends the wait. Giving up in", Cell::Until(waiting.gives_up)).toned(Tone::Muted),
            ];
            Panel::new("Waiting for the provider", Place::Composer, rows)
        };
        shown.into_iter().take(MAX_PANELS).map(panel).collect()
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.shown().map(|(_, waiting)| waiting.next_try + PANEL_LINGERS).min()
    }

    /// Takes down the panels of tries that were not refused.
    pub fn tick(&mut self, now: Millis) {
        for waiting in self.sessions.values_mut().filter_map(|progress| progress.waiting.as_mut()) {
            waiting.is_shown &= now < waiting.next_try + PANEL_LINGERS;
        }
    }

    fn shown(&self) -> impl Iterator<Item = (&SessionId, &Waiting)> {
        let waiting =
            self.sessions.iter().filter_map(|(id, progress)| Some((id, progress.waiting.as_ref()?)));
        waiting.filter(|(_, waiting)| waiting.is_shown)
    }

    fn wait(&mut self, cx: &mut Context, refusal: &Refusal) -> Option<Millis> {
        let progress = self.sessions.entry(refusal.session.id.clone()).or_default();
        let earlier = progress.waiting.take();
        let is_new = earlier.is_none();
        let mut outage = earlier.map_or_else(|| Outage::new(self.outage_wait_ms), |waiting| waiting.outage);
        let tries = Tries { free_within_ms: refusal.free_wait, left: refusal.retries_left };
        let wait = outage.next_wait(refusal.retry_after, tries, cx.now(), fastrand::f64())?;

        let cause = match refusal.status {
            Some(_) => {
                Failure { status: refusal.status, error: refusal.error.clone(), is_veto: false }.to_string()
            }
            None => format!("No connection to {}", refusal.provider),
        };
        if is_new {
            let limit = duration(self.outage_wait_ms);
            cx.notify(Level::Warning, &format!("Waiting up to {limit} for the provider. {cause}"));
            let status = refusal.status.map_or("no connection".into(), |status| format!("HTTP {status}"));
            cx.log(Level::Info, format!("[oneshot] Waiting out {status} in {}", refusal.session.id));
        }
        let (next_try, gives_up) =
            (cx.now().saturating_add(wait), cx.now().saturating_add(outage.remaining_ms()));
        let root = refusal.session.root().clone();
        progress.waiting = Some(Waiting { outage, root, cause, next_try, gives_up, is_shown: true });
        Some(wait)
    }
}

fn duration(millis: u64) -> String {
    format!("{:#}", jiff::SignedDuration::from_millis(millis.try_into().unwrap_or(i64::MAX)))
}
