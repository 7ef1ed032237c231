//! What differs between Linux and other systems.

use std::fs::File;
use std::io;

#[cfg(target_os = "linux")]
pub fn nameless_file() -> io::Result<File> {
    use nix::sys::memfd::{MFdFlags, memfd_create};
    Ok(memfd_create("slim-bridge", MFdFlags::MFD_CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
pub fn nameless_file() -> io::Result<File> {
    tempfile::tempfile()
}
