use std::ffi::OsString;
use std::path::{self, Path};

/// A program and its arguments, split as a shell would but never run by one.
#[derive(Clone, Debug, Default)]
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
    pub fn portable(&self) -> CommandLine {
        let words = self.0.iter().map(|word| match path::absolute(word) {
            Ok(file) if word.to_string_lossy().contains(['/', '.']) && file.is_file() => {
                file.into()
            }
            _ => word.clone(),
        });
        CommandLine(words.collect())
    }

    /// The command for people to read, with its program as `PATH` finds it.
    pub fn located(&self) -> String {
        let mut words = self.0.clone();
        if let Some(program) = words.first_mut()
            && !program.to_string_lossy().contains('/')
            && let Ok(found) = which::which(&program)
        {
            *program = found.into();
        }
        shell_words::join(words.iter().map(|word| word.to_string_lossy()))
    }
}
