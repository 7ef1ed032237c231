//! A fixture instance: a bash that has loaded a script.

use std::collections::{BTreeSet, HashMap};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;
use std::{fs, io};

use bridge_protocol::{Class, Purpose};

use crate::bash::{Bash, is_runtime_function, syntax_error};
use crate::description::{Helpers, describe};
use crate::descriptors::reserve;
use crate::fault::Fault;
use crate::finished_call::{Answer, FinishedCall, describe_death, descriptor_misused};
use crate::front_end::FrontEnd;
use crate::functions::Functions;
use crate::launcher::{Launcher, runs_code_at_start};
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

/// What the making of instances keeps from one to the next.
#[derive(Default)]
pub struct Loader {
    pub launcher: Launcher,
    /// For each file, its text and its functions when it was last loaded. Each table loads one afresh.
    loaded: HashMap<PathBuf, (Rc<Source>, Contents)>,
}

#[derive(Clone, Default)]
struct Contents {
    /// The functions that a table can call, and `new`. A lost instance keeps those that it had, so
    /// that a lost library spoils only the calls that were its own.
    methods: BTreeSet<String>,
    /// Those from the environment, which are the fixture's only once it has redefined them.
    inherited: HashMap<String, Definition>,
    functions: Rc<Functions>,
}

enum Shell {
    /// Its file only defines functions, and they are known, so it needs no bash until one is called.
    Waiting {
        source: Rc<Source>,
        since: Instant,
        _room: [OwnedFd; 3],
    },
    Running(Bash),
    /// With words for how its bash died.
    Lost(String),
}

