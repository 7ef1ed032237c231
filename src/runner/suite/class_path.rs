//! What `!path` lines add up to.

use std::path::{self, Path};
use std::{fmt, fs};

use indexmap::IndexSet;

/// It displays as `%p` does.
#[derive(Clone, Debug)]
pub struct ClassPath {
    pub entries: Vec<String>,
    pub separator: String,
}

impl ClassPath {
    /// `folder` is where relative paths start.
    pub fn expand(
        written: impl Iterator<Item = String>,
        separator: String,
        folder: &Path,
    ) -> ClassPath {
        let mut entries = IndexSet::new();
        for entry in written.collect::<IndexSet<_>>() {
            let whole = path::absolute(folder.join(&entry)).unwrap_or_default();
            let name =
                whole.file_name().unwrap_or_default().to_string_lossy().replacen("**", "*", 1);
            match (whole.parent().filter(|it| it.exists()), name.split_once('*')) {
                (Some(parent), Some(ends)) => {
                    add_matches(parent, ends, entry.contains("**"), &mut entries)
                }
                _ => drop(entries.insert(entry)),
            }
        }
        ClassPath { entries: entries.into_iter().collect(), separator }
    }
}

/// Only the first `*` is a wildcard. The order is the file system's, as in FitNesse.
fn add_matches(
    folder: &Path,
    (start, end): (&str, &str),
    is_deep: bool,
    entries: &mut IndexSet<String>,
) {
    let inside: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    let fits = |name: &str| name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
    let matches = inside.iter().filter(|entry| fits(&entry.file_name().to_string_lossy()));
    entries.extend(matches.map(|entry| entry.path().to_string_lossy().into()));
    for below in inside.iter().map(fs::DirEntry::path).filter(|path| is_deep && path.is_dir()) {
        add_matches(&below, (start, end), true, entries);
    }
}

impl fmt::Display for ClassPath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.entries.is_empty() {
            true => formatter.write_str("defaultPath"),
            false => formatter.write_str(&self.entries.join(&self.separator)),
        }
    }
}
