//! All that differs between operating systems.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

pub use system::{
    HANG_UP, KillOnExit, PEER_FINISHED_SENDING, adopt_orphans, adopted, children,
    children_of_main_thread, thread_count,
};
