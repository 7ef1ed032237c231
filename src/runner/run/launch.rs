//! How a test system's variables say to start and reach its server.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use regex::Regex;

use crate::runner::pages::{Page, Problem, Source, Span};
use crate::runner::suite::Suite;
use crate::slim::PIPES;

/// The port that means any free one.
pub const FREE_PORT: u16 = 0;

const JAVA_SERVER: &str = "fitnesse.slim.SlimService";
pub const JAR_VARIABLE: &str = "FITNESSE_JAR";
const DEFAULT_PORT_COUNT: usize = 10;
const DEFAULT_TIMEOUT_SECONDS: i32 = 10;
const DEFAULT_OLDEST_VERSION: f64 = 0.3;

pub struct Launch {
    /// All but the port.
    pub words: Vec<String>,
    /// Whether to use a server on TCP that somebody else has started.
    pub is_manual: bool,
    pub host: String,
    pub first_port: u16,
    port_count: Option<usize>,
    /// For the server to start, and to end.
    pub timeout: Duration,
    pub oldest_version: f64,
    /// The entries of `!path`, from the working directory.
    pub paths: Vec<PathBuf>,
    class_path_variable: Option<(String, String)>,
    folder: PathBuf,
    /// Java's server is wanted, and we know of no jar that has it.
    lacks_jar: bool,
    /// Where the command, or else the port, is defined.
    pub span: Option<Span>,
}

impl Launch {
    /// `page` is the system's first test page, and `pages` are all that run on it.
    pub fn new(suite: &Suite, page: &Page, pages: &[Page]) -> Result<Launch, Problem> {
        let variable = |name: &str| suite.variable(page, name);
        // Most have a second spelling, as a property, which outranks the first.
        let setting = |name: &str| variable(&as_property(name)).or_else(|| variable(name));
        let span = |name: &str| {
            suite
                .variable_span(page, &as_property(name))
                .or_else(|| suite.variable_span(page, name))
        };
        let place = |name| span(name).unwrap_or_else(|| start_of(page));
        // FitNesse takes the default for any text that is not a number.
        let number = |text: Option<String>| text?.parse::<i32>().ok();

        require_slim(variable("TEST_SYSTEM"), || place("TEST_SYSTEM"))?;
        if setting("SLIM_SSL").is_some_and(|class| !class.eq_ignore_ascii_case("false")) {
            return Err(Problem::needs_java("SLIM_SSL", place("SLIM_SSL")));
        }
        let port = number(setting("SLIM_PORT")).unwrap_or(PIPES.into());
        let first_port = u16::try_from(port).map_err(|_| {
            Problem::new(format!("SLIM_PORT is {port}: give one up to 65535"), place("SLIM_PORT"))
        })?;
        let is_manual = first_port != PIPES
            && setting("MANUALLY_START_TEST_RUNNER")
                .is_some_and(|it| it.eq_ignore_ascii_case("true"));

        let pattern = variable("COMMAND_PATTERN").map_or_else(java_pattern, |it| split(&it));
        let Some(program) = pattern.first() else {
            let message = "COMMAND_PATTERN is empty: give the command that starts the server";
            return Err(Problem::new(message, place("COMMAND_PATTERN")));
        };
        let runner = variable("TEST_RUNNER").unwrap_or_else(|| JAVA_SERVER.into());
        let wants_jar = program.to_lowercase().contains("java") && runner.starts_with("fitnesse.");
        let jar = env::var_os(JAR_VARIABLE).and_then(|it| path::absolute(it).ok());
        let lacks_jar = wants_jar && jar.is_none();

        let folder = suite.wiki().folder().to_owned();
        let mut class_path = suite.class_path(pages);
        let paths = class_path.entries.iter().map(|entry| folder.join(entry)).collect();
        let class_path_variable =
            variable("CLASSPATH_PROPERTY").map(|name| (name, class_path.to_string()));
        class_path.entries.extend(jar.filter(|_| wants_jar).map(|it| it.display().to_string()));
        let class_path = class_path.to_string();
        let filled = pattern.iter().map(|it| it.replace("%p", &class_path).replace("%m", &runner));
        let timeout = number(variable("slim.timeout")).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let version = variable("SLIM_VERSION").and_then(|it| it.trim().parse().ok());
        Ok(Launch {
            words: filled.chain(split(&setting("SLIM_FLAGS").unwrap_or_default())).collect(),
            is_manual,
            host: setting("SLIM_HOST").unwrap_or_else(|| "localhost".into()),
            first_port,
            port_count: number(variable("slim.pool.size")).map(|it| it.max(1) as usize),
            timeout: Duration::from_secs(timeout.max(1) as u64),
            oldest_version: version.unwrap_or(DEFAULT_OLDEST_VERSION),
            paths,
            class_path_variable,
            folder,
            lacks_jar,
            span: span(if is_manual { "SLIM_PORT" } else { "COMMAND_PATTERN" }),
        })
    }

