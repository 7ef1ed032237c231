//! Which Python runs the fixtures.

use std::env;
use std::path::Path;

use super::adapter::{Interpreter, Variables};
use crate::process::CommandLine;

pub fn find_interpreter(variable: Variables) -> Option<Interpreter> {
    if let Some(active) = variable("VIRTUAL_ENV").filter(|folder| !folder.is_empty()) {
        return Some((python_of(active.as_ref()), "from $VIRTUAL_ENV".into()));
    }
    let binary = env::current_exe().ok()?;
    let own = binary.ancestors().nth(2).filter(|folder| is_environment(folder))?;
    Some((python_of(own), "from the environment that slim-bridge is installed in".into()))
}

fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

fn python_of(environment: &Path) -> CommandLine {
    CommandLine(vec![environment.join("bin/python").into()])
}
