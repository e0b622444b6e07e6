use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Api, Project, Prompt};
use crate::Version::{V1, V2};
use crate::{Reply, Request, items, lock, string, wait_for, wait_until};

/// A conversation. It stays usable when its host restarts, and its clones may go to other threads.
#[derive(Clone)]
pub struct Session {
    pub(super) project: Project,
    id: String,
    agent: Arc<Mutex<Option<String>>>,
}

impl Project {
    /// A new session with a title, so that the host makes no title request.
    pub fn session(&self) -> Session {
        self.create(json!({"title": "Scripted session"}))
    }

    /// A new session whose first prompt also causes a title request.
    pub fn untitled_session(&self) -> Session {
        self.create(json!({}))
    }

    /// An existing session, such as the one named in a [`Request`](crate::Request).
    pub fn open_session(&self, id: &str) -> Session {
        Session { project: self.clone(), id: id.into(), agent: Arc::default() }
    }

    /// The existing sessions, subagents' included.
    pub fn sessions(&self) -> Vec<Session> {
        let listed = self.data(self.api.get(self.sessions_path()));
        items(&listed).iter().map(|session| self.open_session(&string(&session["id"]))).collect()
    }

    fn create(&self, mut body: Value) -> Session {
        if self.version == V2 {
            body["location"] = json!({"directory": self.path()});
        }
        self.open_session(&string(&self.data(self.api.post(self.sessions_path(), body))["id"]))
    }
}

/// Driving the conversation.
impl Session {
    /// The host's id for it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The API path of this session, followed by `rest`.
    pub fn path(&self, rest: &str) -> String {
        format!("{}/{}{rest}", self.project.sessions_path(), self.id)
    }

    /// Sends a prompt and waits until its turn has ended, well or badly.
    #[track_caller]
    pub fn ask(&self, prompt: impl Into<Prompt>) {
        let body = self.prepare(&prompt.into());
        self.api().post(&self.path(self.project.version.pick("/message", "/prompt")), body);
        if self.project.version == V2 {
            self.wait_idle();
        }
    }

    /// Sends a prompt without waiting for its turn. An idle session has started work when this returns.
    #[track_caller]
    pub fn send(&self, prompt: impl Into<Prompt>) {
        let (events, was_busy) = (self.project.events.after_now(), self.is_busy());
        self.submit(prompt);
        if self.project.version == V1 && !was_busy {
            events.wait_for(|event| {
                event.data["sessionID"] == self.id()
                    && matches!(event.kind.as_str(), "session.status" | "session.error")
            });
        }
    }

    /// Sends a prompt and waits for nothing, not even for V1 to have looked at it.
    #[track_caller]
    pub fn submit(&self, prompt: impl Into<Prompt>) {
        let body = self.prepare(&prompt.into());
        self.api().post(&self.path(self.project.version.pick("/prompt_async", "/prompt")), body);
    }

    /// Whether a turn is running.
    pub fn is_busy(&self) -> bool {
        let active = self.api().get(self.project.version.pick("/session/status", "/api/session/active"));
        self.project.data(active).get(self.id()).is_some_and(|status| status["type"] != "idle")
    }

    /// Waits until no turn is running. V1 is idle for a moment between held messages, so wait for their
    /// requests first.
    #[track_caller]
    pub fn wait_idle(&self) {
        match self.project.version {
            V1 => wait_until("the session to be idle", || !self.is_busy()),
            V2 => drop(self.api().post(&format!("/api/experimental/session/{}/wait", self.id), Value::Null)),
        }
    }

    /// Runs a slash command. If it is a prompt, follow it with [`wait_idle`](Self::wait_idle).
    #[track_caller]
    pub fn command(&self, name: &str, arguments: &str) {
        let (v1, v2) =
            (json!({"command": name, "arguments": arguments}), json!({"name": name, "text": arguments}));
        self.api().post(&self.path("/command"), self.project.version.pick(v1, v2));
    }

    /// Waits until Frugal's `/queue status` lists a message with this text, and returns that status.
    #[track_caller]
    pub fn wait_until_held(&self, text: &str) -> String {
        wait_for("the message to be held", || {
            let events = self.project.events.after_now();
            self.command("queue", "status");
            Some(events.wait_for_notice("Mode:").text).filter(|status| status.contains(text))
        })
    }

    /// Interrupts the running turn, as Esc does.
    pub fn abort(&self) {
        self.api().post(&self.path(self.project.version.pick("/abort", "/interrupt")), Value::Null);
    }

