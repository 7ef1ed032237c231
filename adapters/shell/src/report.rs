//! Reads what bash reports about a request.
//!
//! A report is a series of NUL-ended fields. The first letter of each says what it is, so no text
//! from a fixture can pass for the end:
//!
//! - `v`: part of a record, which is `KIND SERIAL COUNT` and then that many fields.
//! - `f`: what a builtin such as `declare -F` printed.
//! - `d`: `STATUS FAILED`, which ends the report. `FAILED` is blank unless a command failed.

use std::mem::take;
use std::process::ExitStatus;

use bridge_protocol::Text;

use crate::output::Printed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallEnd {
    Status(u8),
    /// No command failed, yet the status is not 0: bash dropped the line after an error in an expansion.
    Abandoned,
    Died(ExitStatus),
}

#[derive(Debug, PartialEq)]
pub struct Record {
    pub kind: String,
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    TooLarge(usize),
    /// Processes that wrote at the same moment cut into each other's records.
    Garbled,
}

#[derive(Debug)]
pub struct Report {
    pub end: CallEnd,
    pub records: Vec<Record>,
    pub listing: String,
    pub flaw: Option<Flaw>,
    pub printed: Printed,
}

impl Report {
    /// The first field of the first record of that kind.
    pub fn field_of(&self, kind: &str) -> Option<&str> {
        Some(self.records.iter().find(|record| record.kind == kind)?.fields.first()?)
    }
}

#[derive(Default)]
pub struct ReportReader {
    limit: usize,
    /// Marks the present call's records, as a background job of an earlier one may still write.
    serial: u64,
    field: Vec<u8>,
    /// The record being read, whether it is the present call's, and how many fields it should have.
    open: Option<(Record, bool, usize)>,
    size: usize,
    records: Vec<Record>,
    listing: String,
    flaw: Option<Flaw>,
    end: Option<CallEnd>,
}

impl ReportReader {
    pub fn new(limit: usize) -> Self {
        ReportReader { limit, ..ReportReader::default() }
    }

    /// Starts on the report of another request.
    pub fn expect(&mut self, serial: u64) {
        *self = ReportReader { serial, ..ReportReader::new(self.limit) };
    }

    pub fn accept(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == 0) {
            if self.field.len() <= self.limit {
                self.field.extend(piece.strip_suffix(&[0]).unwrap_or(piece));
            }
            if piece.ends_with(&[0]) && !self.field.is_empty() {
                let tag = self.field.remove(0);
                let text = Text::from_bytes(take(&mut self.field)).0;
                if self.accept_field(tag, text).is_none() {
                    self.flaw.get_or_insert(Flaw::Garbled);
                }
            }
        }
    }

    /// None until the report is whole.
    pub fn end(&self) -> Option<CallEnd> {
        self.end
    }

    pub fn take(&mut self, end: CallEnd, printed: Printed) -> Report {
        let (records, listing) = (take(&mut self.records), take(&mut self.listing));
        Report { end, records, listing, flaw: self.flaw, printed }
    }

    fn accept_field(&mut self, tag: u8, text: String) -> Option<()> {
        match tag {
            b'v' => return self.accept_record_part(text),
            b'f' => self.listing = text,
            b'd' => {
                self.end = Some(match text.split_once(' ')? {
                    (status, "") if status != "0" => CallEnd::Abandoned,
                    (status, _) => CallEnd::Status(status.parse().ok()?),
                });
                return self.open.take().is_none().then_some(());
            }
            _ => return None,
        }
        Some(())
    }

    fn accept_record_part(&mut self, text: String) -> Option<()> {
        let (record, is_current, count) = match self.open.take() {
            Some((mut record, is_current, count)) => {
                record.fields.push(text);
                (record, is_current, count)
            }
            None => {
                let mut words = text.split(' ');
                let record = Record { kind: words.next()?.to_owned(), fields: Vec::new() };
                (record, words.next()?.parse() == Ok(self.serial), words.next()?.parse().ok()?)
            }
        };
        if record.fields.len() < count {
            self.open = Some((record, is_current, count));
        } else if is_current {
            self.keep(record);
        }
        Some(())
    }

    fn keep(&mut self, record: Record) {
        if record.kind == "return" || record.kind == "row" {
            let fields = record.fields.iter().map(|field| size_of::<String>() + field.len());
            self.size += size_of::<Record>() + fields.sum::<usize>();
            if self.size > self.limit {
                self.flaw = Some(Flaw::TooLarge(self.limit));
                return;
            }
        }
        if record.kind == "error" {
            // The call went on after any earlier one, so that was handled.
            self.records.retain(|earlier| earlier.kind != "error");
        }
        self.records.push(record);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], chunk_size: usize) -> Report {
        let mut reader = ReportReader::new(200);
        reader.expect(1);
        bytes.chunks(chunk_size).for_each(|chunk| reader.accept(chunk));
        reader.take(reader.end().unwrap(), Printed::default())
    }

    #[test]
    fn a_report_reads_the_same_however_it_is_cut() {
        let bytes = "vrow 1 3\0vd0 \0v\0vé\n\0\0d7 7\0".as_bytes();
        for chunk_size in 1..=bytes.len() {
            let report = read(bytes, chunk_size);
            assert_eq!((report.end, report.flaw), (CallEnd::Status(7), None));
            let fields = ["d0 ", "", "é\n"].map(String::from).into();
            assert_eq!(report.records, [Record { kind: "row".into(), fields }]);
        }
    }

    #[test]
    fn records_of_an_earlier_call_are_dropped() {
        let report = read(b"vreturn 0 1\0vstale\0\0d0 \0", 64);
        assert_eq!((report.records, report.flaw), (vec![], None));
    }

    #[test]
    fn a_flawed_report_still_ends() {
        let large = format!("vreturn 1 1\0v{}\0", "x".repeat(500));
        for (start, flaw) in [
            ("vrow 1 2\0vcut short", Flaw::Garbled),
            ("stray text", Flaw::Garbled),
            (&large, Flaw::TooLarge(200)),
        ] {
            assert_eq!(read(format!("{start}\0d0 \0").as_bytes(), 7).flaw, Some(flaw));
        }
    }
}
