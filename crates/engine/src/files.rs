//! Reads the files that a person names, and makes those that only they may read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Code, Result};

/// A regular file of up to `limit` bytes. Opening a pipe could block for ever.
pub fn read_limited(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let invalid = |problem: String| Code::InvalidInput.because(format!("The file {problem}."));
    let unreadable = |cause: io::Error| invalid(format!("cannot be read: {}", cause.kind()));
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(invalid("has to be a regular file, not a folder or pipe".into()));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    match bytes.len() <= limit {
        true => Ok(bytes),
        false => Err(invalid(format!("is over the limit of {} KiB", limit >> 10))),
    }
}

/// Fails if the file exists.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}
