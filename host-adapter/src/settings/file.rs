use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

const MAX_BYTES: u64 = 4 << 20;

/// JSON with comments and trailing commas, and no other liberties.
pub const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The text of a settings file, or `None` if there is no file.
///
/// # Errors
/// What is wrong with the file, without its name.
pub fn read_text(path: &Path) -> Result<Option<String>, String> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Ok(file) if !file.is_file() => Err("it is not a file".into()),
        Ok(file) if file.len() > MAX_BYTES => Err(format!("it is over {} MiB", MAX_BYTES >> 20)),
        _ => fs::read_to_string(path)
            .map(Some)
            .map_err(|error| format!("cannot read it as UTF-8 text: {error}")),
    }
}

/// The object in a JSONC file, or `None` if there is no file. An empty file is an empty object.
///
/// # Errors
/// What is wrong with the file, without its name.
pub fn read_jsonc(path: &Path) -> Result<Option<Map<String, Value>>, String> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    match jsonc_parser::parse_to_serde_value(&text, &JSONC).map_err(|error| error.to_string())? {
        None => Ok(Some(Map::new())),
        Some(Value::Object(values)) => Ok(Some(values)),
        Some(_) => Err("expected an object in braces".into()),
    }
}
