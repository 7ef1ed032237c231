//! Turns the stack that bash reports into places in the fixture's files.

use crate::bash::SCRIPT;
use crate::report::Record;
use crate::script::Script;
use crate::source_text::{line_of_command, read_lossy};

const MAX_COMMAND_BYTES: usize = 200;

/// A stack starts with `_slim_report` and the trap's handler; the trap fired in the frame after.
const TRAPPED_FRAME: usize = 2;

/// Where a call was when it failed.
#[derive(Default)]
pub struct Trace {
    /// None if it was one of the adapter's own.
    pub command: Option<String>,
    /// The fixture's, innermost first.
    pub frames: Vec<Frame>,
}

pub struct Frame {
    pub file: String,
    line: Option<usize>,
    pub function: String,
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
            let function = functions[n].clone();
            match lacks_line && n == TRAPPED_FRAME {
                true => Frame::by_text(file, function, command),
                // Bash pairs each function with the line that called it.
                false => Frame { file, line: lines[n - 1].parse().ok(), function },
            }
        });
        Trace::with_frames(command, frames.collect())
    }

    /// For a command that bash gave no stack for.
    pub fn of_command(file: String, function: &str, command: &str) -> Trace {
        Trace::with_frames(command, vec![Frame::by_text(file, function.into(), command)])
    }

    fn with_frames(command: &str, frames: Vec<Frame>) -> Trace {
        let is_own =
            command.is_empty() || command.contains("_slim_") || command.starts_with("builtin ");
        let shown = &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)];
        Trace { command: (!is_own).then(|| shown.to_owned()), frames }
    }

    /// A function that returned its failure has left the stack by the time that bash tells of it.
    pub fn or_in(mut self, script: &Script, function: &str) -> Trace {
        if self.frames.is_empty() {
            let (file, command) = (script.path.display().to_string(), self.command.as_deref());
            self.frames.push(Frame::by_text(file, function.into(), command.unwrap_or_default()));
        }
        self
    }

    /// Words to end a sentence with.
    pub fn summary(&self) -> String {
        let command = self.command.iter().map(|command| format!(" at `{command}`"));
        command.chain(self.frames.first().map(|frame| format!(" ({})", frame.place()))).collect()
    }
}

impl Frame {
    fn by_text(file: String, function: String, command: &str) -> Frame {
        Frame { line: line_of_command(&read_lossy(&file), &function, command), file, function }
    }

    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}
