//! Tells a failure from the answer "no". Bash gives both the status 1, and overlooks some of each.

use crate::functions::Functions;
use crate::syntax::{Pipeline, words};

/// Commands whose status 1 can only mean "no".
const TESTS: [&str; 11] =
    ["[[", "[", "test", "grep", "egrep", "fgrep", "rg", "pgrep", "cmp", "diff", "expr"];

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

/// The statuses for SIGINT, SIGKILL, SIGPIPE and SIGTERM: `head` stopped reading, or a job was ended.
const STOPPED: [u8; 4] = [130, 137, 141, 143];

/// A failure that bash went on from.
pub struct Overlooked {
    pub status: u8,
    pub command: String,
    pub function: String,
    pub file: String,
}

/// Why a status of 1 is not the result `false`.
#[derive(Clone, Copy, PartialEq)]
pub enum NoAnswer {
    /// Bash could not enter a folder or open a file.
    BadPath,
    Complained,
    EndedEarly,
    /// `((n++))` or `grep -c` gave 0.
    CountedZero,
}

/// What is known of a call that has ended.
pub struct Evidence<'a> {
    pub functions: &'a Functions,
    /// The last of what it wrote there.
    pub stderr: &'a str,
    /// The names under which bash knows the fixture's file.
    pub files: [&'a str; 2],
}

