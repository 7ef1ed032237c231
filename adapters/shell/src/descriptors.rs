//! The descriptors that each bash is given, and the limit on the worker's own.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

// Clear of the numbers that scripts use, and below macOS's limit of 256. runtime.bash has them too.
pub const WORDS_FD: RawFd = 251;
pub const REPORTS_FD: RawFd = 252;
/// Bash closes it once it has opened its script, and `watch.bash` then uses the number for its notes.
pub const SCRIPT_FD: RawFd = 253;
pub const XTRACE_FD: RawFd = 254;

/// Bash keeps its script at 255.
const LEAST_LIMIT: RawFd = 256;

/// More than starting a bash takes.
const SPARE: RawFd = 24;

/// Whether a word of a function's text starts a redirection of one of ours, as `252>` does.
pub fn redirects_ours(word: &str) -> bool {
    let number = word.split_once(['<', '>']).and_then(|(number, _)| number.parse().ok());
    number.is_some_and(|number| (WORDS_FD..=XTRACE_FD).contains(&number))
}

/// Libraries and symbols may keep more instances than the usual limit allows.
/// Fixtures inherit the limit, so it is raised only when it has to be.
pub fn make_room_above(highest: RawFd) -> io::Result<()> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    let needed = u64::from((highest + SPARE).max(LEAST_LIMIT).cast_unsigned());
    if hard < needed {
        return Err(Errno::EMFILE.into());
    }
    if soft < needed {
        setrlimit(Resource::RLIMIT_NOFILE, (2 * needed).min(hard), hard)?;
    }
    Ok(())
}

/// Holds as many descriptors as a bash will take, so that there is sure to be room for it.
pub fn reserve() -> io::Result<[OwnedFd; 3]> {
    let one = || io::stderr().as_fd().try_clone_to_owned();
    let reserved = [one()?, one()?, one()?];
    make_room_above(reserved[2].as_raw_fd())?;
    Ok(reserved)
}

/// What to say of the error, if the limit is its cause.
pub fn explain_shortage(error: &io::Error) -> Option<String> {
    let (limit, _) = getrlimit(Resource::RLIMIT_NOFILE).ok()?;
    (error.raw_os_error() == Some(Errno::EMFILE as i32)).then(|| {
        format!(
            "The limit of {limit} open files is too low. Shell fixtures need at least \
             {LEAST_LIMIT}, and 3 for each instance. Raise it with ulimit -n."
        )
    })
}
