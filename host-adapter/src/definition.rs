use std::io::Write;
use std::path::PathBuf;

use clap::{ArgMatches, Command};
use serde::Serialize;
use serde_json::Value;

use crate::settings::{self, Effective, Layer, Problem, Settings, Sources};
use crate::{Context, Environment, Loaded, Plugin, Result, SessionId};

/// What a plugin is called, how it loads, and what it offers outside a running host.
#[allow(unused_variables, reason = "the names document the default methods")]
pub trait Definition: Plugin + Sized + 'static {
    /// The name that users type: the key of its options, and its subcommand.
    const NAME: &str;
    /// What it does, as a phrase that follows its name.
    const SUMMARY: &str;
    /// Other names for its subcommand.
    const ALIASES: &[&str] = &[];
    /// The service that its log entries name.
    const LOG_SERVICE: &str = Self::NAME;
    /// The packages whose job it takes over.
    const REPLACES: &[&str] = &[];
    /// Other packages that get in its way, each with the reason, such as "also rewrites history".
    const CONFLICTS: &[(&str, &str)] = &[];
    /// Settings that are off by default and may lower the bill. A report prices each on the user's sessions.
    const VARIANTS: &[Variant] = &[];
    /// Options that protect the user, such as a budget. A project with options of its own still inherits these.
    const SAFEGUARDS: &[&str] = &[];

    /// Its options. Every field needs a default, and their doc comments feed the JSON Schema.
    type Settings: Settings;

    /// The files and variables that it reads besides its options.
    fn sources(env: &Environment) -> Sources {
        Sources::default()
    }

    /// Starts the plugin. The settings' problems have already been reported.
    fn load(cx: &mut Context, env: &Environment, settings: Loaded<Self::Settings>) -> Result<Self>;

    /// [`Plugin::state`], as these settings make it.
    fn state_at_start(settings: &Self::Settings) -> Option<String> {
        None
    }

    /// Its subcommands, which appear under [`Self::NAME`].
    fn subcommands() -> Vec<Command> {
        Vec::new()
    }

    /// Runs the subcommand that `matches` holds.
    fn run(
        matches: &ArgMatches,
        env: &Environment,
        settings: Loaded<Self::Settings>,
        out: &mut dyn Write,
    ) -> Result<()> {
        Ok(())
    }

    /// What a health check should say about it. Changes nothing.
    fn checks(env: &Environment, settings: &Loaded<Self::Settings>) -> Vec<Check> {
        Vec::new()
    }

    /// The files that it has stored outside its folder in [`Environment::data_dir`]. A purge deletes them.
    fn files_elsewhere(env: &Environment, settings: &Self::Settings) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What it has saved in each session that it took part in, in any project. Changes nothing.
    fn past_savings(env: &Environment, settings: &Self::Settings) -> Result<Vec<PastSaving>> {
        Ok(Vec::new())
    }
}

/// A setting that a user could turn on.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// One word for it.
    pub name: &'static str,
    /// The option.
    pub key: &'static str,
    /// The option's value, as JSON.
    pub value: &'static str,
    /// What the user gives up for the saving, as a sentence.
    pub drawback: &'static str,
}

/// A plugin's own estimate of what it took off a session's bill. It may be negative.
#[derive(Clone, Debug, PartialEq)]
pub struct PastSaving {
    /// The session.
    pub session: SessionId,
    /// In tokens at the price of uncached input.
    pub tokens: f64,
    /// In dollars, where prices were known.
    pub dollars: Option<f64>,
    /// How many requests the plugin took part in.
    pub requests: u64,
}

/// One finding of a health check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    /// What was looked at, such as "store".
    pub subject: String,
    /// What was found.
    pub finding: String,
    /// What to do about it; `None` when all is well.
    pub fix: Option<String>,
}

impl Check {
    /// A finding that needs no action.
    pub fn fine(subject: impl Into<String>, finding: impl Into<String>) -> Self {
        Self { subject: subject.into(), finding: finding.into(), fix: None }
    }

