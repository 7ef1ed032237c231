//! Turns the report of a call into a value, or an exception with its place.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use bridge_protocol::{Purpose, Stop, Value};
use nix::sys::signal::Signal;

use crate::endings::{answers_by_status, ends_by_printing, is_a_remark};
use crate::failures::{Evidence, HiddenBy, NoAnswer, Overlooked, fails_a_clean_up};
use crate::fault::Fault;
use crate::front_end::too_large;
use crate::functions::Functions;
use crate::report::{CallEnd, Flaw, Record, Report};
use crate::rows::{PrintedRows, query_rows, table_rows};
use crate::script::{CLEAN_COPY, Script};
use crate::trace::Trace;

/// The records that `slim_fail` and its kin write.
const RAISES: [(&str, Option<Stop>); 5] = [
    ("fail", None),
    ("stop-test", Some(Stop::StopTest)),
    ("stop-suite", Some(Stop::StopSuite)),
    ("ignore-script", Some(Stop::IgnoreScriptTest)),
    ("ignore-all", Some(Stop::IgnoreAllTests)),
];

// How much of a call's output a cell shows.
const SHOWN_LINES: usize = 5;
const SHOWN_BYTES: usize = 600;

pub enum Answer {
    Value(Value),
    /// Rows whose header line has yet to be checked against the table's.
    Printed(PrintedRows),
}

pub struct FinishedCall<'a> {
    script: &'a Script,
    functions: &'a Functions,
    /// What ran: a function's name, or words for the loading of the file or its clean-up.
    subject: &'a str,
    report: Report,
    stderr: String,
    notes: String,
}

impl<'a> FinishedCall<'a> {
    pub fn new(
        script: &'a Script,
        functions: &'a Functions,
        subject: &'a str,
        report: Report,
    ) -> Self {
        let stderr = String::from_utf8_lossy(&report.printed.stderr).trim().to_owned();
        let notes = String::from_utf8_lossy(&report.printed.notes).into_owned();
        FinishedCall { script, functions, subject, report, stderr, notes }
    }

    /// `is_column` says that a decision table is calling, where no `ensure` or action needs a `true`.
    pub fn outcome(mut self, purpose: Purpose, is_column: bool) -> Result<Answer, Fault> {
        let status = self.status()?;
        if status <= 1 {
            self.check_for_hidden_failures()?;
        }
        let has_result = self.find(&["return", "row"]).is_some();
        let is_read = matches!(purpose, Purpose::Value | Purpose::Query | Purpose::Table);
        let printed = if is_read && !has_result { self.take_printed()? } else { String::new() };
        if status > 1 {
            return Err(self.failure(status, ""));
        }
        if status == 1 && !self.is_harmless(purpose, &printed) {
            self.check_false(&printed, purpose == Purpose::Value && !has_result)?;
            return Ok(Answer::Value(Value::Bool(false)));
        }
        let (functions, subject) = (self.functions, self.subject);
        let is_blank = || {
            status == 1
                || ends_by_printing(functions, subject)
                || (is_column && !answers_by_status(functions, subject))
        };
        Ok(Answer::Value(match purpose {
            _ if has_result => self.given_result(purpose)?,
            Purpose::Query => {
                let rows = query_rows(&printed).map_err(|why| not_rows(self.subject, &why))?;
                return Ok(Answer::Printed(rows));
            }
            Purpose::Table => Value::Array(table_rows(&printed)),
            Purpose::Value if !printed.is_empty() || is_blank() => {
                printed.trim_end_matches(['\n', '\r']).into()
            }
            _ => Value::Bool(true),
        }))
    }

    /// A file may well end in a false test, such as `[[ $0 == "$BASH_SOURCE" ]] && main`.
    pub fn check_loading(&self, ended_in_a_test: bool) -> Result<(), Fault> {
        match self.status()? {
            0 => Ok(()),
            1 if ended_in_a_test && self.innermost_file().is_none() => Ok(()),
            status => Err(self.failure(status, "")),
        }
    }

    pub fn check_clean_up(&self) -> Result<(), Fault> {
        self.check_raises()?;
        self.check_log()?;
        for record in &self.report.records {
            let status = record.kind.strip_prefix("status-").and_then(|n| n.parse().ok());
            if let (Some(status), Some(command)) = (status, record.fields.first())
                && fails_a_clean_up(status, command)
            {
                return Err(self.failure_at(status, Trace::new(self.script, record), ""));
            }
        }
        match self.report.end {
            CallEnd::Died(status) if !status.success() => {
                let message = format!("Bash {} during {}.", describe_death(status), self.subject);
                Err(self.fault(message, Trace::default()))
            }
            _ => Ok(()),
        }
    }

    /// Where a command failed or bash exited.
    pub fn innermost_file(&self) -> Option<PathBuf> {
        let Trace { frames, .. } = Trace::new(self.script, self.find(&["exit", "error"])?);
        frames.into_iter().next().map(|frame| frame.file.into())
    }

