//! A call that has an outcome, with what is worked out about it once.

use std::{path::Path, sync::Arc};

use super::{Call, FileUse, Key, Outcome, Protection, documents};
use crate::{ChangeKind, Config, Frame, Hash, Output, ToolKind, text};

/// What a provider adds around each message and call.
pub(super) const FRAMING_TOKENS: u64 = 4;
/// The one short line that a host sends for a result which it has cleared.
const PLACEHOLDER_TOKENS: u64 = 8;

pub(crate) struct ToolResult {
    pub message: usize,
    pub part: usize,
    pub call: Arc<Call>,
    /// Its output, or its error.
    pub text: Arc<str>,
    pub has_failed: bool,
    /// Whether the host sends a placeholder for it, which `tokens` then counts.
    pub is_cleared: bool,
    /// Where it came from, in one short line.
    pub label: String,
    pub key: Key,
    /// Names the call, arguments included, in a step that changes files.
    pub call_key: Option<Key>,
    pub hash: Hash,
    /// The position of the last earlier result with the same text.
    pub twin: Option<usize>,
    pub chars: usize,
    pub tokens: u64,
    pub argument_tokens: u64,
    pub kind: ToolKind,
    pub frame: Frame,
    pub protection: Protection,
    /// The files that it shows or changes.
    pub files: Vec<FileUse>,
}

impl ToolResult {
    /// `place` is the index of the message and of the part.
    pub(super) fn measure(
        call: &Arc<Call>,
        place: (usize, usize),
        step_changes_files: bool,
        config: &Config,
    ) -> Option<Self> {
        let text = call.outcome.text()?;
        let has_failed = matches!(call.outcome, Outcome::Failed(_));
        let is_cleared = matches!(call.outcome, Outcome::Cleared(_));
        let (kind, frame) = (config.dialect.kind(&call.tool), config.dialect.frame(text));
        let changes = config.dialect.changes(&call.tool, &call.input);
        let changed = changes.into_iter().map(|change| FileUse {
            is_complete: !has_failed && matches!(change.kind, ChangeKind::Write | ChangeKind::Delete),
            path: change.path,
            prose: None,
        });
        let mut files: Vec<_> = changed.collect();
        if !has_failed {
            files.extend(documents::shown_in(Output { text, kind, subject: &call.subject, frame: &frame }));
        }
        // In full, so that a read of `archive/PLAN.md` is not taken for a newer one of `PLAN.md`.
        for file in
            files.iter_mut().filter(|file| file.prose.is_some() && !file.path.contains([':', '/', '\\']))
        {
            if let Some(directory) = &config.directory {
                file.path = directory.join(&file.path).to_string_lossy().into();
            }
        }
        let protection = Protection::of(call, kind, &files, &config.policy);

        let label = text::one_line(&uncropped_label(
            call,
            Output { text, kind, subject: &call.subject, frame: &frame },
            config,
        ));
        let hash = Hash::of(text);
        Some(Self {
            message: place.0,
            part: place.1,
            call: Arc::clone(call),
            text: Arc::clone(text),
            has_failed,
            is_cleared,
            label,
            key: Key::of(&format!("{}\0{hash}{}", call.id, if has_failed { "\0failed" } else { "" })),
            call_key: step_changes_files
                .then(|| Key::of(&format!("{}\0{hash}\0{}\0{}", call.id, call.tool, call.input))),
            hash,
            twin: None,
            chars: text.chars().count(),
            tokens: if is_cleared { PLACEHOLDER_TOKENS } else { text::tokens(text) },
            argument_tokens: argument_tokens(call),
            kind,
            frame,
            protection,
            files,
        })
    }

    pub fn output(&self) -> Output<'_> {
        Output { text: &self.text, kind: self.kind, subject: &self.call.subject, frame: &self.frame }
    }

    pub fn uncropped_label(&self, config: &Config) -> String {
        uncropped_label(&self.call, self.output(), config)
    }

    /// Whether a short form may stand for its output.
    pub fn may_be_shortened(&self) -> bool {
        !self.has_failed && self.protection == Protection::None
    }
}

/// The tool and its subject. A command that prints files in another folder gets a `cd`, so that they can be found.
fn uncropped_label(call: &Call, output: Output, config: &Config) -> String {
    if output.kind == ToolKind::Shell
        && let Some(folder) = config.dialect.working_folder(&call.input)
        && !output.printed_files().is_empty()
    {
        let folder = Path::new(&folder);
        let within = config.directory.as_ref().and_then(|directory| folder.strip_prefix(directory).ok());
        let folder = within.unwrap_or(folder);
        if !folder.as_os_str().is_empty() {
            return format!("{} cd {} && {}", call.tool, folder.display(), call.subject);
        }
    }
    format!("{} {}", call.tool, call.subject)
}

pub(super) fn argument_tokens(call: &Call) -> u64 {
    2 * FRAMING_TOKENS + text::tokens(&call.input)
}
