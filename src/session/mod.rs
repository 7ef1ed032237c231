//! What SLiM instructions mean: instances, libraries, symbols, lookup order and stops.
//!
//! An instruction that needs a worker gets a `route`, is packed with those after it into a `plan`,
//! and is carried out by `run`. This layer knows nothing of connections, and nothing of languages.

mod arguments;
mod batch;
mod built_in;
mod callbacks;
mod crew;
mod diagnosis;
mod exception;
mod expression_scope;
mod instruction;
mod libraries;
mod object;
mod plan;
mod results;
mod route;
pub mod rules;
mod run;
mod substitution;
mod survey;
mod symbols;

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::Stop;
use foldhash::HashMap;

pub use crew::Ending;
pub use diagnosis::{counted, method_summary};
pub use instruction::id_of;
pub use survey::{FoundClass, Survey};

use crate::value::Expressions;
use crate::wire::{Item, ListWriter};
use crate::worker::{self, Host, Launch};
use crew::Crew;
use exception::Exception;
use libraries::Library;
use object::Object;
use route::ClassSearch;
use rules::Rules;
use symbols::Symbols;

/// The instance that script tables act on.
const ACTOR: &str = "scriptTableActor";

/// How many results of the largest size fill a reply.
const RESULTS_TO_A_REPLY: usize = 4;

pub const DEFAULT_MAX_RUN: usize = 1024;

/// One worker's place in a session.
#[derive(Clone, Debug, Default)]
pub struct Language {
    pub launch: Launch,
    /// Where it looks for fixtures, and the path entries that it was not given, with the reason.
    pub paths: Vec<PathBuf>,
    pub skipped_paths: Vec<String>,
}

#[derive(Clone)]
pub struct Settings {
    /// In the order that they are asked for a class.
    pub languages: Vec<Language>,
    pub rules: Arc<dyn Rules>,
    pub worker: worker::Options,
    pub restart_workers: bool,
    /// The most steps to send to a worker at once.
    pub max_run: usize,
}

pub struct Session<'s> {
    settings: &'s Settings,
    crew: Crew<'s>,
    /// Oldest first.
    imports: Vec<String>,
    instances: HashMap<String, Rc<Object>>,
    /// Oldest first.
    libraries: Vec<Library>,
    actor_stack: Vec<Rc<Object>>,
    symbols: Symbols,
    expressions: Option<Expressions>,
    /// What was worked out from a name, kept so that it is not worked out for each table.
    class_searches: HashMap<String, Rc<ClassSearch>>,
    spellings: HashMap<String, Arc<[String]>>,
    /// How many instructions are being executed inside one another, through callbacks.
    nesting: usize,
}

impl<'s> Session<'s> {
    pub fn new(settings: &'s Settings, host: Host) -> Self {
        Session {
            settings,
            crew: Crew::new(settings, host),
            imports: Vec::new(),
            instances: HashMap::default(),
            libraries: Vec::new(),
            actor_stack: Vec::new(),
            symbols: Symbols::default(),
            expressions: None,
            class_searches: HashMap::default(),
            spellings: HashMap::default(),
            nesting: 0,
        }
    }

    /// Executes one frame's instructions and gives the reply; none if the client left meanwhile.
    /// All that the fixtures printed is in the log by then.
    pub fn execute(&mut self, instructions: &[Item]) -> Option<String> {
        let mut reply = ListWriter::default();
        let reply_limit = self.settings.worker.max_message_bytes.saturating_mul(RESULTS_TO_A_REPLY);
        self.crew.begin_frame();
        self.execute_batch(instructions, &mut |id, mut outcome| {
            if reply.bytes_written() > reply_limit {
                outcome = results::refuse_if_long(outcome, reply_limit);
            }
            results::write(&mut reply, id, &outcome)
        });
        self.crew.flush_output();
        (!self.crew.client_is_gone()).then(|| reply.finish())
    }

    pub fn end(mut self, ending: Ending) {
        self.crew.dismiss(ending);
    }
}

/// The reply to a frame that will not be executed: it stops the suite, and says why.
pub fn refusal(instructions: &[Item], reason: &str) -> String {
    let mut reply = ListWriter::default();
    if let Some(first) = instructions.first() {
        let exception = Exception::new(reason).stopping(Stop::StopSuite);
        results::write(&mut reply, instruction::id_of(first), &Err(exception));
    }
    reply.finish()
}
