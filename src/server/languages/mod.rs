//! The shipped languages and modes, and how to start their workers. No other folder names one.

mod adapter;
mod paths;
mod perl_slim;
mod python;
mod selection;
mod stubs;
mod table;
mod unpack;
mod waferslim;

pub use adapter::{Adapter, Mode, Program};
pub use selection::{Choice, Error, Selection, Source};
pub use table::{ADAPTERS, MODES, PERL_SLIM, WAFERSLIM};
pub use unpack::private_cache;
