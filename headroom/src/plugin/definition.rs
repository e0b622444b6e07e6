//! How the plugin is named, configured and loaded, and what it does outside a session.

use std::{io::Write, path::PathBuf};

use clap::{ArgMatches, FromArgMatches, Subcommand};
use headroom_proxy::Autostart;
use host_adapter::{
    Check, Context, Definition, Environment, Level, Loaded, PastSaving, Result, Variant, settings::Sources,
};

use super::{
    HeadroomPlugin, NAME, Settings, checks, cli, convert, deletion_checks::DeletionChecks, prompt,
    remote::Remote, settings, waiting::WaitingRequests,
};
use crate::{Config, Headroom, past_savings};

impl Definition for HeadroomPlugin {
    const NAME: &str = NAME;
    const SUMMARY: &str = "shortens old tool output, and keeps the originals retrievable";
    const REPLACES: &[&str] = &["acp-headroom-opencode"];
    const CONFLICTS: &[(&str, &str)] = &[
        ("@tarquinen/opencode-dcp", "also rewrites history"),
        ("opencode-acp", "also rewrites history"),
        ("opencode-headroom-plugin", "also rewrites history"),
    ];
    const VARIANTS: &[Variant] = &[Variant {
        name: "trim",
        key: "currentTurn",
        value: r#""trim""#,
        drawback: "It also shortens results of the running turn, so the model has more to look up.",
    }];

    type Settings = Settings;

    fn sources(_: &Environment) -> Sources {
        Sources { variables: settings::VARIABLES, ..Sources::default() }
    }

    fn load(cx: &mut Context, env: &Environment, settings: Loaded<Settings>) -> Result<Self> {
        let config = Config { host: Some(cx.host().database.clone()), ..settings.value.config(env) };
        let instruction = prompt::instruction(&config.policy);
        let mut core = if env.is_rehearsal { Headroom::rehearsing(config) } else { Headroom::new(config) };
        core.count_prompt(&instruction);
        prompt::tools().iter().for_each(|tool| core.count_prompt(&tool.to_json()));
        let proxy = settings::proxy(&settings, env).unwrap_or_else(|problem| {
            cx.notify_once("proxy", Level::Warning, &format!("{problem}. The built-in compressor is used."));
            None
        });
        let proxy = if env.is_rehearsal { None } else { proxy };
        let proxy = proxy.map(|proxy| match settings.value.autostart {
            true => proxy.with_autostart(Autostart::new(env.variable("PATH").unwrap_or_default())),
            false => proxy,
        });
        let remote = proxy.map(|proxy| Remote::start(proxy, cx.waker()));
        Ok(Self {
            core,
            remote,
            env: env.clone(),
            instruction,
            shortens_descriptions: settings.value.short_descriptions,
            waiting: WaitingRequests::new(settings.value.timeout_ms.into()),
            forecast_due: None,
            deletion_checks: DeletionChecks::starting(!env.is_rehearsal),
        })
    }

    fn subcommands() -> Vec<clap::Command> {
        cli::Command::augment_subcommands(clap::Command::new(NAME)).get_subcommands().cloned().collect()
    }

    fn run(
        matches: &ArgMatches,
        env: &Environment,
        settings: Loaded<Settings>,
        out: &mut dyn Write,
    ) -> Result<()> {
        cli::run(cli::Command::from_arg_matches(matches)?, env, &settings, out)
    }

    fn files_elsewhere(env: &Environment, settings: &Settings) -> Vec<PathBuf> {
        crate::folds::own_files(&settings.config(env).folds_dir)
    }

    fn past_savings(env: &Environment, settings: &Settings) -> Result<Vec<PastSaving>> {
        let savings = past_savings(&settings.config(env).store_dir)?.into_iter();
        Ok(savings.map(|(session, saving)| convert::saving(&session, saving)).collect())
    }

    fn checks(env: &Environment, settings: &Loaded<Settings>) -> Vec<Check> {
        checks::all(env, settings)
    }
}
