//! The command line: flags in, a server or a tool out.

mod access;
mod check;
mod commands;
mod languages;
mod manual;
mod modes;
mod serve;
mod test;

use std::error::Error;
use std::ffi::OsString;
use std::io::{IsTerminal, stderr, stdin};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, CommandFactory, FromArgMatches};

use crate::process::{Log, PlainOutput, Stream, temporary};
use crate::server::languages::{ADAPTERS, MODES, Program, Selection};
use crate::server::transport::{self, Config, Tunnel};
use crate::slim::PIPES;
use crate::tools::{check_worker, fitnesse, init, inspect, replay};
use access::respell_ssl;
use commands::{Cli, Command, example_pattern};
use languages::Languages;

/// When FitNesse finds us dead it shows what it has read of stderr by then, without waiting for more.
const TIME_TO_READ_THE_CAUSE: Duration = Duration::from_millis(200);

pub fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().collect();
    let result = run(&words);
    temporary::remove_all();
    result.unwrap_or_else(|error| {
        let log: &dyn Log = if is_launched_on_pipes(&words) { &Tunnel } else { &PlainOutput };
        log.write(Stream::Stderr, format!("slim-bridge: {error}\n").as_bytes());
        // Not for a busy port, or FitNesse would meanwhile connect to whoever has it.
        let is_about_flags =
            error.downcast_ref().is_none_or(transport::Error::is_about_configuration);
        if is_about_flags && port_among(&words).is_some() && !stderr().is_terminal() {
            thread::sleep(TIME_TO_READ_THE_CAUSE);
        }
        ExitCode::FAILURE
    })
}

fn run(words: &[OsString]) -> Result<ExitCode, Box<dyn Error>> {
    for adapter in ADAPTERS {
        if let (Program::BuiltIn(serve), [_, command, paths @ ..]) = (&adapter.program, words)
            && *command == *adapter.worker_command()
        {
            return Ok(serve(paths.iter().map(Into::into).collect()));
        }
    }
    // A person who types the bare name would otherwise face a silent SLiM server.
    if words.len() == 1 && stdin().is_terminal() {
        Cli::command().print_help()?;
        return Ok(ExitCode::FAILURE);
    }
    let matches = match Cli::command().try_get_matches_from(words.iter().map(respell_ssl)) {
        Ok(matches) => matches,
        // No FitNesse reads this, and exit 1 would say that a page failed.
        Err(error)
            if words.get(1).is_some_and(|command| command == "test" || command == "check") =>
        {
            error.exit()
        }
        Err(error) if has_a_spare_word(&error) => {
            let pattern = example_pattern();
            return Err(format!("only the port may stand without a flag. Write a COMMAND_PATTERN such as `{pattern}`, with no %m, and double quotes around any words that belong together.").into());
        }
        Err(error) if !error.use_stderr() || stderr().is_terminal() => error.exit(),
        Err(error) => return Err(cause_in_one_line(&error).into()),
    };
    let done = |()| ExitCode::SUCCESS;
    Ok(match Cli::from_arg_matches(&matches)?.command {
        None | Some(Command::Mode(_)) => transport::serve(&server_config(&matches)?).map(done)?,
        Some(Command::Test(flags)) => flags.test().run(),
        Some(Command::Check(flags)) => flags.run(read_command)?,
        Some(Command::Wiki { root, port }) => fitnesse::serve(root.as_deref(), port)?,
        Some(Command::CheckWorker { worker }) => {
            check_worker::run(&Selection::default().choose_command(&worker).launch)?
        }
        Some(Command::Init { language, folder }) => init::Project { language, folder }.create()?,
        Some(Command::Inspect { languages, json, class }) => {
            inspect::run(&languages.0, class.as_deref(), json)?
        }
        Some(Command::Replay { file, session, directory, languages: Languages(languages) }) => {
            replay::Options { file, session, directory, languages, read_command }.run()?
        }
        Some(Command::Completions { shell }) => manual::completions(shell).map(done)?,
        Some(Command::Man { folder }) => manual::man(folder.as_deref()).map(done)?,
    })
}

fn server_config(matches: &ArgMatches) -> Result<Config, Box<dyn Error>> {
    let cli = Cli::from_arg_matches(matches)?;
    match (cli.command, matches.subcommand()) {
        (_, None) => Ok(cli.serve.config()?),
        (Some(Command::Mode(mode)), Some((_, flags))) => {
            Ok(mode.config(Languages::from_arg_matches(flags)?.0))
        }
        (_, Some((name, _))) => Err(format!("{name:?} is not a server").into()),
    }
}

fn read_command(arguments: &[String]) -> Result<Config, String> {
    let arguments = arguments.iter().map(respell_ssl);
    let matches = Cli::command().no_binary_name(true).try_get_matches_from(arguments);
    server_config(&matches.map_err(|error| cause_in_one_line(&error))?).map_err(|it| it.to_string())
}

/// Clap takes a second bare word for a misplaced subcommand, whatever it is.
fn has_a_spare_word(error: &clap::Error) -> bool {
    let word = error.get(ContextKind::InvalidSubcommand);
    error.kind() == ErrorKind::ArgumentConflict
        && word.is_some_and(|word| Cli::command().find_subcommand(word.to_string()).is_none())
}

/// FitNesse shows only the last line of stderr, which must not be the tail of a usage text.
fn cause_in_one_line(error: &clap::Error) -> String {
    let rendered = error.render().to_string();
    let lines = rendered
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let cause = lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ");
    format!("{}. See slim-bridge --help.", cause.trim_start_matches("error: ").replace(":; ", ": "))
}

/// Judged from the bare words, as they may be what could not be parsed.
fn is_launched_on_pipes(words: &[OsString]) -> bool {
    let command = words.get(1).and_then(|word| word.to_str()).unwrap_or_default();
    let is_command = Cli::command().find_subcommand(command).is_some();
    if is_command && MODES.iter().all(|mode| mode.name != command) {
        return false;
    }
    match port_among(words) {
        Some(port) => port == u64::from(PIPES),
        None => !stderr().is_terminal() && !is_command,
    }
}

/// FitNesse always gives one, last.
fn port_among(words: &[OsString]) -> Option<u64> {
    words.last()?.to_str()?.parse().ok()
}
