use bridge_protocol::FromWorker;

use super::plan::PlannedStep;
use crate::slim::Exception;

/// A worker's reply, and what happened while we waited for it.
pub struct Reply {
    pub message: FromWorker,
    /// Whether the worker asked anything or was slow.
    pub cut_short: bool,
    /// Ours to report, whatever the reply says: a failed conversion or a timeout.
    pub overriding: Option<Exception>,
}

impl Reply {
    /// By the protocol's rules, which the worker has applied too.
    pub fn ends_run(&self, step: &PlannedStep) -> bool {
        self.cut_short
            || match &self.message {
                FromWorker::Returned(_) => false,
                FromWorker::Raised(raised) => raised.stop.is_some() || step.kept.is_some(),
                FromWorker::Missing(_) => step.search.is_required(),
                _ => true,
            }
    }
}
