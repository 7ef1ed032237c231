//! Which pages failed last time, and how long each took. It is disposable, so its errors are ignored.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::runner::pages::{Page, Wiki};

const FOLDER: &str = ".slim-bridge";

pub struct History {
    file: PathBuf,
    pages: BTreeMap<String, Entry>,
}

#[derive(Default, Serialize, Deserialize)]
struct Entry {
    failed: bool,
    microseconds: Option<u64>,
}

impl History {
    pub fn read(wiki: &Wiki) -> History {
        // One folder may hold several wikis.
        let name = wiki.root().file_name().unwrap_or_default().to_string_lossy();
        let file = wiki.folder().join(FOLDER).join(format!("{name}.json"));
        let pages = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        History { file, pages: pages.unwrap_or_default() }
    }

    pub fn has_failed(&self, page: &Page) -> bool {
        self.entry(page).is_some_and(|entry| entry.failed)
    }

    pub fn duration(&self, page: &Page) -> Option<Duration> {
        self.entry(page)?.microseconds.map(Duration::from_micros)
    }

    fn entry(&self, page: &Page) -> Option<&Entry> {
        self.pages.get(page.full_name())
    }

    pub fn note(&mut self, page: &Page, failed: bool, duration: Option<Duration>) {
        let entry = self.pages.entry(page.full_name().to_string()).or_default();
        entry.failed = failed;
        entry.microseconds = duration.map(|it| it.as_micros() as u64).or(entry.microseconds);
    }

    pub fn save(&self) {
        let _ = self.write();
    }

    fn write(&self) -> io::Result<()> {
        let folder = self.file.with_file_name("");
        if fs::create_dir(&folder).is_ok() {
            fs::write(folder.join(".gitignore"), "*\n")?;
        }
        // Another run may be reading it.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec(&self.pages)?)?;
        Ok(draft.persist(&self.file).map(drop)?)
    }
}
