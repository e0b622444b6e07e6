//! Decides which requests go to the provider, which share a call and which get a stored reply.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::cache::ReplyCache;
use crate::{Metrics, Recording, Settings};

/// Requests stop waiting for a shared call that has been silent for this long.
pub const MAX_SILENCE_MS: u64 = 20_000;
/// No request waits longer for a shared call. OpenCode V1 gives a provider 300 s to answer.
pub const MAX_WAIT_MS: u64 = 240_000;
/// Calls whose end was never reported make way for new ones beyond this number.
const MAX_CALLS: usize = 256;

/// The caller's name for a request. No two requests under way may share one.
pub type RequestId = u64;

/// The requests that an event settled, which need not include the one that caused it.
pub type Decisions = Vec<(RequestId, Decision)>;

/// A top-level session's request. Subagents want answers of their own, so only count theirs.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Names the request in decisions, and in reports of its reply.
    pub id: RequestId,
    /// Who asks. A session has one request under way, so this one replaces any earlier.
    pub session: &'a str,
    /// Equal for two requests only if endpoint, account and body are. A request without one is sent,
    /// and its reply serves others only once it is [identified](Traffic::identify).
    pub digest: Option<&'a str>,
}

/// What to do with a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Call the provider, and report the reply.
    Send,
    /// Answer with this stored stream.
    Replay(Arc<str>),
    /// Answer with this stream from another session's call.
    Share(Arc<str>),
    /// The session no longer waits for this request.
    Withdrawn,
}

/// A call to the provider, with the requests that wait for its reply.
#[derive(Debug)]
struct Call {
    digest: Option<String>,
    session: String,
    recording: Recording,
    started_at: u64,
    heard_at: u64,
    /// Whether others may still join.
    open: bool,
    followers: Vec<(RequestId, String)>,
}

impl Call {
    fn admits(&self, request: Request<'_>, limits: BatchLimits, now: u64) -> bool {
        self.open
            && request.digest.is_some()
            && self.digest.as_deref() == request.digest
            && self.session != request.session
            && limits.admit(self.started_at, self.followers.len() + 1, now)
    }

    fn patience_ends_at(&self) -> Option<u64> {
        let end = (self.heard_at + MAX_SILENCE_MS).min(self.started_at + MAX_WAIT_MS);
        (!self.followers.is_empty()).then_some(end)
    }
}

/// A call that ended before its window did, and so can still be joined.
#[derive(Debug)]
struct EarlyReply {
    digest: String,
    started_at: u64,
    sessions: Vec<String>,
    reply: Arc<str>,
}

impl EarlyReply {
    fn admits(&self, request: Request<'_>, limits: BatchLimits, now: u64) -> bool {
        request.digest == Some(&self.digest)
            && self.sessions.iter().all(|session| session != request.session)
            && limits.admit(self.started_at, self.sessions.len(), now)
    }
}

#[derive(Clone, Copy, Debug)]
struct BatchLimits {
    window_ms: u64,
    max_size: usize,
}

impl BatchLimits {
    fn is_in_window(self, started_at: u64, now: u64) -> bool {
        now < started_at.saturating_add(self.window_ms)
    }

    fn admit(self, started_at: u64, size: usize, now: u64) -> bool {
        self.is_in_window(started_at, now) && size < self.max_size
    }
}

/// The replay cache and the calls under way. Times are milliseconds from any fixed moment.
#[derive(Debug)]
pub struct Traffic {
    limits: BatchLimits,
    cache: ReplyCache,
    calls: BTreeMap<RequestId, Call>,
    early_replies: Vec<EarlyReply>,
    metrics: Metrics,
}

impl Traffic {
    /// Starts with nothing stored.
    pub fn new(settings: &Settings) -> Self {
        Self {
            limits: BatchLimits { window_ms: settings.batch_window_ms, max_size: settings.max_batch_size },
            cache: ReplyCache::new(settings.cache_max_size, settings.cache_ttl_ms),
            calls: BTreeMap::new(),
            early_replies: Vec::new(),
            metrics: Metrics::default(),
        }
    }

