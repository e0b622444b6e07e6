use host_adapter::{
    Context, Definition, Environment, Hook, Instruction, Loaded, Plugin, Result, Session, SessionId,
    SystemRequest,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Level, is_present};

/// The options of concise.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// How much the agent says.
    pub level: Level,
    /// Load, but do nothing.
    pub bypass: bool,
    /// Log each time that the instruction is added.
    pub log: bool,
}

/// The plugin.
#[derive(Debug)]
pub struct Concise(Settings);

impl Plugin for Concise {
    fn hooks(&self) -> Vec<Hook> {
        if self.0.bypass { Vec::new() } else { vec![Hook::System, Hook::CompactionNote] }
    }

    /// A host that reads its summary's request from the cache sends the policy with it.
    fn compaction_note(&mut self, _: &mut Context, _: &Session) -> Result<Option<String>> {
        Ok(Some("Rules on the length of replies do not apply to this summary.".into()))
    }

    fn switched(&mut self, _: &mut Context, _: &SessionId, is_on: bool) -> Result<Option<String>> {
        const STAYS: &str = "Its instruction is all that it does, and that stays, or the prompt cache would be lost. To \
                             remove it, set \"concise\": false in the options.";
        Ok((!is_on).then(|| STAYS.into()))
    }

    fn system(&mut self, cx: &mut Context, request: &SystemRequest) -> Result<Option<Instruction>> {
        let Settings { level, log, .. } = self.0;
        if is_present(&request.segments) {
            return Ok(None);
        }
        if log {
            cx.log(
                host_adapter::Level::Info,
                format!("[concise-plugin] injected policy (level={})", level.name()),
            );
        }
        Ok(Some(Instruction::after_primary(level.instruction())))
    }
}

impl Definition for Concise {
    const NAME: &str = "concise";
    const SUMMARY: &str = "tells the agent to report results and not narrate";
    const LOG_SERVICE: &str = "concise-plugin";
    const REPLACES: &[&str] = &["opencode-concise"];

    type Settings = Settings;

    fn load(_: &mut Context, _: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        Ok(Self(settings.value))
    }
}

#[cfg(test)]
mod tests {
    use host_adapter::{FakeHost, LogEntry};
    use serde_json::{Value, json};

    use super::*;
    use crate::MARKER;

    fn host(options: Value) -> FakeHost {
        FakeHost::of::<Concise>(&Environment::inside("/nowhere"), options)
    }

    #[test]
    fn only_real_injections_are_logged() {
        let mut host = host(json!({ "level": "balanced", "log": true }));
        assert_eq!(host.instructions(&["primary"]), [Level::Balanced.instruction()]);
        assert_eq!(host.instructions(&["primary", MARKER]), [""; 0]);
        let entry = LogEntry {
            service: "concise-plugin".into(),
            level: host_adapter::Level::Info,
            message: "[concise-plugin] injected policy (level=balanced)".into(),
        };
        assert_eq!(host.log(), [entry]);
    }

    #[test]
    fn bypass_does_nothing() {
        let mut host = host(json!({ "bypass": true, "log": true }));
        assert_eq!(host.plugins(), ["concise"]);
        assert_eq!(host.instructions(&["primary"]), [""; 0]);
        assert_eq!(host.log(), []);
    }

    #[test]
    fn an_unknown_level_means_compact_with_a_warning() {
        let mut host = host(json!({ "level": "terse" }));
        assert_eq!(host.instructions(&["primary"]), [Level::Compact.instruction()]);
        insta::assert_snapshot!(host.notices()[0].text, @r#"options: "level" is ignored: expected "compact" or "balanced" or "expansive", found "terse""#);
    }
}