    /// Compacts the history and waits for the summary.
    pub fn compact(&self) {
        match self.project.version {
            V1 => {
                self.api().post(&self.path("/summarize"), self.project.model_ref(&self.project.models[0].id))
            }
            V2 => self.api().post(&self.path("/compact"), json!({})),
        };
        self.wait_idle();
    }

    /// A new session with a copy of the whole history.
    pub fn fork(&self) -> Self {
        self.fork_with(json!({}))
    }

    /// A new session with a copy of the history before the prompt with this index.
    pub fn fork_before(&self, prompt: usize) -> Self {
        self.fork_with(json!({self.project.version.pick("messageID", "before"): self.prompt_ids()[prompt]}))
    }

    /// Undoes the last turn.
    pub fn undo(&self) {
        self.undo_from(self.prompt_ids().len().checked_sub(1).expect("there is no turn to undo"));
    }

    /// Undoes the prompt with this index and everything after it.
    pub fn undo_from(&self, prompt: usize) {
        let path = self.path(self.project.version.pick("/revert", "/revert/stage"));
        self.api().post(&path, json!({"messageID": self.prompt_ids()[prompt]}));
        self.start_afresh();
    }

    /// Takes back an undo.
    pub fn redo(&self) {
        match self.project.version {
            V1 => self.api().post(&self.path("/unrevert"), Value::Null),
            V2 => self.api().delete(&self.path("/revert")),
        };
        let mut record = lock(&self.project.provider.record);
        let history = record.rules.session(&self.id);
        history.fresh_starts = history.fresh_starts.saturating_sub(1);
    }

    /// Deletes the session.
    pub fn delete(&self) {
        self.api().delete(&self.path(""));
    }

    pub(super) fn api(&self) -> &Api {
        &self.project.api
    }

    fn fork_with(&self, body: Value) -> Self {
        self.project
            .open_session(&string(&self.project.data(self.api().post(&self.path("/fork"), body))["id"]))
    }

    /// Applies the prompt's agent and model, and returns the body to post.
    fn prepare(&self, prompt: &Prompt) -> Value {
        if std::mem::replace(&mut *lock(&self.agent), prompt.agent.clone()) != prompt.agent {
            self.start_afresh();
        }
        let agent = prompt.agent.as_ref().map(|agent| ("agent", json!(agent)));
        let model = prompt.model.as_ref().map(|id| ("model", self.project.model_ref(id)));
        let mut body = self.project.version.pick(json!({"parts": prompt.v1_parts()}), prompt.v2_body());
        for (key, choice) in agent.into_iter().chain(model) {
            match self.project.version {
                V1 => body[key] = choice,
                V2 => drop(self.api().post(&self.path(&format!("/{key}")), json!({key: choice}))),
            }
        }
        body
    }
}

/// The provider's side of the conversation.
impl Session {
    /// Queues the model's replies for this session's next steps.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.project.provider.enqueue(Some(&self.id), replies);
    }

    /// The steps that the provider has received from this session; no titles or summaries.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.project.provider.requests().into_iter().filter(|request| request.session == self.id).collect()
    }

    /// The latest of [`requests`](Self::requests).
    #[track_caller]
    pub fn last_request(&self) -> Arc<Request> {
        self.requests().pop().expect("the session has made no request")
    }

    /// Waits until there are at least `count` [`requests`](Self::requests), and returns all of them.
    #[track_caller]
    pub fn wait_for_requests(&self, count: usize) -> Vec<Arc<Request>> {
        wait_for(&format!("{count} requests"), || Some(self.requests()).filter(|seen| seen.len() >= count))
    }

    /// Declares `count` more requests that change earlier messages. By the end the total must be exact.
    pub fn expect_rewrites(&self, count: usize) {
        lock(&self.project.provider.record).rules.session(&self.id).expected_rewrites += count;
    }

    /// Permits any number of rewrites in this session.
    pub fn allow_rewrites(&self) {
        lock(&self.project.provider.record).rules.session(&self.id).any_rewrites = true;
    }

    /// How many requests so far changed earlier messages.
    pub fn rewrites(&self) -> usize {
        lock(&self.project.provider.record).rules.session(&self.id).rewrites.len()
    }

    /// Excuses the next request that does not extend the one before, even in its system text or tools.
    /// For changes that the rig cannot see, such as an undo in the TUI or a restart with other options.
    pub fn start_afresh(&self) {
        lock(&self.project.provider.record).rules.session(&self.id).fresh_starts += 1;
    }
}