    pub fn has_fixed_port(&self) -> bool {
        ![PIPES, FREE_PORT].contains(&self.first_port)
    }

    /// How far above the first port FitNesse looks for the next server, after one at `offset`.
    pub fn next_offset(&self, offset: usize) -> usize {
        (offset + 1) % self.port_count.unwrap_or(DEFAULT_PORT_COUNT)
    }

    /// Jobs that start servers each need a port. Those that do not can share a daemon.
    pub fn offset_of_job(&self, job: usize) -> usize {
        if self.is_manual { job % self.port_count.unwrap_or(1) } else { job }
    }

    pub fn command(&self, port: u16) -> io::Result<Command> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg(port.to_string()).env("PATH", search_path()?);
        command
            .envs(self.class_path_variable.clone())
            .current_dir(Path::new(".").join(&self.folder));
        Ok(command)
    }

    /// `what` completes "the server …".
    pub fn failure_to_start(&self, what: &str) -> Problem {
        let mut message = format!("the server {what}");
        if !self.is_manual {
            message += &format!("\nThe command was: {}", shell_words::join(&self.words));
        }
        if self.lacks_jar && !self.is_manual {
            message += &format!(
                "\nFor Java's server, set {JAR_VARIABLE} to FitNesse's jar. For another, define COMMAND_PATTERN."
            );
        }
        Problem::new(message, self.span.clone())
    }
}

fn as_property(name: &str) -> String {
    match name {
        "TEST_SYSTEM" | "COMMAND_PATTERN" => name.into(),
        _ => name.to_lowercase().replace('_', "."),
    }
}

fn start_of(page: &Page) -> Span {
    Span::new(&Source::new(page.file().into(), String::new()), 0..0)
}

fn require_slim(system: Option<String>, place: impl Fn() -> Span) -> Result<(), Problem> {
    let Some(system) = system else {
        let message = "without `!define TEST_SYSTEM {slim}` this is a Fit page, which needs FitNesse itself: add that line, or use --with-fitnesse";
        return Err(Problem::new(message, place()));
    };
    match system.split(':').next().unwrap_or_default().to_lowercase().as_str() {
        "slim" => Ok(()),
        "fit" => Err(Problem::needs_java("a Fit page", place())),
        _ => Err(Problem::needs_java(format!("the test system {system:?}"), place())),
    }
}

fn java_pattern() -> Vec<String> {
    let java = env::var("JAVA_HOME").map_or("java".into(), |home| home + "/bin/java");
    vec![java, "-cp".into(), "%p".into(), "%m".into()]
}

/// No shell reads the pattern: only double quotes group, and only from the start of a word.
fn split(text: &str) -> Vec<String> {
    let word = Regex::new(r#""([^"]*)"|([^\t-\r ]+)"#).expect("a valid pattern");
    word.captures_iter(text).map(|found| found.extract::<1>().1[0].to_owned()).collect()
}

/// With our own folder first, so that `slim-bridge` in a pattern is this very program.
pub fn search_path() -> io::Result<OsString> {
    let own_folder = env::current_exe()?.parent().map(Path::to_owned);
    let inherited = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let folders = own_folder.into_iter().chain(env::split_paths(&inherited));
    env::join_paths(folders).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn only_double_quotes_at_the_start_of_a_word_group() {
        assert_eq!(split(" a\t\"b c\"d \"\" 'e f'"), ["a", "b c", "d", "", "'e", "f'"]);
        assert_eq!(split("--x=\"a b\" \"open end"), ["--x=\"a", "b\"", "\"open", "end"]);
    }
}
