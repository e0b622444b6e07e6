//! An option's name as the user types it.

use anyhow::{Result, anyhow, bail};
use host_adapter::Registration;
use host_adapter::settings::{field_of, options_schema};
use serde_json::Value;

use crate::Bundle;

pub(super) struct Key<'a> {
    /// The names from the top of the options down to it.
    pub path: Vec<&'a str>,
    /// The plugin that it sets, or switches as a whole.
    pub plugin: Option<&'a Registration>,
    pub schema: Value,
}

impl<'a> Key<'a> {
    /// The plugin's name may be left out where only one plugin has such an option.
    pub fn parse(bundle: &'a Bundle, typed: &'a str) -> Result<Self> {
        let names: Vec<_> = typed.split('.').collect();
        let unknown = |cause: String| anyhow!("{typed:?}: {cause}");
        let within = |plugin: &'a Registration, names: &[&'a str]| {
            let schema = field_of(&(plugin.schema)(), names).map_err(unknown)?.clone();
            Ok(Self { path: [&[plugin.name], names].concat(), plugin: Some(plugin), schema })
        };
        if let Some(plugin) = bundle.plugin_named(names[0]) {
            return within(plugin, &names[1..]);
        }
        let has_it = |plugin: &&Registration| field_of(&(plugin.schema)(), &names[..1]).is_ok();
        match bundle.plugins.iter().filter(has_it).collect::<Vec<_>>()[..] {
            [] => {
                let schema = field_of(&options_schema(&bundle.plugins), &names).map_err(unknown)?.clone();
                Ok(Self { path: names, plugin: None, schema })
            }
            [plugin] => within(plugin, &names),
            ref owners => {
                let keys: Vec<_> = owners.iter().map(|plugin| format!("{}.{typed}", plugin.name)).collect();
                bail!("{typed:?} could be {}", keys.join(" or "))
            }
        }
    }

    /// Whether it is a plugin's name alone, which takes `true` or `false`.
    pub fn is_switch(&self) -> bool {
        self.plugin.is_some() && self.path.len() == 1
    }

    /// Whether a project with options of its own inherits it. The only key without a plugin is `notifyCommand`.
    pub fn is_safeguard(&self) -> bool {
        self.plugin.is_none_or(|plugin| plugin.safeguards.contains(&&*self.setting()))
    }

    /// Its value in `options`.
    pub fn value_in<'v>(&self, options: &'v Value) -> Option<&'v Value> {
        self.path.iter().try_fold(options, |value, name| value.get(name))
    }

    /// Its name among its plugin's settings.
    pub fn setting(&self) -> String {
        self.path[1..].join(".")
    }
}

impl std::fmt::Display for Key<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.path.join("."))
    }
}
