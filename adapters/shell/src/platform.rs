//! What differs between Linux and other systems.

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use other::*;

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io::{self, PipeReader, PipeWriter, pipe};
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::FileExt;
    use std::path::PathBuf;
    use std::process;

    use nix::sys::memfd::{MFdFlags, memfd_create};

    pub fn nameless_file() -> io::Result<File> {
        Ok(memfd_create("slim-bridge", MFdFlags::MFD_CLOEXEC)?.into())
    }

    /// The writing end of a pipe, which a running process can open by its path until this is dropped.
    pub struct NamedPipe {
        pub path: PathBuf,
        _writer: PipeWriter,
    }

    pub fn named_pipe() -> io::Result<(PipeReader, NamedPipe)> {
        let (reader, writer) = pipe()?;
        let path = format!("/proc/{}/fd/{}", process::id(), writer.as_raw_fd()).into();
        Ok((reader, NamedPipe { path, _writer: writer }))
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
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::PathBuf;

    use nix::libc::O_NONBLOCK;
    use nix::sys::stat::Mode;
    use nix::unistd::mkfifo;
    use tempfile::{TempDir, tempdir};

    pub fn nameless_file() -> io::Result<File> {
        tempfile::tempfile()
    }

    pub struct NamedPipe {
        pub path: PathBuf,
        _writer: File,
        _folder: TempDir,
    }

    pub fn named_pipe() -> io::Result<(PipeReader, NamedPipe)> {
        let folder = tempdir()?;
        let path = folder.path().join("pipe");
        mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        let reader = File::options().read(true).custom_flags(O_NONBLOCK).open(&path)?;
        let writer = File::options().write(true).open(&path)?;
        Ok((OwnedFd::from(reader).into(), NamedPipe { path, _writer: writer, _folder: folder }))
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
