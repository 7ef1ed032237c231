//! The command line: flags in, a server or a tool out.

mod check_worker;
mod command_line;
mod embedded;
mod init;
mod inspect;
mod languages;
mod manual;
mod perl_slim;
mod recording;
mod replay;
mod serve;
mod signals;
mod waferslim;

use std::env;
use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind as ClapErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::transport::{self, PlainOutput, Tunnel};
use crate::worker::{Log, Stream};

/// Why a command failed, in words for its user.
type Error = Box<dyn std::error::Error>;

/// The commands that FitNesse starts. The others are tools for people.
const SERVER_MODES: [&str; 2] = ["waferslim", "perl-slim"];

/// When FitNesse finds us dead it shows what it has read of stderr by then, without waiting for more.
const TIME_TO_READ_THE_CAUSE: Duration = Duration::from_millis(200);

const SPARE_WORD: &str = "only the port may stand without a flag. Write a COMMAND_PATTERN such as \
    `slim-bridge --python %p`, with no %m, and double quotes around any words that belong together.";

const WIKI_LINES: &str = "In the wiki:
  !define TEST_SYSTEM {slim}
  !define COMMAND_PATTERN {slim-bridge --python %p}
  !path fixtures";

/// Runs FitNesse SLiM tests against fixtures in Python, Perl, shell or any other language.
#[derive(Parser)]
#[command(name = "slim-bridge", version, after_help = WIKI_LINES)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Check a worker against the rules of the worker protocol
    CheckWorker(check_worker::Flags),
    /// Serve fixtures written for waferslim, taking its flags
    Waferslim(waferslim::Flags),
    /// Serve fixtures written for Test::FitNesse::Slim, taking perl-slim's flags
    PerlSlim(perl_slim::Flags),
    /// The worker that --shell starts
    #[command(hide = true)]
    ShellWorker { paths: Vec<PathBuf> },
    /// Write a fixture and a wiki page that pass, and a script that runs them
    Init(init::Flags),
    /// Show the fixtures that these language flags lead to, and any that fail to load
    Inspect(inspect::Flags),
    /// Run a recording again without FitNesse, and show the results that differ
    Replay(replay::Flags),
    /// Print the completion script for a shell
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Man),
}

pub fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().collect();
    let result = run(&words);
    embedded::remove_temporary_copy();
    result.unwrap_or_else(|error| {
        let log: &dyn Log = if is_launched_on_pipes(&words) { &Tunnel } else { &PlainOutput };
        log.write(Stream::Stderr, format!("slim-bridge: {error}\n").as_bytes());
        // Not for a busy port, or FitNesse would meanwhile connect to whoever has it.
        let is_about_flags = !error.is::<transport::Error>();
        if is_about_flags && port_among(&words).is_some() && !stderr().is_terminal() {
            thread::sleep(TIME_TO_READ_THE_CAUSE);
        }
        ExitCode::FAILURE
    })
}

fn run(words: &[OsString]) -> Result<ExitCode, Error> {
    // Clap would read this as `-s sl`.
    if words.iter().any(|word| word == "-ssl") {
        return Err("-ssl is not supported. Remove SLIM_SSL from the wiki; reach another machine through ssh.".into());
    }
    // A person who types the bare name would otherwise face a silent SLiM server.
    if words.len() == 1 && stdin().is_terminal() {
        Cli::command().print_help()?;
        return Ok(ExitCode::FAILURE);
    }
    let cli = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) if has_a_spare_word(&error) => return Err(SPARE_WORD.into()),
        Err(error) if !error.use_stderr() || stderr().is_terminal() => error.exit(),
        Err(error) => return Err(cause_in_one_line(&error).into()),
    };
    match cli.command {
        None => cli.serve.run(),
        Some(Command::CheckWorker(flags)) => flags.run(),
        Some(Command::Waferslim(flags)) => flags.run(),
        Some(Command::PerlSlim(flags)) => flags.run(),
        Some(Command::ShellWorker { paths }) => Ok(shell_adapter::serve(paths)),
        Some(Command::Init(flags)) => flags.run(),
        Some(Command::Inspect(flags)) => flags.run(),
        Some(Command::Replay(flags)) => flags.run(),
        Some(Command::Completions(flags)) => flags.run(),
        Some(Command::Man(flags)) => flags.run(),
    }
}

/// Clap takes a second bare word for a misplaced subcommand, whatever it is.
fn has_a_spare_word(error: &clap::Error) -> bool {
    let word = error.get(ContextKind::InvalidSubcommand);
    error.kind() == ClapErrorKind::ArgumentConflict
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
    if (is_command && !SERVER_MODES.contains(&command)) || words.contains(&"--replaying".into()) {
        return false;
    }
    match port_among(words) {
        Some(port) => port == u64::from(serve::PIPES),
        None => !stderr().is_terminal() && !is_command,
    }
}

/// FitNesse always gives one, last.
fn port_among(words: &[OsString]) -> Option<u64> {
    words.last()?.to_str()?.parse().ok()
}

/// A tool's output. A reader that has seen enough, such as `head`, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    match stdout().write_all(text.as_ref()).and_then(|()| stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
