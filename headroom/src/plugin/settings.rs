//! The options that users write, and what they come to.

use std::{path::PathBuf, time::Duration};

use headroom_proxy::{Proxy, ProxyUrl};
use host_adapter::{Environment, Loaded, settings::Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Config, CurrentTurn, Limits, OldEdits, OldReasoning, PathPatterns, Policy, ProjectIdentity, Schedule,
};

pub(super) const VARIABLES: &[(&str, &str)] = &[
    ("minChars", "HEADROOM_MIN_CHARS"),
    ("rangesDir", "HEADROOM_RANGES_DIR"),
    ("ccrDir", "HEADROOM_CCR_DIR"),
    ("proxyUrl", "HEADROOM_PROXY_URL"),
    ("autostart", "HEADROOM_AUTOSTART"),
    ("timeoutMs", "HEADROOM_TIMEOUT_MS"),
];
/// Time for a proxy to shorten a large result, and the longest that a request is held up.
const DEFAULT_TIMEOUT_MS: u32 = 10_000;

/// The options of headroom.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The smallest result to shorten, in characters. Unset, it is 800, and any size for old edits and repeated reads.
    #[schemars(range(min = 1))]
    pub min_chars: Option<usize>,
    /// More tools whose results stay whole. A trailing `*` stands for the rest of a name.
    pub protect_tools: Vec<String>,
    /// More files whose reads and changes stay whole, as globs such as `docs/*.md`.
    #[schemars(with = "Vec<String>")]
    pub protect_paths: PathPatterns,
    /// When old results are rewritten.
    pub schedule: Schedule,
    /// What may happen to results of the running turn.
    pub current_turn: CurrentTurn,
    /// How many of the running turn's newest results are never shortened.
    pub keep_recent: usize,
    /// How long the provider keeps an unused prompt cache, in milliseconds. Unset, it is the model's own.
    #[schemars(range(min = 1))]
    pub cache_ttl_ms: Option<u32>,
    /// What happens to old calls that wrote, edited or patched files.
    pub old_edits: OldEdits,
    /// What happens to the reasoning of finished turns.
    pub old_reasoning: OldReasoning,
    /// Describe the host's built-in tools in fewer words.
    pub short_descriptions: bool,
    /// Send new results with sparse line numbers, a shared folder once and no colour codes.
    pub lean_results: bool,
    /// Send a pointer in place of a new result that is identical to one still sent whole.
    pub point_to_repeats: bool,
    /// Keep the host's plan-mode reminders on the prompts that they were first sent with.
    pub keep_reminders: bool,
    /// The most that stored originals may take, in MiB.
    #[schemars(range(min = 1))]
    pub store_max_mib: u32,
    /// How many days an unused original is kept.
    #[schemars(range(min = 1))]
    pub store_max_days: u32,
    /// The folder for folds. Unset, it is `opencode/storage/plugin/acp-headroom` in the data folder.
    pub ranges_dir: Option<PathBuf>,
    /// The folder of originals that acp-headroom-opencode wrote.
    pub ccr_dir: PathBuf,
    /// What makes short forms. Unset, it is the proxy if `proxyUrl` is set.
    pub backend: Option<Backend>,
    /// The Headroom proxy. Only `HEADROOM_PROXY_URL` may name one on another machine.
    #[schemars(with = "Option<String>")]
    pub proxy_url: Option<Address>,
    /// Start a loopback proxy that is down.
    pub autostart: bool,
    /// How long a request waits for the proxy, in milliseconds.
    #[schemars(range(min = 1))]
    pub timeout_ms: u32,
}

/// What makes short forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// The built-in compressor.
    Builtin,
    /// The Headroom proxy.
    Proxy,
}

/// A proxy's URL, which is shown without its password.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Address(ProxyUrl);

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.0.to_string()
    }
}