pub struct Instance {
    pub script: Script,
    shell: Shell,
    contents: Contents,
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
        loader: &mut Loader,
        script: Script,
    ) -> Result<Instance, Fault> {
        let source = Rc::new(script.read()?);
        let known = loader.loaded.get(&script.path).filter(|(earlier, _)| *earlier == source);
        let contents = known.map(|(_, contents)| contents.clone()).unwrap_or_default();
        if known.is_some() && source.can_wait() && !runs_code_at_start() {
            let shell = Shell::Waiting { source, since: Instant::now(), _room: reserve()? };
            return Ok(Instance::new(script, shell, contents));
        }
        let (bash, greeting) = loader.launcher.launch(front_end, pipes, "SECONDS=0;_slim_greet")?;
        let contents = Contents { functions: contents.functions, ..Contents::default() };
        let mut instance = Instance::new(script, Shell::Running(bash), contents);
        instance.contents.inherited = instance.locate(pipes, listed(&greeting))?;

        if let Err(fault) = instance.run_source(pipes, &source) {
            instance.release_and_log(pipes);
            return Err(fault);
        }
        loader.loaded.insert(instance.script.path.clone(), (source, instance.contents.clone()));
        Ok(instance)
    }

    fn new(script: Script, shell: Shell, contents: Contents) -> Instance {
        let (has_exit_trap, is_setting, is_reading_columns) = Default::default();
        Instance { script, shell, contents, has_exit_trap, is_setting, is_reading_columns }
    }

    /// Must come before `call`, `describe` or `outline`.
    pub fn wake(
        &mut self,
        front_end: &mut FrontEnd,
        pipes: &mut Pipes,
        loader: &mut Loader,
    ) -> Result<(), Fault> {
        let Shell::Waiting { source, since, .. } = &self.shell else {
            return Ok(self.announce(front_end)?);
        };
        let is_on_disk = fs::read(&self.script.path).is_ok_and(|saved| saved == source.clean);
        let request = self.request_to_load(source, is_on_disk)?;
        let set_clock = format!("SECONDS={}", since.elapsed().as_secs());
        // This frees the descriptors that it held.
        self.shell = Shell::Lost("could not be started".into());
        self.shell = Shell::Running(loader.launcher.launch(front_end, pipes, &set_clock)?.0);
        let subject = &format!("the loading of {}", self.script.class);
        let report = self.with_bash(subject, |bash| Ok(bash.exchange(pipes, &request)?))?;
        pipes.new_processes.any();
        self.finished(subject, report).check_loading(false)
    }

    fn request_to_load(&self, source: &Source, is_on_disk: bool) -> Result<Request, Fault> {
        let request = Request::default().code("builtin source");
        match is_on_disk {
            true => request.texts([self.script.path.as_os_str().as_bytes()]),
            false => Ok(request.texts([CLEAN_COPY])?.file(&source.clean)),
        }
    }

    fn run_source(&mut self, pipes: &mut Pipes, source: &Source) -> Result<(), Fault> {
        let request = self.request_to_load(source, source.was_clean)?.guarded();
        let subject = &format!("the loading of {}", self.script.class);
        let report = self.with_bash(subject, |bash| Ok(bash.exchange(pipes, &request)?))?;
        pipes.new_processes.any();
        self.prepare_next_call(pipes, subject, true)?;
        let text = String::from_utf8_lossy(&source.clean);
        let reached_the_end =
            last_function(&text).is_none_or(|last| self.contents.methods.contains(last));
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

    /// Must come before the release, so that the time limit ends only what that starts.
    pub fn announce(&self, front_end: &mut FrontEnd) -> io::Result<()> {
        let Shell::Running(bash) = &self.shell else { return Ok(()) };
        front_end.work_in(bash.pid())
    }

    pub fn has_constructor(&self) -> bool {
        self.contents.methods.contains(CONSTRUCTOR)
    }

    /// The first of `names` that is a method.
    pub fn find<'n>(&self, names: &'n [String]) -> Option<&'n str> {
        let mut names = names.iter().map(String::as_str);
        names.find(|name| *name != CONSTRUCTOR && self.contents.methods.contains(*name))
    }

    pub fn call(
        &mut self,
        pipes: &mut Pipes,
        function: &str,
        input: &Input,
        purpose: Purpose,
    ) -> Result<Answer, Fault> {
        let request = Request::default().texts([function])?.texts(&input.arguments)?;
        let request = request.table(&input.rows)?;
        let effects = self.contents.functions.effects(function);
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
        let methods = self.contents.methods.clone();
        let definitions = match self.shell {
            Shell::Running(_) => {
                self.locate(pipes, methods.iter().map(String::as_str).collect())?
            }
            _ => HashMap::new(),
        };
        let file = |name| Some(definitions.get(name)?.split_once(' ')?.1);
        let files = methods.iter().map(|name| (name.as_str(), file(name).unwrap_or_default()));
        Ok(describe(&self.script, files, helpers))
    }

    pub fn outline(&mut self, pipes: &mut Pipes) -> Result<Outline, Fault> {
        let methods = self.contents.methods.clone();
        let definitions = self.locate(pipes, methods.iter().map(String::as_str).collect())?;
        let locations = definitions.into_iter().filter_map(|(name, definition)| {
            let (line, file) = definition.split_once(' ')?;
            Some((name, format!("{}:{line}", self.script.with_real_path(file))))
        });
        Ok(Outline { locations: locations.collect(), functions: self.contents.functions.clone() })
    }

    /// Runs the fixture's EXIT trap, and waits until its bash is gone.
    pub fn release(self, pipes: &mut Pipes) -> Result<(), Fault> {
        let (script, functions) = (&self.script, &self.contents.functions);
        let Shell::Running(bash) = self.shell else { return Ok(()) };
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
        FinishedCall::new(&self.script, &self.contents.functions, subject, report)
    }

    fn with_bash(
        &mut self,
        subject: &str,
        exchange: impl FnOnce(&mut Bash) -> Result<Report, Fault>,
    ) -> Result<Report, Fault> {
        let report = match &mut self.shell {
            Shell::Running(bash) => exchange(bash)?,
            Shell::Waiting { .. } => unreachable!("`wake` comes first"),
            Shell::Lost(how) => {
                let class = &self.script.class;
                return Err(Fault::new(format!(
                    "This instance of {class} is lost: its bash {how}. Make a new one."
                )));
            }
        };
        if let CallEnd::Died(status) = report.end {
            self.shell = Shell::Lost(format!("{} during {subject}", describe_death(status)));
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
        if !matches!(self.shell, Shell::Running(_)) {
            return Ok(());
        }
        let code = if relists { ";_slim_list" } else { "" };
        let report = self.with_bash(BETWEEN_CALLS, |bash| bash.renew_output(pipes, code))?;
        if let Some(descriptor) = report.field_of("descriptor") {
            self.shell = Shell::Lost(format!("lost descriptor {descriptor} during {subject}"));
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
        let new: Vec<_> =
            names.iter().copied().filter(|n| !self.contents.functions.contains(n)).collect();
        if !new.is_empty() {
            let texts = self.ask_bash(pipes, "_slim_show -f", &new)?.listing;
            Rc::make_mut(&mut self.contents.functions).extend(&new, &texts);
        }
        let (maybe_inherited, own): (Vec<_>, _) =
            names.into_iter().partition(|name| self.contents.inherited.contains_key(*name));
        self.contents.methods = own.into_iter().map(str::to_owned).collect();
        for (name, definition) in self.locate(pipes, maybe_inherited)? {
            if self.contents.inherited.get(&name) != Some(&definition) {
                self.contents.methods.insert(name);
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
