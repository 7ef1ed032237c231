//! A fixture instance: a bash that has loaded a script.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::ffi::OsStrExt;

use bridge_protocol::{Class, Method, Purpose, Text, Value};

use crate::bash::{Bash, is_runtime_function, syntax_error};
use crate::body::{arguments_read, serves_a_table};
use crate::fault::Fault;
use crate::finished_call::{FinishedCall, describe_death};
use crate::pipes::Pipes;
use crate::report::{CallEnd, Report};
use crate::request::Request;
use crate::script::{CLEAN_COPY, Script, Source};
use crate::source_text::{
    comment_above, ends_in_a_test, function_text, last_function, opening_comment, read_lossy,
};

pub const CONSTRUCTOR: &str = "new";

/// The line and file that define a function, as bash gives them.
type Definition = String;

/// What a function is called with.
#[derive(Default)]
pub struct Input {
    pub arguments: Vec<String>,
    /// A table, for `slim_read_row`.
    pub rows: Vec<Vec<String>>,
}

/// Whether a description has the sourced functions that give no result and are no setters.
#[derive(Clone, Copy, PartialEq)]
pub enum Helpers {
    Listed,
    Omitted,
}

pub struct Instance {
    pub script: Script,
    /// Once bash has died, words for how it did.
    bash: Result<Bash, String>,
    /// The fixture's functions, when last seen.
    functions: BTreeSet<String>,
    /// Those from the environment, which are the fixture's only once it has redefined them.
    inherited: HashMap<String, Definition>,
}

impl Instance {
    pub fn load(pipes: &mut Pipes, script: Script) -> Result<Instance, Fault> {
        let source = script.read()?;
        let (bash, start) = Bash::start(pipes)?;
        if let CallEnd::Died(status) = start.end {
            let death = describe_death(status);
            return Err(Fault::new(format!("Bash {death} as it started. See the log.")));
        }
        let (functions, inherited) = Default::default();
        let mut instance = Instance { script, bash: Ok(bash), functions, inherited };
        instance.inherited = instance.locate(pipes, listed(&start))?;

        if let Err(fault) = instance.run_source(pipes, &source) {
            instance.release(pipes);
            return Err(fault);
        }
        Ok(instance)
    }

    fn run_source(&mut self, pipes: &mut Pipes, source: &Source) -> Result<(), Fault> {
        let request = Request::default().code("builtin source");
        let request = match source.was_clean {
            true => request.texts([self.script.path.as_os_str().as_bytes()])?,
            false => request.texts([CLEAN_COPY])?.file(&source.clean),
        };
        let subject = &format!("the loading of {}", self.script.class);
        let report = self.exchange(pipes, subject, &request)?;
        if self.bash.is_ok() {
            self.list_functions(pipes)?;
        }
        let text = String::from_utf8_lossy(&source.clean);
        let reached_the_end = last_function(&text).is_none_or(|last| self.functions.contains(last));
        let loading = FinishedCall { script: &self.script, subject, report };
        let Err(mut fault) = loading.check_loading(reached_the_end && ends_in_a_test(&text)) else {
            return Ok(());
        };
        // What bash said went to the log, but the cause belongs in the cell.
        for path in loading.innermost_file().into_iter().chain([self.script.path.clone()]) {
            let file = Script { path, class: String::new() };
            let Ok(source) = file.read() else { continue };
            if !source.was_clean && file.path != self.script.path {
                return Err(file.refuse_unclean("which bash cannot read"));
            }
            if let Some(complaint) = syntax_error(pipes, &source.clean)? {
                return Err(Fault::new(file.with_real_path(&complaint)));
            }
        }
        if ["$0", "${0"].iter().any(|zero| fault.0.message.contains(zero)) {
            fault.0.message.0 += " $0 is not the fixture's file; write ${BASH_SOURCE[0]} for that.";
        }
        Err(fault)
    }

    pub fn has_constructor(&self) -> bool {
        self.functions.contains(CONSTRUCTOR)
    }

