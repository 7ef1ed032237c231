//! Turns the language flags into worker commands.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};

use super::command_line::CommandLine;
use super::{Error, embedded};
use crate::session::Language;
use crate::worker::Launch;

/// Files that Python imports from as it does from a folder.
const ARCHIVES: [&str; 4] = ["zip", "egg", "whl", "pyz"];

/// What FitNesse puts for `%p` when the page has no `!path`.
const NO_PATH: &str = "defaultPath";

#[derive(Args, Default)]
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

#[derive(Args, Default)]
pub struct PythonCommand {
    /// Run Python with this command, such as "coverage run"
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse)]
    python_command: Option<CommandLine>,
}

#[derive(Args, Default)]
pub struct PerlCommand {
    /// Run Perl with this command, such as "perl -d"
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse)]
    perl_command: Option<CommandLine>,
}

/// The language flags, which remember the order that they were given in.
pub struct Languages {
    flags: LanguageFlags,
    /// The flag, and which of its uses.
    order: Vec<(&'static str, usize)>,
}

/// A language, with the program that runs its fixtures and why it is that one.
pub struct Choice {
    pub language: Language,
    pub interpreter: CommandLine,
    pub reason: &'static str,
}

impl Languages {
    /// As if `--flag folder` were the only flag.
    pub fn one(flag: &'static str, folder: PathBuf) -> Self {
        let paths = || vec![folder.clone().into()];
        let flags =
            LanguageFlags { python: paths(), perl: paths(), shell: paths(), ..Default::default() };
        Languages { flags, order: vec![(flag, 0)] }
    }

    pub fn resolve(&self) -> Result<Vec<Language>, Error> {
        Ok(self.choose()?.into_iter().map(|choice| choice.language).collect())
    }

    pub fn choose(&self) -> Result<Vec<Choice>, Error> {
        let LanguageFlags { python, perl, shell, worker, python_command, perl_command } =
            &self.flags;
        let mut choices = Vec::new();
        for &(flag, occurrence) in &self.order {
            let (language, (interpreter, reason)) = match (flag, occurrence) {
                ("worker", _) => {
                    let command = &worker[occurrence];
                    (
                        with_paths(command.clone().into_worker(), &[]),
                        (command.clone(), "from --worker"),
                    )
                }
                ("python", 0) => (
                    with_paths(python_command.launch("worker.py")?, python),
                    python_command.interpreter(),
                ),
                ("perl", 0) => (
                    with_paths(perl_command.launch("worker.pl")?, perl),
                    perl_command.interpreter(),
                ),
                ("shell", 0) => (with_paths(shell_launch()?, shell), first_on_path("bash")),
                _ => continue,
            };
            choices.push(Choice { language, interpreter, reason });
        }
        Ok(choices)
    }

    /// The flags as they were given, but with paths that hold in any working directory.
    pub fn as_portable_flags(&self) -> Vec<(&'static str, OsString)> {
        let flags = &self.flags;
        let absolute = |list: &OsString| {
            let paths = env::split_paths(list).flat_map(path::absolute);
            paths.map(OsString::from).collect::<Vec<_>>().join(OsStr::new(":"))
        };
        let languages = self.order.iter().map(|&(flag, occurrence)| match flag {
            "python" => ("--python", absolute(&flags.python[occurrence])),
            "perl" => ("--perl", absolute(&flags.perl[occurrence])),
            "shell" => ("--shell", absolute(&flags.shell[occurrence])),
            _ => ("--worker", flags.worker[occurrence].portable()),
        });
        let commands = [
            ("--python-command", &flags.python_command.python_command),
            ("--perl-command", &flags.perl_command.perl_command),
        ];
        let commands = commands
            .into_iter()
            .filter_map(|(flag, given)| Some((flag, given.as_ref()?.portable())));
        languages.chain(commands).collect()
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
        let (CommandLine(mut command), _) = self.interpreter();
        command.push(embedded::PYTHON.unpack()?.join(script).into());
        Ok(Launch {
            name: "Python".into(),
            command,
            // This also unbuffers C's stdout, so what a C library prints is not held back.
            environment: vec![("PYTHONUNBUFFERED".into(), "1".into())],
            remedy: "Install Python 3.9 or newer (apt install python3), or name it with --python-command.".into(),
        })
    }

    fn interpreter(&self) -> (CommandLine, &'static str) {
        let python_of =
            |environment: &Path| CommandLine(vec![environment.join("bin/python").into()]);
        if let Some(given) = &self.python_command {
            return (given.clone(), "from --python-command");
        }
        if let Some(active) = env::var_os("VIRTUAL_ENV").filter(|folder| !folder.is_empty()) {
            return (python_of(active.as_ref()), "from $VIRTUAL_ENV");
        }
        let binary = env::current_exe().unwrap_or_default();
        match binary.ancestors().nth(2).filter(|folder| folder.join("pyvenv.cfg").is_file()) {
            Some(own) => (python_of(own), "from the environment that slim-bridge is installed in"),
            None => first_on_path("python3"),
        }
    }
}

impl PerlCommand {
    /// Runs one of the Perl adapter's entry scripts.
    pub fn launch(&self, script: &str) -> Result<Launch, Error> {
        let (CommandLine(mut command), _) = self.interpreter();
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

    fn interpreter(&self) -> (CommandLine, &'static str) {
        match &self.perl_command {
            Some(given) => (given.clone(), "from --perl-command"),
            None => first_on_path("perl"),
        }
    }
}

fn first_on_path(program: &str) -> (CommandLine, &'static str) {
    (CommandLine(vec![program.into()]), "the first on PATH")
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
    for entry in lists.iter().flat_map(env::split_paths).map(as_meant) {
        let Ok(absolute) = path::absolute(&entry) else { continue };
        if entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")) {
            language.skipped_paths.push(format!("{} (a jar)", entry.display()));
        } else if let Some(folder) = folder_of_files(&absolute) {
            // The wildcard gives subfolders too, in any order. They must not hide the folder's own classes.
            let first_child = language.paths.iter().position(|path| path.parent() == Some(folder));
            add_once(&mut language.paths, folder, first_child);
        } else if absolute.exists() {
            add_once(&mut language.paths, &absolute, None);
        } else if entry == Path::new(NO_PATH) {
            language.skipped_paths.push(format!(
                "{NO_PATH} (the page has no !path; add one that names the fixture folder)"
            ));
        } else if let Ok(port) = entry.to_string_lossy().parse::<u16>() {
            language.skipped_paths.push(format!(
                "{port} (missing; if it is the port, write %p after the language's flag)"
            ));
        } else {
            language.skipped_paths.push(format!("{} (missing)", absolute.display()));
        }
    }
    language.launch.command.extend(language.paths.iter().map(OsString::from));
    language
}

/// FitNesse passes on the quotes around a `!path`, and the spaces that follow it unseen.
fn as_meant(entry: PathBuf) -> PathBuf {
    match entry.to_str() {
        Some(text) if !entry.exists() => text.trim().trim_matches('"').into(),
        _ => entry,
    }
}

/// The folder that a file or a wildcard stands for. FitNesse turns `fixtures/*` into its files.
fn folder_of_files(entry: &Path) -> Option<&Path> {
    let is_archive =
        entry.extension().is_some_and(|found| ARCHIVES.iter().any(|one| found == *one));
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