    fn check_raises(&self) -> Result<(), Fault> {
        for record in &self.report.records {
            if let Some((_, stop)) = RAISES.iter().find(|(kind, _)| *kind == record.kind) {
                let message = match record.fields.first().filter(|message| !message.is_empty()) {
                    Some(message) => message.clone(),
                    None => {
                        format!("{} called slim_{}.", self.subject, record.kind.replace('-', "_"))
                    }
                };
                let mut fault = fault_at(message, self.trace(Some(record)));
                fault.0.stop = *stop;
                return Err(fault);
            }
        }
        Ok(())
    }

    fn check_log(&self) -> Result<(), Fault> {
        let Some(error) = &self.report.printed.log_error else { return Ok(()) };
        Err(Fault::new(format!("Output was lost, because writing to the log failed: {error}.")))
    }

    /// The status, unless something else ended the call.
    fn status(&self) -> Result<u8, Fault> {
        let subject = self.subject;
        self.check_raises()?;
        if let CallEnd::Died(status) = self.report.end {
            let trace = self.trace(self.find(&["exit"]));
            let (death, at, class) = (describe_death(status), trace.summary(), &self.script.class);
            let message =
                format!("Bash {death} during {subject}{at}. This instance of {class} is lost.");
            return Err(self.fault(message, trace));
        }
        if self.find(&["interrupt"]).is_some() {
            // A killed child may have ended the innermost function before the signal came.
            let trace = self.trace(self.find(&["error", "interrupt"]));
            let at = trace.summary();
            return Err(fault_at(format!("Interrupted {subject}{at}."), trace));
        }
        if let Some(descriptor) = self.report.field_of("descriptor") {
            return Err(descriptor_misused(subject, descriptor));
        }
        self.check_log()?;
        match (self.report.flaw, self.report.end) {
            (Some(Flaw::TooLarge(limit)), _) => Err(Fault::new(too_large(limit))),
            (Some(Flaw::Garbled), _) => Err(Fault::new(format!(
                "The results of {subject} are mixed up, because several processes wrote at once. \
                 Call slim_row and slim_return from one at a time."
            ))),
            (None, CallEnd::Status(status)) => Ok(status),
            (None, _) => {
                let trace = self.trace(None);
                let message =
                    format!("Bash abandoned {subject}{} after an error.", trace.summary());
                Err(self.fault(message, trace))
            }
        }
    }

    /// Those that bash went on from, so that the result cannot be trusted.
    fn check_for_hidden_failures(&self) -> Result<(), Fault> {
        let (evidence, subject) = (self.evidence(), self.subject);
        if let Some(Overlooked { status, command, function, file, hidden_by }) =
            evidence.overlooked()
        {
            let trace = Trace::of_command(self.script.with_real_path(&file), &function, &command);
            let advice = match hidden_by {
                HiddenBy::Substitution => {
                    " That is inside $(…). If it may fail, add `|| true` there."
                }
                HiddenBy::Pipeline => {
                    " That is early in a pipeline. If it may fail, write `{ command || true; } | …`."
                }
                HiddenBy::And => {
                    " Bash skipped what follows its `&&`. If it may fail, add `|| true`."
                }
                HiddenBy::Negation => " That is an error, and not the \"no\" that `!` looks for.",
            };
            return Err(self.failure_at(status, trace, advice));
        }
        if let Some(command) = evidence.unused_negation(subject) {
            let file = self.script.path.display().to_string();
            let trace = Trace::of_command(file, subject, &format!("! {command}"));
            let message = format!(
                "Bash ignores the status{}, so it checks nothing. Add `|| return 1`.",
                trace.summary()
            );
            return Err(fault_at(message, trace));
        }
        if evidence.shows_a_mistake(subject) {
            let trace = self.trace(None);
            let message = format!("A command in {subject}{} could not be run.", trace.summary());
            return Err(self.fault(message, trace));
        }
        Ok(())
    }

    /// Whether a status of 1 comes only from a count of 0, or from an `&&` that was meant as an `if`.
    fn is_harmless(&self, purpose: Purpose, printed: &str) -> bool {
        let (evidence, stack) = (self.evidence(), self.cut_short());
        let skipped = evidence.skipped(self.subject, self.failed_command(), &stack);
        // Where the status may be the answer, `[[ -f file ]] && run file` has to be false.
        let is_an_if = purpose != Purpose::Value || skipped.iter().all(|c| is_a_remark(c));
        (!skipped.is_empty() && is_an_if) || (printed.trim() == "0" && self.ended_by_counting())
    }

