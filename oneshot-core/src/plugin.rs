//! The plugin: the library's decisions as a host's hooks.

mod budgets;
mod failures;
mod inquiries;
mod ledger;
mod loop_notes;
mod repeats;
mod status;

use std::collections::HashMap;

use host_adapter::settings::Sources;
use host_adapter::{
    Answer, Attempt, CommandCall, CommandOutput, CommandSpec, Context, Definition, Environment, Event,
    History, HistoryRequest, Hook, Instruction, Level, Loaded, Message, Millis, ModelRequest, ModelResponse,
    Panel, Plugin, Purpose, Refusal, RefusalVerdict, RequestKind, RequestVerdict, ResponseState, Result,
    Retry, RetryVerdict, Rewrite, Role, Session, SessionId, SystemRequest, Ticket,
};

use self::budgets::Budgets;
use self::failures::Failures;
use self::inquiries::{Inquiries, Inquiry};
use self::loop_notes::LoopNotes;
use self::repeats::Repeats;
use self::status::Status;
use crate::{Decision, Decisions, Replay, Request, RequestId, Settings, Traffic, prompt};

const SETTINGS_FILE: &str = "opencode-oneshot.json";

/// The plugin.
#[derive(Debug)]
pub struct OneShot {
    settings: Settings,
    traffic: Traffic,
    failures: Failures,
    budgets: Budgets,
    loop_notes: LoopNotes,
    repeats: Repeats,
    status: Status,
    inquiries: Inquiries,
    waiting: HashMap<RequestId, (SessionId, Ticket<RequestVerdict>)>,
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
        self.update_status(cx)
    }

    fn update_status(&mut self, cx: &mut Context) -> Result<()> {
        self.status.update(cx, self.traffic.metrics(), &self.failures.answered)
    }

    fn end_run(&mut self, cx: &mut Context, session: &SessionId) -> Result<()> {
        self.failures.end(cx, session);
        self.budgets.end_turn(session);
        self.inquiries.forget(session);
        let decisions = self.traffic.leave(session.as_str(), cx.now());
        self.release(cx, decisions)
    }

    fn verdict(&self, cx: &mut Context, session: &SessionId, decision: Decision) -> Option<RequestVerdict> {
        let (stream, what) = match decision {
            Decision::Send => return Some(RequestVerdict::Send { watch: true }),
            Decision::Withdrawn => return None,
            Decision::Replay(stream) => (stream, "Replayed another session's reply to an identical request"),
            Decision::Share(stream) => (stream, "Shared another session's call for an identical request"),
        };
        cx.notify(Level::Info, &format!("{what}, at no cost. For a fresh reply, undo and send again."));
        cx.log(Level::Info, format!("[oneshot] {what} in {session}"));
        Some(RequestVerdict::Reply { stream })
    }

    fn is_one_shot(&self, session: &Session) -> bool {
        prompt::applies_to(&self.settings, session.agent.as_deref())
    }
}

impl Plugin for OneShot {
    fn hooks(&self) -> Vec<Hook> {
        vec![Hook::System, Hook::History, Hook::CompactionNote, Hook::VetoRequest, Hook::Request, Hook::Retry]
    }

    fn commands(&self) -> Vec<CommandSpec> {
        vec![CommandSpec::new("budget", "Show what is spent; +2 allows two dollars more")]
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
        if request.purpose == Purpose::Turn && request.session.parent.is_none() {
            self.budgets.note_turn(&request.session.id, &history.messages);
        }
        let root = request.session.root();
        let is_off = cx.is_off(root);
        let is_overlooked = |step: &Message| {
            // A note is first sent with the request that follows its step.
            if is_off
                && history
                    .messages
                    .iter()
                    .rfind(|it| it.role != Role::Note)
                    .is_some_and(|it| it.id == step.id)
            {
                self.budgets.ledger().overlook_loop(root, &step.id);
            }
            self.budgets.ledger().is_loop_overlooked(root, &step.id)
        };
        Ok(Rewrite::Edits(self.loop_notes.edits(&request.session.id, history, is_overlooked)))
    }

    fn compaction_note(&mut self, _: &mut Context, session: &Session) -> Result<Option<String>> {
        Ok(self.is_one_shot(session).then(|| prompt::COMPACTION_NOTE.to_owned()))
    }

    fn veto_request(&mut self, cx: &mut Context, attempt: &Attempt) -> Result<Option<String>> {
        self.failures.note_attempt(cx, attempt);
        let session = &attempt.session;
        let is_looping = !attempt.is_summary && self.loop_notes.must_stop(&session.id);
        let reason =
            if is_looping { Some(loop_notes::STOPPED.into()) } else { self.budgets.veto(cx, attempt) };
        match &reason {
            Some(reason) => cx.log(Level::Info, format!("[oneshot] In {}: {reason}", session.id)),
            None if attempt.is_retry || attempt.is_summary => {}
            None => self.budgets.note_step(cx, session.root()),
        }
        Ok(reason)
    }

