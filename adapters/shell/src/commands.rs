//! What the text of one simple command says about its status and its output.

use crate::syntax::words;

/// Commands whose status 1 can only mean "no".
const TESTS: [&str; 10] =
    ["[[", "[", "test", "grep", "egrep", "fgrep", "rg", "pgrep", "cmp", "diff"];

/// Commands that are run for what they print, even where that is nothing.
const PRINTERS: [&str; 11] =
    ["echo", "printf", "cat", "jq", "ls", "find", "head", "tail", "cut", "tr", "sort"];

/// Where a command's output or its errors go.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Stdout,
    Stderr,
    File,
    Nowhere,
}

/// Empty if the command is only assignments.
pub fn program(command: &str) -> &str {
    words(command).next().unwrap_or_default()
}

pub fn is_test(command: &str) -> bool {
    let start: Vec<_> = words(command).take(2).collect();
    matches!(start[..], ["kill", "-0"] | ["git", "grep"] | ["command", "-v"] | ["jq", "empty"])
        || start.first().is_some_and(|first| TESTS.contains(first) || first.starts_with("(("))
        || words(command).any(|word| word == "--exit-code")
}

pub fn is_quiet(command: &str) -> bool {
    words(command).any(|word| matches!(word, "-q" | "--quiet"))
}

/// A test that starts no process.
pub fn is_bash_test(command: &str) -> bool {
    matches!(program(command), "[[" | "[" | "test") || command.starts_with("((")
}

pub fn is_printer(command: &str) -> bool {
    let has = |wanted| words(command).any(|word| word == wanted);
    let prints = match program(command) {
        "git" => has("status"),
        "printf" => !has("-v"),
        other => PRINTERS.contains(&other) && !is_test(command),
    };
    prints && stdout_of(command) == Target::Stdout
}

/// As `((n++))` and `((n += 1))` do, which have status 1 when their value is 0.
pub fn changes_a_number(command: &str) -> bool {
    let Some(sum) = command.strip_prefix("((").or(command.strip_prefix("let ")) else {
        return false;
    };
    let compares = sum.contains(['<', '>', '!']) || sum.contains("==");
    !compares && ["=", "++", "--"].iter().any(|sign| sum.contains(sign))
}

/// As `expr`, `grep -c` and `n=$(grep -c)` do, which have status 1 when they print 0.
pub fn prints_a_count(command: &str) -> bool {
    let command = match program(command) {
        "" => command.split_once("$(").or(command.split_once('`')).unwrap_or_default().1,
        _ => command,
    };
    let is_short_option = |word: &str| word.starts_with('-') && !word.starts_with("--");
    let mut after_grep = words(command).skip_while(|word| !word.ends_with("grep"));
    program(command) == "expr"
        || after_grep.any(|word| word == "--count" || (is_short_option(word) && word.contains('c')))
}

pub fn stdout_of(command: &str) -> Target {
    targets(command)[0]
}

pub fn stderr_of(command: &str) -> Target {
    targets(command)[1]
}

fn targets(command: &str) -> [Target; 2] {
    let [mut stdout, mut stderr] = [Target::Stdout, Target::Stderr];
    let mut words = words(command);
    while let Some(word) = words.next() {
        let Some((source @ ("" | "1" | "2" | "&"), rest)) = word.split_once('>') else { continue };
        let name = match rest.trim_start_matches(['>', '|']) {
            "" => words.next().unwrap_or_default(),
            name => name,
        };
        let target = match name.trim_matches(['"', '\'']) {
            "&1" | "/dev/stdout" => stdout,
            "&2" | "/dev/stderr" => stderr,
            "&-" | "/dev/null" => Target::Nowhere,
            _ => Target::File,
        };
        match source {
            "2" => stderr = target,
            "&" => (stdout, stderr) = (target, target),
            _ => stdout = target,
        }
    }
    [stdout, stderr]
}
