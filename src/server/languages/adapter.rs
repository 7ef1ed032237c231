//! The columns of the table of languages.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::process::CommandLine;
use crate::server::rehearsal::Stub;
use crate::server::session::lookup::Conventions;

/// An interpreter, and why it is that one.
pub type Interpreter = (CommandLine, String);

/// Reads a variable of the environment that a worker will have.
pub type Variables<'v> = &'v dyn Fn(&str) -> Option<OsString>;

pub struct Adapter {
    /// Its flag, and its folder in `adapters/`.
    pub key: &'static str,
    /// Other words for it that `init` takes.
    pub aliases: &'static [&'static str],
    pub name: &'static str,
    pub program: Program,
    /// The interpreter to seek on `PATH`, unless `find_interpreter` has a better one.
    pub interpreter: &'static str,
    pub find_interpreter: fn(Variables, fixture_paths: &[PathBuf]) -> Option<Interpreter>,
    pub environment: &'static [(&'static str, &'static str)],
    /// The interpreter's arguments, and the variables, without which a breakpoint would do nothing.
    pub debugger_arguments: &'static [&'static str],
    pub debugger_environment: &'static [(&'static str, &'static str)],
    /// What to do if the worker cannot be run.
    pub remedy: &'static str,
    /// The extensions of files that it loads from as from a folder.
    pub archives: &'static [&'static str],
    /// Variables that say where code is found, which a recording keeps.
    pub path_variables: &'static [&'static str],
    /// A pattern for an object's address in its default text. Its two groups are what surrounds that.
    pub address: Option<&'static str>,
    /// A pattern for the place that the language appends to an error's message.
    pub place_in_message: Option<&'static str>,
    /// The file name and source of the fixture that `init` writes.
    pub starter: (&'static str, &'static str),
    /// Source to paste, for what a table wants and the fixtures lack.
    pub stub: fn(&Stub) -> String,
    /// A pattern whose one group that matches, if any does, is the name of a method that code uses.
    pub use_of_a_method: &'static str,
}

pub enum Program {
    /// The interpreter runs this file of the adapter's `src` folder, and `--KEY-command` chooses one.
    Script { file: &'static str, example_command: &'static str },
    /// Our own binary runs this, as `slim-bridge KEY-worker PATH…`.
    BuiltIn(fn(Vec<PathBuf>) -> ExitCode),
}

impl Adapter {
    pub fn worker_command(&self) -> String {
        format!("{}-worker", self.key)
    }
}

/// Serves fixtures that were written for another server, by that server's conventions.
pub struct Mode {
    /// Its command.
    pub name: &'static str,
    pub adapter: &'static Adapter,
    /// In place of the adapter's own script.
    pub script: &'static str,
    pub conventions: &'static dyn Conventions,
    /// The variable that lists the fixture folders, if the worker takes none as arguments.
    pub path_variable: Option<&'static str>,
}
