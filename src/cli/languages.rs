//! Turns the language flags into worker commands.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};

use super::{Error, embedded};
use crate::session::Language;
use crate::worker::Launch;

/// What FitNesse puts for `%p` when the page has no `!path`.
const NO_PATH: &str = "defaultPath";

#[derive(Args)]
struct LanguageFlags {
    /// Serve Python fixtures from these colon-separated folders (%p in COMMAND_PATTERN)
    #[arg(long, value_name = "PATHS")]
    python: Vec<OsString>,
    /// Serve Perl fixtures from these folders
    #[arg(long, value_name = "PATHS")]
    perl: Vec<OsString>,
    /// Serve shell fixtures from these folders
    #[arg(long, value_name = "PATHS")]
    shell: Vec<OsString>,
    /// Serve fixtures through a program that speaks the worker protocol
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse)]
    worker: Vec<CommandLine>,
    #[command(flatten)]
    python_command: PythonCommand,
    #[command(flatten)]
    perl_command: PerlCommand,
}

#[derive(Args)]
pub struct PythonCommand {
    /// Run Python with this command, such as "coverage run"
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse)]
    python_command: Option<CommandLine>,
}

#[derive(Args)]
pub struct PerlCommand {
    /// Run Perl with this command, such as "perl -d"
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse)]
    perl_command: Option<CommandLine>,
}

/// A program and its arguments, split as a shell would but never run by one.
#[derive(Clone)]
pub struct CommandLine(Vec<OsString>);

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

    pub fn into_worker(self) -> Launch {
        Launch {
            name: format!("`{}`", self.0.join(OsStr::new(" ")).display()),
            command: self.0,
            environment: Vec::new(),
            remedy: "Check the command given to --worker.".into(),
        }
    }
}

/// The language flags, which remember the order that they were given in.
pub struct Languages {
    flags: LanguageFlags,
    /// The flag, and which of its uses.
    order: Vec<(&'static str, usize)>,
}

impl Languages {
    pub fn resolve(&self) -> Result<Vec<Language>, Error> {
        let flags = &self.flags;
        let mut languages = Vec::new();
        for &(flag, occurrence) in &self.order {
            languages.push(match (flag, occurrence) {
                ("worker", _) => Language {
                    launch: flags.worker[occurrence].clone().into_worker(),
                    ..Language::default()
                },
                ("python", 0) => {
                    with_paths(flags.python_command.launch("worker.py")?, &flags.python)
                }
                ("perl", 0) => with_paths(flags.perl_command.launch("worker.pl")?, &flags.perl),
                ("shell", 0) => with_paths(shell_launch()?, &flags.shell),
                _ => continue,
            });
        }
        Ok(languages)
    }
}

impl FromArgMatches for Languages {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut uses = Vec::new();
        for flag in ["python", "perl", "shell", "worker"] {
            let indices = matches.indices_of(flag).into_iter().flatten();
            uses.extend(indices.enumerate().map(|(occurrence, index)| (index, (flag, occurrence))));
        }
        uses.sort_unstable();
        Ok(Languages {
            flags: LanguageFlags::from_arg_matches(matches)?,
            order: uses.into_iter().map(|(_, flag)| flag).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl Args for Languages {
    fn augment_args(command: clap::Command) -> clap::Command {
        LanguageFlags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        LanguageFlags::augment_args_for_update(command)
    }
}

impl PythonCommand {
    /// Runs one of the Python adapter's entry scripts.
    pub fn launch(&self, script: &str) -> Result<Launch, Error> {
        let mut command = self.interpreter();
        command.push(embedded::PYTHON.unpack()?.join(script).into());
        Ok(Launch {
            name: "Python".into(),
            command,
            // This also unbuffers C's stdout, so what a C library prints is not held back.
            environment: vec![("PYTHONUNBUFFERED".into(), "1".into())],
            remedy: "Install Python 3.9 or newer (apt install python3), or name it with --python-command.".into(),
        })
    }

    fn interpreter(&self) -> Vec<OsString> {
        let active =
            env::var_os("VIRTUAL_ENV").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let installed_in = || {
            Some(env::current_exe().ok()?.parent()?.parent()?.to_owned())
                .filter(|folder| folder.join("pyvenv.cfg").is_file())
        };
        match (&self.python_command, active.or_else(installed_in)) {
            (Some(given), _) => given.0.clone(),
            (None, Some(environment)) => vec![environment.join("bin/python").into()],
            (None, None) => vec!["python3".into()],
        }
    }
}

impl PerlCommand {
    /// Runs one of the Perl adapter's entry scripts.
    pub fn launch(&self, script: &str) -> Result<Launch, Error> {
        let mut command =
            self.perl_command.clone().map_or_else(|| vec!["perl".into()], |given| given.0);
        command.push(embedded::PERL.unpack()?.join(script).into());
        Ok(Launch {
            name: "Perl".into(),
            command,
            environment: Vec::new(),
            remedy:
                "Install Perl 5.36 or newer (apt install perl), or name it with --perl-command."
                    .into(),
        })
    }
}

fn shell_launch() -> Result<Launch, Error> {
    Ok(Launch {
        name: "shell".into(),
        command: vec![env::current_exe()?.into(), "shell-worker".into()],
        environment: Vec::new(),
        remedy: "If slim-bridge was replaced while it ran, start it again.".into(),
    })
}

/// Appends the usable entries of these colon-separated lists to the worker's command.
pub fn with_paths(launch: Launch, lists: &[OsString]) -> Language {
    let mut language = Language { launch, ..Language::default() };
    for entry in lists.iter().flat_map(env::split_paths) {
        let Ok(absolute) = path::absolute(&entry) else { continue };
        if entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")) {
            language.skipped_paths.push(format!("{} (a jar)", entry.display()));
        } else if absolute.exists() {
            if !language.paths.contains(&absolute) {
                language.paths.push(absolute);
            }
        } else if entry == Path::new(NO_PATH) {
            language.skipped_paths.push(format!(
                "{NO_PATH} (the page has no !path; add one that names the fixture folder)"
            ));
        } else {
            language.skipped_paths.push(format!("{} (missing)", absolute.display()));
        }
    }
    language.launch.command.extend(language.paths.iter().map(OsString::from));
    language
}
