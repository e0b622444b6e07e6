//! `file:` URLs, as OpenCode's config has them. Windows' forms are plain text here, so any system tests them.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// With the braces, because OpenCode fills in `{env:NAME}`.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'?').add(b'{').add(b'}').add(b'\\');

/// The URL of an absolute path.
pub(crate) fn of(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows) { of_windows_path(&path) } else { with_scheme(&path) }
}

/// The path that a `file://` URL names.
pub(crate) fn to_path(url: &str) -> Option<PathBuf> {
    let location = location_in(url)?;
    Some(if cfg!(windows) { windows_path(&location) } else { location }.into())
}

/// A location is `/path`, or `server/path` on another machine.
fn with_scheme(location: &str) -> String {
    format!("file://{}", utf8_percent_encode(location, ESCAPED))
}

fn location_in(url: &str) -> Option<String> {
    let location = url.strip_prefix("file://")?;
    let local = location.strip_prefix("localhost").filter(|path| path.starts_with('/'));
    Some(percent_decode_str(local.unwrap_or(location)).decode_utf8_lossy().into_owned())
}

fn of_windows_path(path: &str) -> String {
    let path = path.replace('\\', "/");
    if let Some(on_server) = path.strip_prefix("//?/UNC/") {
        with_scheme(on_server)
    } else if let Some(on_drive) = path.strip_prefix("//?/") {
        with_scheme(&format!("/{on_drive}"))
    } else if let Some(on_server) = path.strip_prefix("//") {
        with_scheme(on_server)
    } else {
        with_scheme(&format!("/{path}"))
    }
}

fn windows_path(location: &str) -> String {
    let path = location.replace('/', "\\");
    let unrooted = path.trim_start_matches('\\');
    if unrooted.get(1..2) == Some(":") {
        unrooted.into()
    } else if path == unrooted {
        format!(r"\\{path}")
    } else {
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_folder_and_its_url_lead_to_each_other() {
        for (path, url) in [
            (r"C:\Users\Zoë\my #1 50%", "file:///C:/Users/Zo%C3%AB/my%20%231%2050%25"),
            (r"\\server\share\my data", "file://server/share/my%20data"),
        ] {
            assert_eq!(of_windows_path(path), url);
            assert_eq!(windows_path(&location_in(url).unwrap()), path);
        }
    }

    #[test]
    fn other_spellings_on_windows_are_read_as_opencode_reads_them() {
        assert_eq!(of_windows_path(r"\\?\C:\a/b"), "file:///C:/a/b");
        assert_eq!(of_windows_path(r"\\?\UNC\server\share\a"), "file://server/share/a");
        for (url, path) in [
            ("file://C:/a", r"C:\a"),
            ("file://localhost/C:/a", r"C:\a"),
            ("file://localhost2/share", r"\\localhost2\share"),
            ("file:////server/share/a", r"\\server\share\a"),
            // No share, so that installing again mends such an entry.
            ("file:///server/share/a", r"\server\share\a"),
        ] {
            assert_eq!(windows_path(&location_in(url).unwrap()), path);
        }
    }
}
