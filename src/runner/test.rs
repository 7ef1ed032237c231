//! `slim-bridge test`.

use std::io;
use std::process::ExitCode;
use std::time::Instant;

use super::choice::Choice;
use crate::process::signals::Termination;
use crate::runner::pages::{Page, Problem};
use crate::runner::report::{
    COULD_NOT_RUN, Progress, Reports, Results, name_of, print, print_error,
};
use crate::runner::run::{Event, History, Plan, Settings, Watch, execute};
use crate::runner::suite::Suite;

/// Runs a plan's pages in our place.
pub type OtherClient =
    fn(&Test, &Suite, &Plan, &Termination, &mut dyn FnMut(Event)) -> io::Result<()>;

pub struct Test {
    pub choice: Choice,
    pub only_last_failed: bool,
    /// Only prints the pages' names.
    pub lists: bool,
    pub watches: bool,
    pub other_client: Option<OtherClient>,
    pub settings: Settings,
    pub reports: Reports,
}

impl Test {
    pub fn run(&self) -> ExitCode {
        let code = if self.lists { self.list() } else { self.run_until_done() };
        code.inspect_err(|problem| print_error(&problem.to_string()))
            .unwrap_or(COULD_NOT_RUN)
            .into()
    }

    fn list(&self) -> Result<u8, Problem> {
        let suite = self.choice.suite()?;
        let pages = self.narrowed(self.choice.pages(&suite)?, &History::read(suite.wiki()))?;
        let plan = Plan::new(&suite, &pages, &|_| false);
        let tests =
            plan.tests().map(|(_, step)| &step.page).chain(plan.refused.iter().map(|it| &it.0));
        print(&String::from_iter(tests.map(|page| name_of(page) + "\n")));
        Ok(0)
    }

    fn run_until_done(&self) -> Result<u8, Problem> {
        let termination = Termination::listen(self.settings.debug).map_err(problem)?;
        if self.watches {
            return self.watch(&termination);
        }
        let start = Instant::now();
        let results = self.choice.suite().and_then(|suite| {
            let mut history = History::read(suite.wiki());
            let pages = self.narrowed(self.choice.pages(&suite)?, &history)?;
            let results = self.run_pages(&suite, &pages, &mut history, &termination);
            // Freeing thousands of pages takes time, and we are about to exit.
            std::mem::forget(suite);
            results
        });
        Ok(self.report(results, start))
    }

    fn watch(&self, termination: &Termination) -> Result<u8, Problem> {
        let mut watch =
            Watch::new(self.choice.wiki()?.root(), &self.reports.files()).map_err(problem)?;
        let mut is_first = true;
        loop {
            let start = Instant::now();
            let results = self.choice.suite().and_then(|suite| {
                let mut history = History::read(suite.wiki());
                let mut pages =
                    watch.affected(&suite, &self.choice.pages(&suite)?).map_err(problem)?;
                if std::mem::take(&mut is_first) {
                    pages = self.narrowed(pages, &history)?;
                }
                let run = || self.run_pages(&suite, &pages, &mut history, termination);
                (!pages.is_empty()).then(run).transpose()
            });
            if let Some(results) = results.transpose() {
                results.iter().flat_map(|it| &it.not_run).for_each(|page| watch.forget(page));
                self.report(results, start);
                if !termination.is_requested() {
                    print("Watching for changes. Ctrl-C ends it.\n\n");
                }
            }
            watch.wait(termination).map_err(problem)?;
            if let Some(code) = termination.exit_code() {
                return Ok(code);
            }
        }
    }

    fn narrowed(&self, mut pages: Vec<Page>, history: &History) -> Result<Vec<Page>, Problem> {
        pages.retain(|page| !self.only_last_failed || history.has_failed(page));
        let cause =
            "nothing was selected: none of these pages failed last time. Leave out --last-failed";
        if pages.is_empty() { Err(Problem::new(cause, None)) } else { Ok(pages) }
    }

    fn run_pages(
        &self,
        suite: &Suite,
        pages: &[Page],
        history: &mut History,
        termination: &Termination,
    ) -> Result<Results, Problem> {
        let plan = match self.other_client {
            Some(_) => Plan::without_launches(suite, pages),
            None => Plan::new(suite, pages, &|page| self.watches && history.has_failed(page)),
        };
        let mut results = Results::new(suite.wiki().root().into(), &plan, self.reports.needs());
        let mut progress = Progress::new(&plan, self.reports.verbosity, self.settings.debug);
        let mut report = |event| {
            progress.take(&event);
            results.take(&plan, event);
        };
        match self.other_client {
            Some(run) => run(self, suite, &plan, termination, &mut report),
            None => execute(suite, &plan, history, self.settings, termination, report),
        }
        .map_err(problem)?;
        results.interruption = termination.exit_code();
        results.conclude(&plan, history);
        Ok(results)
    }

    /// Even a run that could not start writes its reports, or those of an earlier run would stand for it.
    fn report(&self, results: Result<Results, Problem>, start: Instant) -> u8 {
        let mut results = results.unwrap_or_else(Results::of_error);
        results.duration = start.elapsed();
        if self.reports.write(&results) { results.exit_code() } else { COULD_NOT_RUN }
    }
}

fn problem(error: io::Error) -> Problem {
    Problem::new(error.to_string(), None)
}
