//! A fixture instance: a bash that has loaded a script.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::rc::Rc;

use bridge_protocol::{Class, Purpose};

use crate::bash::{Bash, is_runtime_function, syntax_error};
use crate::description::{Helpers, describe};
use crate::fault::Fault;
use crate::finished_call::{Answer, FinishedCall, describe_death, descriptor_misused};
use crate::front_end::FrontEnd;
use crate::functions::Functions;
use crate::log::log_line;
use crate::outline::Outline;
use crate::pipes::Pipes;
use crate::report::{CallEnd, Report};
use crate::request::Request;
use crate::script::{CLEAN_COPY, CONSTRUCTOR, Script, Source};
use crate::source_text::{ends_in_a_test, last_function};

const BETWEEN_CALLS: &str = "the time between calls";

/// The line and file that define a function, as bash gives them.
type Definition = String;

/// What a function is called with.
#[derive(Default)]
pub struct Input {
    pub arguments: Vec<String>,
    /// A table, for `slim_read_row`.
    pub rows: Vec<Vec<String>>,
}

/// For each file, its text and its functions when it was last loaded. Each table loads one afresh.
pub type Loaded = HashMap<PathBuf, (Vec<u8>, Rc<Functions>)>;

pub struct Instance {
    pub script: Script,
    /// Once bash has died, words for how it did.
    bash: Result<Bash, String>,
    /// The functions that a table can call, and `new`. A lost instance keeps those that it had, so
    /// that a lost library spoils only the calls that were its own.
    methods: BTreeSet<String>,
    /// Those from the environment, which are the fixture's only once it has redefined them.
    inherited: HashMap<String, Definition>,
    functions: Rc<Functions>,
    has_exit_trap: bool,
    /// Whether a decision table is between a row's `reset` and its `execute`.
    pub is_setting: bool,
    /// Whether it is past that `execute`, and so reading the row's `?` columns.
    pub is_reading_columns: bool,
}

impl Instance {
    pub fn load(
        front_end: &mut FrontEnd,
        pipes: &mut Pipes,
        loaded: &mut Loaded,
        script: Script,
    ) -> Result<Instance, Fault> {
        let source = script.read()?;
        let bash = Bash::start(pipes)?;
        front_end.work_in(bash.pid())?;
        let (bash, start) = bash.load_runtime(pipes)?;
        if let CallEnd::Died(status) = start.end {
            let death = describe_death(status);
            return Err(Fault::new(format!("Bash {death} as it started. See the log.")));
        }
        let unchanged = loaded.get(&script.path).filter(|(text, _)| *text == source.clean);
        let functions = unchanged.map(|(_, functions)| functions.clone()).unwrap_or_default();
        let (methods, inherited, has_exit_trap, is_setting, is_reading_columns) =
            Default::default();
        let mut instance = Instance {
            script,
            bash: Ok(bash),
            methods,
            inherited,
            functions,
            has_exit_trap,
            is_setting,
            is_reading_columns,
        };
        instance.inherited = instance.locate(pipes, listed(&start))?;

        if let Err(fault) = instance.run_source(pipes, &source) {
            instance.release_and_log(pipes);
            return Err(fault);
        }
        loaded.insert(instance.script.path.clone(), (source.clean, instance.functions.clone()));
        Ok(instance)
    }

