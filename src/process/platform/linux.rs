use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, pipe};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use nix::errno::Errno;
use nix::libc::{F_SETFL, F_SETOWN, O_ASYNC, POLLRDHUP, SIGKILL, fcntl};
use nix::poll::PollFlags;
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::prctl::set_child_subreaper;
use nix::unistd::Pid;

pub const PEER_FINISHED_SENDING: PollFlags = PollFlags::from_bits_retain(POLLRDHUP);

/// `poll` reports a hang-up whatever it is asked.
pub const HANG_UP: PollFlags = PollFlags::empty();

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

/// A file without a name, to share memory through.
pub fn memory_file() -> io::Result<File> {
    Ok(memfd_create("slim-bridge", MFdFlags::MFD_CLOEXEC)?.into())
}

/// Makes us the parent of each descendant whose own parent ends.
pub fn adopt_orphans() {
    let _ = set_child_subreaper(true);
}

/// The orphans, among the children that we started ourselves. The kernel gives them to the main thread.
pub fn adopted(_for_own_session: bool) -> Vec<Pid> {
    children_of_main_thread(Pid::this())
}

pub fn children(parent: Pid) -> Vec<Pid> {
    threads(parent).flat_map(children_of_thread).collect()
}

pub fn children_of_main_thread(parent: Pid) -> Vec<Pid> {
    children_of_thread(format!("/proc/{parent}/task/{parent}").into())
}

/// The last process or thread that anybody has started.
pub fn newest_process() -> Option<Pid> {
    static COUNTER: LazyLock<Option<File>> =
        LazyLock::new(|| File::open("/proc/sys/kernel/ns_last_pid").ok());
    let mut digits = [0; 16];
    let length = COUNTER.as_ref()?.read_at(&mut digits, 0).ok()?;
    str::from_utf8(&digits[..length]).ok()?.trim().parse().ok().map(Pid::from_raw)
}

pub fn thread_count(pid: Pid) -> usize {
    threads(pid).count()
}

fn threads(pid: Pid) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten().map(|it| it.path())
}

/// None if the thread has ended.
fn children_of_thread(thread: PathBuf) -> Vec<Pid> {
    let list = fs::read_to_string(thread.join("children")).unwrap_or_default();
    list.split_whitespace().flat_map(str::parse).map(Pid::from_raw).collect()
}
