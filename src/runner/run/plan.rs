//! The pages of a run in the order that one job takes them, and what each needs.

use foldhash::{HashMap, HashMapExt};

use super::launch::Launch;
use crate::runner::pages::{Page, Problem};
use crate::runner::suite::Suite;

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// One for each test system.
    pub launches: Vec<Launch>,
    /// The pages of systems that cannot be run.
    pub refused: Vec<(Page, Problem)>,
}

/// A test page, or one use of a SuiteSetUp or SuiteTearDown.
pub struct Step {
    pub page: Page,
    pub needs: Needs,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Needs {
    /// A position in `launches`.
    pub system: usize,
    /// The steps to run before and after this one, if it ran alone.
    pub set_ups: Vec<usize>,
    pub tear_downs: Vec<usize>,
}

impl Step {
    pub fn is_test(&self) -> bool {
        !self.page.is_suite_set_up() && !self.page.is_suite_tear_down()
    }
}

impl Plan {
    /// Pages that are `urgent` come first, as far as their servers and set-ups allow.
    pub fn new(suite: &Suite, tests: &[Page], urgent: &dyn Fn(&Page) -> bool) -> Plan {
        let mut systems = suite.systems(tests);
        systems.iter_mut().for_each(|tests| tests.sort_by_key(|page| !urgent(page)));
        systems.sort_by_key(|tests| !urgent(&tests[0]));
        let mut plan = Plan::default();
        for tests in systems {
            let pages = suite.with_set_ups(&tests);
            match Launch::new(suite, &tests[0], &pages) {
                Ok(launch) => {
                    plan.add(suite, &pages);
                    plan.launches.push(launch);
                }
                Err(problem) => {
                    plan.refused.extend(tests.into_iter().map(|it| (it, problem.clone())))
                }
            }
        }
        plan
    }

    /// For another client to run, which starts the servers itself.
    pub fn without_launches(suite: &Suite, tests: &[Page]) -> Plan {
        let mut plan = Plan::default();
        suite.systems(tests).iter().for_each(|tests| plan.add(suite, &suite.with_set_ups(tests)));
        plan
    }

    fn add(&mut self, suite: &Suite, pages: &[Page]) {
        let (first, needs) =
            (self.steps.len(), Needs { system: self.launches.len(), ..Needs::default() });
        self.steps.extend(pages.iter().map(|it| Step { page: it.clone(), needs: needs.clone() }));
        let mut uses: HashMap<&Page, Vec<usize>> = HashMap::new();
        for (step, page) in (first..).zip(pages).filter(|(step, _)| !self.steps[*step].is_test()) {
            uses.entry(page).or_default().push(step);
        }
        if uses.is_empty() {
            return;
        }
        for (step, page) in (first..).zip(pages).filter(|(_, page)| !uses.contains_key(page)) {
            let mut needs = needs.clone();
            for other in suite.with_set_ups(std::slice::from_ref(page)) {
                let Some(steps) = uses.get(&other) else { continue };
                let (before, after) = steps.split_at(steps.partition_point(|it| *it < step));
                match other.is_suite_set_up() {
                    true => needs.set_ups.extend(before.last()),
                    false => needs.tear_downs.extend(after.first()),
                }
            }
            // A set-up is owed those tear-downs that all of its pages have.
            for set_up in &needs.set_ups {
                let owed = &mut self.steps[*set_up].needs.tear_downs;
                match owed.is_empty() {
                    true => owed.clone_from(&needs.tear_downs),
                    false => owed.retain(|it| needs.tear_downs.contains(it)),
                }
            }
            self.steps[step].needs = needs;
        }
    }

    /// A test page's step, with those that run for its sake.
    pub fn with_needs(&self, step: usize) -> impl Iterator<Item = usize> {
        let Needs { set_ups, tear_downs, .. } = &self.steps[step].needs;
        set_ups.iter().chain(tear_downs).copied().chain([step])
    }

    pub fn tests(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.steps.iter().enumerate().filter(|(_, step)| step.is_test())
    }
}
