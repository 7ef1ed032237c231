use std::fs;
use std::io::{self, PipeReader, PipeWriter, pipe};
use std::os::fd::AsRawFd;

use nix::errno::Errno;
use nix::libc::{F_SETFL, F_SETOWN, O_ASYNC, POLLRDHUP, SIGKILL, fcntl};
use nix::poll::PollFlags;
use nix::unistd::Pid;

pub const PEER_FINISHED_SENDING: PollFlags = PollFlags::from_bits_retain(POLLRDHUP);

/// Has the kernel kill a process group when we die, even of SIGKILL.
///
/// We hold both ends of a pipe, each set to signal the group when the other closes. Our death
/// closes them in some order, and the first sets off the second. A parent-death signal would not
/// reach a child's children.
pub struct KillOnExit {
    _ends: (PipeReader, PipeWriter),
}

impl KillOnExit {
    /// `target` is as `kill` takes it. The kernel remembers those very processes, not the number.
    pub fn new(target: Pid) -> io::Result<KillOnExit> {
        const F_SETSIG: i32 = 10;
        let ends = pipe()?;
        for end in [ends.0.as_raw_fd(), ends.1.as_raw_fd()] {
            for (operation, argument) in
                [(F_SETOWN, target.as_raw()), (F_SETSIG, SIGKILL), (F_SETFL, O_ASYNC)]
            {
                // SAFETY: the descriptor is open, and each of these operations takes one integer.
                Errno::result(unsafe { fcntl(end, operation, argument) })?;
            }
        }
        Ok(KillOnExit { _ends: ends })
    }
}

/// A point in the order in which processes start. The clock ticks only 100 times a second, so the
/// process id breaks ties.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    ticks_since_boot: u64,
    pid: i32,
}

impl Moment {
    pub fn now() -> Moment {
        let read = || {
            let uptime = fs::read_to_string("/proc/uptime").ok()?;
            let load = fs::read_to_string("/proc/loadavg").ok()?;
            Some(Moment {
                ticks_since_boot: uptime.split(' ').next()?.replace('.', "").parse().ok()?,
                pid: load.split_whitespace().next_back()?.parse().ok()?,
            })
        };
        read().unwrap_or(Moment { ticks_since_boot: u64::MAX, pid: 0 })
    }
}

/// The members of `group` that started after `moment`.
pub fn started_since(moment: Moment, group: Pid) -> impl Iterator<Item = Pid> {
    fs::read_dir("/proc").into_iter().flatten().filter_map(move |entry| {
        let entry = entry.ok()?;
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The fields that follow the command's name, which may itself hold anything.
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let started = Moment { ticks_since_boot: fields.get(19)?.parse().ok()?, pid };
        (fields.get(2)?.parse() == Ok(group.as_raw()) && started > moment)
            .then(|| Pid::from_raw(pid))
    })
}
