//! The messages between slim-bridge and its workers, and their framing.
//!
//! `docs/worker-protocol.md` is the specification. This crate starts no process and knows no SLiM.

mod description;
mod framing;
mod from_worker;
mod ids;
mod name;
mod packed;
mod text;
mod to_worker;
mod types;
mod value;

pub use description::{Class, LoadError, Method};
pub use framing::{
    FrameError, HEADER_BYTES, decode, decode_from_worker, encode, frame_length, read_message,
};
pub use from_worker::{
    ArgumentsWanted, Described, Found, FromWorker, Hello, Question, Raised, Returned, SetSymbol,
    Sought, Stop, Surveyed,
};
pub use ids::{Handle, RequestId, Signature, UNTYPED};
pub use name::fold_name;
pub use packed::{Packed, Parts};
pub use text::Text;
pub use to_worker::{ClassName, Lookup, Place, PlaceKind, Purpose, Run, Seek, Step, ToWorker};
pub use types::Type;
pub use value::{MAX_DEPTH, Value};

pub const VERSION: u32 = 1;

pub const REQUEST_FD: i32 = 3;
pub const REPLY_FD: i32 = 4;
pub const HELD_FD: i32 = 5;

/// The environment variable that tells a worker how long its messages may be.
pub const MAX_MESSAGE_VARIABLE: &str = "SLIM_BRIDGE_MAX_MESSAGE_BYTES";

/// Set for a worker that has the user's terminal, as in a replay.
pub const TERMINAL_VARIABLE: &str = "SLIM_BRIDGE_TERMINAL";

/// Set by `slim-bridge test --debug` for the server, whose workers inherit it.
pub const DEBUG_VARIABLE: &str = "SLIM_BRIDGE_DEBUG";
