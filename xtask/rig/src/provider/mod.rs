mod decode;
mod encode;
mod gate;
mod reply;
mod request;
mod rules;
mod serve;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::Router;

pub(crate) use decode::json as parse_json;
pub use gate::Gate;
pub use reply::{Reply, Usage};
pub use request::{Kind, Message, Part, Request, Role};

use crate::server::Server;
use crate::{Version, lock, wait_for};

/// A provider's request and stream format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// OpenAI chat completions, as spoken by most compatible servers.
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Anthropic messages.
    Anthropic,
    /// Google Gemini.
    Gemini,
}

impl Wire {
    /// All four formats.
    pub const ALL: [Self; 4] = [Self::Chat, Self::Responses, Self::Anthropic, Self::Gemini];

    /// The id under which the host knows the provider that speaks this format.
    pub fn provider_id(self) -> &'static str {
        match self {
            Self::Chat => "mock",
            Self::Responses => "mock-responses",
            Self::Anthropic => "mock-anthropic",
            Self::Gemini => "mock-gemini",
        }
    }

    fn of_path(path: &str) -> Option<Self> {
        let endings = ["/chat/completions", "/responses", "/messages", ":streamGenerateContent"];
        Self::ALL.into_iter().zip(endings).find(|(_, ending)| path.ends_with(ending)).map(|(wire, _)| wire)
    }
}

type Script<T> = Option<Box<dyn FnMut(&Request) -> T + Send>>;

#[derive(Default)]
struct Scripts {
    turns: Script<Reply>,
    asides: Script<Option<Reply>>,
    meter: Script<Usage>,
}

#[derive(Default)]
pub(crate) struct Record {
    requests: Vec<Arc<Request>>,
    /// Replies by session; those for any session are under `None`.
    queues: HashMap<Option<String>, VecDeque<Reply>>,
    replies: usize,
    calls: usize,
    pub rules: rules::Rules,
}

/// The scripted model. It records every request.
///
/// A step of a turn gets the next reply from its [session's script](crate::Session::script), else from
/// the [shared script](Self::script), else from the [closure](Self::respond), else the text `OK`.
/// Titles and summaries get fixed texts, unless [`respond_aside`](Self::respond_aside) says otherwise.
#[derive(Clone)]
pub struct Provider {
    version: Version,
    home: String,
    scripts: Arc<Mutex<Scripts>>,
    pub(crate) record: Arc<Mutex<Record>>,
}

impl Provider {
    pub(crate) fn start(version: Version, home: &Path) -> (Self, Server) {
        let provider = Self {
            version,
            home: home.display().to_string(),
            scripts: Arc::default(),
            record: Arc::default(),
        };
        (provider.clone(), provider.listen(0))
    }

    pub(crate) fn listen(&self, port: u16) -> Server {
        let routes = Router::new().route("/v1/{*path}", axum::routing::post(serve::answer));
        Server::start(routes.with_state(self.clone()), port)
    }

