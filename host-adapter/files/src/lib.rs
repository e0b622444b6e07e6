//! Private folders and append-only journals, for plugins and their libraries.
//!
//! ```
//! use host_adapter_files::{Journal, file_name_for};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("costs").join(file_name_for("../any text"));
//! let (writer, mut reader) = (Journal::<u32>::at(&path, 1), Journal::<u32>::at(&path, 1));
//! writer.append(&7)?;
//! assert_eq!(reader.read_new()?, [7]);
//! assert!(reader.read_new()?.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod journal;
mod private;

pub use journal::{Journal, JournalError};
pub use private::{create_private_folder, file_name_for, private_file_options, remove_files_unused_for};
