//! The Headroom proxy as a [`Shortener`], asked from other threads so that no hook waits for it.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

use headroom_proxy::{Error, Proxy};
use host_adapter::{Answer, Context, SessionId, Ticket, ToolOutput, Waker};
use lru::LruCache;

use super::proxy_call::{ProxyCall, ProxyTask};
use crate::{Frame, Hash, Output, Shortened, Shortener, is_excerpt, is_short_form};

/// An answer is needed only until its form is stored.
const MOST_ANSWERS: NonZeroUsize = NonZeroUsize::new(1024).expect("not zero");

struct Job {
    hash: Hash,
    tool: String,
    text: String,
    frame: Frame,
}

enum Reply {
    Shortened(Hash, Option<String>),
    Failed(Vec<Hash>, Error),
    ProxyCall(ProxyCall, Result<Option<String>, Error>),
}

/// What has come back since the last look.
#[derive(Default)]
pub(super) struct Arrivals {
    pub failure: Option<Error>,
    pub answered_calls: Vec<(ProxyCall, Result<Option<String>, Error>)>,
}

pub(super) struct Remote {
    proxy: Arc<Proxy>,
    waker: Waker,
    jobs: Sender<Job>,
    replies: (Sender<Reply>, Receiver<Reply>),
    asked: HashSet<Hash>,
    answers: LruCache<Hash, Option<String>>,
    /// After a failure nothing is asked until the next prompt, so that a slow proxy delays one step only.
    pub is_resting: bool,
}

impl Remote {
    pub fn start(proxy: Proxy, waker: Waker) -> Self {
        let (proxy, (jobs, queue), replies) = (Arc::new(proxy), channel(), channel());
        let worker = (Arc::clone(&proxy), replies.0.clone(), waker.clone());
        thread::spawn(move || work(&worker.0, &queue, &worker.1, &worker.2));
        let answers = LruCache::sparse(MOST_ANSWERS);
        Self { proxy, waker, jobs, replies, asked: HashSet::new(), answers, is_resting: false }
    }

    pub fn is_busy(&self) -> bool {
        !self.asked.is_empty() && !self.is_resting
    }

    /// Serves a tool call apart from the queue, which may be long.
    pub fn start_call(
        &self,
        cx: &mut Context,
        session: &SessionId,
        task: ProxyTask,
        ticket: Option<Ticket<ToolOutput>>,
    ) -> Answer<ToolOutput> {
        let ticket = ticket.unwrap_or_else(|| cx.ticket());
        let call = ProxyCall { ticket, session: session.clone(), task };
        let (proxy, replies, waker) = (Arc::clone(&self.proxy), self.replies.0.clone(), self.waker.clone());
        thread::spawn(move || {
            let answer = match &call.task {
                ProxyTask::Retrieve(reference, ..) => proxy.retrieve(reference.as_str()),
                ProxyTask::Compress(text) => compress(&proxy, "bash", Output::plain(text)),
            };
            let _ = replies.send(Reply::ProxyCall(call, answer));
            waker.wake();
        });
        Answer::Later(ticket)
    }

    pub fn collect(&mut self) -> Arrivals {
        let mut arrivals = Arrivals::default();
        for reply in self.replies.1.try_iter() {
            match reply {
                Reply::Shortened(hash, short) => {
                    self.asked.remove(&hash);
                    self.answers.put(hash, short);
                }
                Reply::Failed(hashes, error) => {
                    self.asked.retain(|hash| !hashes.contains(hash));
                    (self.is_resting, arrivals.failure) = (true, Some(error));
                }
                Reply::ProxyCall(call, answer) => arrivals.answered_calls.push((call, answer)),
            }
        }
        arrivals
    }
}

impl Shortener for Remote {
    fn shorten(&mut self, tool: &str, output: Output, hash: Hash) -> Shortened {
        match self.answers.get(&hash) {
            Some(answer) => answer.clone().map_or(Shortened::Declined, Shortened::To),
            None if self.is_resting => Shortened::Unavailable,
            None => {
                if self.asked.insert(hash) {
                    let _ = self.jobs.send(Job {
                        hash,
                        tool: tool.into(),
                        text: output.text.into(),
                        frame: output.frame.clone(),
                    });
                }
                Shortened::Waiting
            }
        }
    }
}

/// The proxy's short form under our marker, since the proxy's own hashes expire or are missing.
fn compress(proxy: &Proxy, tool: &str, output: Output) -> Result<Option<String>, Error> {
    let text = output.text;
    if is_short_form(text) || is_excerpt(text) {
        return Ok(None);
    }
    let short = proxy.compress(tool, text)?.map(|short| format!("{}\n{short}", output.marker()));
    Ok(short.filter(|short| short.len() < text.len()))
}

fn work(proxy: &Proxy, queue: &Receiver<Job>, replies: &Sender<Reply>, waker: &Waker) {
    // Starts a proxy that is down well before the first result is due. A failure shows at that result.
    let _ = proxy.health();
    for Job { hash, tool, text, frame } in queue {
        let _ = replies.send(match compress(proxy, &tool, Output::framed(&text, &frame)) {
            Ok(short) => Reply::Shortened(hash, short),
            Err(error) => Reply::Failed(queue.try_iter().map(|job| job.hash).chain([hash]).collect(), error),
        });
        waker.wake();
    }
}
