//! The bundle's command line.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{ArgMatches, Command, FromArgMatches, Subcommand};
use host_adapter::{Environment, Registration};

use crate::config::HostConfig;
use crate::{Bundle, configure, doctor, engine, install, package, report};

#[derive(Subcommand)]
enum Action {
    /// Install or upgrade the plugins for OpenCode V1 and V2
    ///
    /// Copies the package to your data folder and lists it in opencode.json and tui.json. Your options,
    /// comments and other plugins are kept, and OpenCode may be running.
    Install {
        /// Register for this project alone, in the files at its root
        #[arg(long)]
        project: bool,
    },
    /// Remove the plugins from OpenCode's config files, and name the data that remains
    ///
    /// Edits the global files and those that apply in the current folder.
    Uninstall {
        /// Edit this project's files alone
        #[arg(long)]
        project: bool,
        /// Also delete the installed package, its log and its plugins' stored data, for all projects
        #[arg(long, conflicts_with = "project")]
        purge: bool,
    },
    /// Show each problem with its fix, and the settings that you have changed
    ///
    /// Reports on the current folder and changes nothing. The exit status is 1 if there is a problem.
    Doctor {
        /// Also show the paths, the files that list the package, and every setting with its source
        #[arg(long)]
        all: bool,
        /// Print all of that as JSON
        #[arg(long)]
        json: bool,
    },
    /// Read or change an option in opencode.json
    Config(configure::Arguments),
    /// Show what your sessions cost, where that went, and what the plugins would save
    ///
    /// Reads OpenCode's own database, also while it runs, or the exports that you name. It makes no network call
    /// and stores nothing.
    Report(report::Arguments),
    /// Write the OpenCode package into a folder, and print the line that loads it
    Package(package::Arguments),
    /// Serve the package's shims on standard input and output
    #[command(hide = true)]
    Engine,
}

impl Bundle {
    /// Runs the command line of this process.
    pub fn main(self) -> ExitCode {
        let error = match run(&self, &command(&self).get_matches()) {
            Ok(status) => return status,
            Err(error) => error,
        };
        // A reader such as `head` has seen enough.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        writeln!(io::stderr(), "{}: {error:#}", self.name).ok();
        ExitCode::FAILURE
    }
}

fn command(bundle: &Bundle) -> Command {
    let names: Vec<_> = bundle.plugins.iter().map(|plugin| plugin.name).collect();
    let of_plugin = |plugin: &Registration| {
        let subcommands = (plugin.subcommands)();
        let command = Command::new(plugin.name)
            .visible_aliases(plugin.aliases)
            .about(format!("The plugin that {}", plugin.summary));
        (!subcommands.is_empty()).then(|| command.subcommands(subcommands).subcommand_required(true))
    };
    Action::augment_subcommands(Command::new(bundle.name))
        .version(bundle.version)
        .about(format!("Plugins for OpenCode: {}", names.join(", ")))
        .subcommands(
            bundle.plugins.iter().filter_map(of_plugin).map(|command| command.arg_required_else_help(true)),
        )
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn run(bundle: &Bundle, matches: &ArgMatches) -> Result<ExitCode> {
    let out = &mut io::stdout();
    let env = || {
        Ok::<_, anyhow::Error>(
            Environment::of_process(std::env::current_dir()?)?.with_dialect(&crate::OpenCode),
        )
    };
    if let Some((name, matches)) = matches.subcommand()
        && let Some(plugin) = bundle.plugins.iter().find(|plugin| plugin.name == name)
    {
        let env = env()?;
        let options = HostConfig::scan(&env).options_of(bundle);
        let layer = options.of(plugin).cloned().unwrap_or_default();
        (plugin.run)(matches, &env, &layer, out).map_err(|error| match error.downcast::<io::Error>() {
            Ok(error) => anyhow!(*error),
            Err(error) => anyhow!(error),
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    match Action::from_arg_matches(matches)? {
        Action::Install { project } => install::run(bundle, &env()?, project, out)?,
        Action::Uninstall { project, purge } => install::uninstall(bundle, &env()?, project, purge, out)?,
        Action::Doctor { all, json } => return doctor::run(bundle, &env()?, all, json, out),
        Action::Config(arguments) => configure::run(bundle, &env()?, arguments, out)?,
        Action::Report(arguments) => report::run(bundle, &env()?, arguments, out)?,
        Action::Package(arguments) => arguments.run(bundle, out)?,
        Action::Engine => engine::serve(bundle)?,
    }
    Ok(ExitCode::SUCCESS)
}
