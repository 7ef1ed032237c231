use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::Folder;
use super::page::Page;
use super::settings::Settings;
use super::source::Problem;

const ROOT: &str = "FitNesseRoot";

#[derive(Clone, Debug)]
pub struct Wiki {
    root: PathBuf,
    folder: PathBuf,
}

impl Wiki {
    /// `given` is the root or the folder that holds it. By default it is the nearest, from the
    /// working directory upward.
    pub fn find(given: Option<&Path>) -> Result<Wiki, Problem> {
        let root = match given {
            Some(given) => [given.join(ROOT), given.into()]
                .into_iter()
                .find(|it| it.is_dir())
                .ok_or_else(|| {
                    format!("there is no folder {}: give --root the wiki's {ROOT}", given.display())
                }),
            None => {
                let depth = env::current_dir().map_or(1, |folder| folder.ancestors().count());
                let upward = (0..depth).map(|steps| PathBuf::from("../".repeat(steps)).join(ROOT));
                upward.into_iter().find(|root| root.is_dir()).ok_or_else(|| {
                    format!("there is no {ROOT} in this folder or above it: name the wiki with --root, or start one with `slim-bridge init`")
                })
            }
        };
        let mut root = root.map_err(|message| Problem::new(message, None))?;
        if root.file_name().is_none() {
            root = root.canonicalize().map_err(|error| Problem::unreadable(&root, error))?;
        }
        let folder =
            root.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Wiki { folder: folder.into(), root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that holds the root. Servers start in it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The root page and the wiki's settings, as they now are on disk.
    pub fn read(&self) -> Result<(Page, Arc<Settings>), Problem> {
        let settings = Arc::new(Settings::read(&self.folder, &self.root)?);
        Ok((Page::root_of(Folder::root(&self.root), Arc::clone(&settings)), settings))
    }
}
