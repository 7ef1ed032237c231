//! `slim-bridge check`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use super::findings::Findings;
use super::fixtures::Servers;
use super::output;
use super::pages::Pages;
use crate::runner::pages::{Page, Problem};
use crate::runner::report::{print_error, write_file};
use crate::runner::run::{Launch, Plan};
use crate::runner::suite::Suite;
use crate::slim::PIPES;

pub struct Check {
    pub lists_unused: bool,
    pub json: Option<PathBuf>,
}

impl Check {
    /// `choose` gives the wiki, and the test pages to check.
    pub fn run(
        &self,
        choose: impl FnOnce() -> Result<(Suite, Vec<Page>), Problem>,
        servers: &mut dyn Servers,
    ) -> ExitCode {
        let (start, mut findings) = (Instant::now(), Findings::default());
        match choose() {
            Ok((suite, pages)) => {
                self.check(&suite, &pages, servers, &mut findings);
                // Freeing thousands of pages takes time, and we are about to exit.
                std::mem::forget(suite);
            }
            Err(problem) => findings.errors.push(problem),
        }
        let written = write_file(&self.json, |out| output::write_json(&findings, out));
        output::print_all(&findings, start.elapsed());
        let is_written = written.map_err(|message| print_error(&message)).is_ok();
        let code = if is_written && findings.is_complete() {
            u8::from(!findings.flaws.is_empty())
        } else {
            2
        };
        code.into()
    }

    fn check(
        &self,
        suite: &Suite,
        tests: &[Page],
        servers: &mut dyn Servers,
        findings: &mut Findings,
    ) {
        let plan = Plan::new(suite, tests, &|_| false);
        findings.refused.extend(plan.refused.iter().cloned());
        for (system, launch) in plan.launches.iter().enumerate() {
            let steps = plan.steps.iter().filter(|step| step.needs.system == system);
            let pages = steps.map(|step| &step.page).collect();
            let pages = Pages { suite, pages, notes_scenarios: self.lists_unused };
            if let Err(message) = check_system(launch, &pages, servers, findings) {
                findings.errors.push(Problem::new(message, launch.span.clone()));
            }
        }
        // What a page that was left out uses would pass for unused.
        if self.lists_unused && findings.is_complete() {
            let mut unused = Vec::from_iter(findings.unused_scenarios().chain(servers.unused()));
            unused.sort();
            findings.unused = Some(unused);
        }
    }
}

fn check_system(
    launch: &Launch,
    pages: &Pages,
    servers: &mut dyn Servers,
    findings: &mut Findings,
) -> Result<(), String> {
    let command = launch.command(PIPES).map_err(|error| error.to_string())?;
    let why = if launch.is_manual {
        "this server is started by hand"
    } else if servers.with_fixtures(&command, &mut |it| pages.check(Some(it), findings))? {
        return Ok(());
    } else {
        "this command does not start slim-bridge itself"
    };
    let message = format!("{why}, so its pages were checked without their fixtures");
    findings.notes.push(Problem::new(message, launch.span.clone()));
    pages.check(None, findings)
}
