/// Names an object that a worker keeps. The front end picks positive ones, the worker negative ones.
pub type Handle = i64;

/// Ties a reply to its step or request.
pub type RequestId = u64;

/// Names a list of parameter types, for one worker's lifetime.
pub type Signature = u64;

/// The signature of a method that declares no parameter types.
pub const UNTYPED: Signature = 0;
