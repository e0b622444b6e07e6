use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::unknown::UnknownKeys;
use super::{Layer, Problem, Source, schema};
use crate::Registration;

const NOTIFY_COMMAND: &str = "notifyCommand";

/// A bundle's options, divided among its plugins.
///
/// Each plugin is on unless its key is `false`. A bundle of one also takes that plugin's options at the top level.
#[derive(Clone, Debug)]
pub struct Options {
    enabled: BTreeMap<&'static str, Layer>,
    /// Whether `notify_command` was given, if only as an empty list.
    has_notify_command: bool,
    /// The program that is run for each [`Alert`](crate::Alert), and its arguments. Empty if there is none.
    pub notify_command: Vec<String>,
    /// What was ignored at the top level.
    pub problems: Vec<Problem>,
}

impl Options {
    /// Divides `options`, which were written in the file named `file`.
    pub fn new(plugins: &[Registration], options: &Value, file: &str) -> Self {
        let source = Source::Options(file.into());
        let empty = Layer { source: source.clone(), ..Layer::default() };
        let mut enabled: BTreeMap<_, _> = plugins.iter().map(|plugin| (plugin.name, empty.clone())).collect();
        let (mut problems, mut unknown) = (Vec::new(), UnknownKeys::default());
        let mut notify_command = Vec::new();
        let problem =
            |key: Option<&String>, message| Problem { source: source.clone(), key: key.cloned(), message };
        if !options.is_object() && !options.is_null() {
            problems.push(problem(None, schema::mismatch("the plugin's options to be an object", options)));
        }
        for (key, value) in options.as_object().into_iter().flatten().filter(|(key, _)| *key != "$schema") {
            let named = plugins.iter().any(|plugin| plugin.name == key);
            match (value, plugins) {
                _ if key == NOTIFY_COMMAND => match read_command(value) {
                    Ok(command) => notify_command = command,
                    Err(message) => problems.push(problem(Some(key), message)),
                },
                (Value::Bool(false), _) if named => drop(enabled.remove(key.as_str())),
                (Value::Bool(true) | Value::Null, _) if named => {}
                (Value::Object(values), _) if named => {
                    enabled
                        .get_mut(key.as_str())
                        .into_iter()
                        .for_each(|layer| layer.values.extend(values.clone()));
                }
                (_, [only]) if !named || (only.schema)()["properties"].get(key).is_some() => {
                    // The plugin's own section wins over the top level, whichever comes first.
                    if let Some(layer) = enabled.get_mut(only.name) {
                        layer.values.entry(key).or_insert_with(|| value.clone());
                    }
                }
                _ if named => problems
                    .push(problem(Some(key), schema::mismatch("an object of options, or false", value))),
                _ => unknown.note(&mut problems, || problem(Some(key), misplaced(key, plugins))),
            }
        }
        unknown.finish(&mut problems);
        let has_notify_command = options.get(NOTIFY_COMMAND).is_some();
        Self { enabled, has_notify_command, notify_command, problems }
    }

    /// Takes each [safeguard](crate::Definition::SAFEGUARDS) that these lack, and `notifyCommand`, from the user's
    /// options for all projects.
    #[must_use]
    pub fn with_safeguards_of(mut self, global: &Self, plugins: &[Registration]) -> Self {
        if !self.has_notify_command {
            self.notify_command.clone_from(&global.notify_command);
        }
        for plugin in plugins {
            if let (Some(own), Some(wider)) = (self.enabled.get_mut(plugin.name), global.of(plugin)) {
                let mut inherited = wider.clone();
                inherited
                    .values
                    .retain(|key, _| plugin.safeguards.contains(&&**key) && !own.values.contains_key(key));
                own.inherited = Some(inherited.into());
            }
        }
        self
    }

    /// A plugin's options, or `None` if it is switched off.
    pub fn of(&self, plugin: &Registration) -> Option<&Layer> {
        self.enabled.get(plugin.name)
    }
}

fn read_command(value: &Value) -> Result<Vec<String>, String> {
    let command = Option::<Vec<String>>::deserialize(value).map(Option::unwrap_or_default);
    match command {
        Ok(command) if command.first().is_none_or(|program| !program.trim().is_empty()) => Ok(command),
        _ => Err(schema::mismatch(
            r#"a list of a program and its arguments, such as ["tell-me", "--loud"]"#,
            value,
        )),
    }
}

fn misplaced(key: &str, plugins: &[Registration]) -> String {
    match plugins.iter().find(|plugin| (plugin.schema)()["properties"].get(key).is_some()) {
        Some(owner) => format!("it belongs inside {:?}", owner.name),
        None => schema::unknown_key(
            key,
            plugins.iter().map(|plugin| plugin.name).chain([NOTIFY_COMMAND]).collect(),
        ),
    }
}

/// The JSON Schema of a bundle's options.
pub fn options_schema(plugins: &[Registration]) -> Value {
    let notify_command = json!({
        "description": "A program and its arguments. It is run with a line of JSON on its input when you are needed.",
        "type": "array",
        "items": { "type": "string" },
    });
    let mut properties = Map::from_iter([
        ("$schema".into(), json!({ "type": "string" })),
        (NOTIFY_COMMAND.into(), notify_command),
    ]);
    for plugin in plugins {
        let mut own = (plugin.schema)();
        own["additionalProperties"] = false.into();
        if let ([_], Some(top_level)) = (plugins, own["properties"].as_object()) {
            properties.extend(top_level.clone());
        }
        let description = format!("{} {}. `false` switches it off.", plugin.name, plugin.summary);
        properties.insert(
            plugin.name.into(),
            json!({ "description": description, "anyOf": [{ "type": "boolean" }, own] }),
        );
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
    })
}
