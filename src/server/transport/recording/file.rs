//! A recording's file, which may be in a shared folder and have several writers.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use nix::libc::{ELOOP, O_NOFOLLOW, O_NONBLOCK};
use nix::unistd::geteuid;

use super::format::FORMAT;

const PRIVATE: u32 = 0o600;

/// The format is named this near the start of a recording, even if a formatter has sorted its keys.
const HEAD_BYTES: usize = 16 << 10;

pub struct RecordingFile(File);

impl RecordingFile {
    /// Creates the file, or opens a recording of this user's to add to it.
    pub fn open(path: &Path) -> io::Result<Self> {
        let refuse = |why| Err(io::Error::other(why));
        let user = geteuid().as_raw();
        let mut folders = path.ancestors().skip(1).flat_map(fs::symlink_metadata);
        if folders.any(|folder| folder.is_symlink() && ![0, user].contains(&folder.uid())) {
            return refuse("its folder is reached through another user's symbolic link");
        }
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(true).mode(PRIVATE);
        let file = match options.custom_flags(O_NOFOLLOW | O_NONBLOCK).open(path) {
            Err(error) if error.raw_os_error() == Some(ELOOP) => {
                return refuse("it is a symbolic link");
            }
            opened => opened?,
        };
        let status = file.metadata()?;
        if !status.is_file() {
            return refuse("it is not a plain file");
        }
        if status.uid() != user {
            return refuse("it belongs to another user");
        }
        if status.nlink() > 1 {
            return refuse("it has another name too (a hard link)");
        }
        let file = RecordingFile(file);
        if !file.locked(is_recording_or_blank)? {
            return refuse("it exists and is not a recording");
        }
        if status.mode() & 0o077 != 0 {
            file.0.set_permissions(Permissions::from_mode(PRIVATE))?;
        }
        Ok(file)
    }

    /// Adds the whole line or none of it.
    pub fn append(&self, line: &[u8]) -> io::Result<()> {
        self.locked(|mut file| {
            let length = file.metadata()?.len();
            // An editor, or a writer that was killed, may have left the last line open.
            let mut last = [b'\n'];
            file.read_at(&mut last, length.saturating_sub(1))?;
            let opening: &[u8] = if last == [b'\n'] { b"" } else { b"\n" };
            file.write_all(opening).and_then(|()| file.write_all(line)).inspect_err(|_| {
                let _ = file.set_len(length);
            })
        })
    }

    fn locked<T>(&self, action: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        self.0.lock()?;
        let result = action(&self.0);
        self.0.unlock()?;
        result
    }
}

fn is_recording_or_blank(file: &File) -> io::Result<bool> {
    let mut head = [0; HEAD_BYTES];
    let length = file.read_at(&mut head, 0)?;
    let head = String::from_utf8_lossy(&head[..length]);
    let head = head.trim_start_matches('\u{feff}').trim_start();
    Ok(head.is_empty() || (head.starts_with('{') && head.contains(FORMAT)))
}
