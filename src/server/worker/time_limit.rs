use std::time::{Duration, Instant};

/// How long an interrupted call has to yield.
const GRACE: Duration = Duration::from_secs(1);

pub enum Overrun {
    Interrupt,
    /// The call may have started another child before the interrupt reached it, and be waiting for that.
    KillChildren,
    Kill,
}

/// The clock of `-s`. It runs from when we begin to wait for a reply until that comes.
/// Requests made while a worker waits for an answer count toward the outermost one.
pub struct TimeLimit {
    pub duration: Duration,
    open_questions: usize,
    started: Option<Instant>,
    interrupted: Option<Instant>,
    second_kill: Option<Instant>,
}

impl TimeLimit {
    pub fn new(duration: Duration) -> Self {
        TimeLimit {
            duration,
            open_questions: 0,
            started: None,
            interrupted: None,
            second_kill: None,
        }
    }

    pub fn is_in_a_question(&self) -> bool {
        self.open_questions > 0
    }

    pub fn question_received(&mut self) {
        self.start(Instant::now());
        self.open_questions += 1;
    }

    pub fn answer_sent(&mut self) {
        self.open_questions = self.open_questions.saturating_sub(1);
    }

    /// Tells whether the reply came too late.
    pub fn reply_received(&mut self) -> bool {
        let is_late = self.interrupted.is_some();
        if self.open_questions == 0 {
            (self.started, self.interrupted) = (None, None);
        }
        is_late
    }

    pub fn check(&mut self, now: Instant) -> Option<Overrun> {
        let started = self.start(now);
        match self.interrupted {
            Some(_) if self.second_kill.take_if(|due| now >= *due).is_some() => {
                Some(Overrun::KillChildren)
            }
            Some(interrupted) => (now - interrupted >= GRACE).then_some(Overrun::Kill),
            None if now - started >= self.duration => {
                self.interrupted = Some(now);
                self.second_kill = Some(now + GRACE / 2);
                Some(Overrun::Interrupt)
            }
            None => None,
        }
    }

    fn start(&mut self, now: Instant) -> Instant {
        *self.started.get_or_insert(now)
    }
}
