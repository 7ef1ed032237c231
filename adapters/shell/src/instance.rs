//! A fixture instance: a bash that has loaded a script.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::ffi::OsStrExt;

use bridge_protocol::{Class, Method, Purpose, Text, Value};

use crate::bash::{Bash, is_runtime_function, syntax_error};
use crate::body::{arguments_read, serves_a_table};
use crate::fault::Fault;
use crate::link::Link;
use crate::report::{Ending, Report};
use crate::request::Request;
use crate::script::{CLEAN_COPY, Script, Source};
use crate::text::{
    comment_above, ends_in_a_test, function_text, last_function, opening_comment, read_lossy,
};
use crate::verdict::{Verdict, describe_death};

pub const CONSTRUCTOR: &str = "new";

/// The line and file that define a function, as bash gives them.
type Origin = String;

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
    /// Or how it was lost.
    bash: Result<Bash, String>,
    /// The fixture's functions, when last seen.
    functions: BTreeSet<String>,
    /// Those from the environment, which are the fixture's only once it has redefined them.
    inherited: HashMap<String, Origin>,
}

impl Instance {
    pub fn load(link: &mut Link, script: Script) -> Result<Instance, Fault> {
        let source = script.read()?;
        let (bash, start) = Bash::start(link)?;
        if let Ending::Died(status) = start.ending {
            let death = describe_death(status);
            return Err(Fault::new(format!("Bash {death} as it started. See the log.")));
        }
        let (functions, inherited) = Default::default();
        let mut instance = Instance { script, bash: Ok(bash), functions, inherited };
        instance.inherited = instance.locate(link, listed(&start))?;

        if let Err(fault) = instance.run_source(link, &source) {
            instance.release(link);
            return Err(fault);
        }
        Ok(instance)
    }

    fn run_source(&mut self, link: &mut Link, source: &Source) -> Result<(), Fault> {
        let request = Request::default().code("builtin source");
        let request = match source.was_clean {
            true => request.texts([self.script.path.as_os_str().as_bytes()])?,
            false => request.texts([CLEAN_COPY])?.file(&source.clean),
        };
        let subject = &format!("the loading of {}", self.script.class);
        let report = self.exchange(link, subject, &request)?;
        if self.bash.is_ok() {
            self.list_functions(link)?;
        }
        let text = String::from_utf8_lossy(&source.clean);
        let reached_the_end = last_function(&text).is_none_or(|last| self.functions.contains(last));
        let verdict = Verdict { script: &self.script, subject, report };
        let Err(mut fault) = verdict.of_loading(reached_the_end && ends_in_a_test(&text)) else {
            return Ok(());
        };
        // What bash said went to the log, but the cause belongs in the cell.
        for path in verdict.innermost_file().into_iter().chain([self.script.path.clone()]) {
            let file = Script { path, class: String::new() };
            let Ok(source) = file.read() else { continue };
            if !source.was_clean && file.path != self.script.path {
                return Err(file.refuse_unclean("which bash cannot read"));
            }
            if let Some(complaint) = syntax_error(link, &source.clean)? {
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
        link: &mut Link,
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
            let report = self.inquire(link, "_slim_probe", names.clone().collect())?;
            self.adopt(link, &report)?;
        }
        Ok(names.find(|name| self.functions.contains(*name)))
    }

    /// None if the function has been unset since it was found.
    pub fn call(
        &mut self,
        link: &mut Link,
        function: &str,
        input: &Input,
        purpose: Purpose,
    ) -> Result<Option<Value>, Fault> {
        let request = Request::default().code("_slim_has").texts([function])?;
        let request = request.code("&&").texts([function])?.texts(&input.arguments)?;
        let report = self.exchange(link, function, &request.table(&input.rows)?)?;
        if report.ending == Ending::Abandoned && report.records.is_empty() {
            self.list_functions(link)?;
            if !self.functions.contains(function) {
                return Ok(None);
            }
        }
        Verdict { script: &self.script, subject: function, report }.of_call(purpose).map(Some)
    }

    pub fn describe(&mut self, link: &mut Link, helpers: Helpers) -> Result<Class, Fault> {
        let mut origins = HashMap::new();
        if self.bash.is_ok() {
            self.list_functions(link)?;
            let functions = self.functions.clone();
            origins = self.locate(link, functions.iter().map(String::as_str).collect())?;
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
            let file = origins.get(name).and_then(|origin| origin.split_once(' '));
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

    pub fn release(self, link: &mut Link) {
        if let Ok(Err(error)) = self.bash.map(|bash| bash.release(link)) {
            eprintln!("Could not wait for the bash of {}: {error}", self.script.class);
        }
    }

    fn exchange(
        &mut self,
        link: &mut Link,
        subject: &str,
        request: &Request,
    ) -> Result<Report, Fault> {
        let class = &self.script.class;
        let lost = |how: &str| {
            Fault::new(format!("This instance of {class} is lost: its bash {how}. Make a new one."))
        };
        let bash = self.bash.as_mut().map_err(|how| lost(how))?;
        let report = bash.exchange(link, request)?;
        if let Ending::Died(status) = report.ending {
            self.bash = Err(format!("{} during {subject}", describe_death(status)));
        }
        Ok(report)
    }

    /// Runs one of the runtime's functions that tell about the functions named.
    fn inquire(&mut self, link: &mut Link, how: &str, names: Vec<&str>) -> Result<Report, Fault> {
        self.exchange(link, "the time between calls", &Request::default().code(how).texts(names)?)
    }

    fn locate(
        &mut self,
        link: &mut Link,
        names: Vec<&str>,
    ) -> Result<HashMap<String, Origin>, Fault> {
        if names.is_empty() {
            return Ok(HashMap::new());
        }
        let report = self.inquire(link, "_slim_locate", names)?;
        let origins = report.functions.lines().filter_map(|line| line.split_once(' '));
        Ok(origins.map(|(name, origin)| (name.to_owned(), origin.to_owned())).collect())
    }

    fn list_functions(&mut self, link: &mut Link) -> Result<(), Fault> {
        let report = self.inquire(link, "_slim_list", Vec::new())?;
        self.functions.clear();
        self.adopt(link, &report)
    }

    /// Notes those of a report's functions that are the fixture's.
    fn adopt(&mut self, link: &mut Link, report: &Report) -> Result<(), Fault> {
        let (doubtful, own): (Vec<_>, _) =
            listed(report).into_iter().partition(|name| self.inherited.contains_key(*name));
        self.functions.extend(own.into_iter().map(str::to_owned));
        for (name, origin) in self.locate(link, doubtful)? {
            if self.inherited.get(&name) != Some(&origin) {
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
