//! The slash command that has the bundle's name: an overview, and a switch for each plugin.

use host_adapter::{CommandCall, CommandSpec, Level, Notice, Runtime, SessionId};

use crate::Bundle;

pub(super) fn spec(bundle: &Bundle) -> CommandSpec {
    CommandSpec::new(bundle.name, "Show the plugins; off NAME and on NAME switch one in this session")
}

pub(super) fn run(bundle: &Bundle, runtime: &mut Runtime, call: &CommandCall) -> Notice {
    let (name, session) = (bundle.name, call.session.root());
    let arguments = call.arguments.to_lowercase();
    let outcome = match arguments.split_whitespace().collect::<Vec<_>>()[..] {
        [] | ["status"] => Ok(overview(runtime, session)),
        ["on", plugin] => switch(bundle, runtime, session, plugin, true),
        ["off", plugin] => switch(bundle, runtime, session, plugin, false),
        _ => Err(format!(
            "Use /{name} alone, /{name} off NAME or /{name} on NAME. Loaded: {}.",
            names(&runtime.plugins())
        )),
    };
    let title = format!("{name} {}", bundle.version);
    match outcome {
        Ok(text) => Notice::new(Level::Info, &title, &text),
        Err(text) => Notice::new(Level::Warning, &title, &text),
    }
}

fn overview(runtime: &mut Runtime, session: &SessionId) -> String {
    let (off, on): (Vec<_>, Vec<_>) =
        runtime.plugins().into_iter().partition(|plugin| runtime.is_off(plugin, session));
    let mut text = format!("On: {}", names(&on));
    if !off.is_empty() {
        text += &format!("\nOff in this session: {}", names(&off));
    }
    for (plugin, state) in runtime.states(session).iter().filter(|(plugin, _)| on.contains(plugin)) {
        text += &format!("\n{plugin}, {state}");
    }
    let now = runtime.now();
    text.extend(runtime.panels(session).iter().map(|panel| format!("\n\n{}", panel.to_text(now))));
    text
}

fn switch(
    bundle: &Bundle,
    runtime: &mut Runtime,
    session: &SessionId,
    typed: &str,
    is_on: bool,
) -> Result<String, String> {
    let Some(plugin) = bundle.plugin_named(typed).map(|plugin| plugin.name) else {
        return Err(format!("There is no plugin \"{typed:.40}\". Loaded: {}.", names(&runtime.plugins())));
    };
    let remark = runtime
        .switch(plugin, session, is_on)
        .map_err(|error| format!("{plugin} was not switched: {error}."))?;
    let report = match is_on {
        true => format!("{plugin} is on in this session."),
        false => format!("{plugin} is off in this session, until /{} on {plugin}.", bundle.name),
    };
    Ok([report].into_iter().chain(remark).collect::<Vec<_>>().join("\n"))
}

fn names(plugins: &[&str]) -> String {
    if plugins.is_empty() { "nothing".into() } else { plugins.join(", ") }
}