impl Evidence<'_> {
    /// `stack` has the functions that `command` cut short, innermost first.
    pub fn why_not_false(&self, command: &str, stack: &[&str]) -> Option<NoAnswer> {
        let places: Vec<_> = stack.first().map_or(Vec::new(), |f| self.ending_in(f, command));
        let is_early = !places.is_empty() && !places.iter().any(|place| place.is_last);
        if self.bash_said(&PATH_ERRORS) {
            Some(NoAnswer::BadPath)
        } else if (changes_a_number(command) || counts_matches(command)) && self.stderr.is_empty() {
            Some(NoAnswer::CountedZero)
        } else if is_test(command) || command == "false" {
            None
        } else if !self.stderr.is_empty() {
            (command != "return 1" || !stack.is_empty()).then_some(NoAnswer::Complained)
        } else {
            let is_quiet = words(command).any(|word| matches!(word, "-q" | "--quiet"));
            (is_early && !is_quiet).then_some(NoAnswer::EndedEarly)
        }
    }

    /// Whether the function's last command is a pipeline or `grep` that may have counted matches.
    pub fn ended_by_counting(&self, function: &str, command: &str) -> bool {
        let places = self.ending_in(function, command);
        let counted = |place: &&Pipeline| {
            place.ends_the_function()
                && !place.is_condition
                && place.commands.iter().any(|command| is_test(command))
        };
        let is_counter = counts_matches(command) || words(command).next() == Some("wc");
        is_counter && self.stderr.is_empty() && !places.is_empty() && places.iter().all(counted)
    }

    /// Whether the function's status 1 is that of a closing `! command`.
    pub fn ended_by_negating(&self, function: &str, command: &str) -> bool {
        self.ending_in(function, command).iter().any(|place| place.is_negated && place.is_last)
    }

    /// Whether the function's last command is one that is there to print, even if it printed nothing.
    pub fn ends_by_printing(&self, function: &str) -> bool {
        let pipelines = self.functions.pipelines(function).iter();
        let last = pipelines.filter(|pipeline| pipeline.ends_the_function());
        let mut commands =
            last.flat_map(|p| p.commands.last()).filter(|c| !c.is_empty()).peekable();
        commands.peek().is_some()
            && commands.all(|command| {
                matches!(words(command).next(), Some("echo" | "printf" | "cat"))
                    && !words(command).any(|word| word == "-v" || word.contains('>'))
            })
    }

    /// A `! command` whose status nothing looks at: `set -e` ignores it, so it checks nothing.
    pub fn unused_negation(&self, function: &str) -> Option<&str> {
        let pipelines = self.functions.pipelines(function);
        let (_, unused) = pipelines.iter().enumerate().find(|(position, pipeline)| {
            let next = pipelines.get(position + 1).map_or(&[][..], |next| &next.commands);
            let reads_status =
                |c: &String| c == "return" || c.contains("$?") || c.contains("PIPEST");
            pipeline.is_negated
                && !(pipeline.is_last || pipeline.is_condition || next.iter().any(reads_status))
        })?;
        unused.commands.first().map(String::as_str)
    }

    /// Whether a condition was false only because it could not be worked out.
    pub fn shows_a_mistake(&self, function: &str) -> bool {
        let lacks_file = |line: &str| line.starts_with("grep: ") && line.contains(PATH_ERRORS[0]);
        self.bash_said(&MISTAKES)
            || (self.stderr.lines().any(lacks_file) && self.functions.mentions(function, "grep "))
    }

    /// The first real failure among the notes that `watch.bash` wrote.
    pub fn overlooked(&self, notes: &str) -> Option<Overlooked> {
        let fields: Vec<_> = notes.split('\0').collect();
        fields.as_chunks().0.iter().find_map(|&[statuses, function, file, first, last]| {
            let statuses: Vec<u8> = statuses.split(' ').flat_map(str::parse).collect();
            let (status, command) = match statuses[..] {
                [status] => self.in_substitution(function, status, first, last)?,
                _ => self.in_pipeline(function, &statuses, last)?,
            };
            Some(Overlooked { status, command, function: function.into(), file: file.into() })
        })
    }

    fn in_substitution(
        &self,
        function: &str,
        status: u8,
        first: &str,
        last: &str,
    ) -> Option<(u8, String)> {
        let pipelines = self.functions.pipelines(function).iter();
        let mut unchecked = pipelines.filter(|pipeline| pipeline.is_in_unchecked_substitution);
        let command = unchecked.find_map(|p| p.commands.iter().find(|c| is_same(c, first)))?;
        let is_failure = self.is_failure(status, last) && !hides_stderr(first);
        is_failure.then(|| (status, command.clone()))
    }

    fn in_pipeline(&self, function: &str, statuses: &[u8], last: &str) -> Option<(u8, String)> {
        let places = self.ending_in(function, last).into_iter();
        let places = places.filter(|place| place.commands.len() == statuses.len());
        // Bash does not say which of several like pipelines ran, so it has to be a failure in each.
        let failures = places.map(|place| {
            let mut stages = statuses.iter().zip(&place.commands).take(statuses.len() - 1);
            let (status, command) = stages.find(|(status, c)| self.is_failure(**status, c))?;
            let is_handled = place.is_handled && statuses.last() == Some(&0);
            (!is_handled).then(|| (*status, command.clone()))
        });
        failures.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    fn is_failure(&self, status: u8, command: &str) -> bool {
        !hides_stderr(command)
            && match status {
                1 => !self.stderr.is_empty() && !is_test(command),
                _ => status != 0 && !STOPPED.contains(&status),
            }
    }

    /// The function's pipelines whose last simple command is this one.
    fn ending_in(&self, function: &str, command: &str) -> Vec<&Pipeline> {
        let ends_so = |pipeline: &&Pipeline| {
            pipeline.commands.iter().rfind(|c| !c.is_empty()).is_some_and(|c| is_same(c, command))
        };
        self.functions.pipelines(function).iter().filter(ends_so).collect()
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
    !(STOPPED.contains(&status) || hides_stderr(command) || (status == 1 && is_test(command)))
}

fn is_test(command: &str) -> bool {
    let start: Vec<_> = words(command).take(2).collect();
    matches!(start[..], ["kill", "-0"] | ["git", "grep"] | ["command", "-v"])
        || start.first().is_some_and(|first| TESTS.contains(first) || first.starts_with("(("))
}

/// As `((n++))` and `((n += 1))` do, which have status 1 when their value is 0.
fn changes_a_number(command: &str) -> bool {
    let Some(sum) = command.strip_prefix("((").or(command.strip_prefix("let ")) else {
        return false;
    };
    let compares = sum.contains(['<', '>', '!']) || sum.contains("==");
    !compares && ["=", "++", "--"].iter().any(|sign| sum.contains(sign))
}

/// As `grep -c` and `n=$(grep -c)` do.
fn counts_matches(command: &str) -> bool {
    let command = match words(command).next() {
        Some(_) => command,
        None => command.split_once("$(").unwrap_or_default().1,
    };
    let is_short_option = |word: &str| word.starts_with('-') && !word.starts_with("--");
    let mut after_grep = words(command).skip_while(|word| !word.ends_with("grep"));
    after_grep.any(|word| word == "--count" || (is_short_option(word) && word.contains('c')))
}

/// Whoever redirects a command's errors expects it to fail at times.
fn hides_stderr(command: &str) -> bool {
    words(command).any(|word| word.starts_with("2>") || word.starts_with("&>"))
}

/// Bash spaces a command in its own way, adds any here-document, and `watch.bash` cuts it short.
fn is_same(written: &str, reported: &str) -> bool {
    fn squeezed(text: &str) -> impl Iterator<Item = char> {
        let start = text.split("<<").next().unwrap_or_default();
        start.chars().filter(|c| !c.is_whitespace()).take(100)
    }
    !written.is_empty() && squeezed(written).eq(squeezed(reported))
}
