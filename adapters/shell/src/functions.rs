//! The functions of one bash, and what their text says that a call of each can do.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use crate::commands::{is_bash_test, is_quiet, is_test, program};
use crate::descriptors::redirects_ours;
use crate::syntax::{Pipeline, is_same, pipelines, words};

/// Builtins that can define or remove a function, or redirect the shell itself.
const CHANGING_WORDS: [&str; 6] = ["eval", "exec", "function", "source", "trap", "unset"];

/// What a call may do, itself or through the functions that it names.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub changes_the_shell: bool,
    /// It has a pipeline, a substitution, an `&&` or a `!` whose failure bash would overlook.
    pub hides_failures: bool,
    /// It sets the traps that `watch.bash` needs.
    pub sets_debug_traps: bool,
}

#[derive(Clone)]
struct Function {
    text: String,
    pipelines: OnceCell<Vec<Pipeline>>,
    effects: OnceCell<Effects>,
}

#[derive(Clone, Default)]
pub struct Functions(HashMap<String, Function>);

impl Functions {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// `texts` is what `declare -f` printed for these names.
    pub fn extend(&mut self, names: &[&str], mut texts: &str) {
        self.0.values_mut().for_each(|function| _ = function.effects.take());
        for name in names.iter().rev() {
            let start = texts.rfind(&format!("\n{name} () \n")).map_or(0, |newline| newline + 1);
            let (pipelines, effects) = Default::default();
            let text = texts[start..].to_owned();
            self.0.insert((*name).to_owned(), Function { text, pipelines, effects });
            texts = &texts[..start];
        }
    }

    pub fn pipelines(&self, name: &str) -> &[Pipeline] {
        let Some(function) = self.0.get(name) else { return &[] };
        function.pipelines.get_or_init(|| pipelines(&function.text))
    }

    /// The function's pipelines whose last simple command is this one.
    pub fn ending_in(&self, name: &str, command: &str) -> Vec<&Pipeline> {
        let ends_so = |pipeline: &&Pipeline| {
            pipeline.commands.iter().rfind(|c| !c.is_empty()).is_some_and(|c| is_same(c, command))
        };
        self.pipelines(name).iter().filter(ends_so).collect()
    }

    /// Whether nothing would notice a failure of the pipeline's last program. That is so for a test
    /// after `!`, and for the `a` of `a && b; c`, unless `b` takes note of it, as `break` or `ok=1` do.
    pub fn loses_failure(&self, name: &str, pipeline: &Pipeline) -> bool {
        let (pipelines, command) = (self.pipelines(name), pipeline.last_command());
        // Bash does not tell `watch.bash` the status of a call of a function.
        if command.is_empty() || is_bash_test(command) || self.contains(program(command)) {
            return false;
        }
        if pipeline.is_negated {
            return is_test(command) || is_quiet(command);
        }
        let Some(guarded) = pipeline.guards else { return false };
        let mut commands = pipelines[..=guarded].iter().map(Pipeline::last_command);
        let last = commands.rfind(|command| !command.is_empty()).unwrap_or_default();
        let takes_note = matches!(program(last), "" | "return" | "break" | "continue" | "exit");
        !(pipeline.is_last
            || pipeline.is_in_condition
            || is_test(command)
            || takes_note
            || pipelines.get(guarded + 1).is_some_and(Pipeline::reads_status))
    }

    pub fn mentions(&self, name: &str, text: &str) -> bool {
        self.0.get(name).is_some_and(|function| function.text.contains(text))
    }

    pub fn effects(&self, name: &str) -> Effects {
        let Some(function) = self.0.get(name) else { return Effects::default() };
        *function.effects.get_or_init(|| self.find_effects(name))
    }

    fn find_effects(&self, name: &str) -> Effects {
        let mut effects = Effects::default();
        let (mut pending, mut seen) = (vec![name], HashSet::from([name]));
        while let Some(name) = pending.pop() {
            let is_separator = |c: char| c.is_whitespace() || "\"'`;|&()\\".contains(c);
            for word in self.0[name].text.split(is_separator) {
                effects.changes_the_shell |= CHANGING_WORDS.contains(&word) || redirects_ours(word);
                effects.sets_debug_traps |= matches!(word, "DEBUG" | "RETURN");
                if self.contains(word) && seen.insert(word) {
                    pending.push(word);
                }
            }
            for pipeline in self.pipelines(name) {
                effects.hides_failures |= pipeline.commands.len() > 1
                    || pipeline.is_in_unchecked_substitution
                    || self.loses_failure(name, pipeline);
                if pipeline.commands.iter().any(|command| runs_unknown_code(command)) {
                    (effects.changes_the_shell, effects.hides_failures) = (true, true);
                }
            }
        }
        effects
    }
}

/// As `"$@"` and `. file` do.
fn runs_unknown_code(command: &str) -> bool {
    let program = words(command).find(|word| !matches!(*word, "builtin" | "command"));
    program.is_some_and(|program| {
        program == "." || (program.contains(['$', '`']) && !program.starts_with("(("))
    })
}