impl TryFrom<String> for Address {
    type Error = headroom_proxy::InvalidUrl;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

impl Default for Settings {
    fn default() -> Self {
        let (policy, limits) = (Policy::default(), Limits::default());
        Self {
            min_chars: policy.min_chars,
            protect_tools: policy.protected_tools,
            protect_paths: policy.protected_paths,
            schedule: policy.schedule,
            current_turn: policy.current_turn,
            keep_recent: policy.keep_recent,
            cache_ttl_ms: None,
            old_edits: policy.old_edits,
            old_reasoning: policy.old_reasoning,
            short_descriptions: true,
            lean_results: policy.lean_results,
            point_to_repeats: policy.point_to_repeats,
            keep_reminders: policy.keep_reminders,
            store_max_mib: (limits.bytes >> 20) as u32,
            store_max_days: (limits.unused.as_secs() / DAY.as_secs()) as u32,
            ranges_dir: None,
            ccr_dir: "~/.acp-headroom/ccr".into(),
            backend: None,
            proxy_url: None,
            autostart: true,
            timeout_ms: DEFAULT_TIMEOUT_MS,
        }
    }
}

const DAY: Duration = Duration::from_hours(24);

impl Settings {
    pub(super) fn url(&self) -> ProxyUrl {
        self.proxy_url.clone().map(|address| address.0).unwrap_or_default()
    }

    pub(super) fn config(&self, env: &Environment) -> Config {
        let resolve = |path: &PathBuf| match path.strip_prefix("~") {
            Ok(rest) => env.home.join(rest),
            Err(_) => env.directory.join(path),
        };
        let default_folds = || env.data_home().join("opencode/storage/plugin/acp-headroom");
        // The host and the shell may reach one project through different links.
        let project = env.project.canonicalize().unwrap_or_else(|_| env.project.clone());
        Config {
            project: project.to_string_lossy().into(),
            identity: Some(ProjectIdentity::of(&project)),
            host: None,
            directory: Some(env.directory.clone()),
            store_dir: env.data_dir().join("headroom"),
            folds_dir: self.ranges_dir.as_ref().map_or_else(default_folds, resolve),
            legacy_dir: Some(resolve(&self.ccr_dir)),
            limits: Limits { bytes: u64::from(self.store_max_mib) << 20, unused: DAY * self.store_max_days },
            dialect: env.dialect,
            policy: Policy {
                min_chars: self.min_chars,
                protected_tools: self.protect_tools.clone(),
                protected_paths: self.protect_paths.clone(),
                schedule: self.schedule,
                current_turn: self.current_turn,
                keep_recent: self.keep_recent,
                cache_lifetime: self.cache_ttl_ms.map(|millis| Duration::from_millis(millis.into())),
                old_edits: self.old_edits,
                old_reasoning: self.old_reasoning,
                lean_results: self.lean_results,
                point_to_repeats: self.point_to_repeats,
                keep_reminders: self.keep_reminders,
            },
        }
    }
}

/// The proxy that the settings choose, if any, or why it must not be used.
pub(super) fn proxy(settings: &Loaded<Settings>, env: &Environment) -> Result<Option<Proxy>, String> {
    let Settings { backend, proxy_url, timeout_ms, .. } = &settings.value;
    let is_from_variable = matches!(settings.source("proxyUrl"), Source::Variable(_));
    if !is_from_variable && !backend.map_or(proxy_url.is_some(), |backend| backend == Backend::Proxy) {
        return Ok(None);
    }
    let url = settings.value.url();
    // Options can come with a cloned repository, and the proxy is sent every tool output.
    if !is_from_variable && !url.is_loopback() {
        return Err(format!(
            "\"proxyUrl\" is ignored: only HEADROOM_PROXY_URL may name another machine ({url})"
        ));
    }
    let proxy = Proxy::new(url, Duration::from_millis((*timeout_ms).into()));
    match env.variable("HEADROOM_PROXY_TOKEN") {
        Some(token) => {
            proxy.with_token(token).map(Some).map_err(|error| format!("HEADROOM_PROXY_TOKEN: {error}"))
        }
        None => Ok(Some(proxy)),
    }
}
