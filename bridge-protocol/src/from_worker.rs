use serde::{Deserialize, Serialize};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};

use crate::description::{Class, LoadError};
use crate::ids::{Handle, RequestId, Signature};
use crate::text::Text;
use crate::types::Type;
use crate::value::Value;

/// Replies are many and small, so the rare large ones are boxed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromWorker {
    Hello(Box<Hello>),
    Returned(Returned),
    Missing(RequestId),
    Raised(Box<Raised>),
    Described(Box<Described>),
    Surveyed(Box<Surveyed>),
    Sought(Box<Sought>),
    Ask(Box<Question>),
    /// Releasing an object raised this. It replies to nothing.
    CleanUpFailed(Box<Raised>),
    /// The step that is about to reply was not quick, and so ends its run.
    Slow(()),
    /// The coming step runs in this process, and not in the worker's own.
    WorkingIn(i32),
}

impl FromWorker {
    /// The step or request that this message replies to.
    pub fn id(&self) -> Option<RequestId> {
        match self {
            FromWorker::Hello(_)
            | FromWorker::Ask(_)
            | FromWorker::CleanUpFailed(_)
            | FromWorker::Slow(())
            | FromWorker::WorkingIn(_) => None,
            FromWorker::Returned(returned) => Some(returned.id),
            FromWorker::Missing(id) => Some(*id),
            FromWorker::Raised(raised) => Some(raised.id),
            FromWorker::Described(described) => Some(described.id),
            FromWorker::Surveyed(surveyed) => Some(surveyed.id),
            FromWorker::Sought(sought) => Some(sought.id),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    #[serde(default)]
    pub language: Text,
    /// Text, not an enum, so that a feature we do not know is harmless.
    #[serde(default)]
    pub features: Vec<Text>,
    pub pid: Option<i32>,
}

impl Hello {
    pub const INTERRUPT: &str = "interrupt";
    pub const QUICK: &str = "quick";
    pub const SEEK: &str = "seek";
    pub const SURVEY: &str = "survey";

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|offered| offered.0 == feature)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize_tuple, Deserialize_tuple)]
pub struct Returned {
    pub id: RequestId,
    pub value: Value,
    /// The class of a kept result that `value` does not fully stand for.
    pub class: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Raised {
    pub id: RequestId,
    #[serde(rename = "type")]
    pub type_name: Option<Text>,
    pub message: Text,
    pub trace: Option<Text>,
    pub location: Option<Text>,
    pub stop: Option<Stop>,
}

/// It travels as its name, and a worker may send any text that holds one, such as a class's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Text")]
pub enum Stop {
    StopTest,
    StopSuite,
    IgnoreScriptTest,
    IgnoreAllTests,
}

impl TryFrom<Text> for Stop {
    type Error = String;

    /// Of several, the one that stops most wins, and one that fails wins over one that ignores.
    fn try_from(text: Text) -> Result<Stop, String> {
        [Stop::StopSuite, Stop::StopTest, Stop::IgnoreAllTests, Stop::IgnoreScriptTest]
            .into_iter()
            .find(|stop| text.contains(&format!("{stop:?}")))
            .ok_or_else(|| format!("`{text}` names no kind of stop"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Described {
    pub id: RequestId,
    pub class: Option<Class>,
    #[serde(default)]
    pub nearby: Vec<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surveyed {
    pub id: RequestId,
    pub classes: Vec<Class>,
    pub errors: Vec<LoadError>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sought {
    pub id: RequestId,
    /// None if there is no such class.
    pub class: Option<Text>,
    pub method: Option<Found>,
    /// What could make a run find another method, or other types, such as "a system under test".
    pub doubt: Option<Text>,
    /// Whether the class's code may change how cells are converted.
    #[serde(default)]
    pub adds_converters: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub name: Text,
    /// A name and a type for each argument.
    pub parameters: Vec<(Text, Type)>,
    /// The file and line that define it.
    pub location: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Arguments(ArgumentsWanted),
    /// The names that an object offers, as a row of a query.
    Columns(Vec<Text>),
    GetSymbol(Text),
    SetSymbol(SetSymbol),
    Substitute(Value),
    Instance(Text),
    Convert(Value, Type),
    Render(Value),
    Imports(()),
    Execute(Vec<Value>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArgumentsWanted {
    pub signature: Signature,
    pub method: Text,
    /// A name and a type for each argument.
    pub parameters: Vec<(Text, Type)>,
    /// The positions of `ref` arguments that do not fit their parameters.
    #[serde(default)]
    pub unfit: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SetSymbol {
    pub name: Text,
    #[serde(default)]
    pub value: Value,
    pub handle: Option<Handle>,
    pub class: Option<Text>,
}
