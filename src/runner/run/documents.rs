//! Prepares pages while the server is busy with earlier ones.

use crossbeam_channel::{Receiver, bounded};

use super::plan::Plan;
use crate::runner::markup::Document;
use crate::runner::pages::Problem;
use crate::runner::suite::Suite;

/// The most documents that wait in memory.
const LOOK_AHEAD: usize = 16;

pub struct Documents<'r> {
    suite: &'r Suite,
    plan: &'r Plan,
    ahead: Option<Receiver<(usize, Result<Document, Problem>)>>,
}

impl<'r> Documents<'r> {
    pub fn on_demand(suite: &'r Suite, plan: &'r Plan) -> Self {
        Documents { suite, plan, ahead: None }
    }

    /// For a job that takes the steps in order. Gives the work for another thread.
    pub fn look_ahead(&mut self) -> impl FnOnce() + Send + use<'r> {
        let (sender, receiver) = bounded(LOOK_AHEAD);
        self.ahead = Some(receiver);
        let Documents { suite, plan, .. } = *self;
        move || {
            let mut documents = plan.steps.iter().map(|it| suite.document(&it.page)).enumerate();
            let _ = documents.try_for_each(|document| sender.send(document).map_err(drop));
        }
    }

    pub fn get(&mut self, step: usize) -> Result<Document, Problem> {
        match self.ahead.as_ref().map(Receiver::recv) {
            Some(Ok((prepared, document))) if prepared == step => document,
            _ => {
                self.ahead = None;
                self.suite.document(&self.plan.steps[step].page)
            }
        }
    }
}
