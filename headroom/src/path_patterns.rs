//! The globs with which the user names files.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use crate::text::one_line;

/// Globs such as `docs/*.md` or `specs/`. Each matches at any depth, and covers all within a folder that it names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Vec<String>", try_from = "Vec<String>")]
pub struct PathPatterns {
    written: Vec<String>,
    globs: GlobSet,
}

/// A pattern that is no glob.
#[derive(Debug, thiserror::Error)]
#[error("{:?} is not a glob: {}", one_line(.0), .1)]
pub struct BadPattern(String, String);

impl TryFrom<Vec<String>> for PathPatterns {
    type Error = BadPattern;

    fn try_from(written: Vec<String>) -> Result<Self, BadPattern> {
        let mut globs = GlobSetBuilder::new();
        for pattern in &written {
            let slashed = pattern.replace('\\', "/");
            let bare = slashed.trim_start_matches("./").trim_start_matches("~/").trim_matches('/');
            if bare.is_empty() {
                return Err(BadPattern(pattern.clone(), "it names nothing".into()));
            }
            for glob in [format!("**/{bare}"), format!("**/{bare}/**")] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
                globs.add(glob.map_err(|error| BadPattern(pattern.clone(), error.kind().to_string()))?);
            }
        }
        let globs = globs.build().map_err(|error| BadPattern(written.join(" "), error.kind().to_string()))?;
        Ok(Self { written, globs })
    }
}

impl From<PathPatterns> for Vec<String> {
    fn from(patterns: PathPatterns) -> Self {
        patterns.written
    }
}

impl PathPatterns {
    pub(crate) fn covers(&self, path: &str) -> bool {
        !self.globs.is_empty() && self.globs.is_match(path.replace('\\', "/"))
    }
}
