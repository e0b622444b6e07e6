//! What `frugal doctor` says about headroom.

use host_adapter::{Check, Environment, Loaded};

use super::{Settings, settings};
use crate::{Config, Store, StoreError};

pub(super) fn all(env: &Environment, settings: &Loaded<Settings>) -> Vec<Check> {
    let config = settings.value.config(env);
    let folds = Check::fine("folds", config.folds_dir.display().to_string());
    [store(&config), folds].into_iter().chain(proxy(env, settings)).collect()
}

fn store(config: &Config) -> Check {
    let path = Store::path_in(&config.store_dir);
    let shown = path.display();
    let nearest = path.ancestors().find_map(|place| Some((place, place.metadata().ok()?)));
    if let Some((place, metadata)) = nearest
        && (metadata.permissions().readonly() || metadata.is_dir() == (place == path))
    {
        let finding = format!("{shown} cannot be written, because of {}", place.display());
        return Check::problem("store", finding, "make that writable, or move it out of the way");
    }
    if !path.exists() {
        return Check::fine("store", format!("{shown} (not created yet)"));
    }
    if Store::needs_migration(&config.store_dir).is_ok_and(|needs_it| needs_it) {
        return Check::fine(
            "store",
            format!("{shown} (of an earlier format, which the next session upgrades)"),
        );
    }
    match Store::open(&config.store_dir, config.limits).and_then(|store| store.contents()) {
        Ok(contents) => Check::fine(
            "store",
            format!("{shown} ({} originals, {} MiB)", contents.originals, contents.bytes >> 20),
        ),
        Err(error) => {
            let fix = match error {
                StoreError::Newer(_) => "upgrade Frugal",
                StoreError::Damaged(_) => "delete it, or let the next session move it aside",
                _ => "check its permissions and the free space, and end any program that has it locked",
            };
            Check::problem("store", format!("{shown} cannot be used: {error}"), fix)
        }
    }
}

fn proxy(env: &Environment, settings: &Loaded<Settings>) -> Option<Check> {
    Some(match settings::proxy(settings, env).transpose()?.map(|proxy| proxy.health()) {
        Err(problem) => Check::problem("proxy", problem, "correct or remove that setting"),
        Ok(Ok(version)) => Check::fine("proxy", format!("Headroom {version} is running")),
        Ok(Err(error @ headroom_proxy::Error::Down))
            if settings.value.autostart && settings.value.url().is_loopback() =>
        {
            Check::fine("proxy", format!("{error}; it is started with OpenCode"))
        }
        Ok(Err(error)) => {
            Check::problem("proxy", error.to_string(), "start the proxy, or use the built-in compressor")
        }
    })
}
