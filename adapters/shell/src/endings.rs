//! What a function's last commands say that it is for.

use std::collections::HashSet;

use crate::commands::{Target, is_printer, is_quiet, is_test, program, stdout_of};
use crate::functions::Functions;
use crate::syntax::{Pipeline, words};

/// Whether its status is its answer, so that printing nothing means `true`.
pub fn answers_by_status(functions: &Functions, function: &str) -> bool {
    let cannot_fail = functions.pipelines(function).windows(2).any(|pair| {
        pair[0].is_handled && pair[1].ends_the_function() && pair[1].last_command() == "true"
    });
    let answers = |&(pipeline, command): &(&Pipeline, &str)| {
        gives_a_status(pipeline, command) || stdout_of(command) != Target::Stdout
    };
    let last = last_commands(functions, function);
    is_a_question(function) || (!cannot_fail && last.iter().all(answers))
}

/// Whether it is there to print, even if it printed nothing.
pub fn ends_by_printing(functions: &Functions, function: &str) -> bool {
    let last = last_commands(functions, function);
    let prints =
        |&(pipeline, command): &(&Pipeline, _)| !pipeline.is_negated && is_printer(command);
    !last.is_empty() && last.iter().all(prints)
}

/// For a function that ended with status 1 after `command`, and not through `set -e`: the commands
/// that a closing `test && command` may have skipped. Empty if the status may have another cause.
pub fn skipped_commands<'f>(
    functions: &'f Functions,
    function: &str,
    command: &str,
) -> Vec<&'f str> {
    let pipelines = functions.pipelines(function);
    let mut places = functions.ending_in(function, command);
    if places.iter().any(|place| !place.is_condition) {
        return Vec::new();
    }
    // After a loop or a helper, bash names the loop's condition or the helper's last command.
    if !places.iter().any(|place| place.is_last) {
        places = pipelines.iter().filter(|p| p.guards.is_some() || p.is_negated).collect();
    }
    let is_a_test = |pipeline: &Pipeline| {
        let (command, name) = (pipeline.last_command(), program(pipeline.last_command()));
        gives_a_status(pipeline, command)
            || (functions.contains(name)
                && last_commands(functions, name).iter().all(|&(p, c)| gives_a_status(p, c)))
    };
    let skipped = places.into_iter().filter(|place| place.ends_the_function()).map(|place| {
        let guarded = &pipelines[place.guards?];
        (is_a_test(place) && !is_a_test(guarded)).then(|| guarded.last_command())
    });
    skipped.collect::<Option<_>>().unwrap_or_default()
}

/// As `echo done` is, unlike `echo true`, whose absence means false.
pub fn is_a_remark(command: &str) -> bool {
    matches!(program(command), "echo" | "printf")
        && !words(command).any(|word| word.trim_matches(['"', '\'']).starts_with("true"))
}

fn gives_a_status(pipeline: &Pipeline, command: &str) -> bool {
    pipeline.is_negated
        || is_test(command)
        || is_quiet(command)
        || matches!(program(command), "true" | "false" | ":" | "return")
}

/// As `is_open` and `hasStock` are, and `issue` is not.
fn is_a_question(function: &str) -> bool {
    let mut rests = ["is", "has", "can"].iter().filter_map(|verb| function.strip_prefix(verb));
    rests.any(|rest| !rest.starts_with(char::is_lowercase))
}

/// Those with which the function, or a helper that it ends with, can succeed.
fn last_commands<'f>(functions: &'f Functions, function: &'f str) -> Vec<(&'f Pipeline, &'f str)> {
    let (mut pending, mut seen, mut found) = (vec![function], HashSet::new(), Vec::new());
    while let Some(function) = pending.pop() {
        let pipelines = functions.pipelines(function);
        for (position, pipeline) in pipelines.iter().enumerate() {
            let command = pipeline.last_command();
            // In `a && b` and `a || return 1`, it is the second half that shows the intent.
            let next = pipelines.get(position + 1).map(Pipeline::last_command);
            let is_followed =
                pipeline.is_condition && (!pipeline.is_handled || next == Some("return 1"));
            if !pipeline.ends_the_function() || is_followed || command.is_empty() {
                continue;
            }
            let name = program(command);
            let speaks_for_itself =
                gives_a_status(pipeline, command) || stdout_of(command) != Target::Stdout;
            if speaks_for_itself || !functions.contains(name) || name == function {
                found.push((pipeline, command));
            } else if seen.insert(name) {
                pending.push(name);
            }
        }
    }
    found
}
