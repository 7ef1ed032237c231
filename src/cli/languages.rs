//! The language flags, which come from the table of languages.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::process::CommandLine;
use crate::server::languages::{ADAPTERS, Adapter, Program, Selection, Source};

const WORKER: &str = "worker";

pub struct Languages(pub Selection);

impl Args for Languages {
    fn augment_args(command: Command) -> Command {
        let paths = ADAPTERS.map(|Adapter { key, name, .. }| {
            let flag = Arg::new(key).long(key).value_name("PATHS").action(ArgAction::Append);
            flag.value_parser(value_parser!(OsString)).help(format!(
                "Serve {name} fixtures from these colon-separated folders (%p in COMMAND_PATTERN)"
            ))
        });
        let worker = command_flag(WORKER.into())
            .action(ArgAction::Append)
            .help("Serve fixtures through a program that speaks the worker protocol");
        command.args(paths).arg(worker).args(ADAPTERS.into_iter().filter_map(interpreter_flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Languages {
    /// Also for a mode's command, which has only some of the flags.
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut sources: Vec<_> = values(matches, WORKER, Source::Worker);
        let mut interpreters = Vec::new();
        for adapter in ADAPTERS {
            sources.extend(values(matches, adapter.key, |list| Source::Adapter(adapter, list)));
            let given = values(matches, &interpreter_flag_name(adapter), |it| (adapter, it));
            interpreters.extend(given.into_iter().map(|(_, interpreter)| interpreter));
        }
        sources.sort_by_key(|(position, _)| *position);
        let sources = sources.into_iter().map(|(_, source)| source).collect();
        Ok(Languages(Selection { sources, interpreters, ..Selection::default() }))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

/// `--KEY-command`, for an adapter that an interpreter runs.
pub fn interpreter_flag(adapter: &Adapter) -> Option<Arg> {
    let Program::Script { example_command, .. } = adapter.program else { return None };
    let help = format!("Run {} with this command, such as \"{example_command}\"", adapter.name);
    Some(command_flag(interpreter_flag_name(adapter)).help(help))
}

fn interpreter_flag_name(adapter: &Adapter) -> String {
    format!("{}-command", adapter.key)
}

fn command_flag(name: String) -> Arg {
    Arg::new(&name).long(name).value_name("COMMAND").value_parser(CommandLine::parse)
}

/// What `make` gives for each use of the flag, with that use's position on the command line.
fn values<V: Clone + Send + Sync + 'static, T>(
    matches: &ArgMatches,
    flag: &str,
    make: impl Fn(V) -> T,
) -> Vec<(usize, T)> {
    let Ok(Some(given)) = matches.try_get_many::<V>(flag) else { return Vec::new() };
    matches.indices_of(flag).into_iter().flatten().zip(given.cloned().map(make)).collect()
}