    /// Queues replies for the next steps of any session, such as a subagent's or one that a TUI creates.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.enqueue(None, replies);
    }

    /// Answers every step for which no reply is queued.
    pub fn respond(&self, script: impl FnMut(&Request) -> Reply + Send + 'static) {
        lock(&self.scripts).turns = Some(Box::new(script));
    }

    /// Answers title and summary requests; `None` gives the fixed text. V2 asks again for a summary that
    /// has no `## Objective` heading.
    pub fn respond_aside(&self, script: impl FnMut(&Request) -> Option<Reply> + Send + 'static) {
        lock(&self.scripts).asides = Some(Box::new(script));
    }

    /// Decides the usage reported for each request. By default it is a token per four bytes, none cached.
    pub fn meter(&self, meter: impl FnMut(&Request) -> Usage + Send + 'static) {
        lock(&self.scripts).meter = Some(Box::new(meter));
    }

    /// Every request so far, titles and summaries included.
    pub fn all_requests(&self) -> Vec<Arc<Request>> {
        lock(&self.record).requests.clone()
    }

    /// The requests of one kind so far, from all sessions.
    pub fn requests_of(&self, kind: Kind) -> Vec<Arc<Request>> {
        self.all_requests().into_iter().filter(|request| request.kind == kind).collect()
    }

    /// The steps of all sessions' turns so far.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.requests_of(Kind::Turn)
    }

    /// Hands over every request so far and forgets them, which keeps a long run's memory flat.
    pub fn take_requests(&self) -> Vec<Arc<Request>> {
        std::mem::take(&mut lock(&self.record).requests)
    }

    /// Waits until at least `count` steps have arrived, and returns all of them.
    #[track_caller]
    pub fn wait_for_requests(&self, count: usize) -> Vec<Arc<Request>> {
        wait_for(&format!("{count} requests"), || Some(self.requests()).filter(|seen| seen.len() >= count))
    }

    /// The first request of any kind, past or future, that matches.
    #[track_caller]
    pub fn wait_for_request(&self, matches: impl Fn(&Request) -> bool) -> Arc<Request> {
        wait_for("a matching request", || self.all_requests().into_iter().find(|request| matches(request)))
    }

    /// Permits any number of rewrites in every session. All other rules still hold.
    pub fn allow_rewrites(&self) {
        lock(&self.record).rules.any_rewrites = true;
    }

    /// The rules broken so far. Whatever is taken here no longer fails the test.
    pub fn take_violations(&self) -> Vec<String> {
        lock(&self.record).rules.take_violations()
    }

    pub(crate) fn enqueue(&self, session: Option<&str>, replies: impl IntoIterator<Item = Reply>) {
        let replies: Vec<_> = replies.into_iter().collect();
        lock(&self.record).queues.entry(session.map(str::to_owned)).or_default().extend(replies);
    }

    /// Records a request, and returns the reply with its frames.
    fn play(&self, request: Request, bytes: usize) -> (Reply, (String, String)) {
        let request = Arc::new(Request { home: self.home.clone(), ..request });
        let queued = lock(&self.record).receive(&request);

        let mut scripts = lock(&self.scripts);
        let reply = queued.unwrap_or_else(|| scripts.reply(&request));
        let metered = scripts.meter.as_mut().map(|meter| meter(&request));
        drop(scripts);

        let mut record = lock(&self.record);
        record.replies += 1;
        if let Some((text, _)) = &reply.reasoning {
            record.rules.note_reasoning(text);
        }
        let calls = reply.calls.iter().map(|call| {
            record.calls += 1;
            let (name, arguments) = call.on(self.version);
            (call.id.clone().unwrap_or_else(|| format!("call_{}", record.calls)), name.as_str(), arguments)
        });
        let answer = encode::Answer {
            calls: calls.collect(),
            serial: record.replies,
            model: &request.model,
            text: &reply.text,
            reasoning: reply.reasoning.as_ref(),
            usage: reply.usage.or(metered).unwrap_or(Usage::prompt(bytes as u64 / 4, 0)),
        };
        let frames = encode::stream(request.wire, &answer);
        (reply, frames)
    }
}

impl Record {
    /// Checks and keeps a request, and returns the reply that was queued for it.
    fn receive(&mut self, request: &Arc<Request>) -> Option<Reply> {
        self.rules.check(request);
        self.requests.push(request.clone());
        if request.kind != Kind::Turn {
            return None;
        }
        [Some(request.session.clone()), None].iter().find_map(|key| self.queues.get_mut(key)?.pop_front())
    }
}

impl Scripts {
    fn reply(&mut self, request: &Request) -> Reply {
        let mut aside = || self.asides.as_mut().and_then(|script| script(request));
        let (scripted, otherwise) = match request.kind {
            Kind::Title => (aside(), "Scripted title"),
            Kind::Summary => (aside(), "## Objective\n- Scripted summary"),
            Kind::KeepAlive => (aside(), "OK"),
            Kind::Turn => (self.turns.as_mut().map(|script| script(request)), "OK"),
        };
        scripted.unwrap_or_else(|| Reply::text(otherwise))
    }
}
