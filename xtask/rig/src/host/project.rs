use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Api, Events, Model, Session};
use crate::{Provider, Version, items, string};

/// A project directory on a server.
#[derive(Clone)]
pub struct Project {
    pub(super) version: Version,
    pub(super) api: Api,
    pub(super) events: Events,
    pub(super) provider: Provider,
    pub(super) models: Arc<[Model]>,
}

impl Project {
    /// The directory.
    pub fn path(&self) -> &Path {
        &self.api.directory
    }

    /// The raw HTTP API.
    pub fn api(&self) -> &Api {
        &self.api
    }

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
        Session::new(self.clone(), id.into())
    }

    /// The existing sessions, subagents' included.
    pub fn sessions(&self) -> Vec<Session> {
        let listed = self.data(self.api.get(self.sessions_path()));
        items(&listed).iter().map(|session| self.open_session(&string(&session["id"]))).collect()
    }

    fn create(&self, mut body: Value) -> Session {
        if self.version == Version::V2 {
            body["location"] = json!({"directory": self.path()});
        }
        self.open_session(&string(&self.data(self.api.post(self.sessions_path(), body))["id"]))
    }

    pub(super) fn sessions_path(&self) -> &'static str {
        self.version.pick("/session", "/api/session")
    }

    /// Takes off the envelope that V2 puts around its answers.
    pub(super) fn data(&self, mut answer: Value) -> Value {
        if self.version == Version::V2 { answer["data"].take() } else { answer }
    }

    pub(super) fn model_ref(&self, id: &str) -> Value {
        let model = self.models.iter().find(|model| model.id == id).expect("the host offers no such model");
        json!({"providerID": model.provider_id(), self.version.pick("modelID", "id"): id})
    }
}
