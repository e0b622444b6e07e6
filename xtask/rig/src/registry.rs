use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{Path as Route, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::routing::get;
use axum::{Router, response::IntoResponse};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::server::Server;
use crate::{lock, process, string};

/// An npm registry on a loopback port. It stops when dropped.
pub struct Registry {
    shelf: Shared,
    server: Server,
}

type Shared = Arc<Mutex<Shelf>>;

#[derive(Default)]
struct Shelf {
    /// Of each package, the last is the latest.
    releases: Vec<Release>,
    downloads: Vec<String>,
}

#[derive(Clone)]
struct Release {
    manifest: Value,
    tarball: Bytes,
}

impl Registry {
    /// Starts one with no packages.
    pub fn start() -> Self {
        let shelf = Shared::default();
        let routes = Router::new()
            .route("/{name}", get(describe).put(accept))
            .route("/{name}/-/{version}/package.tgz", get(download));
        Self { server: Server::start(routes.with_state(shelf.clone()), 0), shelf }
    }

    /// The value for `npm_config_registry`.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.server.port)
    }

    /// Has npm in `command` publish here, with the empty folder `home` in place of the user's own settings.
    pub fn log_in<'a>(&self, command: &'a mut Command, home: &Path) -> &'a mut Command {
        let (url, port) = (self.url(), self.server.port);
        let settings =
            format!("registry={url}\n//127.0.0.1:{port}/:_authToken=unused\nupdate-notifier=false\n");
        std::fs::write(home.join(".npmrc"), settings).expect("write npm's settings");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", home).env("npm_config_registry", url).current_dir(home)
    }

    /// Runs `npm publish` on a tarball or a folder.
    pub fn publish(&self, package: &Path) {
        let home = tempfile::tempdir().expect("create a home for npm");
        process::succeed(self.log_in(Command::new("npm").arg("publish").arg(package), home.path()));
    }

    /// Takes over the releases that `other` has of one package, which is quicker than publishing them.
    pub fn mirror(&self, other: &Self, name: &str) {
        let releases: Vec<_> = lock(&other.shelf).releases_of(name).cloned().collect();
        assert!(!releases.is_empty(), "{name} has not been published");
        lock(&self.shelf).releases.extend(releases);
    }

    /// `name@version` of each tarball that has been fetched, sorted.
    pub fn downloads(&self) -> Vec<String> {
        let mut downloads = lock(&self.shelf).downloads.clone();
        downloads.sort();
        downloads.dedup();
        downloads
    }
}

impl Shelf {
    fn releases_of(&self, name: &str) -> impl Iterator<Item = &Release> {
        self.releases.iter().filter(move |release| release.manifest["name"] == name)
    }
}

async fn accept(State(shelf): State<Shared>, body: Bytes) -> StatusCode {
    let only = |map: &Value| map.as_object().and_then(|map| map.values().next()).cloned();
    let document: Value = serde_json::from_slice(&body).unwrap_or_default();
    let (Some(manifest), Some(attachment)) = (only(&document["versions"]), only(&document["_attachments"]))
    else {
        return StatusCode::BAD_REQUEST;
    };
    let Ok(tarball) = BASE64_STANDARD.decode(string(&attachment["data"])) else {
        return StatusCode::BAD_REQUEST;
    };
    lock(&shelf).releases.push(Release { manifest, tarball: tarball.into() });
    StatusCode::CREATED
}

async fn describe(
    State(shelf): State<Shared>,
    Route(name): Route<String>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, StatusCode> {
    let address = headers[header::HOST].to_str().unwrap_or_default();
    let mut versions = Map::new();
    for release in lock(&shelf).releases_of(&name) {
        let (mut manifest, version) = (release.manifest.clone(), string(&release.manifest["version"]));
        manifest["dist"]["tarball"] = format!("http://{address}/{name}/-/{version}/package.tgz").into();
        versions.insert(version, manifest);
    }
    let latest = versions.keys().next_back().ok_or(StatusCode::NOT_FOUND)?;
    let document = json!({"name": name, "dist-tags": {"latest": latest}, "versions": versions});
    Ok(([(header::CONTENT_TYPE, "application/json")], document.to_string()))
}

async fn download(
    State(shelf): State<Shared>,
    Route((name, version)): Route<(String, String)>,
) -> Result<Bytes, StatusCode> {
    let mut shelf = lock(&shelf);
    shelf.downloads.push(format!("{name}@{version}"));
    let release = shelf.releases_of(&name).find(|release| release.manifest["version"] == version);
    release.map(|release| release.tarball.clone()).ok_or(StatusCode::NOT_FOUND)
}