    fn request(&mut self, cx: &mut Context, request: &ModelRequest) -> Result<Answer<RequestVerdict>> {
        let ModelRequest { id, session: Session { id: session, parent, .. }, kind, .. } = request;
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
            _ => self.traffic.metrics_mut().requests += 1,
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

    fn refusal(&mut self, cx: &mut Context, refusal: &Refusal) -> Result<Option<RefusalVerdict>> {
        let verdict = self.failures.refusal(cx, refusal);
        // The host does not see that request, and so does not report it.
        if matches!(verdict, Some(RefusalVerdict::Wait(wait)) if wait < refusal.free_wait) {
            self.traffic.metrics_mut().requests += 1;
        }
        self.update_status(cx)?;
        Ok(verdict)
    }

    fn retry(&mut self, cx: &mut Context, retry: &Retry) -> Result<Answer<RetryVerdict>> {
        let Some(stop) = self.failures.retry(cx, retry) else { return Ok(Answer::Pass) };
        self.traffic.metrics_mut().retries_prevented += 1;
        self.update_status(cx)?;
        Ok(Answer::Now(stop))
    }

    fn command(&mut self, cx: &mut Context, call: &CommandCall) -> Result<Answer<CommandOutput>> {
        Ok(Answer::Now(CommandOutput::Report(self.budgets.command(cx, call.session.root(), &call.arguments))))
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        if let Some((root, usage)) = event.usage() {
            self.budgets.note_usage(cx, root, usage);
        }
        match event {
            Event::StepEnded { .. } | Event::Summarised { .. } => {
                self.failures.note_answer(session);
                self.update_status(cx)?;
            }
            Event::Requested { request, answered_by: Some(plugin) } if *plugin != Self::NAME => {
                let decisions = self.traffic.failed(request.id, cx.now());
                self.release(cx, decisions)?;
            }
            Event::Idle(_) => {
                self.status.went_idle(cx, session)?;
                self.end_run(cx, session)?;
            }
            Event::Deleted => {
                self.end_run(cx, session)?;
                self.loop_notes.forget(session);
                self.budgets.delete(session)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn switched(&mut self, _: &mut Context, _: &SessionId, is_on: bool) -> Result<Option<String>> {
        const EFFECT: &str =
            "No budget or loop stops this session, and outages are left to OpenCode. Its instruction stays.";
        Ok((!is_on).then(|| EFFECT.into()))
    }

    fn panels(&mut self, cx: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        let mut panels = self.failures.panels(session);
        let activity = if cx.is_off(session) {
            "off"
        } else if self.waiting.values().any(|(waiting, _)| waiting == session) {
            "sharing a call"
        } else {
            "active"
        };
        panels.push(self.status.panel(activity));
        Ok(panels)
    }

    fn deadline(&self) -> Option<Millis> {
        [self.traffic.next_deadline(), self.status.deadline(), self.failures.deadline()]
            .into_iter()
            .flatten()
            .min()
    }

    fn wake(&mut self, cx: &mut Context) -> Result<()> {
        self.failures.tick(cx.now());
        let decisions = self.traffic.tick(cx.now());
        self.release(cx, decisions)?;
        self.status.log_if_due(cx)
    }
}

impl Definition for OneShot {
    const NAME: &str = "oneshot";
    const SUMMARY: &str = "makes fewer model requests, waits out outages, and stops at loops and budgets";
    const REPLACES: &[&str] = &["opencode-oneshot"];
    const SAFEGUARDS: &[&str] = &["maxTurnDollars", "maxSessionDollars", "maxDayDollars", "maxTurnSteps"];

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
                ("outageWaitMs", "ONESHOT_OUTAGE_WAIT_MS"),
                ("maxTurnDollars", "ONESHOT_MAX_TURN_DOLLARS"),
                ("maxSessionDollars", "ONESHOT_MAX_SESSION_DOLLARS"),
                ("maxDayDollars", "ONESHOT_MAX_DAY_DOLLARS"),
                ("maxTurnSteps", "ONESHOT_MAX_TURN_STEPS"),
                ("maxRepeats", "ONESHOT_MAX_REPEATS"),
                ("replay", "ONESHOT_REPLAY"),
                ("batchWindowMs", "ONESHOT_BATCH_WINDOW_MS"),
                ("maxBatchSize", "ONESHOT_MAX_BATCH_SIZE"),
                ("cacheMaxSize", "ONESHOT_CACHE_MAX_SIZE"),
                ("cacheTtlMs", "ONESHOT_CACHE_TTL_MS"),
                ("periodicMetricsIntervalMs", "ONESHOT_PERIODIC_METRICS_MS"),
            ],
        }
    }

    fn load(cx: &mut Context, env: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        let settings = settings.value;
        let status = Status::resume(cx, settings.periodic_metrics_interval_ms);
        let mut traffic = Traffic::new(&settings);
        *traffic.metrics_mut() = status.metrics();
        let folder = (!env.is_rehearsal).then(|| env.data_dir().join(Self::NAME));
        Ok(Self {
            traffic,
            failures: Failures::new(&settings, status.answered_providers().clone()),
            status,
            budgets: Budgets::new(&settings, folder),
            loop_notes: LoopNotes::new(settings.max_repeats, env.dialect),
            repeats: Repeats::default(),
            inquiries: Inquiries::default(),
            waiting: HashMap::new(),
            settings,
        })
    }
}
