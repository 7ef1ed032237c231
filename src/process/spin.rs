//! Waking a sleeping process takes longer than a short table does, so a wait begins awake.

use std::thread;
use std::time::{Duration, Instant};

pub const MAX_SPIN: Duration = Duration::from_micros(100);

/// The most waits in a row to sleep through, after spinning has kept being in vain.
const MAX_PAUSE: u32 = 1024;

/// Spins only while that pays: a slow peer or a busy machine soon makes it rare.
#[derive(Clone, Copy, Default)]
pub struct Spinner {
    pause: u32,
    waits_to_skip: u32,
    has_advised: bool,
}

impl Spinner {
    /// Whether `is_ready` came true. If not, the caller sleeps as usual.
    pub fn spin(&mut self, limit: Duration, mut is_ready: impl FnMut() -> bool) -> bool {
        if self.skips_a_wait() {
            return false;
        }
        let (start, mut has_paid) = (Instant::now(), false);
        while !has_paid && start.elapsed() < limit {
            // The peer may have been woken on this very processor.
            thread::yield_now();
            has_paid = start.elapsed() < 4 * MAX_SPIN && is_ready();
        }
        self.note(has_paid);
        has_paid
    }

    /// Whether another process should spin at its next wait, given how long its last one took.
    pub fn advise(&mut self, last_wait: Duration) -> bool {
        let was_short = last_wait < MAX_SPIN;
        if self.has_advised {
            self.note(was_short);
        }
        self.has_advised = was_short && !self.skips_a_wait();
        self.has_advised
    }

    fn skips_a_wait(&mut self) -> bool {
        let skips = self.waits_to_skip > 0;
        self.waits_to_skip -= u32::from(skips);
        skips
    }

    fn note(&mut self, has_paid: bool) {
        if has_paid {
            self.pause -= self.pause.div_ceil(16);
        } else {
            self.waits_to_skip = self.pause;
            self.pause = (2 * self.pause + 1).min(MAX_PAUSE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_to_spin_follows_short_waits_and_becomes_rare_if_spinning_lengthens_them() {
        let mut spinner = Spinner::default();
        assert!((0..100).all(|_| spinner.advise(MAX_SPIN / 2)));
        let (mut spins, mut count) = (true, 0);
        for _ in 0..10_000 {
            spins = spinner.advise(if spins { 2 * MAX_SPIN } else { MAX_SPIN / 2 });
            count += u32::from(spins);
        }
        assert!(count < 50, "{count}");
    }
}
