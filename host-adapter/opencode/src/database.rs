//! Which of OpenCode's databases a host process uses.

use std::{fs, path::Path};

use host_adapter::{Environment, HostProcess};

/// A name that two processes share only if they see the same sessions. `program` is the host's executable.
pub(crate) fn name(env: &Environment, host: &HostProcess, program: &Path) -> String {
    // V1 and V2 keep their sessions apart even within one file.
    let generation = if host.has_inbox { "v2" } else { "v1" };
    match env.variable("OPENCODE_DB") {
        Some(":memory:") => format!("{generation} in {}", host.id),
        Some(path) => format!("{generation} at {path}"),
        // A build from another release channel has a file of its own, and does not say which.
        None if has_several(env) => format!("{generation} of {}", program.display()),
        None => generation.into(),
    }
}

fn has_several(env: &Environment) -> bool {
    let files = fs::read_dir(env.data_home().join("opencode")).into_iter().flatten().flatten();
    let is_database = |name: &str| name.starts_with("opencode") && name.ends_with(".db");
    files.filter(|file| is_database(&file.file_name().to_string_lossy())).count() > 1
}
