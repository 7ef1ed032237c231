//! Hands out a plan's steps to jobs.

use std::collections::VecDeque;
use std::time::Duration;

use indexmap::IndexMap;

use super::history::History;
use super::plan::{Needs, Plan};

/// A page that has never run is taken to be slow, since a slow page costs most when it comes last.
const UNKNOWN_DURATION: Duration = Duration::from_secs(3600);

pub struct Queue {
    groups: Vec<Group>,
    /// The group that each job is working on.
    places: Vec<Option<usize>>,
}

/// Steps that can follow each other with no change of server or set-up.
#[derive(Default)]
struct Group {
    steps: VecDeque<(usize, Duration)>,
    time_left: Duration,
}

impl Queue {
    /// One job gets every step in order. Several get the test pages, slowest first.
    pub fn new(plan: &Plan, jobs: usize, history: &History) -> Queue {
        let places = vec![None; jobs];
        if jobs == 1 {
            let steps = (0..plan.steps.len()).map(|step| (step, Duration::ZERO)).collect();
            return Queue { groups: vec![Group { steps, ..Group::default() }], places };
        }
        let mut groups: IndexMap<&Needs, Group> = IndexMap::new();
        for (number, step) in plan.tests() {
            let duration = history.duration(&step.page).unwrap_or(UNKNOWN_DURATION);
            let group = groups.entry(&step.needs).or_default();
            group.steps.push_back((number, duration));
            group.time_left += duration;
        }
        for group in groups.values_mut() {
            group.steps.make_contiguous().sort_by_key(|(_, duration)| std::cmp::Reverse(*duration));
        }
        Queue { groups: groups.into_values().collect(), places }
    }

    /// A job stays with its group, and then joins the one with the most work for each of its jobs.
    pub fn next(&mut self, job: usize) -> Option<usize> {
        let has_steps = |place: &usize| !self.groups[*place].steps.is_empty();
        let share = |place: &usize| {
            let jobs = self.places.iter().filter(|it| **it == Some(*place)).count();
            self.groups[*place].time_left / (jobs as u32 + 1)
        };
        let busiest = || (0..self.groups.len()).rev().filter(has_steps).max_by_key(share);
        let place = self.places[job].filter(has_steps).or_else(busiest)?;
        self.places[job] = Some(place);
        let (step, duration) = self.groups[place].steps.pop_front()?;
        self.groups[place].time_left -= duration;
        Some(step)
    }

    pub fn drop_steps(&mut self, is_dropped: impl Fn(usize) -> bool) {
        self.groups.iter_mut().for_each(|it| it.steps.retain(|(step, _)| !is_dropped(*step)));
    }
}
