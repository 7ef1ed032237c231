//! Waking a sleeping process takes longer than a short table does, so a wait begins awake.

use std::thread;
use std::time::{Duration, Instant};

pub const MAX_SPIN: Duration = Duration::from_micros(100);

/// A yield that takes longer has let another process run.
const MAX_IDLE_YIELD: Duration = Duration::from_micros(8);

/// The most waits in a row to sleep through, after spinning has kept being in vain.
const MAX_PAUSE: u32 = 1024;

/// Spins only while that pays: a slow peer or a busy machine soon makes it rare.
#[derive(Clone, Copy, Default)]
pub struct Spinner {
    pause: u32,
    waits_to_skip: u32,
    ran_beside_peer: bool,
    has_advised: bool,
}

impl Spinner {
    /// Whether `is_ready` came true. If not, the caller sleeps as usual.
    pub fn spin(&mut self, limit: Duration, mut is_ready: impl FnMut() -> bool) -> bool {
        self.ran_beside_peer = false;
        if self.skips_a_wait() {
            return false;
        }
        let (start, mut has_paid) = (Instant::now(), false);
        while !has_paid
            && let before = start.elapsed()
            && before < limit
        {
            // The peer may have been woken on this very processor.
            thread::yield_now();
            let after = start.elapsed();
            has_paid = after < 4 * MAX_SPIN && is_ready();
            self.ran_beside_peer = has_paid && after - before < MAX_IDLE_YIELD;
        }
        self.note(has_paid);
        has_paid
    }

    /// Whether the last wait ended with us awake, and the peer on another processor.
    pub fn ran_beside_peer(&self) -> bool {
        self.ran_beside_peer
    }

    /// Whether another process should spin at its next wait, given whether that suited its last.
    pub fn advise(&mut self, suited: bool) -> bool {
        if self.has_advised {
            self.note(suited);
        }
        self.has_advised = suited && !self.skips_a_wait();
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
    fn advice_to_spin_becomes_rare_if_spinning_spoils_what_suited_it() {
        let mut spinner = Spinner::default();
        assert!((0..100).all(|_| spinner.advise(true)));
        let (mut spins, mut count) = (true, 0);
        for _ in 0..10_000 {
            spins = spinner.advise(!spins);
            count += u32::from(spins);
        }
        assert!(count < 50, "{count}");
    }
}
