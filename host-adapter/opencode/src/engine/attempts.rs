//! Follows each running session's attempts to get a reply, and asks the plugins about vetoes, waits and retries.
//!
//! A refusal is waited out below the host for as long as its timeouts allow. Then it is handed to the host, which
//! retries it and so starts its timeouts afresh.

use std::collections::HashMap;

use host_adapter::{
    Answer, Attempt, Millis, Refusal, RefusalVerdict, Retry, RetryVerdict, Runtime, Session, SessionId,
};

use super::provider_errors;
use crate::config::Host;
use crate::protocol::{AttemptStart, Direction, HostRetry, HttpFailure, StepEvent, Work};

/// The hosts' own limits on the retries of one step.
const RETRIES_OF_V1: u32 = 5;
const RETRIES_OF_V2: u32 = 10;

/// After a reply with no finish reason, V1 asks again at once and without limit, but does not call it a retry.
const BROKE_OFF: &str = "The reply broke off.";

/// How a session's latest attempt has gone.
#[derive(Debug, Default)]
enum State {
    #[default]
    Running,
    /// If the host asks again, the plugins have yet to allow it.
    Failed { status: Option<u16>, error: String },
    /// The plugins have allowed another attempt, from this time on.
    MayRetry { at: Millis },
}

#[derive(Debug)]
struct Latest {
    session: Session,
    provider: String,
    work: Work,
    /// How many attempts in a row failed before this one.
    retries: u32,
    /// How many of those count against the host's limit.
    counted_by_host: u32,
    began_reply: bool,
    called_tool: bool,
    state: State,
}

impl Latest {
    /// The status that an error stands for, if it came in place of a reply. A reply that had begun is billed.
    fn refusal_in_stream(&self, error: &str) -> Option<u16> {
        if self.began_reply || self.called_tool { None } else { provider_errors::status_in_stream(error) }
    }
}

pub(super) struct Attempts {
    is_v2: bool,
    latest: HashMap<SessionId, Latest>,
}

impl Attempts {
    pub fn new(version: Host) -> Self {
        Self { is_v2: version == Host::V2, latest: HashMap::new() }
    }

    pub fn is_retry(&self, session: &SessionId) -> bool {
        self.latest.get(session).is_some_and(|latest| latest.retries > 0)
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.latest.remove(session);
    }

    /// A step or a summary is about to be asked for.
    pub fn start(&mut self, runtime: &mut Runtime, start: AttemptStart) -> Option<Direction> {
        let AttemptStart { session, model, work } = start;
        // A prompt that was too long is followed by a summary, which is no retry.
        let last = self.latest.remove(&session.id).filter(|last| last.work == work);
        let (mut retries, mut counted_by_host, mut delay) = (0, 0, 0);
        if let Some(last) = last {
            match &last.state {
                State::Failed { status, error } if !self.is_v2 => {
                    retries = last.retries + 1;
                    counted_by_host = if error == BROKE_OFF { 0 } else { last.counted_by_host + 1 };
                    if let Some(message) = ask_about_retry(runtime, &session, retries, *status, error) {
                        return Some(self.stop(&message));
                    }
                }
                State::MayRetry { at } => {
                    (retries, counted_by_host) = (last.retries + 1, last.counted_by_host + 1);
                    delay = at.saturating_sub(runtime.now());
                }
                State::Running | State::Failed { .. } => {}
            }
        }
        let provider = model.provider.clone();
        let attempt = Attempt { session, model, is_summary: work == Work::Summary, is_retry: retries > 0 };
        if let Some(reason) = runtime.veto_request(&attempt) {
            return Some(self.stop(&reason));
        }
        let Attempt { session, .. } = attempt;
        let latest = Latest {
            session,
            provider,
            work,
            retries,
            counted_by_host,
            began_reply: false,
            called_tool: false,
            state: State::Running,
        };
        self.latest.insert(latest.session.id.clone(), latest);
        (delay > 0).then_some(Direction::Delay(delay))
    }

    /// The shim has seen a request fail, and the host has not yet.
    pub fn http_failure(
        &mut self,
        runtime: &mut Runtime,
        session: &SessionId,
        failure: &HttpFailure,
    ) -> Option<Direction> {
        let HttpFailure { status, ref text, free_wait_ms, .. } = *failure;
        if status.is_none() && !provider_errors::is_unreached(text) {
            return None;
        }
        let retry_after = provider_errors::retry_after(failure, runtime.now());
        self.ask_about_refusal(runtime, session, status, text, retry_after, free_wait_ms)
    }

