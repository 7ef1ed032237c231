//! From the languages that a user asked for to the commands that start their workers.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::{env, io, path};

use super::adapter::{Adapter, Interpreter, Mode, Program};
use super::table::ADAPTERS;
use super::{paths, unpack};
use crate::process::CommandLine;
use crate::server::session::Settings;
use crate::server::worker::Launch;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "could not unpack an adapter: {0}. Set XDG_CACHE_HOME or TMPDIR to a folder that you can write to"
    )]
    Unpack(io::Error),
    #[error("could not find slim-bridge's own file: {0}")]
    OwnFile(io::Error),
    #[error("--{flag} does not apply to a recording of {mode}")]
    NotInMode { flag: String, mode: &'static str },
}

#[derive(Clone)]
pub enum Source {
    /// With a colon-separated list of fixture paths.
    Adapter(&'static Adapter, OsString),
    Worker(CommandLine),
}

#[derive(Clone, Default)]
pub struct Selection {
    /// With the options that the mode's worker gets before its paths.
    pub mode: Option<(&'static Mode, Vec<OsString>)>,
    /// In the order that they are asked for a class.
    pub sources: Vec<Source>,
    /// Of two for one adapter, the later counts.
    pub interpreters: Vec<(&'static Adapter, CommandLine)>,
    /// Variables that the workers get in place of ours.
    pub environment: Vec<(OsString, OsString)>,
    /// Whether interpreters start with their debuggers.
    pub debugs: bool,
}

/// A worker, with the program that runs its fixtures and why it is that one.
pub struct Choice {
    pub launch: Launch,
    pub interpreter: CommandLine,
    pub reason: String,
}

fn advice_without_languages() -> String {
    let flags: Vec<_> = ADAPTERS.iter().map(|adapter| format!("--{} %p", adapter.key)).collect();
    format!("No language was given: add {} or --worker to COMMAND_PATTERN.", flags.join(", "))
}

impl Selection {
    /// With the mode's one language, and these lists of paths for it.
    pub fn in_mode(self, mode: &'static Mode, options: Vec<OsString>, lists: &[OsString]) -> Self {
        let sources = vec![Source::Adapter(mode.adapter, lists.join(OsStr::new(":")))];
        Selection { mode: Some((mode, options)), sources, ..self }
    }

    /// A session's settings for these languages, with all else as by default.
    pub fn settings(&self) -> Result<Settings, Error> {
        let defaults = Settings::default();
        Ok(Settings {
            languages: self.choose()?.into_iter().map(|choice| choice.launch).collect(),
            without_languages: advice_without_languages(),
            conventions: self.mode.as_ref().map_or(defaults.conventions, |it| it.0.conventions),
            ..defaults
        })
    }

    /// One worker for each adapter, however often its flag was given, and one for each `--worker`.
    pub fn choose(&self) -> Result<Vec<Choice>, Error> {
        let (mut choices, mut chosen) = (Vec::new(), Vec::new());
        for source in &self.sources {
            match source {
                Source::Worker(command) => choices.push(self.choose_command(command)),
                Source::Adapter(adapter, _) if chosen.contains(&adapter.key) => {}
                Source::Adapter(adapter, _) => {
                    chosen.push(adapter.key);
                    choices.push(self.choose_adapter(adapter)?);
                }
            }
        }
        Ok(choices)
    }

    /// The same, with paths that hold in any working directory.
    pub fn portable(mut self) -> Self {
        for source in &mut self.sources {
            match source {
                Source::Worker(command) => *command = command.portable(),
                Source::Adapter(_, list) => {
                    let absolute = env::split_paths(list).flat_map(path::absolute);
                    *list = Vec::from_iter(absolute.map(OsString::from)).join(OsStr::new(":"));
                }
            }
        }
        self.interpreters.iter_mut().for_each(|(_, command)| *command = command.portable());
        self
    }

    /// Takes the other's sources, if it has any, and its interpreters.
    pub fn override_with(&mut self, other: &Selection) -> Result<(), Error> {
        if let Some((mode, _)) = self.mode {
            let sources = other.sources.iter().map(|source| match source {
                Source::Adapter(adapter, _) => (adapter.key, ""),
                Source::Worker(_) => ("worker", ""),
            });
            let interpreters = other.interpreters.iter().map(|it| (it.0.key, "-command"));
            if let Some((key, suffix)) =
                sources.chain(interpreters).find(|(key, _)| *key != mode.adapter.key)
            {
                return Err(Error::NotInMode { flag: [key, suffix].concat(), mode: mode.name });
            }
        }
        if !other.sources.is_empty() {
            self.sources = other.sources.clone();
        }
        self.interpreters.extend(other.interpreters.iter().cloned());
        Ok(())
    }

    /// The worker that `--worker` starts.
    pub fn choose_command(&self, command: &CommandLine) -> Choice {
        let launch = Launch {
            name: format!("`{}`", command.0.join(OsStr::new(" ")).display()),
            command: command.clone(),
            environment: self.environment.clone(),
            remedy: "Check the command given to --worker.".into(),
            ..Launch::default()
        };
        Choice { launch, interpreter: command.clone(), reason: "from --worker".into() }
    }

    fn choose_adapter(&self, adapter: &Adapter) -> Result<Choice, Error> {
        let lists = self.sources.iter().filter_map(|source| match source {
            Source::Adapter(other, list) if other.key == adapter.key => Some(list),
            _ => None,
        });
        let (paths, skipped_paths) = paths::usable(lists, adapter.archives);
        let (mut interpreter, reason) = self.interpreter(adapter, &paths);
        let mut own_variables = adapter.environment.to_vec();
        if self.debugs {
            interpreter.0.extend(adapter.debugger_arguments.iter().map(OsString::from));
            own_variables.extend(adapter.debugger_environment);
        }
        let mut command = match adapter.program {
            Program::BuiltIn(_) => {
                let binary = env::current_exe().map_err(Error::OwnFile)?;
                vec![binary.into(), adapter.worker_command().into()]
            }
            Program::Script { file, .. } => {
                let script = self.mode.as_ref().map_or(file, |(mode, _)| mode.script);
                let folder = unpack::folder_of(adapter.key).map_err(Error::Unpack)?;
                [&interpreter.0[..], &[folder.join(script).into()]].concat()
            }
        };
        command.extend(self.mode.iter().flat_map(|(_, options)| options).cloned());
        let own_variables = own_variables.into_iter().map(|(name, it)| (name.into(), it.into()));
        let mut launch = Launch {
            name: adapter.name.into(),
            command: CommandLine(command),
            environment: own_variables.chain(self.environment.iter().cloned()).collect(),
            remedy: adapter.remedy.into(),
            paths,
            skipped_paths,
        };
        match self.mode.as_ref().and_then(|(mode, _)| mode.path_variable) {
            None => launch.command.0.extend(launch.paths.iter().map(OsString::from)),
            Some(name) => {
                launch.paths.extend(self.variable(name).iter().flat_map(env::split_paths));
                let list = Vec::from_iter(launch.paths.iter().map(OsString::from));
                launch.environment.push((name.into(), list.join(OsStr::new(":"))));
            }
        }
        Ok(Choice { launch, interpreter, reason })
    }

    fn interpreter(&self, adapter: &Adapter, paths: &[PathBuf]) -> Interpreter {
        match self.interpreters.iter().rfind(|(other, _)| other.key == adapter.key) {
            Some((_, given)) => (given.clone(), format!("from --{}-command", adapter.key)),
            None => (adapter.find_interpreter)(&|name| self.variable(name), paths).unwrap_or_else(
                || (CommandLine(vec![adapter.interpreter.into()]), "the first on PATH".into()),
            ),
        }
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        let given = self.environment.iter().find(|(known, _)| known == name);
        given.map(|(_, value)| value.clone()).or_else(|| env::var_os(name))
    }
}
