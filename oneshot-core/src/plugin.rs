//! The plugin: the library's decisions as a host's hooks.

mod inquiries;
mod repeats;
mod status;

use std::collections::HashMap;

use host_adapter::settings::Sources;
use host_adapter::{
    Answer, Context, Definition, Environment, Event, History, HistoryRequest, Hook, Instruction, Level,
    Loaded, Millis, ModelRequest, ModelResponse, Panel, Plugin, RequestKind, RequestVerdict, ResponseState,
    Result, Retry, RetryVerdict, Rewrite, Session, SessionId, SystemRequest, Ticket,
};

use self::inquiries::{Inquiries, Inquiry};
use self::repeats::Repeats;
use self::status::Status;
use crate::{Decision, Decisions, Replay, Request, RequestId, RetryCap, Settings, Traffic, prompt};

const SETTINGS_FILE: &str = "opencode-oneshot.json";
/// OpenCode V1 retries an error that sounds like a provider's, so this has no figure and no such words.
const RETRIES_STOPPED: &str =
    "The provider kept failing, and oneshot's maxRetries setting allows no more retries.";
const MAX_QUOTED_CHARS: usize = 200;

/// The plugin.
#[derive(Debug)]
pub struct OneShot {
    settings: Settings,
    traffic: Traffic,
    retries: RetryCap,
    repeats: Repeats,
    status: Status,
    inquiries: Inquiries,
    waiting: HashMap<RequestId, (SessionId, Ticket<RequestVerdict>)>,
    /// What the provider last said to each stopped session. It is shown after the host's own error,
    /// whose toast would otherwise replace it.
    last_words: HashMap<SessionId, String>,
}

impl OneShot {
    /// Decides on a top-level session's request. `None` means that its circumstances have to be looked up.
    fn admit(&mut self, asked: &ModelRequest, now: Millis) -> Option<Decisions> {
        let (id, session) = (asked.id, &asked.session.id);
        let request = Request { id, session: session.as_str(), digest: asked.digest.as_deref() };
        let inquiry = self.inquiries.take(session, id);
        let Some(circumstances) = asked.circumstances else {
            if self.settings.replay == Replay::Announced && self.traffic.is_repeat(request, now) {
                self.inquiries.note_arrival(session, id, now);
                return None;
            }
            return Some(self.traffic.request(request, now));
        };
        let may_reuse = circumstances.is_shown || circumstances.has_zero_temperature;
        Some(match inquiry.filter(|_| may_reuse) {
            Some(Inquiry::Arrived(arrived_at)) => self.traffic.request(request, arrived_at),
            Some(Inquiry::Offered(offer)) => {
                vec![(id, Decision::Share(self.inquiries.accept(offer, self.traffic.metrics_mut())))]
            }
            None => self.traffic.request_fresh(request, now),
        })
    }

    /// Lets the waiting requests among `decisions` go on.
    fn release(&mut self, cx: &mut Context, decisions: Decisions) -> Result<()> {
        for (id, decision) in decisions {
            let Some((session, ticket)) = self.waiting.remove(&id) else { continue };
            let verdict = match decision {
                Decision::Share(stream) if self.settings.replay == Replay::Announced => {
                    self.inquiries.offer(&session, id, stream, self.traffic.metrics_mut());
                    Some(RequestVerdict::NeedsCircumstances)
                }
                decision => self.verdict(cx, &session, decision),
            };
            match verdict {
                Some(verdict) => cx.resolve(ticket, verdict),
                None => cx.pass(ticket),
            }
        }
        self.status.update(cx, self.traffic.metrics())
    }

    fn verdict(&self, cx: &mut Context, session: &SessionId, decision: Decision) -> Option<RequestVerdict> {
        let (stream, what) = match decision {
            Decision::Send => return Some(self.send(session, true)),
            Decision::Withdrawn => return None,
            Decision::Replay(stream) => (stream, "Replayed another session's reply to an identical request"),
            Decision::Share(stream) => (stream, "Shared another session's call for an identical request"),
        };
        cx.notify(Level::Info, &format!("{what}, at no cost. For a fresh reply, undo and send again."));
        cx.log(Level::Info, format!("[oneshot] {what} in {session}"));
        cx.announce(session, Event::Replayed);
        Some(RequestVerdict::Reply { stream })
    }

    fn send(&self, session: &SessionId, watch: bool) -> RequestVerdict {
        RequestVerdict::Send { watch, last_try: self.retries.is_spent(session.as_str()) }
    }

    fn quote_provider(&mut self, cx: &mut Context, session: &SessionId) {
        if let Some(words) = self.last_words.remove(session) {
            let limit = self.settings.max_retries;
            cx.notify(Level::Error, &format!("Gave up at maxRetries ({limit}). Last failure: {words}"));
        }
    }

    fn is_one_shot(&self, session: &Session) -> bool {
        prompt::applies_to(&self.settings, session.agent.as_deref())
    }
}

impl Plugin for OneShot {
    fn hooks(&self) -> Vec<Hook> {
        vec![Hook::System, Hook::History, Hook::CompactionNote, Hook::Request, Hook::Retry]
    }

    fn system(&mut self, _: &mut Context, request: &SystemRequest) -> Result<Option<Instruction>> {
        let is_present = request.segments.iter().any(|segment| segment.contains(prompt::MARKER));
        Ok((!is_present && self.is_one_shot(&request.session))
            .then(|| Instruction::at_end(prompt::INSTRUCTION)))
    }

    fn history(&mut self, cx: &mut Context, request: &HistoryRequest, history: &History) -> Result<Rewrite> {
        if let Some(fingerprint) = self.repeats.note(request, history) {
            cx.log(
                Level::Info,
                format!("[oneshot] Duplicate conversation {fingerprint} in {}", request.session.id),
            );
        }
        Ok(Rewrite::Edits(Vec::new()))
    }

