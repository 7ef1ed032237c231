//! A job runs one page at a time, on one server at a time.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{io, panic, thread};

use crossbeam_channel::{Sender, bounded};

use super::client::{Client, Start};
use super::documents::Documents;
use super::event::{Event, PageRun, Status};
use super::history::History;
use super::plan::{Needs, Plan};
use super::queue::Queue;
use super::settings::Settings;
use crate::process::signals::Termination;
use crate::runner::markup::Document;
use crate::runner::pages::Problem;
use crate::runner::suite::Suite;
use crate::runner::tables::{Ending, Judge};

/// The most events that wait in memory for the thread that reports.
const EVENT_BACKLOG: usize = 32;

/// For markup and scenarios that nest as deeply as they may.
const STACK_BYTES: usize = 64 << 20;

const INTERRUPTED: &str = "interrupted while this table ran\n\
    To find a row that hangs, give each row a time limit in seconds: -D 'SLIM_FLAGS=-s 10'";
const WITHHELD: &str =
    "[withheld: the last table did not finish, so its $SECRET_ values are not known to mask]\n";

/// What the jobs of a run share.
struct Run<'r> {
    suite: &'r Suite,
    plan: &'r Plan,
    settings: Settings,
    termination: &'r Termination,
    queue: Mutex<Queue>,
    /// From now on only tear-downs run.
    is_stopped: AtomicBool,
}

/// Returns when every server has ended. `report` is called on this thread.
pub fn execute(
    suite: &Suite,
    plan: &Plan,
    history: &History,
    mut settings: Settings,
    termination: &Termination,
    report: impl FnMut(Event),
) -> io::Result<()> {
    settings.jobs = settings.jobs.min(plan.tests().count()).max(1);
    let queue = Mutex::new(Queue::new(plan, settings.jobs, history));
    let run = &Run { suite, plan, settings, termination, queue, is_stopped: false.into() };
    let named = |name: &str| thread::Builder::new().name(name.into()).stack_size(STACK_BYTES);
    thread::scope(|scope| {
        let (sender, events) = bounded(EVENT_BACKLOG);
        let mut jobs = Vec::new();
        for number in 0..settings.jobs {
            let mut documents = Documents::on_demand(suite, plan);
            if settings.jobs == 1 {
                named("documents").spawn_scoped(scope, documents.look_ahead())?;
            }
            let events = sender.clone();
            let work = move || Job { run, number, events, documents, port_offset: 0 }.work();
            jobs.push(named("job").spawn_scoped(scope, work).inspect_err(|_| run.stop())?);
        }
        drop(sender);
        events.into_iter().for_each(report);
        // Unlike the scope's end, this waits for the processes that a thread keeps for itself.
        jobs.into_iter().for_each(|job| job.join().unwrap_or_else(|it| panic::resume_unwind(it)));
        Ok(())
    })
}

impl Run<'_> {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    fn goes_on(&self) -> bool {
        !self.is_stopped.load(Ordering::Relaxed) && !self.termination.is_requested()
    }
}

struct Job<'r> {
    run: &'r Run<'r>,
    number: usize,
    events: Sender<Event>,
    documents: Documents<'r>,
    port_offset: usize,
}

/// A job's time with one server.
struct Sitting<'r> {
    /// None once it has failed.
    client: Option<Client<'r>>,
    judge: Judge,
    is_suite_stopped: bool,
    /// The steps of the set-ups that are in force, and of the tear-downs that must still run.
    set_ups: Vec<usize>,
    tear_downs: BTreeSet<usize>,
    refused: Vec<(usize, Problem)>,
}

impl<'r> Job<'r> {
    fn work(mut self) {
        let steps = &self.run.plan.steps;
        let mut next = self.next();
        while let Some(first) = next {
            let system = steps[first].needs.system;
            let Some(mut sitting) = self.start(system) else { return };
            while let Some(step) = next.filter(|step| steps[*step].needs.system == system) {
                if self.run.settings.jobs > 1 {
                    self.prepare(&mut sitting, &steps[step].needs);
                }
                if self.run.goes_on() {
                    self.step(&mut sitting, step);
                }
                next = self.next();
            }
            self.prepare(&mut sitting, &Needs::default());
            self.send(Event::Output(sitting.client.map(Client::bye).unwrap_or_default()));
            next = next.filter(|_| self.run.goes_on());
        }
    }

    fn next(&self) -> Option<usize> {
        self.run.goes_on().then(|| self.run.queue().next(self.number)).flatten()
    }

    fn send(&self, event: Event) {
        let _ = self.events.send(event);
    }

