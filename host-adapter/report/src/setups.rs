//! The sets of options that sessions are played with, and the runtimes that play them.

use host_adapter::settings::Options;
use host_adapter::{Environment, Registration, Runtime, Startup, Variant};
use serde_json::{Map, Value};

/// The places of the first two setups. The plugins' variants follow.
pub(crate) const DEFAULTS: usize = 0;
pub(crate) const YOURS: usize = 1;

pub(crate) struct Setup {
    pub name: &'static str,
    /// What it changes in the user's settings, and in which plugin's.
    pub variant: Option<(&'static str, Variant)>,
    /// An earlier setup with the same settings, which need not be played again.
    pub same_as: Option<usize>,
    options: Options,
    env: Environment,
}

impl Setup {
    /// The defaults, the user's settings, and those with each variant.
    pub fn all(plugins: &[Registration], options: &Options, env: &Environment) -> Vec<Self> {
        let blank = Environment { is_rehearsal: true, ..Environment::inside("").with_dialect(env.dialect) };
        // The figures must not depend on the folder in which they are asked for.
        let theirs = Environment { is_rehearsal: true, directory: blank.directory.clone(), ..env.clone() };
        let setup = |name, variant, options, env| Self { name, variant, same_as: None, options, env };
        let mut setups = vec![
            setup("default", None, Options::new(plugins, &Value::Null, ""), blank),
            setup("yours", None, options.clone(), theirs.clone()),
        ];
        for plugin in plugins {
            for variant in plugin.variants {
                let options = with_variant(plugins, options, plugin.name, variant);
                setups.push(setup(variant.name, Some((plugin.name, *variant)), options, theirs.clone()));
            }
        }
        let settings: Vec<_> = setups.iter().map(|setup| setup.settings(plugins)).collect();
        for (place, setup) in setups.iter_mut().enumerate() {
            setup.same_as = settings[..place].iter().position(|earlier| *earlier == settings[place]);
        }
        setups
    }

    fn settings(&self, plugins: &[Registration]) -> Vec<Option<Vec<Value>>> {
        let of = |plugin: &Registration| {
            let settings = (plugin.settings)(&self.env, self.options.of(plugin)?).settings;
            Some(settings.into_iter().map(|setting| setting.value).collect())
        };
        plugins.iter().map(of).collect()
    }

    pub fn start(&self, plugins: &[Registration]) -> Runtime {
        Runtime::start(plugins, &self.options, &self.env, Startup::default())
    }
}

fn with_variant(plugins: &[Registration], options: &Options, owner: &str, variant: &Variant) -> Options {
    let mut all = Map::new();
    for plugin in plugins {
        let mut values = options.of(plugin).map(|layer| layer.values.clone());
        if plugin.name == owner {
            let value = serde_json::from_str(variant.value).unwrap_or_default();
            values.get_or_insert_default().insert(variant.key.into(), value);
        }
        all.insert(plugin.name.into(), values.map_or(Value::Bool(false), Value::Object));
    }
    Options::new(plugins, &all.into(), "")
}
