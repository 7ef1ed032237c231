//! Turns the report of a call into a value, or an exception with its place.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use bridge_protocol::{Purpose, Stop, Value};
use nix::sys::signal::Signal;

use crate::fault::Fault;
use crate::front_end::too_large;
use crate::report::{CallEnd, Flaw, Record, Report};
use crate::script::Script;
use crate::trace::Trace;

/// The records that `slim_fail` and its kin write.
const RAISES: [(&str, Option<Stop>); 5] = [
    ("fail", None),
    ("stop-test", Some(Stop::StopTest)),
    ("stop-suite", Some(Stop::StopSuite)),
    ("ignore-script", Some(Stop::IgnoreScriptTest)),
    ("ignore-all", Some(Stop::IgnoreAllTests)),
];

pub struct FinishedCall<'a> {
    pub script: &'a Script,
    /// What ran: a function's name, or words for the loading of the file.
    pub subject: &'a str,
    pub report: Report,
}

impl FinishedCall<'_> {
    pub fn outcome(self, purpose: Purpose) -> Result<Value, Fault> {
        let has_result = self.find(&["return", "row"]).is_some();
        let is_truth = purpose == Purpose::Value && !has_result;
        match self.status()? {
            status @ (0 | 1) if is_truth => Ok(Value::Bool(status == 0)),
            0 => self.result(purpose),
            status => Err(self.failure(status)),
        }
    }

    /// A file may well end in a false test, such as `[[ $0 == "$BASH_SOURCE" ]] && main`.
    pub fn check_loading(&self, ended_in_a_test: bool) -> Result<(), Fault> {
        match self.status()? {
            0 => Ok(()),
            1 if ended_in_a_test && self.innermost_file().is_none() => Ok(()),
            status => Err(self.failure(status)),
        }
    }

    /// Where a command failed or bash exited.
    pub fn innermost_file(&self) -> Option<PathBuf> {
        let Trace { frames, .. } = Trace::new(self.script, self.find(&["exit", "error"])?);
        frames.into_iter().next().map(|frame| frame.file.into())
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
                let mut fault = fault(message, self.trace(Some(record)));
                fault.0.stop = *stop;
                return Err(fault);
            }
        }
        if let CallEnd::Died(status) = self.report.end {
            let trace = self.trace(self.find(&["exit"]));
            let message = format!(
                "Bash {} during {subject}{}. This instance of {} is lost; anything that bash \
                 said is in the log.",
                describe_death(status),
                trace.summary(),
                self.script.class,
            );
            return Err(fault(message, trace));
        }
        if self.find(&["interrupt"]).is_some() {
            // A killed child may have ended the innermost function before the signal came.
            let trace = self.trace(self.find(&["error", "interrupt"]));
            let at = trace.summary();
            return Err(fault(format!("Interrupted {subject}{at}."), trace));
        }
        let message = match (self.report.flaw, self.report.end) {
            (Some(Flaw::TooLarge(limit)), _) => too_large(limit),
            (Some(Flaw::Garbled), _) => format!(
                "The results of {subject} are mixed up, because several processes wrote at once. \
                 Call slim_row and slim_return from one at a time."
            ),
            (None, CallEnd::Status(status)) => return Ok(status),
            (None, _) => format!(
                "Bash abandoned {subject}{} after an error, such as bad arithmetic. \
                 Its message is in the log.",
                self.trace(None).summary()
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
        let trace = self.trace(self.find(&["error"]));
        let at = trace.summary();
        let hint = match status {
            _ if at.contains('\r') => {
                " That file has CRLF line ends, which bash cannot read; save it with LF."
            }
            126 => " The command cannot be executed.",
            127 => " The command was not found.",
            _ => "",
        };
        fault(format!("Status {status} from {}{at}.{hint}", self.subject), trace)
    }

    fn find(&self, kinds: &[&str]) -> Option<&Record> {
        self.report.records.iter().find(|record| kinds.contains(&record.kind.as_str()))
    }

    fn trace(&self, record: Option<&Record>) -> Trace {
        let trace = record.map(|record| Trace::new(self.script, record));
        trace.unwrap_or_default().or_in(self.script, self.subject)
    }
}

fn fault(message: String, Trace { frames, .. }: Trace) -> Fault {
    let mut fault = Fault::new(message);
    let lines: Vec<_> =
        frames.iter().map(|frame| format!("{}: in {}", frame.place(), frame.function)).collect();
    fault.0.location = frames.first().map(|frame| frame.place().into());
    fault.0.trace = Some(lines.join("\n").into());
    fault
}

pub fn describe_death(status: ExitStatus) -> String {
    match status.signal().map(Signal::try_from) {
        Some(Ok(signal)) => format!("was killed by {signal}"),
        Some(Err(_)) => format!("ended with {status}"),
        None => format!("exited with status {}", status.code().unwrap_or_default()),
    }
}

fn array(texts: Vec<String>) -> Value {
    Value::Array(texts.into_iter().map(Value::Text).collect())
}
