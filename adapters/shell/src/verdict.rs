//! Decides what a report comes to: a value, or an exception with its place.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use bridge_protocol::{Purpose, Stop, Value};
use nix::sys::signal::Signal;

use crate::bash::SCRIPT;
use crate::fault::Fault;
use crate::front_end::too_large;
use crate::report::{Ending, Flaw, Record, Report};
use crate::script::Script;

const MAX_COMMAND_BYTES: usize = 200;

/// The records that `slim_fail` and its kin write.
const RAISES: [(&str, Option<Stop>); 5] = [
    ("fail", None),
    ("stop-test", Some(Stop::StopTest)),
    ("stop-suite", Some(Stop::StopSuite)),
    ("ignore-script", Some(Stop::IgnoreScriptTest)),
    ("ignore-all", Some(Stop::IgnoreAllTests)),
];

pub struct Verdict<'a> {
    pub script: &'a Script,
    /// What ran: a function's name, or words for the loading of the file.
    pub subject: &'a str,
    pub report: Report,
}

impl Verdict<'_> {
    pub fn of_call(self, purpose: Purpose) -> Result<Value, Fault> {
        let has_result = self.find(&["return", "row"]).is_some();
        let is_truth = purpose == Purpose::Value && !has_result;
        match self.status()? {
            status @ (0 | 1) if is_truth => Ok(Value::Bool(status == 0)),
            0 => self.result(purpose),
            status => Err(self.failure(status)),
        }
    }

    pub fn of_loading(&self) -> Result<(), Fault> {
        // A file may well end in a false test, such as `[[ $0 == "$BASH_SOURCE" ]] && main`.
        let really_failed = self.find(&["error"]).is_some_and(|error| {
            !self.frames(error).is_empty() || command_of(error).starts_with("return")
        });
        match self.status()? {
            0 => Ok(()),
            1 if !really_failed => Ok(()),
            status => Err(self.failure(status)),
        }
    }

    /// The status, unless something else ended the call.
    fn status(&self) -> Result<u8, Fault> {
        let subject = self.subject;
        for record in &self.report.records {
            if let Some((_, stop)) = RAISES.iter().find(|(kind, _)| *kind == record.kind) {
                let message = match record.fields.first().filter(|message| !message.is_empty()) {
                    Some(message) => message.clone(),
                    None => format!("{subject} called slim_{}.", record.kind.replace('-', "_")),
                };
                let mut fault = self.fault(message, Some(record));
                fault.0.stop = *stop;
                return Err(fault);
            }
        }
        if let Ending::Died(status) = self.report.ending {
            let exit = self.find(&["exit"]);
            let message = format!(
                "Bash {} during {subject}{}. This instance of {} is lost; anything that bash \
                 said is in the log.",
                describe_death(status),
                self.at(exit),
                self.script.class,
            );
            return Err(self.fault(message, exit));
        }
        if let Some(interrupt) = self.find(&["interrupt"]) {
            // A killed child may have ended the innermost function before the signal came.
            let place = self.find(&["error", "interrupt"]).or(Some(interrupt));
            return Err(self.fault(format!("{subject} was interrupted{}.", self.at(place)), place));
        }
        let message = match (self.report.flaw, self.report.ending) {
            (Some(Flaw::TooLarge(limit)), _) => too_large(limit),
            (Some(Flaw::Garbled), _) => format!(
                "The results of {subject} are mixed up, because several processes wrote at once. \
                 Call slim_row and slim_return from one at a time."
            ),
            (None, Ending::Status(status)) => return Ok(status),
            (None, _) => format!(
                "Bash abandoned {subject} in {} after an error, such as bad arithmetic. \
                 Its message is in the log.",
                self.script.path.display()
            ),
        };
        Err(Fault::new(message))
    }

    fn result(self, purpose: Purpose) -> Result<Value, Fault> {
        let subject = self.subject;
        let (mut returned, mut rows) = (None, Vec::new());
        for Record { kind, mut fields } in self.report.records {
            let count = fields.len();
            match kind.as_str() {
                "return" if count == 1 => returned = fields.pop(),
                "return" => {
                    return Err(Fault::new(format!(
                        "slim_return takes one value, but {subject} gave it {count}. Quote the value."
                    )));
                }
                "row" if purpose == Purpose::Table => rows.push(array(fields)),
                "row" if count % 2 == 0 => {
                    let pairs = fields.chunks(2).map(|pair| array(pair.to_vec()));
                    rows.push(Value::Array(pairs.collect()));
                }
                "row" => {
                    return Err(Fault::new(format!(
                        "slim_row takes pairs of name and value, but {subject} gave it {count} \
                         words for row {}. Quote each value.",
                        rows.len() + 1
                    )));
                }
                _ => {}
            }
        }
        match returned {
            Some(_) if !rows.is_empty() => Err(Fault::new(format!(
                "{subject} called both slim_return and slim_row. Use one or the other."
            ))),
            Some(text) => Ok(text.into()),
            None if rows.is_empty() && matches!(purpose, Purpose::Setter | Purpose::Optional) => {
                Ok(Value::Bool(true))
            }
            None => Ok(Value::Array(rows)),
        }
    }

    fn failure(&self, status: u8) -> Fault {
        let error = self.find(&["error"]);
        let hint = match status {
            _ if error.is_some_and(|error| command_of(error).contains('\r')) => {
                " That file has CRLF line ends, which bash cannot read; save it with LF."
            }
            126 => " The command cannot be executed.",
            127 => " The command was not found.",
            _ => "",
        };
        let (subject, at) = (self.subject, self.at(error));
        self.fault(format!("{subject} failed with status {status}{at}.{hint}"), error)
    }

    fn find(&self, kinds: &[&str]) -> Option<&Record> {
        self.report.records.iter().find(|record| kinds.contains(&record.kind.as_str()))
    }

    /// Words for the command and place of a record, to end a sentence with.
    fn at(&self, record: Option<&Record>) -> String {
        let Some(record) = record else { return String::new() };
        let place = match self.frames(record).into_iter().next() {
            Some((location, _)) => location,
            None => self.script.path.display().to_string(),
        };
        match command_of(record) {
            command if command.contains("_slim_") || command.starts_with("builtin ") => {
                format!(" ({place})")
            }
            command => format!(" at `{command}` ({place})"),
        }
    }

    fn fault(&self, message: String, record: Option<&Record>) -> Fault {
        let mut fault = Fault::new(message);
        let frames = record.map(|record| self.frames(record)).unwrap_or_default();
        if let Some((innermost, _)) = frames.first() {
            let lines: Vec<_> =
                frames.iter().map(|(place, function)| format!("{place}: in {function}")).collect();
            fault.0.location = Some(innermost.as_str().into());
            fault.0.trace = Some(lines.join("\n").into());
        }
        fault
    }

    /// The place and function of each of the fixture's frames, innermost first.
    fn frames<'r>(&self, record: &'r Record) -> Vec<(String, &'r str)> {
        let stack = record.fields.get(1..).unwrap_or_default();
        let (functions, rest) = stack.split_at(stack.len() / 3);
        let (files, lines) = rest.split_at(functions.len());
        // Bash pairs each function with the line that called it, which is in the next frame.
        let frames = functions.iter().zip(files).skip(1).zip(lines);
        frames
            .filter(|((_, file), _)| *file != SCRIPT)
            .map(|((function, file), line)| {
                (format!("{}:{line}", self.script.with_real_path(file)), function.as_str())
            })
            .collect()
    }
}

pub fn describe_death(status: ExitStatus) -> String {
    match status.signal().map(Signal::try_from) {
        Some(Ok(signal)) => format!("was killed by {signal}"),
        Some(Err(_)) => format!("ended with {status}"),
        None => format!("exited with status {}", status.code().unwrap_or_default()),
    }
}

fn command_of(record: &Record) -> &str {
    let command = record.fields.first().map_or("", String::as_str);
    &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)]
}

fn array(texts: Vec<String>) -> Value {
    Value::Array(texts.into_iter().map(Value::Text).collect())
}
