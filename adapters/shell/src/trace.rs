//! Turns the stack that bash reports into places in the fixture's files.

use crate::bash::SCRIPT;
use crate::report::Record;
use crate::script::Script;
use crate::text::{line_of_command, read_lossy};

const MAX_COMMAND_BYTES: usize = 200;

/// A stack starts with `_slim_report` and the trap's handler; the trap fired in the frame after.
const TRAPPED_FRAME: usize = 2;

/// Where a call was when it failed.
#[derive(Default)]
pub struct Trace {
    /// None if it was one of the adapter's own.
    pub command: Option<String>,
    /// The place and function of each of the fixture's frames, innermost first.
    pub frames: Vec<(String, String)>,
}

impl Trace {
    /// Reads a record of a text and then `FUNCNAME`, `BASH_SOURCE` and `BASH_LINENO`.
    pub fn new(script: &Script, record: &Record) -> Trace {
        let (command, stack) = match record.fields.split_first() {
            Some((command, stack)) => (command.as_str(), stack),
            None => ("", &[][..]),
        };
        let (functions, rest) = stack.split_at(stack.len() / 3);
        let (files, lines) = rest.split_at(functions.len());
        // In these traps bash counts lines from the start of the trap's own text.
        let lacks_line = matches!(record.kind.as_str(), "interrupt" | "exit");
        let frames = (1..functions.len()).filter(|&n| files[n] != SCRIPT).map(|n| {
            let file = script.with_real_path(&files[n]);
            let place = match lacks_line && n == TRAPPED_FRAME {
                true => place_by_text(file, &functions[n], command),
                // Bash pairs each function with the line that called it.
                false => format!("{file}:{}", lines[n - 1]),
            };
            (place, functions[n].clone())
        });
        let is_own = command.contains("_slim_") || command.starts_with("builtin ");
        let shown = &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)];
        Trace { command: (!is_own).then(|| shown.to_owned()), frames: frames.collect() }
    }

    /// A function that returned its failure has left the stack by the time that bash tells of it.
    pub fn or_in(mut self, script: &Script, function: &str) -> Trace {
        if self.frames.is_empty() {
            let (file, command) = (script.path.display(), self.command.as_deref());
            let place = place_by_text(file.to_string(), function, command.unwrap_or_default());
            self.frames.push((place, function.to_owned()));
        }
        self
    }

    /// Words to end a sentence with.
    pub fn summary(&self) -> String {
        let command = self.command.iter().map(|command| format!(" at `{command}`"));
        command.chain(self.frames.first().map(|(place, _)| format!(" ({place})"))).collect()
    }
}

fn place_by_text(file: String, function: &str, command: &str) -> String {
    match line_of_command(&read_lossy(&file), function, command) {
        Some(line) => format!("{file}:{line}"),
        None => file,
    }
}
