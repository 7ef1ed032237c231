//! The rules that keep a fixture from breaking the channel.

use bridge_protocol::{FromWorker, HELD_FD, REPLY_FD, REQUEST_FD};

use super::trial::{Checked, PATIENCE, Trial, call, count, require, unexpected};
use crate::server::worker::DEFAULT_MESSAGE_BYTES;

pub fn large_result(trial: &mut Trial) -> Checked {
    raises_at_the_limit(trial, "flood")
}

pub fn large_exception(trial: &mut Trial) -> Checked {
    raises_at_the_limit(trial, "roar")
}

/// Text as long as the limit leaves no room for the message around it.
fn raises_at_the_limit(trial: &mut Trial, method: &str) -> Checked {
    // A shell takes its time over so much text.
    trial.allow_more_time(5 * PATIENCE);
    match trial.optional(call(method, &[&DEFAULT_MESSAGE_BYTES.to_string()]))?.1 {
        FromWorker::Raised(_) => {}
        other => return unexpected("`raised`", &other),
    }
    let [id] = trial.run([count()])?;
    trial.shows(id, "1")
}

pub fn close_on_exec(trial: &mut Trial) -> Checked {
    let script = format!(
        "for n in {REQUEST_FD} {REPLY_FD} {HELD_FD}; do [ -e /dev/fd/$n ] && echo has $n; done; echo ran"
    );
    trial.optional_result(call("launch", &[&script]))?;
    let printed = trial.printed();
    require(printed.contains("ran"), "what the command printed was not on descriptor 1")?;
    let open: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("has ")).collect();
    require(open.is_empty(), format!("a child had these descriptors open: {}", open.join(", ")))
}