    fn compaction_note(&mut self, _: &mut Context, session: &Session) -> Result<Option<String>> {
        Ok(self.is_one_shot(session).then(|| prompt::COMPACTION_NOTE.to_owned()))
    }

    fn request(&mut self, cx: &mut Context, request: &ModelRequest) -> Result<Answer<RequestVerdict>> {
        let ModelRequest { id, session: Session { id: session, parent, .. }, kind, retry, .. } = request;
        if *kind == RequestKind::Conversation && !retry {
            self.retries.reset(session.as_str());
            self.quote_provider(cx, session);
        }
        let (mut answer, mut decisions) = (Answer::Pass, Decisions::new());
        match (kind, parent) {
            (RequestKind::Conversation, None) => {
                match self.admit(request, cx.now()) {
                    Some(admitted) => decisions = admitted,
                    None => return Ok(Answer::Now(RequestVerdict::NeedsCircumstances)),
                }
                if let Some((_, decision)) = decisions.pop_if(|(decided, _)| decided == id) {
                    answer = self.verdict(cx, session, decision).map_or(Answer::Pass, Answer::Now);
                } else {
                    let ticket = cx.ticket();
                    self.waiting.insert(*id, (session.clone(), ticket));
                    answer = Answer::Later(ticket);
                }
            }
            (RequestKind::Conversation, ..) => {
                self.traffic.metrics_mut().requests += 1;
                answer = Answer::Now(self.send(session, false));
            }
            (RequestKind::Aside, ..) => self.traffic.metrics_mut().requests += 1,
        }
        self.release(cx, decisions)?;
        Ok(answer)
    }

    fn response(&mut self, cx: &mut Context, response: &ModelResponse) -> Result<()> {
        let (id, now) = (response.id, cx.now());
        if let Some(digest) = &response.digest {
            self.traffic.identify(id, digest);
        }
        let mut decisions = self.traffic.received(id, &response.text, now);
        match response.state {
            ResponseState::Streaming => {}
            ResponseState::Closed => decisions.extend(self.traffic.closed(id, now)),
            ResponseState::Failed => decisions.extend(self.traffic.failed(id, now)),
        }
        self.release(cx, decisions)
    }

    fn retry(&mut self, cx: &mut Context, retry: &Retry) -> Result<Answer<RetryVerdict>> {
        let Retry { session, number, error } = retry;
        // A success over a WebSocket shows only in the host's count starting again.
        if *number <= 1 {
            self.retries.reset(session.as_str());
        }
        if self.retries.allow(session.as_str()) {
            return Ok(Answer::Pass);
        }
        self.traffic.metrics_mut().retries_prevented += 1;
        self.status.update(cx, self.traffic.metrics())?;
        self.last_words.insert(session.clone(), error.chars().take(MAX_QUOTED_CHARS).collect());
        cx.log(Level::Warning, format!("[oneshot] Stopped retries in {session} at maxRetries"));
        cx.announce(session, Event::RetriesStopped);
        Ok(Answer::Now(RetryVerdict::Stop { message: RETRIES_STOPPED.into() }))
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        match event {
            Event::Prompted => self.retries.reset(session.as_str()),
            Event::Idle(_) | Event::Deleted => {
                if matches!(event, Event::Idle(_)) {
                    self.status.went_idle(cx, session)?;
                }
                self.quote_provider(cx, session);
                self.inquiries.forget(session);
                let decisions = self.traffic.leave(session.as_str(), cx.now());
                self.release(cx, decisions)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn panels(&mut self, _: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        Ok(vec![self.status.panel(self.waiting.values().any(|(waiting, _)| waiting == session))])
    }

    fn deadline(&self) -> Option<Millis> {
        [self.traffic.next_deadline(), self.status.deadline()].into_iter().flatten().min()
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        let decisions = self.traffic.tick(cx.now());
        self.release(cx, decisions)?;
        self.status.log_if_due(cx)
    }
}

impl Definition for OneShot {
    const NAME: &str = "oneshot";
    const SUMMARY: &str = "makes fewer model requests";
    const REPLACES: &[&str] = &["opencode-oneshot"];

    type Settings = Settings;

    fn sources(env: &Environment) -> Sources {
        let folders = [
            env.home.join(".config/opencode"),
            env.config_home().join("opencode"),
            env.project.join(".opencode"),
        ];
        Sources {
            files: folders.map(|folder| folder.join(SETTINGS_FILE)).into(),
            variables: &[
                ("maxRetries", "ONESHOT_MAX_RETRIES"),
                ("replay", "ONESHOT_REPLAY"),
                ("batchWindowMs", "ONESHOT_BATCH_WINDOW_MS"),
                ("maxBatchSize", "ONESHOT_MAX_BATCH_SIZE"),
                ("cacheMaxSize", "ONESHOT_CACHE_MAX_SIZE"),
                ("cacheTtlMs", "ONESHOT_CACHE_TTL_MS"),
                ("periodicMetricsIntervalMs", "ONESHOT_PERIODIC_METRICS_MS"),
            ],
        }
    }

    fn load(cx: &mut Context, _: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        let settings = settings.value;
        let status = Status::resume(cx, settings.periodic_metrics_interval_ms);
        let mut traffic = Traffic::new(&settings);
        *traffic.metrics_mut() = status.metrics();
        Ok(Self {
            traffic,
            status,
            retries: RetryCap::new(settings.max_retries),
            repeats: Repeats::default(),
            inquiries: Inquiries::default(),
            waiting: HashMap::new(),
            last_words: HashMap::new(),
            settings,
        })
    }
}
