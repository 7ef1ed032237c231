//! Which Python runs the fixtures.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use nix::unistd::geteuid;

use super::adapter::{Interpreter, Variables};
use crate::process::CommandLine;

pub fn find_interpreter(variable: Variables, paths: &[PathBuf]) -> Option<Interpreter> {
    if let Some(active) = variable("VIRTUAL_ENV").filter(|folder| !folder.is_empty()) {
        return Some((python_of(active.as_ref()), "from $VIRTUAL_ENV".into()));
    }
    if let Some(project) =
        paths.iter().chain(&env::current_dir()).find_map(|it| project_environment(it))
    {
        return Some((python_of(&project), "from the project's .venv".into()));
    }
    // macOS gives the path that we were started by, which may be a link such as pipx makes.
    let binary = env::current_exe().and_then(fs::canonicalize).ok()?;
    let own = binary.ancestors().nth(2).filter(|folder| is_environment(folder))?;
    Some((python_of(own), "from the environment that slim-bridge is installed in".into()))
}

/// The nearest `.venv` in or above the folder, unless a stranger could have put it there.
fn project_environment(folder: &Path) -> Option<PathBuf> {
    let owner = |path: &Path| path.symlink_metadata().map(|status| status.uid()).ok();
    let found = folder.ancestors().map(|it| it.join(".venv")).find(|it| is_environment(it))?;
    [Some(0), Some(geteuid().as_raw()), owner(folder)].contains(&owner(&found)).then_some(found)
}

fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

fn python_of(environment: &Path) -> CommandLine {
    CommandLine(vec![environment.join("bin/python").into()])
}
