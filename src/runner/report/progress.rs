//! Shows how far a run has got: as a bar on a terminal, and as a line for each page in a log.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{IsTerminal, stdout};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::terminal::{Verbosity, headline, name_of, print};
use crate::runner::run::{Event, Plan, Status};

const BAR: &str = "[{elapsed_precise}] {bar:24} {pos}/{len} {prefix:.red.bold}{wide_msg}";
const CLOCK_INTERVAL: Duration = Duration::from_millis(500);

/// Dropping it clears the bar, and prints the lines that were held back.
pub struct Progress<'p> {
    plan: &'p Plan,
    bar: Option<ProgressBar>,
    prints_lines: bool,
    failed: usize,
    /// Lines wait for the steps before them, to keep the suite's order.
    unfinished: BTreeSet<usize>,
    held: BTreeMap<(usize, Status), String>,
    /// A set-up that several jobs run gets one line.
    seen: BTreeSet<(usize, Status)>,
}

impl<'p> Progress<'p> {
    pub fn new(plan: &'p Plan, verbosity: Verbosity, shares_terminal: bool) -> Self {
        let unfinished = BTreeSet::from_iter(0..plan.steps.len());
        let target = (stdout().is_terminal() && !shares_terminal && verbosity != Verbosity::Quiet)
            .then(ProgressDrawTarget::stdout);
        let bar = target.filter(|target| !target.is_hidden()).map(|target| {
            let bar = ProgressBar::with_draw_target(Some(plan.tests().count() as u64), target);
            bar.set_style(ProgressStyle::with_template(BAR).expect("a valid template"));
            bar.enable_steady_tick(CLOCK_INTERVAL);
            bar.with_finish(ProgressFinish::AndClear)
        });
        let prints_lines =
            verbosity == Verbosity::Verbose || verbosity == Verbosity::Normal && bar.is_none();
        let (held, seen) = Default::default();
        Progress { plan, bar, prints_lines, failed: 0, unfinished, held, seen }
    }

    pub fn take(&mut self, event: &Event) {
        let step = match event {
            Event::Started { step } => {
                if let Some(bar) = &self.bar {
                    bar.set_message(name_of(&self.plan.steps[*step].page));
                }
                return;
            }
            Event::Refused { step, .. } => *step,
            Event::Finished(run) if self.seen.insert((run.step, run.status)) => {
                self.failed += usize::from(run.status == Status::Failed);
                if self.prints_lines {
                    let line =
                        headline(&self.plan.steps[run.step].page, run.status, run.judged.counts);
                    self.held.insert((run.step, run.status), line);
                }
                run.step
            }
            _ => return,
        };
        let is_test = self.unfinished.remove(&step) && self.plan.steps[step].is_test();
        if let Some(bar) = &self.bar {
            bar.inc(is_test.into());
            bar.set_prefix(if self.failed > 0 {
                format!("{} failed ", self.failed)
            } else {
                String::new()
            });
        }
        self.print_before(self.unfinished.first().copied().unwrap_or(usize::MAX));
    }

    fn print_before(&mut self, step: usize) {
        let later = self.held.split_off(&(step, Status::Failed));
        let lines = String::from_iter(std::mem::replace(&mut self.held, later).into_values());
        match &self.bar {
            _ if lines.is_empty() => {}
            Some(bar) => bar.suspend(|| print(&lines)),
            None => print(&lines),
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.print_before(usize::MAX);
    }
}
