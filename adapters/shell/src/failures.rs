//! Tells a failure from the answer "no". Bash gives both the status 1, and overlooks some of each.

use crate::commands::{
    Target, changes_a_number, is_quiet, is_test, prints_a_count, program, stderr_of,
};
use crate::endings::skipped_commands;
use crate::functions::Functions;
use crate::syntax::{Pipeline, is_same, words};

/// Bash's words for mistakes that it treats as a false condition.
const MISTAKES: [&str; 9] = [
    "command not found",
    "integer expression expected",
    "integer expected",
    "operator expected",
    "too many arguments",
    "syntax error",
    "division by 0",
    "value too great for base",
    "invalid number",
];

/// Bash's words for a folder or file that it could not use.
const PATH_ERRORS: [&str; 3] = ["No such file", "Not a directory", "Permission denied"];

/// The status for SIGPIPE: `head` or the like stopped reading.
const UNREAD: u8 = 141;

/// The statuses for SIGINT, SIGKILL, SIGPIPE and SIGTERM.
const STOPPED: [u8; 4] = [130, 137, UNREAD, 143];

/// A failure that bash went on from.
pub struct Overlooked {
    pub status: u8,
    pub command: String,
    pub function: String,
    pub file: String,
    pub hidden_by: HiddenBy,
}

#[derive(Clone, Copy)]
pub enum HiddenBy {
    Substitution,
    Pipeline,
    And,
    Negation,
}

/// Why a status of 1 is not the result `false`.
#[derive(Clone, Copy, PartialEq)]
pub enum NoAnswer {
    /// Bash could not enter a folder or open a file.
    BadPath,
    Complained,
    EndedEarly,
    /// `((n++))`, `expr` or `grep -c` gave 0.
    CountedZero,
    /// `read` met the end of its input before a delimiter.
    ReadToTheEnd,
}

/// What is known of a call that has ended.
pub struct Evidence<'a> {
    pub functions: &'a Functions,
    /// The last of what it wrote there.
    pub stderr: &'a str,
    /// What `watch.bash` wrote.
    pub notes: &'a str,
    /// The names under which bash knows the fixture's file.
    pub files: [&'a str; 2],
}

