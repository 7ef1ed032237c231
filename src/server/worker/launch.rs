//! What it takes to start a worker.

use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use crate::process::{CommandLine, Log};

pub const DEFAULT_MESSAGE_BYTES: usize = 64 << 20;

/// One language's worker. The shipped adapters and `--worker` differ only in these fields.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// What to call the worker until its greeting names its language.
    pub name: String,
    pub command: CommandLine,
    pub environment: Vec<(OsString, OsString)>,
    /// What to do if the command cannot be run.
    pub remedy: String,
    /// Where it looks for fixtures, for messages.
    pub paths: Vec<PathBuf>,
    /// The path entries that it was not given, each with the reason.
    pub skipped_paths: Vec<String>,
}

/// What holds for all of a session's workers.
#[derive(Clone, Debug)]
pub struct Options {
    pub time_limit: Option<Duration>,
    pub max_message_bytes: usize,
    /// Hands workers our own stdin, stdout and stderr, for a debugger.
    pub terminal: bool,
    /// Whether a fresh worker takes the place of one that died.
    pub restart: bool,
}

impl Options {
    /// A person at a debugger takes any time.
    pub fn hand_over_terminal(&mut self) {
        (self.terminal, self.time_limit) = (true, None);
    }
}

impl Default for Options {
    fn default() -> Self {
        let max_message_bytes = DEFAULT_MESSAGE_BYTES;
        Options { time_limit: None, max_message_bytes, terminal: false, restart: false }
    }
}

/// What a worker needs from the place where it runs.
#[derive(Clone)]
pub struct Host {
    pub log: Arc<dyn Log>,
    /// Asked during long waits: has whoever wanted the reply gone away?
    pub client_is_gone: Rc<dyn Fn() -> bool>,
}
