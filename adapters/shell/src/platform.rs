//! What differs between Linux and other systems.

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use other::*;

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io::{self, PipeReader, PipeWriter, pipe};
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
    use std::os::unix::fs::FileExt;
    use std::path::PathBuf;
    use std::process;

    use nix::libc::{
        CLONE_FILES, FIONBIO, SIGCHLD, SYS_clone, SYS_pidfd_getfd, SYS_pidfd_open, c_long, ioctl,
        syscall,
    };
    use nix::sys::memfd::{MFdFlags, memfd_create};
    use nix::sys::prctl::set_pdeathsig;
    use nix::sys::signal::{SigSet, Signal};
    use nix::unistd::Pid;

    pub fn nameless_file() -> io::Result<File> {
        Ok(memfd_create("slim-bridge", MFdFlags::MFD_CLOEXEC)?.into())
    }

    /// The writing end of a pipe, which a running process can open by its path until this is dropped.
    pub struct NamedPipe {
        pub path: PathBuf,
        pub writer: PipeWriter,
    }

    pub fn named_pipe() -> io::Result<(PipeReader, NamedPipe)> {
        let (reader, writer) = pipe()?;
        Ok((reader, NamedPipe { path: path_of(&writer, 0), writer }))
    }

    /// A path to our file, for a child that has it as `_theirs`.
    pub fn path_of(ours: &impl AsRawFd, _theirs: RawFd) -> PathBuf {
        format!("/proc/{}/fd/{}", process::id(), ours.as_raw_fd()).into()
    }

    /// Makes a child's stdout and stderr blocking, if the system lets us at them.
    pub fn make_output_blocking(child: u32) {
        // SAFETY: both calls take only integers, and give a new descriptor or -1.
        let call = |number, target: c_long, descriptor: c_long| unsafe {
            let result = syscall(number, target, descriptor, 0) as RawFd;
            (result >= 0).then(|| OwnedFd::from_raw_fd(result))
        };
        let Some(child) = call(SYS_pidfd_open, child as c_long, 0) else { return };
        for output in
            [1, 2].into_iter().flat_map(|n| call(SYS_pidfd_getfd, child.as_raw_fd().into(), n))
        {
            // SAFETY: the descriptor is open, and this request reads one integer.
            unsafe { ioctl(output.as_raw_fd(), FIONBIO, &0) };
        }
    }

    /// Starts a process that shares our descriptors, present and future, and acts once we are dead.
    pub fn after_our_death(act: impl FnOnce() -> io::Result<()>) -> Option<Pid> {
        let (us, flags, none) = (Pid::this(), c_long::from(CLONE_FILES | SIGCHLD), 0 as c_long);
        // SAFETY: this is `fork` but for the descriptors, and the worker has only one thread.
        match unsafe { syscall(SYS_clone, flags, none, none, none, none) } {
            0 => {}
            child => return (child > 0).then(|| Pid::from_raw(child as i32)),
        }
        let wait_and_act = || {
            SigSet::all().thread_block()?;
            set_pdeathsig(Signal::SIGHUP)?;
            while Pid::parent() == us {
                SigSet::from(Signal::SIGHUP).wait()?;
            }
            act()
        };
        process::exit(wait_and_act().is_err().into())
    }

    /// Watches the kernel's count of process ids.
    pub struct NewProcesses {
        counter: Option<File>,
        last: Option<[u8; 16]>,
    }

    impl NewProcesses {
        pub fn watch() -> Self {
            NewProcesses { counter: File::open("/proc/sys/kernel/ns_last_pid").ok(), last: None }
        }

        /// False only if it is sure that no process has started since the last time.
        pub fn any(&mut self) -> bool {
            let mut digits = [0; 16];
            let read = self.counter.as_ref().and_then(|file| file.read_at(&mut digits, 0).ok());
            read.is_none() || self.last.replace(digits) != Some(digits)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod other {
    use std::fs::File;
    use std::io::{self, PipeReader};
    use std::os::fd::{AsRawFd, OwnedFd, RawFd};
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::PathBuf;

    use nix::libc::O_NONBLOCK;
    use nix::sys::stat::Mode;
    use nix::unistd::{Pid, mkfifo};
    use tempfile::{TempDir, tempdir};

    pub fn nameless_file() -> io::Result<File> {
        tempfile::tempfile()
    }

    pub struct NamedPipe {
        pub path: PathBuf,
        pub writer: File,
        _folder: TempDir,
    }

    pub fn named_pipe() -> io::Result<(PipeReader, NamedPipe)> {
        let folder = tempdir()?;
        let path = folder.path().join("pipe");
        mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = File::options().read(true).custom_flags(O_NONBLOCK).open(&path)?;
        let writer = File::options().write(true).open(&path)?;
        Ok((OwnedFd::from(reader).into(), NamedPipe { path, writer, _folder: folder }))
    }

    /// Only a descriptor that the child has closed can be told from ours.
    pub fn path_of(_ours: &impl AsRawFd, theirs: RawFd) -> PathBuf {
        format!("/dev/fd/{theirs}").into()
    }

    pub fn make_output_blocking(_child: u32) {}

    pub fn after_our_death(_act: impl FnOnce() -> io::Result<()>) -> Option<Pid> {
        None
    }

    pub struct NewProcesses;

    impl NewProcesses {
        pub fn watch() -> Self {
            NewProcesses
        }

        pub fn any(&mut self) -> bool {
            true
        }
    }
}