    fn start(&mut self, system: usize) -> Option<Sitting<'r>> {
        let Run { plan, settings, termination, .. } = *self.run;
        let (launch, job) = (&plan.launches[system], self.number);
        let port_offset =
            if settings.jobs > 1 { launch.offset_of_job(job) } else { self.port_offset };
        if launch.has_fixed_port() {
            self.port_offset = launch.next_offset(port_offset);
        }
        let started = Start { launch, settings, job, port_offset, termination }.client();
        let client = started.map_err(|(what, output)| {
            self.run.stop();
            self.send(match termination.is_requested() {
                true => Event::Output(output),
                false => Event::NoServer { problem: launch.failure_to_start(&what), output },
            });
        });
        let client = client.ok()?;
        self.send(Event::Output(client.take_output()));
        Some(Sitting {
            client: Some(client),
            judge: Judge::new(),
            is_suite_stopped: false,
            set_ups: Vec::new(),
            tear_downs: BTreeSet::new(),
            refused: Vec::new(),
        })
    }

    /// Tears down what is not needed any more, and sets up what is missing.
    fn prepare(&mut self, sitting: &mut Sitting, needs: &Needs) {
        let due = sitting.tear_downs.iter().filter(|step| !needs.tear_downs.contains(step));
        for step in Vec::from_iter(due.copied()) {
            self.step(sitting, step);
        }
        sitting.set_ups.retain(|step| needs.set_ups.contains(step));
        for step in &needs.set_ups {
            if !sitting.set_ups.contains(step) && self.run.goes_on() {
                sitting.set_ups.push(*step);
                self.step(sitting, *step);
            }
        }
    }

    fn step(&mut self, sitting: &mut Sitting, step: usize) {
        if sitting.client.is_none() || self.run.termination.is_requested() {
            return;
        }
        let planned = &self.run.plan.steps[step];
        sitting.tear_downs.remove(&step);
        let document = self.documents.get(step);
        // Without its set-up, a page's result would not be FitNesse's.
        let lost_set_up = sitting.refused.iter().find(|it| planned.needs.set_ups.contains(&it.0));
        let outcome = lost_set_up.map_or(document, |it| Err(it.1.clone())).and_then(|document| {
            sitting.tear_downs.extend(&planned.needs.tear_downs);
            self.page(sitting, step, document)
        });
        let is_bad = outcome.as_ref().map_or(true, |page| page.status == Status::Failed);
        if is_bad && self.run.settings.stops_at_failure {
            self.run.stop();
        }
        self.send(outcome.map(Event::Finished).unwrap_or_else(|problem| {
            if planned.page.is_suite_set_up() {
                sitting.refused.push((step, problem.clone()));
            }
            Event::Refused { step, problem }
        }));
    }

    fn page(
        &self,
        sitting: &mut Sitting,
        step: usize,
        document: Document,
    ) -> Result<Box<PageRun>, Problem> {
        let Run { suite, plan, settings, termination, .. } = *self.run;
        let (page, system) = (&plan.steps[step].page, plan.steps[step].needs.system);
        let mut client = sitting.client.take().expect("a living server");
        self.send(Event::Started { step });
        let start = Instant::now();
        let variable = |name: &str| suite.variable(page, name);
        let mut judged = sitting.judge.run_page(page.name(), &document, &variable, &mut client);
        let duration = start.elapsed();
        if !judged.secrets.is_empty() {
            self.send(Event::Secrets(std::mem::take(&mut judged.secrets)));
        }

        // A Ctrl-C that a debugger takes stops nothing.
        if termination.interrupts.take() && !matches!(judged.ending, Ending::Complete) {
            termination.request();
        }
        let is_skipped = sitting.is_suite_stopped && !page.is_suite_tear_down();
        let mut status = Status::of(&document, &judged, is_skipped);
        let mut output = client.take_output();
        match &mut judged.ending {
            Ending::Aborted(problem) => {
                self.run.stop();
                output += &client.kill();
                if termination.is_requested() {
                    (status, problem.message) = (Status::Interrupted, INTERRUPTED.into());
                }
                if judged.has_unknown_secret {
                    output = WITHHELD.into();
                }
            }
            _ => sitting.client = Some(client),
        }
        match &judged.ending {
            Ending::Refused(problem) => return Err(problem.clone()),
            Ending::SuiteStopped if !sitting.is_suite_stopped => {
                (sitting.is_suite_stopped, status) = (true, Status::Failed);
                // Leaving a debugger stops the suite, and is meant to end the run.
                if settings.debug {
                    self.run.stop();
                } else if settings.jobs > 1 {
                    self.run.queue().drop_steps(|other| plan.steps[other].needs.system == system);
                }
            }
            _ => {}
        }
        Ok(Box::new(PageRun { step, status, document, judged, output, duration }))
    }
}