    /// The totals so far. A request counts once it is sent or answered.
    pub fn metrics(&self) -> Metrics {
        self.metrics
    }

    /// For counting what does not pass through here, or going on from earlier totals.
    pub fn metrics_mut(&mut self) -> &mut Metrics {
        &mut self.metrics
    }

    /// Whether [`request`](Self::request) would give this one another session's reply, at once or after a wait.
    pub fn is_repeat(&self, request: Request<'_>, now: u64) -> bool {
        request.digest.is_some_and(|digest| self.cache.has_reply(digest, request.session, now))
            || self.early_replies.iter().any(|early| early.admits(request, self.limits, now))
            || self.calls.values().any(|call| call.admits(request, self.limits, now))
    }

    /// Takes a request that must have a reply of its own. That reply may still serve others.
    pub fn request_fresh(&mut self, request: Request<'_>, now: u64) -> Decisions {
        let mut decisions = self.end_last_request(request.session, now);
        decisions.extend(self.make_room(now));
        decisions.push(self.send(request, true, now));
        decisions
    }

    /// Takes a request. If the decisions leave it out, it waits for a shared call.
    ///
    /// [`Settings::replay`] is for the caller to apply, with [`is_repeat`](Self::is_repeat) and
    /// [`request_fresh`](Self::request_fresh): only it knows who is looking.
    pub fn request(&mut self, request: Request<'_>, now: u64) -> Decisions {
        let Request { id, session, digest } = request;
        let mut decisions = self.end_last_request(session, now);

        if let Some(reply) = digest.and_then(|digest| self.cache.replay(digest, session, now)) {
            self.metrics.requests += 1;
            self.metrics.cache_hits += 1;
            decisions.push((id, Decision::Replay(reply)));
        } else if let Some(reply) = self.join_ended_call(request, now) {
            decisions.push(self.share(id, &reply));
        } else if !self.join_running_call(request, now) {
            decisions.extend(self.make_room(now));
            decisions.push(self.send(request, true, now));
        }
        decisions
    }

    /// Gives the digest of a request that was sent without one.
    pub fn identify(&mut self, id: RequestId, digest: &str) {
        if let Some(call) = self.calls.get_mut(&id) {
            call.digest = Some(digest.to_owned());
        }
    }

    /// Takes the next piece of a reply. Those who wait go out as soon as it proves unfit to share.
    pub fn received(&mut self, id: RequestId, text: &str, now: u64) -> Decisions {
        let Some(call) = self.calls.get_mut(&id) else { return Vec::new() };
        call.heard_at = now;
        call.recording.push(text);
        if call.recording.is_spoiled() { self.failed(id, now) } else { Vec::new() }
    }

    /// The reply's stream was closed without an error.
    pub fn closed(&mut self, id: RequestId, now: u64) -> Decisions {
        let recording = self.calls.get_mut(&id).map(|call| std::mem::take(&mut call.recording));
        let Some(reply) = recording.and_then(Recording::finish) else { return self.failed(id, now) };
        let Some(Call { digest: Some(digest), session, followers, started_at, open, .. }) =
            self.calls.remove(&id)
        else {
            return Vec::new();
        };

        let (waiting, mut sessions): (Vec<_>, Vec<_>) = followers.into_iter().unzip();
        sessions.push(session);
        self.metrics.batches_merged += u64::from(!waiting.is_empty());
        self.cache.store(&digest, Arc::clone(&reply), &sessions, now);
        let decisions = waiting.into_iter().map(|id| self.share(id, &reply)).collect();
        if open && self.limits.is_in_window(started_at, now) {
            self.early_replies.push(EarlyReply { digest, started_at, sessions, reply });
        }
        decisions
    }

    /// The request failed or was aborted, whether it was sent or still waits.
    pub fn failed(&mut self, id: RequestId, now: u64) -> Decisions {
        let mut decisions = self.withdraw(|waiting, _| waiting == id);
        decisions.extend(self.disband(id, now));
        self.calls.remove(&id);
        decisions
    }