impl Evidence<'_> {
    /// `stack` has the functions that `command` cut short, innermost first.
    pub fn why_not_false(
        &self,
        command: &str,
        stack: &[String],
        printed: &str,
    ) -> Option<NoAnswer> {
        let places = stack.first().map_or(Vec::new(), |f| self.functions.ending_in(f, command));
        let is_early = !places.is_empty() && !places.iter().any(|place| place.is_last);
        if self.bash_said(&PATH_ERRORS) {
            Some(NoAnswer::BadPath)
        } else if (changes_a_number(command) || prints_a_count(command)) && self.stderr.is_empty() {
            Some(NoAnswer::CountedZero)
        } else if program(command) == "read"
            && (is_early || words(command).any(is_delimiter_option))
        {
            Some(NoAnswer::ReadToTheEnd)
        } else if is_test(command) || command == "false" {
            None
        } else if !self.stderr.is_empty() || !printed.is_empty() {
            (command != "return 1" || !stack.is_empty()).then_some(NoAnswer::Complained)
        } else {
            (is_early && !is_quiet(command)).then_some(NoAnswer::EndedEarly)
        }
    }

    /// Whether the function's last command is `expr`, or a `grep` whose matches it counted.
    pub fn ended_by_counting(&self, function: &str, command: &str) -> bool {
        let places = self.functions.ending_in(function, command);
        let counted = |place: &&Pipeline| {
            place.ends_the_function()
                && !place.is_condition
                && place.commands.iter().any(|c| is_test(c) || program(c) == "expr")
        };
        let is_counter = prints_a_count(command) || program(command) == "wc";
        is_counter && self.stderr.is_empty() && !places.is_empty() && places.iter().all(counted)
    }

    /// What a closing `test && command` may have skipped, if that is why the status is 1.
    pub fn skipped(&self, function: &str, command: &str, stack: &[String]) -> Vec<&str> {
        let ends_in_a_loop = |p: &&Pipeline| p.ends_the_function() && p.last_command().is_empty();
        let places = self.functions.ending_in(function, command);
        let command = match stack {
            _ if self.bash_said(&PATH_ERRORS) => None,
            [] => Some(command),
            // The loop of `… | while read` is a subshell, which leaves a note if a command fails.
            [_] if !places.is_empty() && places.iter().all(ends_in_a_loop) => {
                let (notes, pipelines) = (self.each_note(), self.functions.pipelines(function));
                let leaves = |p: &Pipeline| matches!(program(p.last_command()), "exit" | "return");
                let is_calm = |&[.., first, last]: &[&str; 5]| {
                    let places = self.functions.ending_in(function, last);
                    first.is_empty()
                        || (!places.is_empty() && places.iter().all(|p| p.is_condition))
                };
                let ran_to_its_end =
                    !notes.is_empty() && notes.iter().all(is_calm) && !pipelines.iter().any(leaves);
                ran_to_its_end.then_some("")
            }
            _ => None,
        };
        command.map_or(Vec::new(), |command| skipped_commands(self.functions, function, command))
    }

    /// Whether the function's status 1 is that of a closing `! command`.
    pub fn ended_by_negating(&self, function: &str, command: &str) -> bool {
        let places = self.functions.ending_in(function, command);
        places.iter().any(|place| place.is_negated && place.is_last)
    }

    /// A `! command` whose status nothing looks at: `set -e` ignores it, so it checks nothing.
    pub fn unused_negation(&self, function: &str) -> Option<&str> {
        let pipelines = self.functions.pipelines(function);
        let (_, unused) = pipelines.iter().enumerate().find(|(position, pipeline)| {
            let is_read = pipelines.get(position + 1).is_some_and(Pipeline::reads_status);
            pipeline.is_negated && !(pipeline.is_last || pipeline.is_condition || is_read)
        })?;
        unused.commands.first().map(String::as_str)
    }

    /// Whether a condition was false only because it could not be worked out.
    pub fn shows_a_mistake(&self, function: &str) -> bool {
        let lacks_file = |line: &str| line.starts_with("grep: ") && line.contains(PATH_ERRORS[0]);
        self.bash_said(&MISTAKES)
            || (self.stderr.lines().any(lacks_file) && self.functions.mentions(function, "grep "))
    }

    /// The first real failure among the notes.
    pub fn overlooked(&self) -> Option<Overlooked> {
        self.each_note().into_iter().find_map(|[statuses, function, file, first, last]| {
            let statuses: Vec<u8> = statuses.split(' ').flat_map(str::parse).collect();
            let (status, command, hidden_by) = match first {
                "" => self.in_pipeline(function, &statuses, last)?,
                _ => self.in_substitution(function, *statuses.first()?, first, last)?,
            };
            let [command, function, file] = [command, function, file].map(str::to_owned);
            Some(Overlooked { status, command, function, file, hidden_by })
        })
    }

    fn each_note(&self) -> Vec<[&str; 5]> {
        self.notes.split_terminator('\0').collect::<Vec<_>>().as_chunks().0.to_vec()
    }

    fn in_substitution(
        &self,
        function: &str,
        status: u8,
        first: &str,
        last: &str,
    ) -> Option<(u8, &str, HiddenBy)> {
        let pipelines = self.functions.pipelines(function).iter();
        let mut unchecked = pipelines.filter(|pipeline| pipeline.is_in_unchecked_substitution);
        let command = unchecked.find_map(|p| p.commands.iter().find(|c| is_same(c, first)))?;
        // If the first command calls a function, its redirection holds for the last one too.
        let stderr = match stderr_of(last) {
            Target::Stderr => stderr_of(first),
            target => target,
        };
        self.is_failure(status, last, stderr).then_some((status, command, HiddenBy::Substitution))
    }

    fn in_pipeline(
        &self,
        function: &str,
        statuses: &[u8],
        last: &str,
    ) -> Option<(u8, &str, HiddenBy)> {
        let places = self.functions.ending_in(function, last).into_iter();
        let places = places.filter(|place| place.commands.len() == statuses.len());
        let (&status, earlier) = statuses.split_last()?;
        // Bash does not say which of several like pipelines ran, so it has to be a failure in each.
        let failures = places.map(|place| {
            let mut stages = earlier.iter().zip(&place.commands);
            match stages.find(|(status, c)| self.is_failure(**status, c, stderr_of(c))) {
                Some(_) if place.is_handled && status == 0 => None,
                Some((status, command)) => Some((*status, command.as_str(), HiddenBy::Pipeline)),
                None => Some((status, place.last_command(), self.at_end(function, place, status)?)),
            }
        });
        failures.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    /// What hid a failure of the pipeline's last command, if it had one.
    fn at_end(&self, function: &str, place: &Pipeline, status: u8) -> Option<HiddenBy> {
        let command = place.last_command();
        let is_asked = place.is_negated || is_quiet(command);
        let is_answer = is_asked && (status == 1 || self.stderr.is_empty());
        let is_lost = !is_answer
            && self.is_failure(status, command, stderr_of(command))
            && self.functions.loses_failure(function, place);
        is_lost.then_some(if place.is_negated { HiddenBy::Negation } else { HiddenBy::And })
    }

    /// Whoever discards a command's errors expects it to fail at times. Errors that went to a pipe
    /// or a file cannot be seen, so there may have been some.
    fn is_failure(&self, status: u8, command: &str, stderr: Target) -> bool {
        let may_have_complained = stderr != Target::Stderr || !self.stderr.is_empty();
        stderr != Target::Nowhere
            && match status {
                0 | UNREAD => false,
                1 => may_have_complained && !is_test(command) && !prints_a_count(command),
                _ => true,
            }
    }

    /// Bash starts its own messages with the file's name.
    fn bash_said(&self, phrases: &[&str]) -> bool {
        self.stderr.lines().any(|line| {
            self.files.iter().any(|file| line.starts_with(file))
                && phrases.iter().any(|phrase| line.contains(phrase))
        })
    }
}

/// A clean-up may well test for what is gone, wait for a job that it killed, or hide a complaint.
pub fn fails_a_clean_up(status: u8, command: &str) -> bool {
    let hides_stderr = stderr_of(command) != Target::Stderr;
    !(STOPPED.contains(&status) || hides_stderr || (status == 1 && is_test(command)))
}

/// As `-d` and `-rd` are.
fn is_delimiter_option(word: &str) -> bool {
    word.starts_with('-') && word.contains('d')
}