    /// A problem, with its fix.
    pub fn problem(subject: impl Into<String>, finding: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::fine(subject, finding) }
    }
}

/// A plugin's state, found without starting it.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// Every setting, with its value and source.
    pub settings: Vec<Effective>,
    /// What is wrong with its settings.
    pub problems: Vec<Problem>,
    /// [`Definition::state_at_start`].
    pub state: Option<String>,
    /// Its own findings.
    pub checks: Vec<Check>,
}

type Load = fn(&mut Context, &Environment, &Layer) -> Result<Box<dyn Plugin>>;
type Run = fn(&ArgMatches, &Environment, &Layer, &mut dyn Write) -> Result<()>;

/// A [`Definition`] as a value, so that a bundle can list plugins of different types.
#[derive(Clone, Copy, Debug)]
pub struct Registration {
    /// [`Definition::NAME`].
    pub name: &'static str,
    /// [`Definition::SUMMARY`].
    pub summary: &'static str,
    /// [`Definition::ALIASES`].
    pub aliases: &'static [&'static str],
    /// [`Definition::REPLACES`].
    pub replaces: &'static [&'static str],
    /// [`Definition::CONFLICTS`].
    pub conflicts: &'static [(&'static str, &'static str)],
    /// [`Definition::VARIANTS`].
    pub variants: &'static [Variant],
    /// [`Definition::SAFEGUARDS`].
    pub safeguards: &'static [&'static str],
    /// The JSON Schema of its options.
    pub schema: fn() -> Value,
    /// [`Definition::subcommands`].
    pub subcommands: fn() -> Vec<Command>,
    /// [`Definition::run`], given its options.
    pub run: Run,
    /// Its settings and checks, given its options.
    pub inspect: fn(&Environment, &Layer) -> Inspection,
    /// [`Definition::files_elsewhere`], given its options.
    pub files_elsewhere: fn(&Environment, &Layer) -> Vec<PathBuf>,
    /// [`Definition::past_savings`], given its options.
    pub past_savings: fn(&Environment, &Layer) -> Result<Vec<PastSaving>>,
    /// As [`Self::inspect`], without the checks, which may use the disk or the network.
    pub settings: fn(&Environment, &Layer) -> Inspection,
    pub(crate) log_service: &'static str,
    pub(crate) load: Load,
}

impl Registration {
    /// Registers `P`.
    pub fn of<P: Definition>() -> Self {
        Self {
            name: P::NAME,
            summary: P::SUMMARY,
            aliases: P::ALIASES,
            replaces: P::REPLACES,
            conflicts: P::CONFLICTS,
            variants: P::VARIANTS,
            safeguards: P::SAFEGUARDS,
            schema: settings::schema_of::<P::Settings>,
            subcommands: P::subcommands,
            run: |matches, env, options, out| P::run(matches, env, settings_of::<P>(env, options), out),
            inspect: |env, options| {
                let settings = settings_of::<P>(env, options);
                Inspection { checks: P::checks(env, &settings), ..without_checks::<P>(settings) }
            },
            files_elsewhere: |env, options| P::files_elsewhere(env, &settings_of::<P>(env, options).value),
            past_savings: |env, options| P::past_savings(env, &settings_of::<P>(env, options).value),
            settings: |env, options| without_checks::<P>(settings_of::<P>(env, options)),
            log_service: P::LOG_SERVICE,
            load: |cx, env, options| {
                let settings = settings_of::<P>(env, options);
                cx.report_problems(&settings.problems);
                Ok(Box::new(P::load(cx, env, settings)?))
            },
        }
    }
}

fn without_checks<P: Definition>(settings: Loaded<P::Settings>) -> Inspection {
    let state = P::state_at_start(&settings.value);
    Inspection { settings: settings.effective(), problems: settings.problems, state, checks: Vec::new() }
}

fn settings_of<P: Definition>(env: &Environment, options: &Layer) -> Loaded<P::Settings> {
    settings::load(&P::sources(env), options, env)
}
