//! What a check has found. Pages share rows, so each finding is kept once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::fixtures::{Fault, Unused, Verdict};
use crate::runner::pages::{Page, Problem, Source, Span};
use crate::runner::report::{Cause, Failure};
use crate::runner::tables::{DefinedScenario, Origin};

/// A span's file, by its address, and its start. Whoever keeps one keeps the file too.
type Place = (usize, usize);

pub struct Flaw {
    pub failure: Failure,
    pub stub: Option<String>,
}

#[derive(Default)]
pub struct Findings {
    pub pages: HashSet<Page>,
    pub flaws: IndexMap<(Vec<(PathBuf, usize)>, String), Flaw>,
    /// For each cell that calls a fixture, what only a run can tell of it, if anything.
    calls: HashMap<Place, (Arc<Source>, Option<Rc<str>>)>,
    scenarios: HashMap<Place, DefinedScenario>,
    /// What a person should know of how far the check went.
    pub notes: Vec<Problem>,
    pub refused: Vec<(Page, Problem)>,
    /// Why it could not be done.
    pub errors: Vec<Problem>,
    /// None unless they were asked for.
    pub unused: Option<Vec<Unused>>,
}

impl Findings {
    pub fn add_problem(&mut self, problem: &Problem) {
        self.add(Flaw { failure: problem.into(), stub: None }, false);
    }

    /// `trail` has the `!include` lines that brought the table in.
    pub fn add_verdict(&mut self, verdict: Verdict, origin: &Origin, trail: &[Span]) {
        let doubt = match verdict {
            Verdict::Idle => return,
            Verdict::Sound => None,
            Verdict::Unchecked(why) => Some(why),
            Verdict::Faulty(_) if origin.expects_exception => {
                Some("a cell that expects an exception".into())
            }
            Verdict::Faulty(faults) => {
                faults.into_iter().for_each(|fault| self.add_fault(fault, origin, trail));
                None
            }
        };
        let source = || (Arc::clone(&origin.span.source), None);
        let (_, known) = self.calls.entry(place(&origin.span)).or_insert_with(source);
        *known = known.take().or(doubt);
    }

    fn add_fault(&mut self, fault: Fault, origin: &Origin, trail: &[Span]) {
        let Fault { message, trace, argument, stub } = fault;
        let cell = argument.and_then(|position| origin.arguments.get(position));
        let calls = origin.callers.iter().map(|span| (span.clone(), "called from here"));
        let trail = trail.iter().map(|span| (span.clone(), "brought in here"));
        let failure = Failure {
            span: Some(cell.unwrap_or(&origin.name).clone()),
            header: None,
            cause: Cause::Error { message, trace },
            hint: None,
            callers: calls.chain(trail).collect(),
        };
        // A scenario's `@price` is wrong or right by what each caller passes.
        let is_callers = cell.is_some_and(|cell| cell.text().contains('@'));
        self.add(Flaw { failure, stub }, is_callers);
    }

    fn add(&mut self, flaw: Flaw, for_each_caller: bool) {
        let Failure { span, cause, callers, .. } = &flaw.failure;
        let callers =
            callers.iter().filter(|(_, how)| for_each_caller && how.starts_with("called"));
        let spans = span.iter().chain(callers.map(|(span, _)| span));
        let places = spans.map(|span| (span.source.path.clone(), span.range.start)).collect();
        let headline = cause.message().lines().next().unwrap_or_default().to_owned();
        self.flaws.entry((places, headline)).or_insert(flaw);
    }

    pub fn add_scenario(&mut self, scenario: DefinedScenario) {
        let is_called = scenario.is_called;
        self.scenarios.entry(place(&scenario.span)).or_insert(scenario).is_called |= is_called;
    }

    pub fn unused_scenarios(&self) -> impl Iterator<Item = Unused> {
        self.scenarios.values().filter(|it| !it.is_called).map(
            |DefinedScenario { name, span, .. }| {
                let place = (span.source.path.clone(), span.line_and_column().0);
                Unused { kind: "scenario", place, name: name.clone() }
            },
        )
    }

    pub fn checked(&self) -> usize {
        self.calls.values().filter(|(_, doubt)| doubt.is_none()).count()
    }

    /// How many calls are unchecked for each reason.
    pub fn unchecked(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        let doubts = self.calls.values().filter_map(|(_, doubt)| doubt.as_deref());
        doubts.for_each(|why| *counts.entry(why).or_default() += 1);
        counts
    }

    pub fn is_complete(&self) -> bool {
        self.errors.is_empty() && self.refused.is_empty()
    }
}

fn place(span: &Span) -> Place {
    (Arc::as_ptr(&span.source).addr(), span.range.start)
}
