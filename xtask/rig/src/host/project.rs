use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Api, Events, Model};
use crate::{Provider, Version};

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
