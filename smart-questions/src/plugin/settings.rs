//! The settings, and the rule that malformed ones turn auto-selection off.

use std::path::{Component, Path, PathBuf};

use host_adapter::settings::{Problem, Source};
use host_adapter::{Environment, Loaded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DEFAULT_MANUAL_WORDS, DEFAULT_MARKERS, Detector};

const FILE_NAME: &str = "smart-question.json";

/// From this Jaro-Winkler likeness on, an unknown key is taken for a misspelt setting.
const MISSPELLING: f64 = 0.75;

/// The settings of smart-questions.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Whether recommendations are asked for and selected.
    pub enabled: bool,
    /// Milliseconds before a recommendation is selected. 0 answers at once.
    pub timeout_ms: u64,
    /// After this many automatic answers with no word from the user, the next question waits.
    pub max_consecutive: u32,
    /// The exact label endings that mean "recommended". The agent is asked to write the first.
    pub recommended_markers: Vec<String>,
    /// A single marker, used when `recommendedMarkers` is not set.
    pub recommended_marker: Option<String>,
    /// A question is left to you if it, or the option that would be chosen, has one of these. `[]` turns that off.
    pub manual_words: Vec<String>,
    /// Has no effect: single choice always needs exactly one recommendation.
    pub require_exactly_one_recommendation: bool,
    /// The panel's wording.
    pub ui_text: UiText,
    /// The path of a diagnostic log, or empty for none. A project's file may only name a path inside the project.
    pub debug_log: String,
}

/// The panel's wording.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct UiText {
    /// Stands before the recommended answer.
    pub recommendation: String,
    /// Shown once the countdown is cancelled.
    pub disabled: String,
    /// Shown when the answer could not be delivered.
    pub auto_reply_failed: String,
    /// Stands before the agent's name.
    pub agent: String,
    /// Stands before the session's id.
    pub session: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            timeout_ms: 30_000,
            max_consecutive: 10,
            recommended_markers: DEFAULT_MARKERS.map(String::from).into(),
            recommended_marker: None,
            manual_words: DEFAULT_MANUAL_WORDS.iter().copied().map(String::from).collect(),
            require_exactly_one_recommendation: true,
            ui_text: UiText::default(),
            debug_log: String::new(),
        }
    }
}

impl Default for UiText {
    fn default() -> Self {
        Self {
            recommendation: "Recommendation:".into(),
            disabled: "AUTO-SELECTION DISABLED".into(),
            auto_reply_failed: "Auto-reply failed. Please answer by hand.".into(),
            agent: "Agent:".into(),
            session: "Session:".into(),
        }
    }
}

/// What sound settings come to.
pub(super) struct Checked {
    pub detector: Detector,
    pub debug_log: Option<PathBuf>,
}

pub(super) fn first_file(env: &Environment) -> Option<PathBuf> {
    let global =
        [env.config_home(), env.home.join(".config")].map(|folder| folder.join("opencode").join(FILE_NAME));
    project_files(env).into_iter().chain(global).find(|path| path.exists())
}

/// Fails with the first thing that is malformed, and where it is.
pub(super) fn check(env: &Environment, loaded: &Loaded<Settings>) -> Result<Checked, String> {
    let fault = |key: &str, message: &str| format!("{}: {key:?}: {message}", loaded.source(key));
    if let Some(Problem { source, key, message }) =
        loaded.problems.iter().find(|it| concerns_a_setting(it, loaded))
    {
        let key = key.as_ref().map(|key| format!("{key:?}: ")).unwrap_or_default();
        return Err(format!("{source}: {key}{message}"));
    }
    if loaded.unreported_keys > 0 {
        return Err("Its settings have too many unknown keys to tell whether one is misspelt".into());
    }
    let settings = &loaded.value;
    let (key, markers) = match (&settings.recommended_marker, loaded.source("recommendedMarkers")) {
        (Some(marker), Source::Default) => ("recommendedMarker", std::slice::from_ref(marker)),
        _ => ("recommendedMarkers", settings.recommended_markers.as_slice()),
    };
    let detector = Detector::new(markers).map_err(|error| fault(key, &error.to_string()))?;
    let detector = detector.with_manual_words(&settings.manual_words);

    let debug_log = match settings.debug_log.trim() {
        "" => None,
        path => Some(
            Path::new(path).strip_prefix("~").map_or_else(|_| env.project.join(path), |it| env.home.join(it)),
        ),
    };
    let from_project =
        matches!(loaded.source("debugLog"), Source::File(file) if project_files(env).contains(file));
    if from_project && debug_log.as_ref().is_some_and(|path| !is_inside(path, &env.project)) {
        return Err(fault("debugLog", "expected a path inside the project"));
    }
    Ok(Checked { detector, debug_log })
}

fn project_files(env: &Environment) -> [PathBuf; 2] {
    [env.project.join(".opencode").join(FILE_NAME), env.project.join(FILE_NAME)]
}

/// A key that resembles none of ours, such as another program's, cannot have been meant to restrain us.
fn concerns_a_setting(problem: &Problem, loaded: &Loaded<Settings>) -> bool {
    let Some(key) = problem.key.as_ref().map(|key| key.to_lowercase()) else { return true };
    loaded
        .effective()
        .iter()
        .any(|known| strsim::jaro_winkler(&key, &known.key.to_lowercase()) >= MISSPELLING)
}

/// Whether `path`, which need not exist yet, stays in `folder` once links are followed.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let Some(existing) = path.ancestors().find(|it| it.symlink_metadata().is_ok()) else { return false };
    let descends = |rest: &Path| rest.components().all(|part| matches!(part, Component::Normal(_)));
    match (existing.canonicalize(), folder.canonicalize()) {
        (Ok(real), Ok(folder)) => real.starts_with(folder) && path.strip_prefix(existing).is_ok_and(descends),
        _ => false,
    }
}
