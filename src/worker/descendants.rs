//! Tells the processes that a call started from those that were there before, such as a server
//! that SuiteSetUp left running. Without Linux's `/proc` it finds none.

use std::fs;

use nix::unistd::Pid;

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
