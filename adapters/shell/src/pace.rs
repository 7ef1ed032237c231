//! Which steps must end their run under a time limit.
//!
//! No call of bash is as quick as the front end asks, so this looks for new processes itself.

use std::mem::replace;
use std::time::{Duration, Instant};

use crate::platform::NewProcesses;

/// A longer step might be the one that an interrupt is on its way to.
const MAX_STEP: Duration = Duration::from_millis(1);

pub struct Pace {
    step_began: Instant,
    new_processes: NewProcesses,
}

impl Pace {
    pub fn new() -> Self {
        Pace { step_began: Instant::now(), new_processes: NewProcesses::watch() }
    }

    pub fn begin_run(&mut self) {
        self.step_began = Instant::now();
        self.new_processes.any();
    }

    /// Judges the step that has just finished, and begins the next.
    pub fn was_slow(&mut self) -> bool {
        let now = Instant::now();
        now - replace(&mut self.step_began, now) > MAX_STEP || self.new_processes.any()
    }
}
