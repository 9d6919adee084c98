//! Loads values and saves receipts.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use engine::Result;
use engine::fill::Receipt;
use engine::steps::{MAX_FILE_BYTES, decode};

/// The text of a file of values.
pub fn load(path: &Path) -> Result<String> {
    decode(&engine::files::read_limited(path, MAX_FILE_BYTES)?)
}

/// A path as people type it.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

pub struct Saving {
    pub path: String,
    /// How the last attempt went.
    pub outcome: String,
}

impl Saving {
    pub fn new(receipt: &Receipt) -> Self {
        let tag: String = receipt.id.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        Self { path: format!("~/deskhand-receipt-{tag}.json"), outcome: String::new() }
    }

    pub fn save(&mut self, receipt: &Receipt) {
        self.outcome = match write_new(&typed_path(&self.path), receipt) {
            Ok(()) => "Saved.".into(),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                "Not saved: that file exists.".into()
            }
            Err(cause) => format!("Not saved: {}.", cause.kind()),
        };
    }
}

/// Whole or not at all, for its owner only, and never over another file.
fn write_new(path: &Path, receipt: &Receipt) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))?;
    writeln!(draft, "{}", serde_json::to_string_pretty(receipt)?)?;
    Ok(draft.persist_noclobber(path).map(drop)?)
}
