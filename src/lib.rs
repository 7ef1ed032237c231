//! A SLiM server that forwards each call to a worker process.
//!
//! Data flows through `cli`, `transport`, `session` and `worker`, and each imports only from those
//! after it. `wire` and `value` are leaves. `docs/architecture.md` has the map.

pub mod cli;
pub mod session;
pub mod transport;
pub mod value;
pub mod wire;
pub mod worker;
