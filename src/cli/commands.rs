//! The commands, and the flags of those that are tools.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use clap_complete::Shell;

use super::languages::Languages;
use super::{check, modes, serve, test};
use crate::process::CommandLine;
use crate::server::languages::{ADAPTERS, Adapter};

/// Runs FitNesse SLiM tests against fixtures in Python, Perl, shell or any other language.
#[derive(Parser)]
#[command(name = "slim-bridge", version, after_help = wiki_lines())]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub serve: serve::Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a wiki's test pages as FitNesse would, with no Java
    #[command(args_override_self = true)]
    Test(test::Flags),
    /// Hold a wiki against its fixtures, without constructing or calling any
    #[command(args_override_self = true)]
    Check(check::Flags),
    /// Serve a wiki to this machine's browser with real FitNesse, which needs Java
    #[command(args_override_self = true)]
    Wiki {
        /// The wiki's folder [default: the nearest FitNesseRoot, from here upward]
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
        /// The port on loopback; 0 picks a free one
        #[arg(long, value_name = "N", default_value_t = 8080)]
        port: u16,
    },
    /// Check a worker against the rules of the worker protocol
    CheckWorker {
        /// Starts a worker that serves the Probe fixture of docs/worker-protocol.md
        #[arg(value_name = "COMMAND", value_parser = CommandLine::parse)]
        worker: CommandLine,
    },
    #[command(flatten)]
    Mode(modes::Command),
    /// Write a fixture, and a wiki with a page that tests it
    Init {
        /// The fixture's language
        #[arg(ignore_case = true, value_parser = adapter())]
        language: &'static Adapter,
        /// The folder to write to, which is made if need be
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Show the fixtures that these language flags lead to, and any that fail to load
    #[command(args_override_self = true)]
    Inspect {
        #[command(flatten)]
        languages: Languages,
        /// Print JSON, for tools
        #[arg(long)]
        json: bool,
        /// Show only this class, with a table to paste into the wiki
        class: Option<String>,
    },
    /// Run a recording again without FitNesse, and show the results that differ
    #[command(args_override_self = true)]
    Replay {
        /// A file that --record wrote. It names commands to run, so trust it as you would a script
        file: PathBuf,
        /// Replay only this session of the file: a number from 1, or "last"
        #[arg(long, value_name = "N")]
        session: Option<String>,
        /// Run in this folder [default: the recorded one if it exists, else the current one]
        #[arg(long, value_name = "DIR")]
        directory: Option<PathBuf>,
        #[command(flatten, next_help_heading = "In place of the recorded flags")]
        languages: Languages,
    },
    /// Print the completion script for a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Print the manual page
    Man {
        /// Write a page for each command into this folder instead
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
}

pub fn example_pattern() -> String {
    format!("slim-bridge --{} %p", ADAPTERS[0].key)
}

fn wiki_lines() -> String {
    let pattern = example_pattern();
    format!(
        "In the wiki:\n  !define TEST_SYSTEM {{slim}}\n  !define COMMAND_PATTERN {{{pattern}}}\n  !path fixtures"
    )
}

fn adapter() -> impl TypedValueParser<Value = &'static Adapter> {
    let name = |adapter: &Adapter| PossibleValue::new(adapter.key).aliases(adapter.aliases);
    PossibleValuesParser::new(ADAPTERS.map(name)).try_map(move |given| {
        ADAPTERS.into_iter().find(|adapter| name(adapter).matches(&given, true)).ok_or("unknown")
    })
}
