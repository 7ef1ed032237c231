//! A SLiM server that forwards each call to a worker process.

pub mod value;
