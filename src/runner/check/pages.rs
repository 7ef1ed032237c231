//! Goes through the pages of one server, in the order of a run.

use super::findings::Findings;
use super::fixtures::Fixtures;
use crate::runner::pages::Page;
use crate::runner::report::hint_at_slips;
use crate::runner::suite::Suite;
use crate::runner::tables::Judge;

pub struct Pages<'c> {
    pub suite: &'c Suite,
    pub pages: Vec<&'c Page>,
    pub notes_scenarios: bool,
}

impl Pages<'_> {
    /// Without fixtures, it checks the wiki alone.
    pub fn check(
        &self,
        mut fixtures: Option<&mut dyn Fixtures>,
        findings: &mut Findings,
    ) -> Result<(), String> {
        let mut judge = Judge::new();
        for &page in &self.pages {
            let document = match self.suite.document(page) {
                Ok(document) => document,
                Err(problem) => {
                    findings.refused.push((page.clone(), problem));
                    continue;
                }
            };
            findings.pages.insert(page.clone());
            let planned = judge.plan_page(&document, &|name| self.suite.variable(page, name));
            let problems = document.faults.iter().chain(&document.doubts).chain(&planned.problems);
            problems.for_each(|problem| findings.add_problem(problem));
            if self.notes_scenarios {
                planned.scenarios.into_iter().for_each(|it| findings.add_scenario(it));
            }
            let Some(fixtures) = &mut fixtures else { continue };
            let known = findings.flaws.len();
            for table in &planned.tables {
                let is_optional = |position: usize| table.origins[position].is_optional;
                let verdicts = fixtures.check(&table.frame, &is_optional)?;
                for (verdict, origin) in verdicts.into_iter().zip(&table.origins) {
                    findings.add_verdict(verdict, origin, &table.placed.trail);
                }
            }
            let flaws = findings.flaws[known..].values_mut();
            hint_at_slips(flaws.map(|flaw| &mut flaw.failure), &document);
        }
        Ok(())
    }
}
