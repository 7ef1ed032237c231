//! What jobs tell the thread that reports.

use std::time::Duration;

use crate::runner::markup::Document;
use crate::runner::pages::Problem;
use crate::runner::tables::{Ending, JudgedPage};

/// A `step` is a position in the plan.
pub enum Event {
    Started {
        step: usize,
    },
    Finished(Box<PageRun>),
    Refused {
        step: usize,
        problem: Problem,
    },
    /// A server could not be started, and printed this.
    NoServer {
        problem: Problem,
        output: String,
    },
    /// What a server printed before its first page or after its last.
    Output(String),
    Secrets(Vec<String>),
}

pub struct PageRun {
    pub step: usize,
    pub status: Status,
    pub document: Document,
    pub judged: JudgedPage,
    /// What was printed while it ran.
    pub output: String,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Failed,
    Interrupted,
    /// An earlier page stopped the suite.
    Skipped,
    Passed,
}

impl Status {
    pub fn is_bad(self) -> bool {
        matches!(self, Status::Failed | Status::Interrupted)
    }

    /// Of a page that the user did not interrupt.
    pub(super) fn of(document: &Document, judged: &JudgedPage, is_skipped: bool) -> Status {
        let is_red = judged.counts.wrong + judged.counts.exceptions > 0;
        match judged.ending {
            _ if is_red || !document.faults.is_empty() || !judged.faults.is_empty() => {
                Status::Failed
            }
            Ending::Aborted(_) | Ending::Refused(_) => Status::Failed,
            _ if is_skipped => Status::Skipped,
            _ => Status::Passed,
        }
    }
}
