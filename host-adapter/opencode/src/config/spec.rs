//! What an entry in a plugin list points to.

use std::path::{Path, PathBuf};

use crate::file_url;

/// Where OpenCode gets a plugin from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A folder or script that is used in place.
    Path(PathBuf),
    /// A registry package, tarball or repository.
    Package {
        /// Its package name.
        name: String,
        /// The whole spec, by which V2 tells one plugin from another.
        spec: String,
    },
}

impl Target {
    /// Reads `spec` as written in a file in `folder`.
    pub fn parse(spec: &str, folder: &Path) -> Self {
        if !spec.ends_with(".tgz")
            && let Some(path) = file_url::to_path(spec)
        {
            return Self::Path(path);
        }
        if spec.starts_with('.') || Path::new(spec).is_absolute() {
            return Self::Path(folder.join(spec).components().collect());
        }
        let name = match spec.match_indices('@').find(|(at, _)| *at > 0) {
            Some((at, _)) if !spec[..at].contains(':') => &spec[..at],
            _ if spec.contains(':') => archive_name(spec),
            _ => spec,
        };
        Self::Package { name: name.into(), spec: spec.into() }
    }

    /// The package's name. A folder without a manifest, or a lone script, goes by its file name.
    pub fn name(&self) -> String {
        let path = match self {
            Self::Package { name, .. } => return name.clone(),
            Self::Path(path) => path,
        };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        // A checkout is often listed by its entry point, such as `dist/index.js`.
        let mut folders = path.ancestors().take(if stem == "index" { 3 } else { 1 });
        folders.find_map(|folder| manifest_field(folder, "name")).unwrap_or_else(|| stem.into_owned())
    }

    /// Whether this is `folder`, perhaps through a link.
    pub fn is_folder(&self, folder: &Path) -> bool {
        let Self::Path(path) = self else { return false };
        path == folder
            || path.canonicalize().is_ok_and(|real| folder.canonicalize().is_ok_and(|it| it == real))
    }

    /// The version, range or tag that is asked of the registry, if the package comes from there.
    pub fn wanted(&self) -> Option<&str> {
        let Self::Package { name, spec } = self else { return None };
        if spec == name {
            return Some("latest");
        }
        spec.strip_prefix(name)?.strip_prefix('@').filter(|wanted| !wanted.contains([':', '/']))
    }

    /// Whether it names an exact version that is later than `version`.
    pub fn is_later_than(&self, version: &str) -> bool {
        let versions = [self.wanted().unwrap_or_default(), version].map(semver::Version::parse);
        matches!(versions, [Ok(wanted), Ok(other)] if wanted > other)
    }

    /// Whether the two are one copy of a plugin.
    pub fn is_same(&self, other: &Self) -> bool {
        match other {
            Self::Path(folder) => self.is_folder(folder),
            Self::Package { .. } => self == other,
        }
    }
}

/// A text field of the `package.json` in `folder`.
pub fn manifest_field(folder: &Path, field: &str) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
    manifest[field].as_str().map(str::to_owned)
}

/// `name` from `file:/x/name-1.2.3-linux-x64.tgz` or `github:owner/name#tag`.
fn archive_name(spec: &str) -> &str {
    let address = spec.split('#').next().unwrap_or(spec);
    let file = address.rsplit(['/', '\\', ':']).next().unwrap_or(address);
    let version =
        file.match_indices('-').find(|(at, _)| file[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
    version.map_or(file, |(at, _)| &file[..at]).trim_end_matches(".tgz").trim_end_matches(".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_spec_gives_its_package_name() {
        for (spec, name) in [
            ("plain", "plain"),
            ("plain@latest", "plain"),
            ("@scope/name", "@scope/name"),
            ("@scope/name@^3.1", "@scope/name"),
            ("alias@file:/tmp/other-1.0.0.tgz", "alias"),
            ("file:/home/me@work/two-words-0.1.0-linux-x64.tgz", "two-words"),
            ("file:///tmp/two-words-0.1.0.tgz", "two-words"),
            ("github:owner/name#v1", "name"),
            ("git+ssh://git@example.com/owner/name.git", "name"),
            ("./missing/script.ts", "script"),
        ] {
            assert_eq!(Target::parse(spec, Path::new("base")).name(), name, "{spec}");
        }
    }

    #[test]
    fn only_a_spec_for_the_registry_wants_a_version() {
        for (spec, wanted) in [
            ("plain", Some("latest")),
            ("@scope/name@1.2.3", Some("1.2.3")),
            ("alias@file:/tmp/other-1.0.0.tgz", None),
            ("file:/tmp/plain-1.0.0.tgz", None),
            ("./plain", None),
        ] {
            assert_eq!(Target::parse(spec, Path::new("base")).wanted(), wanted, "{spec}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn every_spelling_of_a_folder_is_that_folder() {
        for spec in ["file:///base/my%20d%C3%ADst", "file:///base/my díst/", "/base/my díst", "./my díst"]
        {
            assert!(Target::parse(spec, Path::new("/base")).is_folder(Path::new("/base/my díst")), "{spec}");
        }
    }
}
