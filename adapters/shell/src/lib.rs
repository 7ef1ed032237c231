//! The worker that runs bash fixtures: it speaks the worker protocol, and drives one bash for each
//! instance. `docs/shell.md` has the rules that fixtures see.

mod bash;
mod body;
mod catalog;
mod commands;
mod description;
mod descriptors;
mod endings;
mod failures;
mod fault;
mod finished_call;
mod front_end;
mod functions;
mod instance;
mod launcher;
mod log;
mod outline;
mod output;
mod pace;
mod pipes;
mod platform;
mod relay;
mod replies;
mod report;
mod request;
mod rows;
mod script;
mod signals;
mod source_text;
mod syntax;
mod trace;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

/// Serves the fixtures under `paths` until the front end closes the channel.
pub fn serve(paths: Vec<PathBuf>) -> ExitCode {
    match worker::Worker::start(paths).and_then(worker::Worker::serve) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let why = descriptors::explain_shortage(&error).unwrap_or_else(|| error.to_string());
            log::log_line(&format!("slim-bridge shell-worker: {why}"));
            ExitCode::FAILURE
        }
    }
}
