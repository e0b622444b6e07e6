use std::collections::HashMap;

use host_adapter::{
    Context, Definition, Environment, Event, Hook, Instruction, Level, Loaded, Panel, Place, Plugin, Result,
    Row, SessionId, SystemRequest, Tone,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The dollars that a session may cost before the user is warned.
    #[schemars(range(min = 0))]
    limit: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { limit: 5.0 }
    }
}

pub struct Spend {
    limit: f64,
    dollars: HashMap<SessionId, f64>,
}

impl Plugin for Spend {
    fn hooks(&self) -> Vec<Hook> {
        vec![Hook::System]
    }

    fn system(&mut self, _: &mut Context, _: &SystemRequest) -> Result<Option<Instruction>> {
        // The limit and not the balance: text that changes would forfeit the prompt cache.
        Ok(Some(Instruction::at_end(format!("This session's budget is ${:.2}.", self.limit))))
    }

    fn event(&mut self, cx: &mut Context, session: &SessionId, event: &Event) -> Result<()> {
        match event {
            Event::StepEnded { usage, .. } => {
                let dollars = self.dollars.entry(session.clone()).or_default();
                *dollars += usage.cost;
                if *dollars > self.limit {
                    cx.notify_once(session.as_str(), Level::Warning, "This session is over its budget.");
                }
            }
            Event::Deleted => drop(self.dollars.remove(session)),
            _ => {}
        }
        Ok(())
    }

    fn panels(&mut self, _: &mut Context, session: &SessionId) -> Result<Vec<Panel>> {
        let left = self.limit - self.dollars.get(session).copied().unwrap_or_default();
        let tone = if left < 0.0 { Tone::Warning } else { Tone::Good };
        let row = Row::text("Dollars left", format!("{left:.2}")).toned(tone);
        Ok(vec![Panel::new("Budget", Place::Sidebar, vec![row])])
    }
}

impl Definition for Spend {
    const NAME: &str = "spend";
    const SUMMARY: &str = "shows what a session has cost, and warns at a limit";

    type Settings = Settings;

    fn load(_: &mut Context, _: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        Ok(Self { limit: settings.value.limit, dollars: HashMap::new() })
    }
}