    /// Whether a status of 1 is the function's answer.
    fn check_false(&self, printed: &str, may_be_false: bool) -> Result<(), Fault> {
        let printed = printed.trim();
        if printed == "false" && may_be_false {
            return Ok(());
        }
        let (evidence, command, stack) = (self.evidence(), self.failed_command(), self.cut_short());
        let advice = match evidence.why_not_false(command, &stack, printed) {
            None if may_be_false => return Ok(()),
            Some(_) if may_be_false && evidence.ended_by_negating(self.subject, command) => {
                return Ok(());
            }
            Some(NoAnswer::CountedZero) => " That is the status of a count of 0. Add `|| true`.",
            Some(NoAnswer::ReadToTheEnd) => {
                " That is the status of `read` at the end of its input. Add `|| true`."
            }
            Some(NoAnswer::Complained | NoAnswer::EndedEarly) if may_be_false => {
                " If that is to mean false, add `|| return 1`."
            }
            _ => "",
        };
        let output = match printed {
            "" => String::new(),
            _ => format!(" Stdout: {}", last_lines(printed)),
        };
        Err(self.failure(1, &format!("{advice}{output}")))
    }

    /// The functions that the failed command ended, innermost first.
    fn cut_short(&self) -> Vec<String> {
        let trace = self.find(&["error"]).map(|record| Trace::new(self.script, record));
        trace.into_iter().flat_map(|trace| trace.frames).map(|frame| frame.function).collect()
    }

    fn ended_by_counting(&self) -> bool {
        let innermost = self.trace(self.find(&["error"])).frames.into_iter().next();
        innermost.is_some_and(|frame| frame.function == self.subject)
            && self.evidence().ended_by_counting(self.subject, self.failed_command())
    }

    fn take_printed(&mut self) -> Result<String, Fault> {
        match self.report.printed.exceeded_limit {
            Some(limit) => Err(Fault::new(too_large(limit))),
            None => Ok(self.report.printed.take_stdout()),
        }
    }

    /// What `slim_return` or `slim_row` gave.
    fn given_result(self, purpose: Purpose) -> Result<Value, Fault> {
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
            None => Ok(Value::Array(rows)),
        }
    }

    fn failure(&self, status: u8, advice: &str) -> Fault {
        self.failure_at(status, self.trace(self.find(&["error"])), advice)
    }

    fn failure_at(&self, status: u8, trace: Trace, advice: &str) -> Fault {
        let at = trace.summary();
        let advice = match status {
            _ if at.contains('\r') => {
                " That file has CRLF line ends, which bash cannot read; save it with LF."
            }
            126 => " The command cannot be executed.",
            127 => " The command was not found.",
            141 => " Under pipefail, a pipeline fails if its end stops reading, as `grep -q` does.",
            _ => advice,
        };
        self.fault(format!("Status {status} from {}{at}.{advice}", self.subject), trace)
    }

    /// With the last of stderr, where the cause is likely to be.
    fn fault(&self, mut message: String, trace: Trace) -> Fault {
        if !self.stderr.is_empty() {
            message +=
                &format!(" Stderr: {}", self.script.with_real_path(last_lines(&self.stderr)));
        }
        fault_at(message, trace)
    }

    fn evidence(&self) -> Evidence<'_> {
        let files = [self.script.path.to_str().unwrap_or(CLEAN_COPY), CLEAN_COPY];
        Evidence { functions: self.functions, stderr: &self.stderr, notes: &self.notes, files }
    }

    fn failed_command(&self) -> &str {
        self.report.field_of("error").unwrap_or_default()
    }

    fn find(&self, kinds: &[&str]) -> Option<&Record> {
        self.report.records.iter().find(|record| kinds.contains(&record.kind.as_str()))
    }

    fn trace(&self, record: Option<&Record>) -> Trace {
        let trace = record.map(|record| Trace::new(self.script, record));
        trace.unwrap_or_default().or_in(self.script, self.subject)
    }
}

pub fn descriptor_misused(subject: &str, descriptor: &str) -> Fault {
    Fault::new(format!(
        "Descriptor {descriptor} was closed or redirected during {subject}. \
         Descriptors 251 to 255 are reserved for slim-bridge; use others."
    ))
}

pub fn not_rows(function: &str, why: &str) -> Fault {
    Fault::new(format!(
        "What {function} printed cannot be read as rows: {why}. Print JSON objects, or \
         tab-separated lines under a header line, and send anything else to stderr."
    ))
}

fn fault_at(message: String, Trace { frames, .. }: Trace) -> Fault {
    let mut fault = Fault::new(message);
    let lines: Vec<_> =
        frames.iter().map(|frame| format!("{}: in {}", frame.place(), frame.function)).collect();
    fault.0.location = frames.first().map(|frame| frame.place().into());
    fault.0.trace = Some(lines.join("\n").into());
    fault
}

fn last_lines(text: &str) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(SHOWN_BYTES))..];
    end.rmatch_indices('\n').nth(SHOWN_LINES - 1).map_or(end, |(start, _)| &end[start + 1..])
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
