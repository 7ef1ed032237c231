//! Waking a sleeping process takes longer than a short table does, so a wait begins awake.

use std::thread;
use std::time::{Duration, Instant};

const MAX_SPIN: Duration = Duration::from_micros(100);

/// The most waits in a row to sleep through, after spinning has kept being in vain.
const MAX_PAUSE: u32 = 1024;

/// Spins only while that pays: a slow peer or a busy machine soon makes it rare.
#[derive(Default)]
pub struct Spinner {
    pause: u32,
    waits_to_skip: u32,
}

impl Spinner {
    /// Whether `is_ready` came true. If not, the caller sleeps as usual.
    pub fn spin(&mut self, mut is_ready: impl FnMut() -> bool) -> bool {
        if self.waits_to_skip > 0 {
            self.waits_to_skip -= 1;
            return false;
        }
        let start = Instant::now();
        while start.elapsed() < MAX_SPIN {
            // The peer may have been woken on this very processor.
            thread::yield_now();
            if start.elapsed() < 4 * MAX_SPIN && is_ready() {
                self.pause -= self.pause.div_ceil(16);
                return true;
            }
        }
        self.waits_to_skip = self.pause;
        self.pause = (2 * self.pause + 1).min(MAX_PAUSE);
        false
    }
}