    /// V2 has seen a request fail, and has a plan of its own.
    pub fn host_retry(&mut self, runtime: &mut Runtime, retry: &HostRetry) -> Option<Direction> {
        let HostRetry { ref session, number, will_retry, ref error, ref body, .. } = *retry;
        let latest = self.latest.get_mut(session)?;
        // A stream that fails has the status of its start.
        let status = retry.status.filter(|status| *status >= 400);
        let status = status.or_else(|| latest.refusal_in_stream(&format!("{error} {body}")));
        latest.counted_by_host = number.saturating_sub(1);
        // The shim sees neither a failed connection nor a WebSocket.
        let is_unseen = matches!(latest.state, State::Running);
        if is_unseen && (status.is_some() || provider_errors::is_unreached(error)) {
            let text = if body.is_empty() { error } else { body };
            let retry_after = retry.retry_after_ms.map(|millis| millis as Millis);
            self.ask_about_refusal(runtime, session, status, text, retry_after, 0);
        }
        let latest = self.latest.get_mut(session)?;
        if let State::MayRetry { at } = latest.state {
            return Some(Direction::Delay(at.saturating_sub(runtime.now())));
        }
        if !will_retry {
            return None;
        }
        let refusal = ask_about_retry(runtime, &latest.session, number, status, error);
        if refusal.is_none() {
            latest.state = State::MayRetry { at: 0 };
        }
        refusal.map(Direction::Stop)
    }

    /// The host has announced something of a step.
    pub fn step_event(&mut self, runtime: &mut Runtime, session: &SessionId, event: StepEvent) {
        let Some(latest) = self.latest.get_mut(session) else { return };
        let error = match event {
            StepEvent::BeganReply => return latest.began_reply = true,
            StepEvent::CalledTool => return latest.called_tool = true,
            StepEvent::Finished { reason } if reason == "unknown" && !latest.called_tool => {
                BROKE_OFF.to_owned()
            }
            // The news of a refusal's retry can come after that retry has begun.
            StepEvent::Retrying { number, error } if number > latest.counted_by_host => error,
            StepEvent::Finished { .. } | StepEvent::Retrying { .. } => return,
        };
        if !matches!(latest.state, State::Running) {
            return;
        }
        match latest.refusal_in_stream(&error) {
            Some(status) => _ = self.ask_about_refusal(runtime, session, Some(status), &error, None, 0),
            None => latest.state = State::Failed { status: None, error },
        }
    }

    fn ask_about_refusal(
        &mut self,
        runtime: &mut Runtime,
        session: &SessionId,
        status: Option<u16>,
        body: &str,
        retry_after: Option<Millis>,
        free_wait: Millis,
    ) -> Option<Direction> {
        let latest = self.latest.get_mut(session)?;
        let retries_left =
            if self.is_v2 { RETRIES_OF_V2 } else { RETRIES_OF_V1 }.saturating_sub(latest.counted_by_host);
        let refusal = Refusal {
            session: latest.session.clone(),
            provider: latest.provider.clone(),
            status,
            error: provider_errors::message_in(body),
            body: body.to_owned(),
            retry_after,
            free_wait,
            retries_left,
        };
        match runtime.refusal(&refusal) {
            Some(RefusalVerdict::Wait(wait)) if wait < free_wait => Some(Direction::Resend(wait)),
            Some(RefusalVerdict::Wait(wait)) => {
                latest.state = State::MayRetry { at: runtime.now() + wait };
                Some(Direction::Delay(wait))
            }
            verdict => {
                latest.state = State::Failed { status, error: refusal.error };
                verdict.map(|_| Direction::Delay(0))
            }
        }
    }

    fn stop(&self, error: &str) -> Direction {
        Direction::Stop(if self.is_v2 { error.to_owned() } else { provider_errors::not_retried_by_v1(error) })
    }
}

/// The error to end the turn with, if a plugin refuses the retry.
fn ask_about_retry(
    runtime: &mut Runtime,
    session: &Session,
    number: u32,
    status: Option<u16>,
    error: &str,
) -> Option<String> {
    let (root, error) = (session.root().clone(), error.to_owned());
    match runtime.retry(&Retry { session: session.id.clone(), root, number, status, error }) {
        Answer::Now(RetryVerdict::Stop { message }) => Some(message),
        Answer::Pass | Answer::Later(_) => None,
    }
}
