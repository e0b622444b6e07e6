//! One settings loader for all plugins.
//!
//! From lowest to highest: defaults, a plugin's own files, its options in the host's config, and
//! variables. Each value is checked alone, so a bad one is reported and the others still apply.

mod file;
mod options;
mod schema;
mod unknown;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use file::{JSONC, read_jsonc, read_text};
pub use options::{Options, options_schema};
pub use schema::{field_of, read_value, schema_of};

use crate::Environment;
use unknown::UnknownKeys;

/// A struct of settings. It needs `#[serde(default)]`, as does any struct inside it.
pub trait Settings: Default + Serialize + DeserializeOwned + JsonSchema {}

impl<T: Default + Serialize + DeserializeOwned + JsonSchema> Settings for T {}

/// Where a plugin's settings come from, besides its options.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Files that need not exist; later ones override earlier ones.
    pub files: Vec<PathBuf>,
    /// Pairs of a setting's key and the variable that overrides it.
    pub variables: &'static [(&'static str, &'static str)],
}

/// Where a value came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// Nobody set it.
    #[default]
    Default,
    /// One of [`Sources::files`].
    File(PathBuf),
    /// The plugin's options, in the named file of the host.
    Options(String),
    /// The named variable.
    Variable(&'static str),
}

/// Values from one source.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    /// Where they came from.
    pub source: Source,
    /// The values by key.
    pub values: Map<String, Value>,
    /// Values from a wider source, which these override.
    pub inherited: Option<Box<Self>>,
}

/// A value, key or file that was ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// Where it is.
    pub source: Source,
    /// Its key, with dots between levels; `None` for a whole file.
    pub key: Option<String>,
    /// What is wrong, and what was expected.
    pub message: String,
}

/// A setting as it applies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Effective {
    /// Its key, with dots between levels.
    pub key: String,
    /// Its value.
    pub value: Value,
    /// Where that came from.
    pub source: Source,
}

/// Merged settings, with what went wrong on the way.
#[derive(Clone, Debug, Default)]
pub struct Loaded<T> {
    /// The settings.
    pub value: T,
    /// What was ignored.
    pub problems: Vec<Problem>,
    /// How many unknown keys were ignored beyond those in `problems`.
    pub unreported_keys: usize,
    sources: BTreeMap<String, Source>,
}

impl<T: Settings> Loaded<T> {
    /// Where the value of `key` came from.
    pub fn source(&self, key: &str) -> &Source {
        self.sources.get(key).unwrap_or(&Source::Default)
    }

    /// Every setting with its value and source.
    pub fn effective(&self) -> Vec<Effective> {
        let mut all = Vec::new();
        self.list("", serde_json::to_value(&self.value).unwrap_or_default(), &mut all);
        all
    }

    fn list(&self, key: &str, value: Value, all: &mut Vec<Effective>) {
        match value {
            Value::Object(fields) if !self.sources.contains_key(key) => {
                fields.into_iter().for_each(|(name, value)| self.list(&dotted(key, &name), value, all));
            }
            value => all.push(Effective { key: key.into(), value, source: self.source(key).clone() }),
        }
    }
}

/// Merges a plugin's settings from all their sources.
pub fn load<T: Settings>(sources: &Sources, options: &Layer, env: &Environment) -> Loaded<T> {
    let schema = schema_of::<T>();
    let mut merge = Merge {
        document: Value::Object(Map::new()),
        loaded: Loaded::default(),
        unknown: UnknownKeys::default(),
    };
    for (index, path) in sources.files.iter().enumerate() {
        if sources.files[index + 1..].contains(path) {
            continue;
        }
        let source = Source::File(path.clone());
        match read_jsonc(path) {
            Ok(values) => merge.object(&source, "", &values.unwrap_or_default(), &schema),
            Err(message) => merge.loaded.problems.push(Problem { source, key: None, message }),
        }
    }
    for layer in options.inherited.as_deref().into_iter().chain([options]) {
        merge.object(&layer.source, "", &layer.values, &schema);
    }
    for &(key, name) in sources.variables {
        if let Some(text) = env.variable(name) {
            let field = key.split('.').fold(&schema, |schema, name| &schema["properties"][name]);
            merge.value(&Source::Variable(name), key, text.trim().into(), field);
        }
    }
    merge.loaded.unreported_keys = merge.unknown.finish(&mut merge.loaded.problems);
    merge.loaded
}

struct Merge<T> {
    /// Every value accepted so far.
    document: Value,
    loaded: Loaded<T>,
    unknown: UnknownKeys,
}

impl<T: Settings> Merge<T> {
    fn object(&mut self, source: &Source, parent: &str, values: &Map<String, Value>, schema: &Value) {
        for (name, value) in values.iter().filter(|(name, _)| *name != "$schema") {
            let key = dotted(parent, name);
            match (schema["properties"].get(name), value) {
                (Some(field), Value::Object(inner)) if field.get("properties").is_some() => {
                    self.object(source, &key, inner, field);
                }
                (Some(field), value) => self.value(source, &key, value.clone(), field),
                (None, _) => self.unknown.note(&mut self.loaded.problems, || Problem {
                    source: source.clone(),
                    key: Some(key),
                    message: schema::unknown_key(name, schema::keys(schema)),
                }),
            }
        }
    }

    fn value(&mut self, source: &Source, key: &str, value: Value, field: &Value) {
        let value = match (value, source) {
            // Variables are text, and so is what a host substitutes for them in its own config.
            (Value::String(text), Source::Variable(_) | Source::Options(_)) => {
                schema::read_text(&text, field)
            }
            (value, _) => schema::whole_if_possible(value),
        };
        if let Err(message) = schema::check(&value, field) {
            return self.reject(source, key.into(), message);
        }
        let mut document = self.document.clone();
        *key.split('.').fold(&mut document, |place, name| &mut place[name]) = value;
        match T::deserialize(&document) {
            Ok(settings) => {
                (self.document, self.loaded.value) = (document, settings);
                self.loaded.sources.insert(key.into(), source.clone());
            }
            Err(error) => self.reject(source, key.into(), error.to_string()),
        }
    }

    fn reject(&mut self, source: &Source, key: String, message: String) {
        self.loaded.problems.push(Problem { source: source.clone(), key: Some(key), message });
    }
}

fn dotted(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.into() } else { format!("{parent}.{name}") }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("default"),
            Self::File(path) => path.display().fmt(f),
            Self::Options(file) => f.write_str(file),
            Self::Variable(name) => f.write_str(name),
        }
    }
}

impl Serialize for Source {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) => write!(f, "{}: {key:?} is ignored: {}", self.source, self.message),
            None => write!(f, "{} is ignored: {}", self.source, self.message),
        }
    }
}
