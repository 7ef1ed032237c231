use std::io;

use bridge_protocol::{Raised, Text};

use crate::descriptors::explain_shortage;

/// Why a step or request failed. The worker fills in its id.
#[derive(Debug)]
pub struct Fault(pub Box<Raised>);

impl Fault {
    pub fn new(message: impl Into<Text>) -> Self {
        Fault(Box::new(Raised { message: message.into(), ..Raised::default() }))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        let otherwise = || format!("The shell adapter could not reach its bash: {error}.");
        Fault::new(explain_shortage(&error).unwrap_or_else(otherwise))
    }
}