    /// The session stopped working: it waits for nobody, and nobody waits for it.
    pub fn leave(&mut self, session: &str, now: u64) -> Decisions {
        let mut decisions = self.withdraw(|_, waiting| waiting == session);
        decisions.extend(self.disband_where(|call| call.session == session, now));
        decisions
    }

    /// When to call [`tick`](Self::tick) next.
    pub fn next_deadline(&self) -> Option<u64> {
        self.calls.values().filter_map(Call::patience_ends_at).min()
    }

    /// Sends the requests that have waited too long.
    pub fn tick(&mut self, now: u64) -> Decisions {
        self.disband_where(|call| call.patience_ends_at().is_some_and(|end| end <= now), now)
    }

    fn end_last_request(&mut self, session: &str, now: u64) -> Decisions {
        let decisions = self.leave(session, now);
        self.calls.retain(|_, call| call.session != session);
        self.early_replies.retain(|early| self.limits.is_in_window(early.started_at, now));
        decisions
    }

    fn make_room(&mut self, now: u64) -> Decisions {
        if self.calls.len() < MAX_CALLS {
            return Vec::new();
        }
        let quietest = self.calls.iter().min_by_key(|(_, call)| call.heard_at).map(|(&id, _)| id);
        quietest.map(|id| self.failed(id, now)).unwrap_or_default()
    }

    fn join_ended_call(&mut self, request: Request<'_>, now: u64) -> Option<Arc<str>> {
        let early = self.early_replies.iter_mut().find(|early| early.admits(request, self.limits, now))?;
        self.metrics.batches_merged += u64::from(early.sessions.len() == 1);
        early.sessions.push(request.session.to_owned());
        Some(Arc::clone(&early.reply))
    }

    fn join_running_call(&mut self, request: Request<'_>, now: u64) -> bool {
        let call = self.calls.values_mut().find(|call| call.admits(request, self.limits, now));
        call.map(|call| call.followers.push((request.id, request.session.to_owned()))).is_some()
    }

    fn send(&mut self, request: Request<'_>, open: bool, now: u64) -> (RequestId, Decision) {
        let call = Call {
            digest: request.digest.map(str::to_owned),
            session: request.session.to_owned(),
            recording: Recording::default(),
            started_at: now,
            heard_at: now,
            open,
            followers: Vec::new(),
        };
        self.calls.insert(request.id, call);
        self.metrics.requests += 1;
        (request.id, Decision::Send)
    }

    fn share(&mut self, id: RequestId, reply: &Arc<str>) -> (RequestId, Decision) {
        self.metrics.requests += 1;
        self.metrics.shared_calls += 1;
        (id, Decision::Share(Arc::clone(reply)))
    }

    fn withdraw(&mut self, chosen: impl Fn(RequestId, &str) -> bool) -> Decisions {
        let leaving = self
            .calls
            .values_mut()
            .flat_map(|call| call.followers.extract_if(.., |(id, session)| chosen(*id, session)));
        leaving.map(|(id, _)| (id, Decision::Withdrawn)).collect()
    }

    /// Sends each of a call's followers out on its own.
    fn disband(&mut self, id: RequestId, now: u64) -> Decisions {
        let Some(call) = self.calls.get_mut(&id) else { return Vec::new() };
        call.open = false;
        let (digest, followers) = (call.digest.clone(), std::mem::take(&mut call.followers));
        let send = |(id, session): (RequestId, String)| {
            self.send(Request { id, session: &session, digest: digest.as_deref() }, false, now)
        };
        followers.into_iter().map(send).collect()
    }

    fn disband_where(&mut self, chosen: impl Fn(&Call) -> bool, now: u64) -> Decisions {
        let ids: Vec<_> = self.calls.iter().filter(|(_, call)| chosen(call)).map(|(&id, _)| id).collect();
        ids.into_iter().flat_map(|id| self.disband(id, now)).collect()
    }
}
