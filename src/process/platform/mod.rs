//! All that differs between operating systems.

#[cfg_attr(target_os = "linux", path = "linux_peer.rs")]
#[cfg_attr(target_os = "macos", path = "macos_peer.rs")]
mod peer;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;

pub use peer::socket_owner;
pub use system::{
    HANG_UP, KillOnExit, PEER_FINISHED_SENDING, adopt_orphans, adopted, children,
    children_of_main_thread, memory_file, newest_process, thread_count,
};
