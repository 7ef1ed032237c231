use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use crate::worker::Launch;

/// A program and its arguments, split as a shell would but never run by one.
#[derive(Clone)]
pub struct CommandLine(pub Vec<OsString>);

impl CommandLine {
    pub fn parse(text: &str) -> Result<CommandLine, String> {
        // FitNesse leaves no way to quote inside quotes, so a program's path may stand with its spaces.
        if text.contains('/') && Path::new(text).is_file() {
            return Ok(CommandLine(vec![text.into()]));
        }
        match shell_words::split(text).map_err(|error| error.to_string())? {
            words if words.is_empty() => Err("the command is empty".into()),
            words => Ok(CommandLine(words.into_iter().map(OsString::from).collect())),
        }
    }

    /// The same command, for another working directory.
    pub fn portable(&self) -> OsString {
        let words = self.0.iter().map(|word| {
            let text = word.to_string_lossy();
            match path::absolute(word) {
                Ok(file) if text.contains(['/', '.']) && file.is_file() => {
                    file.display().to_string()
                }
                _ => text.into_owned(),
            }
        });
        shell_words::join(words).into()
    }

    /// The command for people to read, with its program as `PATH` finds it.
    pub fn located(&self) -> String {
        let mut words = self.0.clone();
        if let Some(program) = words.first_mut().filter(|word| !word.as_bytes().contains(&b'/')) {
            let folders = env::var_os("PATH").unwrap_or_default();
            let mut candidates = env::split_paths(&folders).map(|folder| folder.join(&program));
            let runs = |file: &PathBuf| file.is_file() && access(file, AccessFlags::X_OK).is_ok();
            if let Some(found) = candidates.find(runs) {
                *program = found.into();
            }
        }
        shell_words::join(words.iter().map(|word| word.to_string_lossy()))
    }

    pub fn into_worker(self) -> Launch {
        Launch {
            name: format!("`{}`", self.0.join(OsStr::new(" ")).display()),
            command: self.0,
            environment: Vec::new(),
            remedy: "Check the command given to --worker.".into(),
        }
    }
}
