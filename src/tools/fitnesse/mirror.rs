//! A stand-in for a wiki's root, since FitNesse writes in its root at every run.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::process::temporary;
use crate::runner::pages::{Page, Wiki, is_page_path};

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
    let text =
        format!("---\nSuite\n---\n{}", pages.map(reference).collect::<io::Result<String>>()?);
    fs::write(mirror.join(format!("{SUITE}.wiki")), text)?;
    let depth = wiki.folder().canonicalize()?.ancestors().count() - 1;
    Ok(Path::new(&"../".repeat(depth)).join(mirror.strip_prefix("/").unwrap_or(&mirror)))
}

fn reference(page: &Page) -> io::Result<String> {
    if !page.full_name().split('.').all(is_page_path) {
        return Err(io::Error::other(format!(
            "FitNesse cannot open {}: name it with only ASCII letters, digits, `_` and `-`",
            page.file().display()
        )));
    }
    Ok(format!("!see [[page][.{}]]\n", page.full_name()))
}
