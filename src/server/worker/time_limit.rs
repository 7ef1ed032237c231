use std::time::{Duration, Instant};

use crate::process::platform::Moment;

/// How long an interrupted call has to yield.
const GRACE: Duration = Duration::from_secs(1);

pub enum Overrun {
    /// The request that began at this moment is due to be interrupted.
    Interrupt(Moment),
    /// It may have started another child before the interrupt reached it, and be waiting for that.
    KillChildren(Moment),
    Kill,
}

/// The clock of `-s`. Requests made while a worker calls back count toward the outermost one.
pub struct TimeLimit {
    duration: Duration,
    unanswered: usize,
    started: Option<(Instant, Moment)>,
    interrupted: Option<Instant>,
    second_kill: Option<Instant>,
}

impl TimeLimit {
    pub fn new(duration: Duration) -> Self {
        TimeLimit { duration, unanswered: 0, started: None, interrupted: None, second_kill: None }
    }

    pub fn duration(&self) -> Duration {
        self.duration
    }

    pub fn request_sent(&mut self) {
        if self.unanswered == 0 {
            self.started = Some((Instant::now(), Moment::now()));
            self.interrupted = None;
        }
        self.unanswered += 1;
    }

    pub fn reply_received(&mut self) {
        self.unanswered = self.unanswered.saturating_sub(1);
        if self.unanswered == 0 {
            self.started = None;
        }
    }

    pub fn was_exceeded(&self) -> bool {
        self.interrupted.is_some()
    }

    pub fn check(&mut self, now: Instant) -> Option<Overrun> {
        let (started, moment) = self.started?;
        match self.interrupted {
            Some(_) if self.second_kill.take_if(|due| now >= *due).is_some() => {
                Some(Overrun::KillChildren(moment))
            }
            Some(interrupted) => (now - interrupted >= GRACE).then_some(Overrun::Kill),
            None if now - started >= self.duration => {
                self.interrupted = Some(now);
                self.second_kill = Some(now + GRACE / 2);
                Some(Overrun::Interrupt(moment))
            }
            None => None,
        }
    }
}
