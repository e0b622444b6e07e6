use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::Host;
use crate::{Version, Wire};

/// A model that the scripted provider offers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Model {
    pub(super) id: String,
    pub(super) wire: Wire,
    record: Value,
}

impl Model {
    /// A model on the OpenAI chat format that takes images, with a window of 400,000 tokens and no prices.
    pub fn new(id: &str) -> Self {
        let record = json!({"limit": {"context": 400_000, "output": 8000}, "attachment": true,
            "modalities": {"input": ["text", "image"], "output": ["text"]}});
        Self { id: id.into(), wire: Wire::Chat, record }
    }

    /// Sets the wire format.
    pub fn wire(self, wire: Wire) -> Self {
        Self { wire, ..self }
    }

    /// The provider that offers it. An id such as `anthropic/claude` is reached through OpenRouter's client.
    pub(super) fn provider_id(&self) -> &'static str {
        if self.id.contains('/') { "mock-openrouter" } else { self.wire.provider_id() }
    }

    /// Sets the prices, in dollars per million tokens.
    pub fn prices(self, input: f64, output: f64, cache_read: f64, cache_write: f64) -> Self {
        self.with(json!({"cost": {"input": input, "output": output, "cache_read": cache_read, "cache_write": cache_write}}))
    }

    /// Sets the context window, in tokens.
    pub fn context(self, tokens: u64) -> Self {
        self.with(json!({"limit": {"context": tokens}}))
    }

    /// Merges fields into the model's record in `opencode.json`.
    pub fn with(mut self, fields: Value) -> Self {
        merge(&mut self.record, fields);
        self
    }
}

/// Describes a [`Host`].
#[derive(Clone)]
#[must_use]
pub struct Builder {
    pub(super) version: Version,
    pub(super) plugins: Vec<Value>,
    pub(super) models: Vec<Model>,
    pub(super) env: BTreeMap<OsString, OsString>,
    pub(super) files: Vec<(String, Vec<u8>)>,
    config: Value,
}

impl Builder {
    pub(super) fn new(version: Version) -> Self {
        let (plugins, models, env, files) = Default::default();
        Self { version, plugins, models, env, files, config: json!({}) }
    }

    /// Loads a plugin folder, such as a [`Bundle`](crate::Bundle), with these options. Plugins load in
    /// the order given.
    pub fn plugin(self, folder: impl AsRef<Path>, options: Value) -> Self {
        let folder = std::path::absolute(folder).expect("locate the plugin");
        self.plugin_entry(json!([format!("file://{}", folder.display()), options]))
    }

    /// Adds an entry to the `plugin` list as it is.
    pub fn plugin_entry(mut self, entry: Value) -> Self {
        self.plugins.push(entry);
        self
    }

    /// Loads a server plugin from source text, whose default export is `{id, server, setup}`.
    pub fn plugin_source(self, name: &str, source: &str) -> Self {
        let manifest = json!({"name": name, "type": "module", "exports": {"./server": "./server.js"}});
        self.file(&format!("~/plugins/{name}/package.json"), manifest.to_string())
            .file(&format!("~/plugins/{name}/server.js"), source)
            .plugin_entry(json!(format!("../plugins/{name}")))
    }

    /// Offers a model. The first is the default; with none there is one named `m`.
    pub fn model(mut self, model: Model) -> Self {
        self.models.push(model);
        self
    }

    /// Offers the model `m` on this wire format.
    pub fn wire(self, wire: Wire) -> Self {
        self.model(Model::new("m").wire(wire))
    }

    /// Merges fields into the project's `opencode.json`.
    pub fn config(mut self, fields: Value) -> Self {
        merge(&mut self.config, fields);
        self
    }

    /// Sets an environment variable. Of the test's own environment the host sees only `PATH` and
    /// `BUN_JSC_*`.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.into(), value.as_ref().into());
        self
    }

    /// Puts ripgrep on the host's `PATH`. Without it the grep and glob tools would try to download one.
    pub fn with_search(self) -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain([crate::version::ripgrep_folder()]);
        self.env("PATH", std::env::join_paths(folders).expect("a usable PATH"))
    }

    /// Makes each of the engine's syncs take 2.5 s, and then for as long as the file `~/disk-stalled` exists.
    pub fn with_slow_disk(self) -> Self {
        self.preloading("slow_sync")
    }

    /// Once the file `~/tear-write` exists, stops the engine and the host in the middle of a write to a database.
    /// The file `~/write-torn` then appears.
    pub fn with_torn_write(self) -> Self {
        self.preloading("torn_write")
    }

    fn preloading(self, name: &str) -> Self {
        let folder = std::env::current_exe().expect("the test's own path").with_file_name("");
        let (draft, library) = (
            folder.join(format!("{name}.{}.{:?}", std::process::id(), std::thread::current().id())),
            folder.join(format!("{name}.so")),
        );
        let source = format!("{}/src/host/{name}.c", env!("CARGO_MANIFEST_DIR"));
        crate::process::succeed(Command::new("cc").args(["-shared", "-fPIC", &source, "-o"]).arg(&draft));
        std::fs::rename(draft, &library).expect("put the library in place");
        self.env("LD_PRELOAD", library)
    }

    /// Writes a file first. The path is relative to the project, or to the home if it starts with `~/`.
    pub fn file(mut self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.files.push((path.into(), content.as_ref().into()));
        self
    }

    /// Prepares the home and the provider but starts no server: enough for [`Host::run`] and a
    /// standalone TUI.
    pub fn build(mut self) -> Host {
        if self.models.is_empty() {
            self.models.push(Model::new("m"));
        }
        Host::new(self)
    }

    /// Prepares the home and starts the server.
    pub fn start(self) -> Host {
        let host = self.build();
        host.start();
        host
    }

    pub(super) fn opencode_json(&self, provider_url: &str) -> Value {
        let mut providers = serde_json::Map::new();
        for model in &self.models {
            let npm = match model.wire {
                Wire::Chat if model.id.contains('/') => "@openrouter/ai-sdk-provider",
                Wire::Chat => "@ai-sdk/openai-compatible",
                Wire::Responses => "@ai-sdk/openai",
                Wire::Anthropic => "@ai-sdk/anthropic",
                Wire::Gemini => "@ai-sdk/google",
            };
            let provider = json!({"npm": npm, "options": {"baseURL": provider_url, "apiKey": "unused"},
                "models": {&model.id: model.record}});
            merge(providers.entry(model.provider_id()).or_insert(Value::Null), provider);
        }
        let default = format!("{}/{}", self.models[0].provider_id(), self.models[0].id);
        let mut config = json!({"enabled_providers": providers.keys().collect::<Vec<_>>(), "provider": providers,
            "model": default, "small_model": default, "share": "disabled", "plugin": self.plugins});
        if self.version == Version::V1 {
            // Scripts repeat themselves, and V1 would stop to ask about the third identical call.
            config["permission"] = json!({"doom_loop": "allow"});
        }
        merge(&mut config, self.config.clone());
        config
    }
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, over) => *base = over,
    }
}
