//! Installed apps: what they are called, which one a process is, and how they start.

mod entry;
mod identity;
mod launch;
mod program;
mod recent;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use desktop::{Error, Identity, Installed, Launch, Process, Result};

use entry::Entry;
pub use launch::{cannot_start, with_accessibility};
use program::Program;

use crate::lock;
use crate::session::Session;

/// Keeps a link that points at its own folder from being followed for ever.
const MAX_DEPTH: usize = 4;

pub struct Apps {
    session: Session,
    known: Mutex<Option<Arc<Catalogue>>>,
}

struct Catalogue {
    /// When each folder had last changed as they were read.
    changed: Vec<Option<SystemTime>>,
    entries: Vec<Entry>,
}

impl Apps {
    pub fn new(session: &Session) -> Self {
        Self { session: session.clone(), known: Mutex::default() }
    }

    /// `classes` are its windows' `WM_CLASS` names or Wayland app ids, the main window's first.
    pub fn identity(&self, process: &Process, classes: &[&str]) -> Identity {
        identity::identify(&self.catalogue().entries, &Program::running(process.pid), classes)
    }

    /// The apps that the desktop's menu would offer.
    pub fn installed(&self) -> Vec<Installed> {
        let entries = self.read_entries();
        let last_used = recent::last_used(&self.session, &entries);
        let listed = entries.iter().filter(|entry| entry.listed);
        let describe = |entry: &Entry| Installed {
            identity: entry.identity(),
            last_used: last_used.get(entry.id.as_str()).copied(),
            uses: None,
        };
        listed.map(describe).collect()
    }

    pub fn launch(&self, launch: &Launch) -> Result<Process> {
        let id = match launch {
            Launch::Command(words) => return launch::start(&self.session, words, None),
            Launch::Installed(id) => id,
        };
        let entry = self.read_entries().into_iter().find(|entry| entry.id == *id);
        let entry =
            entry.ok_or_else(|| Error::Failed(format!("The app {id} is not installed.")))?;
        let words: Vec<OsString> = entry.command.iter().map(OsString::from).collect();
        launch::start(&self.session, &words, entry.folder.as_deref())
    }

    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.session.data_folders().into_iter().map(|folder| folder.join("applications"))
    }

    fn catalogue(&self) -> Arc<Catalogue> {
        let changed: Vec<_> =
            self.folders().map(|folder| folder.metadata().ok()?.modified().ok()).collect();
        let mut known = lock(&self.known);
        known.take_if(|catalogue| catalogue.changed != changed);
        let read = || Arc::new(Catalogue { changed, entries: self.read_entries() });
        known.get_or_insert_with(read).clone()
    }

    fn read_entries(&self) -> Vec<Entry> {
        let mut files = BTreeMap::new();
        self.folders().for_each(|folder| find_files(&folder, "", MAX_DEPTH, &mut files));
        let read = |(id, file)| Entry::parse(id, &fs::read_to_string(file).ok()?, &self.session);
        files.into_iter().filter_map(read).collect()
    }
}

/// Adds the entries under a folder by id. The first file with an id hides the later ones.
fn find_files(folder: &Path, prefix: &str, depth: usize, files: &mut BTreeMap<String, PathBuf>) {
    for item in folder.read_dir().into_iter().flatten().flatten() {
        let (path, name) = (item.path(), format!("{prefix}{}", item.file_name().display()));
        match name.strip_suffix(".desktop") {
            Some(id) if path.is_file() => drop(files.entry(id.into()).or_insert(path)),
            None if depth > 0 => find_files(&path, &format!("{name}-"), depth - 1, files),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests;
