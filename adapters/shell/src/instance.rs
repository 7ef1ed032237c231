//! A fixture instance: a bash that has loaded a script.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::ffi::OsStrExt;

use bridge_protocol::{Class, Method, Purpose, Value};

use crate::bash::{Bash, is_runtime_function, syntax_error};
use crate::fault::Fault;
use crate::link::Link;
use crate::report::{Ending, Report};
use crate::script::{CLEAN_COPY, Script};
use crate::text::{comment_above, opening_comment, read_lossy};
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

        let serial = link.inbox.next_serial();
        let (count, file, words) = match source.was_clean {
            true => {
                let path = instance.script.path.as_os_str().as_bytes();
                (1, "\"${_slim_words[1]}\"", [path, b"\0"].concat())
            }
            false => (0, CLEAN_COPY, source.clean.clone()),
        };
        let line = format!("_slim_begin {serial} {count};builtin source {file};_slim_loaded");
        let subject = &format!("the loading of {}", instance.script.class);
        let report = instance.exchange(link, subject, &line, &words)?;
        let verdict = Verdict { script: &instance.script, subject, report };
        let Err(fault) = verdict.of_loading() else {
            instance.list_functions(link)?;
            return Ok(instance);
        };
        let complaint = syntax_error(link, &source.clean)?
            .map(|complaint| Fault::new(instance.script.with_real_path(&complaint)));
        instance.release(link);
        Err(complaint.unwrap_or(fault))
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
        let mut names = names.iter().map(String::as_str).filter(|name| *name != CONSTRUCTOR);
        // Any call may have defined more. A lost instance keeps those that it had, so that a
        // lost library spoils only the calls that were its own.
        if self.bash.is_ok() && !names.clone().any(|name| self.functions.contains(name)) {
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
        let mut words = Vec::new();
        push_word(&mut words, function)?;
        input.arguments.iter().try_for_each(|argument| push_word(&mut words, argument))?;
        for row in &input.rows {
            push_word(&mut words, &row.len().to_string())?;
            row.iter().try_for_each(|cell| push_word(&mut words, cell))?;
        }
        let line = format!("_slim_call {} {}", link.inbox.next_serial(), 1 + input.arguments.len());
        let report = self.exchange(link, function, &line, &words)?;
        if report.ending == Ending::Missing {
            self.functions.remove(function);
            return Ok(None);
        }
        Verdict { script: &self.script, subject: function, report }.of_call(purpose).map(Some)
    }

    pub fn describe(&mut self, link: &mut Link) -> Result<Class, Fault> {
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
        for name in &self.functions {
            let doc = origins.get(name).and_then(|origin| {
                let file = self.script.with_real_path(origin.split_once(' ')?.1);
                comment_above(sources.entry(file).or_insert_with_key(|file| read_lossy(file)), name)
            });
            let method = Method { name: name.as_str().into(), doc, ..Method::default() };
            match name.as_str() {
                CONSTRUCTOR => class.constructor = Some(method),
                _ => class.methods.push(method),
            }
        }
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
        line: &str,
        words: &[u8],
    ) -> Result<Report, Fault> {
        let class = &self.script.class;
        let lost = |how: &str| {
            Fault::new(format!("This instance of {class} is lost: its bash {how}. Make a new one."))
        };
        let bash = self.bash.as_mut().map_err(|how| lost(how))?;
        let report = bash.exchange(link, line, words)?;
        if let Ending::Died(status) = report.ending {
            self.bash = Err(format!("{} during {subject}", describe_death(status)));
        }
        Ok(report)
    }

    /// Runs one of the runtime's functions that tell about the functions named.
    fn inquire(&mut self, link: &mut Link, how: &str, names: Vec<&str>) -> Result<Report, Fault> {
        let names: Vec<_> = names.into_iter().filter(|name| !name.contains('\0')).collect();
        let (line, words) = (format!("{how} {}", names.len()), names.join("\0") + "\0");
        self.exchange(link, "the time between calls", &line, words.as_bytes())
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

/// The functions that a report lists, less the adapter's own.
fn listed(report: &Report) -> Vec<&str> {
    report.functions.lines().filter(|name| !is_runtime_function(name)).collect()
}

fn push_word(words: &mut Vec<u8>, text: &str) -> Result<(), Fault> {
    if text.contains('\0') {
        return Err(Fault::new("An argument has a NUL character, which bash cannot hold."));
    }
    words.extend(text.as_bytes());
    words.push(0);
    Ok(())
}
