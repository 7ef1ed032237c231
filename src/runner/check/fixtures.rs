//! What a check needs from the side of the fixtures. An error is a message for the user.

use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

pub trait Servers {
    /// Lends `work` the fixtures that the command would serve. If they are beyond us, it starts
    /// nothing and gives false.
    fn with_fixtures(
        &mut self,
        command: &Command,
        work: &mut dyn FnMut(&mut dyn Fixtures) -> Result<(), String>,
    ) -> Result<bool, String>;

    /// What no frame has reached, in any server.
    fn unused(&self) -> Vec<Unused>;
}

pub trait Fixtures {
    /// A verdict for each instruction of the frame. `is_optional` takes the position of one.
    fn check(
        &mut self,
        frame: &str,
        is_optional: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<Verdict>, String>;
}

pub enum Verdict {
    /// It needs nothing of the fixtures.
    Idle,
    Sound,
    /// With what only a run can tell.
    Unchecked(Rc<str>),
    Faulty(Vec<Fault>),
}

pub struct Fault {
    pub message: String,
    pub trace: String,
    /// The position of the argument at fault, if it is not the name.
    pub argument: Option<usize>,
    /// Source to paste.
    pub stub: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unused {
    /// `scenario`, `class` or `method`.
    pub kind: &'static str,
    /// A file and a line.
    pub place: (PathBuf, usize),
    pub name: String,
}