    fn run_source(&mut self, pipes: &mut Pipes, source: &Source) -> Result<(), Fault> {
        let request = Request::default().code("builtin source");
        let request = match source.was_clean {
            true => request.texts([self.script.path.as_os_str().as_bytes()])?,
            false => request.texts([CLEAN_COPY])?.file(&source.clean),
        };
        let request = request.guarded();
        let subject = &format!("the loading of {}", self.script.class);
        let report = self.with_bash(subject, |bash| Ok(bash.exchange(pipes, &request)?))?;
        pipes.new_processes.any();
        self.prepare_next_call(pipes, subject, true)?;
        let text = String::from_utf8_lossy(&source.clean);
        let reached_the_end = last_function(&text).is_none_or(|last| self.methods.contains(last));
        let loading = self.finished(subject, report);
        let Err(mut fault) = loading.check_loading(reached_the_end && ends_in_a_test(&text)) else {
            return Ok(());
        };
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

    /// Must come before a call or the release, so that the time limit ends only what that starts.
    pub fn announce(&self, front_end: &mut FrontEnd) -> io::Result<()> {
        self.bash.as_ref().map_or(Ok(()), |bash| front_end.work_in(bash.pid()))
    }

    pub fn has_constructor(&self) -> bool {
        self.methods.contains(CONSTRUCTOR)
    }

    /// The first of `names` that is a method.
    pub fn find<'n>(&self, names: &'n [String]) -> Option<&'n str> {
        let mut names = names.iter().map(String::as_str);
        names.find(|name| *name != CONSTRUCTOR && self.methods.contains(*name))
    }

    pub fn call(
        &mut self,
        pipes: &mut Pipes,
        function: &str,
        input: &Input,
        purpose: Purpose,
    ) -> Result<Answer, Fault> {
        let request = Request::default().quoted_name(function)?.texts(&input.arguments)?;
        let request = request.table(&input.rows)?;
        let effects = self.functions.effects(function);
        let request = if effects.changes_the_shell { request.guarded() } else { request };
        let is_watched = effects.hides_failures && !effects.sets_debug_traps;
        let report = self.with_bash(function, |bash| match is_watched {
            true => bash.exchange_watched(pipes, request),
            false => Ok(bash.exchange(pipes, &request)?),
        })?;
        if pipes.new_processes.any() || is_watched || effects.changes_the_shell {
            self.prepare_next_call(pipes, function, effects.changes_the_shell)?;
        }
        self.finished(function, report).outcome(purpose, self.is_reading_columns)
    }

    pub fn describe(&mut self, pipes: &mut Pipes, helpers: Helpers) -> Result<Class, Fault> {
        let methods = self.methods.clone();
        let definitions = match self.bash {
            Ok(_) => self.locate(pipes, methods.iter().map(String::as_str).collect())?,
            Err(_) => HashMap::new(),
        };
        let file = |name| Some(definitions.get(name)?.split_once(' ')?.1);
        let files = methods.iter().map(|name| (name.as_str(), file(name).unwrap_or_default()));
        Ok(describe(&self.script, files, helpers))
    }

    pub fn outline(&mut self, pipes: &mut Pipes) -> Result<Outline, Fault> {
        let methods = self.methods.clone();
        let definitions = self.locate(pipes, methods.iter().map(String::as_str).collect())?;
        let locations = definitions.into_iter().filter_map(|(name, definition)| {
            let (line, file) = definition.split_once(' ')?;
            Some((name, format!("{}:{line}", self.script.with_real_path(file))))
        });
        Ok(Outline { locations: locations.collect(), functions: self.functions.clone() })
    }

    /// Runs the fixture's EXIT trap, and waits until its bash is gone.
    pub fn release(self, pipes: &mut Pipes) -> Result<(), Fault> {
        let (script, functions) = (&self.script, &self.functions);
        let Ok(bash) = self.bash else { return Ok(()) };
        if !self.has_exit_trap {
            bash.kill(pipes);
            return Ok(());
        }
        let subject = &format!("the clean-up of {}", script.class);
        let Some(report) = bash.clean_up(pipes)? else {
            return Err(Fault::new(format!("Interrupted {subject}.")));
        };
        FinishedCall::new(script, functions, subject, report).check_clean_up()
    }

    /// For when no cell could show a failure.
    pub fn release_and_log(self, pipes: &mut Pipes) {
        if let Err(fault) = self.release(pipes) {
            log_line(&fault.0.message);
        }
    }

    fn finished<'a>(&'a self, subject: &'a str, report: Report) -> FinishedCall<'a> {
        FinishedCall::new(&self.script, &self.functions, subject, report)
    }

    fn with_bash(
        &mut self,
        subject: &str,
        exchange: impl FnOnce(&mut Bash) -> Result<Report, Fault>,
    ) -> Result<Report, Fault> {
        let class = &self.script.class;
        let lost = |how: &str| {
            Fault::new(format!("This instance of {class} is lost: its bash {how}. Make a new one."))
        };
        let report = exchange(self.bash.as_mut().map_err(|how| lost(how))?)?;
        if let CallEnd::Died(status) = report.end {
            self.bash = Err(format!("{} during {subject}", describe_death(status)));
        }
        Ok(report)
    }

    /// Keeps the next call's output apart from that of any job that is still running.
    fn prepare_next_call(
        &mut self,
        pipes: &mut Pipes,
        subject: &str,
        relists: bool,
    ) -> Result<(), Fault> {
        if self.bash.is_err() {
            return Ok(());
        }
        let code = if relists { ";_slim_list" } else { "" };
        let report = self.with_bash(BETWEEN_CALLS, |bash| bash.renew_output(pipes, code))?;
        if let Some(descriptor) = report.field_of("descriptor") {
            self.bash = Err(format!("lost descriptor {descriptor} during {subject}"));
            return Err(descriptor_misused(subject, descriptor));
        }
        match report.end {
            CallEnd::Died(_) => Ok(()),
            CallEnd::Status(0) if relists => {
                let trap = report.listing.lines().find(|line| line.starts_with("trap "));
                self.has_exit_trap = trap.is_some_and(|trap| !trap.contains("_slim_on_exit"));
                self.note_functions(pipes, listed(&report))
            }
            CallEnd::Status(0) => Ok(()),
            _ => Err(Fault::new("Bash could not open the pipes for its output. See the log.")),
        }
    }

    /// Has the runtime tell about the functions named.
    fn ask_bash(&mut self, pipes: &mut Pipes, how: &str, names: &[&str]) -> Result<Report, Fault> {
        let request = Request::default().code(how).texts(names)?;
        self.with_bash(BETWEEN_CALLS, |bash| Ok(bash.exchange(pipes, &request)?))
    }

    fn locate(
        &mut self,
        pipes: &mut Pipes,
        names: Vec<&str>,
    ) -> Result<HashMap<String, Definition>, Fault> {
        if names.is_empty() {
            return Ok(HashMap::new());
        }
        let report = self.ask_bash(pipes, "_slim_show -F", &names)?;
        let definitions = report.listing.lines().filter_map(|line| line.split_once(' '));
        Ok(definitions.map(|(name, place)| (name.to_owned(), place.to_owned())).collect())
    }

    /// `names` are all that bash has now.
    fn note_functions(&mut self, pipes: &mut Pipes, names: Vec<&str>) -> Result<(), Fault> {
        if names.contains(&"exec") && names.contains(&"command") {
            return Err(Fault::new(
                "Functions named both exec and command hide bash's exec. Rename one.",
            ));
        }
        let new: Vec<_> = names.iter().copied().filter(|n| !self.functions.contains(n)).collect();
        if !new.is_empty() {
            let texts = self.ask_bash(pipes, "_slim_show -f", &new)?.listing;
            Rc::make_mut(&mut self.functions).extend(&new, &texts);
        }
        let (maybe_inherited, own): (Vec<_>, _) =
            names.into_iter().partition(|name| self.inherited.contains_key(*name));
        self.methods = own.into_iter().map(str::to_owned).collect();
        for (name, definition) in self.locate(pipes, maybe_inherited)? {
            if self.inherited.get(&name) != Some(&definition) {
                self.methods.insert(name);
            }
        }
        Ok(())
    }
}

/// The functions in a report of `_slim_list`, less the adapter's own.
fn listed(report: &Report) -> Vec<&str> {
    let names =
        report.listing.lines().map_while(|line| line.strip_prefix("declare -")?.split(' ').nth(1));
    names.filter(|name| !is_runtime_function(name)).collect()
}
