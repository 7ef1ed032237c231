//! All that the reports are written from, gathered from the jobs' events.

use std::path::PathBuf;
use std::time::Duration;

use super::failure::{Failure, failures};
use super::slips::hint_at_slips;
use super::text::Secrets;
use crate::runner::markup::Part;
use crate::runner::pages::{Page, Problem};
use crate::runner::run::{Event, History, PageRun, Plan, Status};
use crate::runner::tables::{Counts, Ending, JudgedTable};
use crate::slim::counted;

const FAILED: u8 = 1;
pub const COULD_NOT_RUN: u8 = 2;

/// What is kept beyond failures and their pages' output.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    pub tables: bool,
    pub all_output: bool,
}

#[derive(Default)]
pub struct Results {
    pub(super) pages: Vec<PageResult>,
    pub(super) refused: Vec<(Page, Problem)>,
    /// Test pages that the run did not reach.
    pub not_run: Vec<Page>,
    /// What kept the run, or a server, from starting, with the server's output.
    pub(super) errors: Vec<(Problem, String)>,
    /// What servers printed outside any page.
    pub(super) output: String,
    pub(super) secrets: Secrets,
    pub(super) root: PathBuf,
    pub duration: Duration,
    /// The exit code, if a signal ended the run.
    pub interruption: Option<u8>,
    keep: Keep,
    refused_steps: Vec<usize>,
}

pub(super) struct PageResult {
    pub page: Page,
    pub step: usize,
    pub status: Status,
    pub counts: Counts,
    pub duration: Duration,
    pub failures: Vec<Failure>,
    pub stops_suite: bool,
    pub output: String,
    /// Empty unless tables are kept. Each table among the parts has its judged one.
    pub parts: Vec<Part>,
    pub tables: Vec<JudgedTable>,
}

impl Results {
    pub fn new(root: PathBuf, plan: &Plan, keep: Keep) -> Results {
        Results { root, refused: plan.refused.clone(), keep, ..Results::default() }
    }

    pub fn of_error(problem: Problem) -> Results {
        Results { errors: vec![(problem, String::new())], ..Results::default() }
    }

    pub fn take(&mut self, plan: &Plan, event: Event) {
        match event {
            Event::Started { .. } => {}
            Event::Finished(run) => self.add(plan.steps[run.step].page.clone(), *run),
            Event::Refused { step, problem } => {
                let page = &plan.steps[step].page;
                self.refused_steps.push(step);
                if plan.steps[step].is_test() || self.refused.iter().all(|it| it.0 != *page) {
                    self.refused.push((page.clone(), problem));
                }
            }
            // Each job meets the same.
            Event::NoServer { problem, output } => {
                if self.errors.iter().all(|(known, _)| known.message != problem.message) {
                    self.errors.push((problem, output));
                }
            }
            Event::Output(output) => self.output += &output,
            Event::Secrets(secrets) => secrets.iter().for_each(|it| self.secrets.add(it)),
        }
    }

    fn add(&mut self, page: Page, run: PageRun) {
        let PageRun { step, status, document, judged, output, duration } = run;
        let is_bad = status.is_bad();
        let mut result = PageResult {
            page,
            step,
            status,
            counts: judged.counts,
            duration,
            failures: if is_bad { failures(&document, &judged) } else { Vec::new() },
            stops_suite: is_bad && matches!(judged.ending, Ending::SuiteStopped),
            output: if is_bad || self.keep.all_output { output } else { String::new() },
            parts: Vec::new(),
            tables: Vec::new(),
        };
        hint_at_slips(result.failures.iter_mut(), &document);
        if self.keep.tables {
            let unreached = document.tables().skip(judged.tables.len());
            let unjudged =
                unreached.map(|it| JudgedTable { table: it.table.clone(), ..Default::default() });
            result.tables = judged.tables.into_iter().chain(unjudged).collect();
            result.parts = document.parts;
        }
        self.pages.push(result);
    }

    /// Puts the pages in the plan's order, and tells the history of them.
    pub fn conclude(&mut self, plan: &Plan, history: &mut History) {
        self.pages.sort_by_key(|page| (page.step, page.status));
        // A set-up that several jobs ran counts once, unless it ended differently.
        self.pages.dedup_by(|later, kept| {
            let messages =
                |it: &PageResult| Vec::from_iter(it.failures.iter().map(|it| it.cause.message()));
            let is_same = (later.step, later.status, later.counts)
                == (kept.step, kept.status, kept.counts)
                && messages(later) == messages(kept);
            if is_same && later.output != kept.output {
                kept.output += &later.output;
            }
            is_same
        });
        let mut worst: Vec<Option<(Status, Option<Duration>)>> = vec![None; plan.steps.len()];
        for page in self.pages.iter().rev() {
            worst[page.step] = Some((page.status, Some(page.duration)));
        }
        self.refused_steps.iter().for_each(|step| worst[*step] = Some((Status::Failed, None)));
        for (number, step) in plan.tests() {
            let has_failed = |step: usize| worst[step].is_some_and(|it| it.0.is_bad());
            let failed = plan.with_needs(number).any(has_failed);
            match worst[number] {
                Some((Status::Passed | Status::Failed, duration)) => {
                    history.note(&step.page, failed, duration)
                }
                _ if failed => history.note(&step.page, true, None),
                _ => {}
            }
            self.not_run.extend(worst[number].is_none().then(|| step.page.clone()));
        }
        history.save();
    }

    pub fn exit_code(&self) -> u8 {
        let all_passed = self.not_run.is_empty() && self.count(Status::Passed) == self.pages.len();
        match self.interruption {
            Some(code) => code,
            None if !self.errors.is_empty() || !self.refused.is_empty() => COULD_NOT_RUN,
            None if all_passed => 0,
            None => FAILED,
        }
    }

    pub(super) fn count(&self, status: Status) -> usize {
        self.pages.iter().filter(|page| page.status == status).count()
    }

    /// How many pages ended in each way, such as "1 failed, 2 passed".
    pub(super) fn tally(&self) -> String {
        let tallies = [
            (self.count(Status::Failed), "failed"),
            (self.count(Status::Passed), "passed"),
            (self.count(Status::Interrupted), "interrupted"),
            (self.count(Status::Skipped), "skipped"),
            (self.refused.len(), "refused"),
            (self.not_run.len(), "not run"),
        ];
        let total = tallies.iter().map(|(count, _)| count).sum();
        let parts =
            tallies.iter().filter(|it| it.0 > 0).map(|(count, how)| format!("{count} {how}"));
        format!("{}: {}", counted(total, "page"), Vec::from_iter(parts).join(", "))
    }

    pub(super) fn counts(&self) -> Counts {
        let sum =
            |part: fn(&Counts) -> usize| self.pages.iter().map(|page| part(&page.counts)).sum();
        Counts {
            right: sum(|it| it.right),
            wrong: sum(|it| it.wrong),
            ignored: sum(|it| it.ignored),
            exceptions: sum(|it| it.exceptions),
        }
    }
}

/// Such as "11 right, 1 wrong".
pub(super) fn in_words(counts: Counts) -> String {
    let others = [
        (counts.wrong > 0).then(|| format!(", {} wrong", counts.wrong)),
        (counts.ignored > 0).then(|| format!(", {} ignored", counts.ignored)),
        (counts.exceptions > 0).then(|| format!(", {}", counted(counts.exceptions, "exception"))),
    ];
    format!("{} right{}", counts.right, String::from_iter(others.into_iter().flatten()))
}
