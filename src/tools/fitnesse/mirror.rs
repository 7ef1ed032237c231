//! A stand-in for a wiki's root, since FitNesse writes in its root at every run.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::process::temporary;
use crate::runner::pages::{Page, Wiki};

/// The suite that names the pages to run.
pub const SUITE: &str = "PagesChosenBySlimBridge";

/// Makes a temporary folder that links to all that is in the root, and also has `SUITE`.
/// Gives its path from the wiki's folder, which is the only kind of path that FitNesse takes for a root.
pub fn create<'p>(wiki: &Wiki, pages: impl Iterator<Item = &'p Page>) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("slim-bridge-").tempdir()?;
    let mirror = folder.path().canonicalize()?;
    temporary::keep_until_exit(folder);
    for entry in fs::read_dir(wiki.root().canonicalize()?)? {
        let entry = entry?;
        // FitNesse would write through a link to its list of this suite's failures.
        if !entry.file_name().to_string_lossy().contains(SUITE) {
            symlink(entry.path(), mirror.join(entry.file_name()))?;
        }
    }
    let lines = pages.map(|page| format!("!see [[page][.{}]]\n", page.full_name()));
    let text = format!("---\nSuite\n---\n{}", String::from_iter(lines));
    fs::write(mirror.join(format!("{SUITE}.wiki")), text)?;
    let depth = wiki.folder().canonicalize()?.ancestors().count() - 1;
    Ok(Path::new(&"../".repeat(depth)).join(mirror.strip_prefix("/").unwrap_or(&mirror)))
}