    /// The first of `names` that is a method.
    pub fn find<'n>(
        &mut self,
        pipes: &mut Pipes,
        names: &'n [String],
    ) -> Result<Option<&'n str>, Fault> {
        let is_possible = |name: &&str| *name != CONSTRUCTOR && !name.contains('\0');
        let mut names = names.iter().map(String::as_str).filter(is_possible);
        // Any call may have defined more. A lost instance keeps those that it had, so that a
        // lost library spoils only the calls that were its own.
        if self.bash.is_ok()
            && names.clone().next().is_some()
            && !names.clone().any(|name| self.functions.contains(name))
        {
            let report = self.ask_bash(pipes, "_slim_probe", names.clone().collect())?;
            self.note_functions(pipes, &report)?;
        }
        Ok(names.find(|name| self.functions.contains(*name)))
    }

    /// None if the function has been unset since it was found.
    pub fn call(
        &mut self,
        pipes: &mut Pipes,
        function: &str,
        input: &Input,
        purpose: Purpose,
    ) -> Result<Option<Value>, Fault> {
        let request = Request::default().code("_slim_has").texts([function])?;
        let request = request.code("&&").texts([function])?.texts(&input.arguments)?;
        let report = self.exchange(pipes, function, &request.table(&input.rows)?)?;
        if report.end == CallEnd::Abandoned && report.records.is_empty() {
            self.list_functions(pipes)?;
            if !self.functions.contains(function) {
                return Ok(None);
            }
        }
        FinishedCall { script: &self.script, subject: function, report }.outcome(purpose).map(Some)
    }

    pub fn describe(&mut self, pipes: &mut Pipes, helpers: Helpers) -> Result<Class, Fault> {
        let mut definitions = HashMap::new();
        if self.bash.is_ok() {
            self.list_functions(pipes)?;
            let functions = self.functions.clone();
            definitions = self.locate(pipes, functions.iter().map(String::as_str).collect())?;
        }
        let mut sources = HashMap::new();
        let mut class = Class { name: self.script.class.as_str().into(), ..Class::default() };
        class.doc = opening_comment(&read_lossy(&self.script.path.to_string_lossy()));
        class.constructor = Some(Method {
            name: CONSTRUCTOR.into(),
            arity: Some((0, Some(0))),
            ..Method::default()
        });
        let own_file = self.script.path.to_string_lossy();
        let mut described = Vec::new();
        for name in &self.functions {
            let file = definitions.get(name).and_then(|definition| definition.split_once(' '));
            let file = file.map(|(_, file)| self.script.with_real_path(file)).unwrap_or_default();
            let is_own = file == own_file;
            let source = sources.entry(file).or_insert_with_key(|file| read_lossy(file));
            let body = function_text(source, name);
            let method = describe_function(name, body.as_deref(), comment_above(source, name));
            match name.as_str() {
                CONSTRUCTOR => class.constructor = Some(method),
                _ => described.push((method, is_own, body.as_deref().is_some_and(serves_a_table))),
            }
        }
        // A file with no functions of its own has nothing to offer but what it sources.
        let lists_all = helpers == Helpers::Listed || !described.iter().any(|(_, own, _)| *own);
        described.retain(|(method, is_own, has_result)| {
            lists_all || *is_own || *has_result || method.name.starts_with("set_")
        });
        class.methods = described.into_iter().map(|(method, ..)| method).collect();
        Ok(class)
    }

    pub fn release(self, pipes: &mut Pipes) {
        if let Ok(Err(error)) = self.bash.map(|bash| bash.release(pipes)) {
            eprintln!("Could not wait for the bash of {}: {error}", self.script.class);
        }
    }

    fn exchange(
        &mut self,
        pipes: &mut Pipes,
        subject: &str,
        request: &Request,
    ) -> Result<Report, Fault> {
        let class = &self.script.class;
        let lost = |how: &str| {
            Fault::new(format!("This instance of {class} is lost: its bash {how}. Make a new one."))
        };
        let bash = self.bash.as_mut().map_err(|how| lost(how))?;
        let report = bash.exchange(pipes, request)?;
        if let CallEnd::Died(status) = report.end {
            self.bash = Err(format!("{} during {subject}", describe_death(status)));
        }
        Ok(report)
    }

    /// Runs one of the runtime's functions that tell about the functions named.
    fn ask_bash(
        &mut self,
        pipes: &mut Pipes,
        how: &str,
        names: Vec<&str>,
    ) -> Result<Report, Fault> {
        self.exchange(pipes, "the time between calls", &Request::default().code(how).texts(names)?)
    }

    fn locate(
        &mut self,
        pipes: &mut Pipes,
        names: Vec<&str>,
    ) -> Result<HashMap<String, Definition>, Fault> {
        if names.is_empty() {
            return Ok(HashMap::new());
        }
        let report = self.ask_bash(pipes, "_slim_locate", names)?;
        let definitions = report.functions.lines().filter_map(|line| line.split_once(' '));
        Ok(definitions.map(|(name, definition)| (name.to_owned(), definition.to_owned())).collect())
    }

    fn list_functions(&mut self, pipes: &mut Pipes) -> Result<(), Fault> {
        let report = self.ask_bash(pipes, "_slim_list", Vec::new())?;
        self.functions.clear();
        self.note_functions(pipes, &report)
    }

    /// Notes those of a report's functions that are the fixture's.
    fn note_functions(&mut self, pipes: &mut Pipes, report: &Report) -> Result<(), Fault> {
        let (maybe_inherited, own): (Vec<_>, _) =
            listed(report).into_iter().partition(|name| self.inherited.contains_key(*name));
        self.functions.extend(own.into_iter().map(str::to_owned));
        for (name, definition) in self.locate(pipes, maybe_inherited)? {
            if self.inherited.get(&name) != Some(&definition) {
                self.functions.insert(name);
            }
        }
        Ok(())
    }
}

fn describe_function(name: &str, body: Option<&str>, doc: Option<Text>) -> Method {
    let count = body.map(arguments_read);
    Method {
        name: name.into(),
        arity: count.map(|count| (count, None)),
        parameters: (1..=count.unwrap_or(0)).map(|n| (format!("${n}").into(), None)).collect(),
        returns: None,
        doc,
    }
}

/// The functions that a report lists, less the adapter's own.
fn listed(report: &Report) -> Vec<&str> {
    report.functions.lines().filter(|name| !is_runtime_function(name)).collect()
}
