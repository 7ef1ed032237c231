//! Fixture paths, from what FitNesse makes of a page's `!path` lines.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

/// What FitNesse puts for `%p` when the page has no `!path`.
const NO_PATH: &str = "defaultPath";

/// The usable entries of these colon-separated lists, and the others with the reason for each.
pub fn usable<'l>(
    lists: impl Iterator<Item = &'l OsString>,
    archives: &[&str],
) -> (Vec<PathBuf>, Vec<String>) {
    let (mut paths, mut skipped) = (Vec::<PathBuf>::new(), Vec::new());
    for entry in lists.flat_map(env::split_paths).map(as_meant) {
        let Ok(absolute) = path::absolute(&entry) else { continue };
        if entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")) {
            skipped.push(format!("{} (a jar)", entry.display()));
        } else if let Some(folder) = folder_of_files(&absolute, archives) {
            // The wildcard gives subfolders too, in any order. They must not hide the folder's own classes.
            let first_child = paths.iter().position(|path| path.parent() == Some(folder));
            add_once(&mut paths, folder, first_child);
        } else if absolute.exists() {
            add_once(&mut paths, &absolute, None);
        } else if entry == Path::new(NO_PATH) {
            skipped.push(format!(
                "{NO_PATH} (the page has no !path; add one that names the fixture folder)"
            ));
        } else if let Ok(port) = entry.to_string_lossy().parse::<u16>() {
            skipped.push(format!(
                "{port} (missing; if it is the port, write %p after the language's flag)"
            ));
        } else {
            skipped.push(format!("{} (missing)", absolute.display()));
        }
    }
    (paths, skipped)
}

/// FitNesse passes on the quotes around a `!path`, and the spaces that follow it unseen.
fn as_meant(entry: PathBuf) -> PathBuf {
    match entry.to_str() {
        Some(text) if !entry.exists() => text.trim().trim_matches('"').into(),
        _ => entry,
    }
}

/// The folder that a file or a wildcard stands for. FitNesse turns `fixtures/*` into its files.
fn folder_of_files<'e>(entry: &'e Path, archives: &[&str]) -> Option<&'e Path> {
    let is_archive =
        entry.extension().is_some_and(|found| archives.iter().any(|one| found == *one));
    let is_wildcard = entry.file_name()?.as_encoded_bytes().starts_with(b"*") && !entry.exists();
    entry
        .parent()
        .filter(|folder| (is_wildcard && folder.is_dir()) || (entry.is_file() && !is_archive))
}

fn add_once(paths: &mut Vec<PathBuf>, new: &Path, position: Option<usize>) {
    if !paths.iter().any(|path| path == new) {
        // Collecting drops a trailing slash.
        paths.insert(position.unwrap_or(paths.len()), new.components().collect());
    }
}
