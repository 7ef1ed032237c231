//! The command line: flags in, a server or a tool out.

mod check_worker;
mod embedded;
mod languages;
mod perl_slim;
mod serve;
mod signals;
mod waferslim;

use std::env;
use std::ffi::OsString;
use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::transport::{PlainOutput, Tunnel};
use crate::worker::{Log, Stream};

/// Why a command failed, in words for its user.
type Error = Box<dyn std::error::Error>;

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
}

pub fn main() -> ExitCode {
    let words: Vec<OsString> = env::args_os().collect();
    let result = run(&words);
    embedded::remove_temporary_copy();
    result.unwrap_or_else(|error| {
        let log: &dyn Log = if is_launched_on_pipes(&words) { &Tunnel } else { &PlainOutput };
        log.write(Stream::Stderr, format!("slim-bridge: {error}\n").as_bytes());
        ExitCode::FAILURE
    })
}

fn run(words: &[OsString]) -> Result<ExitCode, Error> {
    // Clap would read this as `-s sl`.
    if words.iter().any(|word| word == "-ssl") {
        return Err("-ssl is not supported. Remove SLIM_SSL from the wiki; reach another machine through ssh.".into());
    }
    let cli = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) if !error.use_stderr() || stderr().is_terminal() => error.exit(),
        Err(error) => return Err(cause_in_one_line(&error).into()),
    };
    match cli.command {
        None => cli.serve.run(),
        Some(Command::CheckWorker(flags)) => flags.run(),
        Some(Command::Waferslim(flags)) => flags.run(),
        Some(Command::PerlSlim(flags)) => flags.run(),
        Some(Command::ShellWorker { paths }) => Ok(shell_adapter::serve(paths)),
    }
}

/// FitNesse shows only the last line of stderr, which must not be the tail of a usage text.
fn cause_in_one_line(error: &clap::Error) -> String {
    let rendered = error.render().to_string();
    let lines = rendered
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let cause = lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ");
    format!("{}. See slim-bridge --help.", cause.trim_start_matches("error: "))
}

/// Judged from the bare words, as they may be what could not be parsed.
fn is_launched_on_pipes(words: &[OsString]) -> bool {
    match words.last().and_then(|word| word.to_str()?.parse::<u64>().ok()) {
        Some(port) => port == u64::from(serve::PIPES),
        None => {
            !stderr().is_terminal()
                && words.get(1).is_none_or(|word| Cli::command().find_subcommand(word).is_none())
        }
    }
}
