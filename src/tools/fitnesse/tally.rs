//! Holds the lines of FitNesse's text report against a plan.

use std::collections::{HashMap, VecDeque};
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::process::describe_exit;
use crate::runner::markup::Document;
use crate::runner::pages::Problem;
use crate::runner::run::{PageRun, Plan, Status};
use crate::runner::tables::{Counts, JudgedPage};

/// Such as `F 10:02:33 R:2    W:1    I:0    E:0    CartTest\t(Shop.CartTest)\t0.021 seconds`.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^[.FX] \S+ R:(\d+) +W:(\d+) +I:(\d+) +E:(\d+) .*\t\((.+)\)\t(\d+)[.,](\d{3}) ";
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Tally<'p> {
    plan: &'p Plan,
    /// The steps that have not yet run, by their page's name.
    awaited: HashMap<&'p str, VecDeque<usize>>,
    pub red_pages: usize,
    /// A page that ran, and is not in the plan.
    stranger: Option<String>,
}

impl<'p> Tally<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let mut awaited = HashMap::<_, VecDeque<_>>::new();
        for (number, step) in plan.steps.iter().enumerate() {
            awaited.entry(step.page.full_name()).or_default().push_back(number);
        }
        Tally { plan, awaited, red_pages: 0, stranger: None }
    }

    pub fn take(&mut self, line: &str) -> Option<PageRun> {
        let (_, [right, wrong, ignored, exceptions, name, seconds, thousandths]) =
            RESULT.captures(line)?.extract();
        let counts = Counts {
            right: right.parse().ok()?,
            wrong: wrong.parse().ok()?,
            ignored: ignored.parse().ok()?,
            exceptions: exceptions.parse().ok()?,
        };
        let is_red = counts.wrong + counts.exceptions > 0;
        self.red_pages += usize::from(is_red);
        let Some(step) = self.awaited.get_mut(name).and_then(VecDeque::pop_front) else {
            self.stranger = Some(name.into());
            return None;
        };
        let file = self.plan.steps[step].page.file().display();
        let advice = format!("{file} failed in FitNesse. `slim-bridge wiki` shows its cells");
        let faults = Vec::from_iter(is_red.then(|| Problem::new(advice, None)));
        Some(PageRun {
            step,
            status: if is_red { Status::Failed } else { Status::Passed },
            document: Document { faults, ..Document::default() },
            judged: JudgedPage { counts, ..JudgedPage::default() },
            output: String::new(),
            duration: Duration::from_millis([seconds, thousandths].concat().parse().ok()?),
        })
    }

    /// What went wrong, if the counts are not the whole story.
    pub fn trouble(&self, status: ExitStatus) -> Option<String> {
        let awaited = self.awaited.values().flatten();
        let left_out = awaited.filter(|step| self.plan.steps[**step].is_test()).min();
        // FitNesse's status is the number of red pages and of failed servers, modulo 256.
        let is_explained = status.code() == Some((self.red_pages % 256) as i32);
        match (left_out, &self.stranger) {
            (_, Some(name)) => Some(format!("FitNesse also ran {name}, which was not chosen")),
            (Some(step), _) => Some(format!(
                "FitNesse gave no counts for {}, as when a server does not start or dies",
                self.plan.steps[*step].page.full_name()
            )),
            _ if is_explained => None,
            _ => Some(format!("FitNesse {}, so it or a server failed", describe_exit(&status))),
        }
    }
}
