//! Finds the commands in a function, as `declare -f` prints it.
//!
//! Bash has accepted the text already, so nothing here reports an error.

use std::ops::Range;

const OPENING_WORDS: [&str; 7] = ["if", "while", "until", "for", "select", "case", "{"];
const CLOSING_WORDS: [&str; 8] = ["then", "do", "else", "elif", "fi", "done", "esac", "}"];

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// The text of each command; empty for a compound one, such as a loop.
    pub commands: Vec<String>,
    pub is_negated: bool,
    /// Whether `if`, `while`, `&&` or `||` acts on its status.
    pub is_condition: bool,
    /// Whether `||` follows it.
    pub is_handled: bool,
    /// If only `&&` follows it, the position of the last pipeline that its failure skips.
    pub guards: Option<usize>,
    /// Whether it is part of a larger condition, as `a` is in `if a && b` or `{ a; b; } || c`.
    pub is_in_condition: bool,
    /// Whether its status can be the function's, or that of the substitution that it is in.
    pub is_last: bool,
    /// Whether it is in a `$(…)` or `<(…)` whose status bash throws away.
    pub is_in_unchecked_substitution: bool,
    /// How many substitutions it is in.
    depth: usize,
}

impl Pipeline {
    pub fn ends_the_function(&self) -> bool {
        self.is_last && self.depth == 0
    }

    /// Whether it uses the status of the pipeline before it.
    pub fn reads_status(&self) -> bool {
        self.commands.iter().any(|c| c == "return" || c.contains("$?") || c.contains("PIPEST"))
    }

    pub fn last_command(&self) -> &str {
        self.commands.last().map_or("", String::as_str)
    }
}

/// All of them, nested ones before the one that holds them.
pub fn pipelines(definition: &str) -> Vec<Pipeline> {
    let body = definition.split_once('\n').map_or("", |(_name, body)| body);
    let mut parser = Parser { rest: body, ..Parser::default() };
    while !parser.rest.is_empty() {
        parser.list();
        parser.next_char();
    }
    parser.found
}

/// A command's words, without the assignments before them.
pub fn words(command: &str) -> impl Iterator<Item = &str> {
    let mut parser = Parser { rest: command, ..Parser::default() };
    let words = std::iter::from_fn(move || {
        parser.rest = parser.rest.trim_start();
        Some(parser.text_until(|rest| rest.starts_with(char::is_whitespace)))
    });
    words.take_while(|word| !word.is_empty()).skip_while(|word| is_assignment(word))
}

/// Bash spaces a command in its own way, adds any here-document, and `watch.bash` cuts it short.
pub fn is_same(written: &str, reported: &str) -> bool {
    fn squeezed(text: &str) -> impl Iterator<Item = char> {
        let start = text.split("<<").next().unwrap_or_default();
        start.chars().filter(|c| !c.is_whitespace()).take(100)
    }
    !written.is_empty() && squeezed(written).eq(squeezed(reported))
}

fn is_assignment(word: &str) -> bool {
    let after_name = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    after_name.len() < word.len() && after_name.starts_with(['=', '+', '[']) && word.contains('=')
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    found: Vec<Pipeline>,
    depth: usize,
    /// Where the pipelines of the substitution that ended last begin.
    last_substitution: usize,
    /// The words that end the here-documents which start on the next line.
    delimiters: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    /// Reads up to a closing word or bracket, and gives the position of the last pipeline.
    fn list(&mut self) -> Option<usize> {
        let (start, mut last) = (self.found.len(), None);
        let (mut settled, mut chain) = (start, Vec::new());
        loop {
            self.skip_space();
            if self.rest.is_empty() || self.closer().is_some() {
                return last;
            }
            if last.is_some_and(|last| !self.found[last].is_condition) {
                self.mark_not_last(settled);
                settled = self.found.len();
            }
            let first_inner = self.found.len();
            let mut pipeline = self.pipeline();
            pipeline.is_handled = self.eat("||");
            pipeline.is_condition = pipeline.is_handled || self.eat("&&");
            if self.closer().is_none() {
                let _ = self.eat(";") || self.eat("&");
            }
            let position = self.found.len();
            if pipeline.is_handled {
                self.mark_in_condition(first_inner);
                chain.clear();
            } else if pipeline.is_condition {
                chain.push(position);
            } else {
                chain.drain(..).for_each(|guard| self.found[guard].guards = Some(position));
            }
            last = Some(position);
            self.found.push(pipeline);
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        self.eat("time ");
        let (is_negated, depth) = (self.eat("! "), self.depth);
        let mut commands = vec![self.command()];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            commands.push(self.command());
        }
        Pipeline { commands, is_negated, is_last: true, depth, ..Pipeline::default() }
    }

    fn command(&mut self) -> String {
        self.skip_space();
        let (word, whole) = (self.word(), self.rest);
        let is_subshell = whole.starts_with('(') && !whole.starts_with("((");
        let is_compound = is_subshell || OPENING_WORDS.contains(&word);
        if is_compound {
            self.eat(if is_subshell { "(" } else { word });
            self.compound(word == "case");
        }
        let start = self.found.len();
        if word == "[[" {
            self.text_until(|rest| rest.starts_with(" ]]"));
        }
        self.text_until(|rest| rest.starts_with([';', '\n', '|', ')', '&']));
        let text = whole[..whole.len() - self.rest.len()].trim();
        // Only a command that is nothing but assignments has the status of its last substitution.
        if self.found.len() > start {
            let is_checked = !is_compound && words(text).next().is_none();
            self.mark_unchecked(
                start..if is_checked { self.last_substitution } else { usize::MAX },
            );
        }
        if is_compound { String::new() } else { text.to_owned() }
    }

    fn compound(&mut self, is_case: bool) {
        loop {
            let start = self.found.len();
            self.skip_space();
            if is_case && self.word() != "esac" {
                self.text_until(|rest| rest.starts_with(')'));
                self.next_char();
                self.mark_unchecked(start..usize::MAX);
            }
            let last = self.list();
            let Some(closer) = self.closer() else { return };
            self.eat(closer);
            match (closer, last) {
                ("then" | "do", Some(last)) => {
                    self.found[last].is_condition = true;
                    self.mark_not_last(start);
                    self.mark_in_condition(start);
                }
                ("fi" | "done" | "esac" | "}" | ")", _) => return,
                _ => {}
            }
        }
    }

    /// Passes over quotes and brackets whole, and notes the commands of substitutions.
    fn text_until(&mut self, is_end: fn(&str) -> bool) -> &'a str {
        let whole = self.rest;
        while !self.rest.is_empty() && !is_end(self.rest) {
            if self.expansion() || ["<<<", ">&", "<&", "&>", ">|"].iter().any(|s| self.eat(s)) {
                continue;
            }
            if self.eat("<(") || self.eat(">(") {
                self.substitution();
            } else if self.eat("<<") {
                let word = self.rest.trim_start_matches(['-', ' ']);
                let word = word.split([' ', '\n', ';', '|', ')']).next().unwrap_or_default();
                self.delimiters.push(word);
            } else if self.eat("$'") {
                self.quoted('\'', false);
            } else {
                match self.next_char() {
                    Some('\'') => self.rest = self.rest.split_once('\'').unwrap_or_default().1,
                    Some('"') => self.quoted('"', true),
                    Some('(') => self.bracketed(),
                    _ => {}
                }
            }
        }
        &whole[..whole.len() - self.rest.len()]
    }

    /// Reads what means the same inside double quotes as outside, if that comes next.
    fn expansion(&mut self) -> bool {
        if self.eat("\\") {
            self.next_char();
        } else if self.rest.starts_with("$((") {
            self.eat("$(");
            self.bracketed();
        } else if self.eat("$(") {
            self.substitution();
        } else if self.eat("${") {
            self.quoted('}', true);
        } else if self.eat("`") {
            let (inside, rest) = self.rest.split_once('`').unwrap_or_default();
            self.rest = inside;
            self.substitution();
            self.rest = rest;
        } else {
            return false;
        }
        true
    }

    fn quoted(&mut self, end: char, expands: bool) {
        while (expands || self.rest.starts_with('\\')) && self.expansion()
            || self.next_char().is_some_and(|next| next != end)
        {}
    }

    /// Arithmetic or an array, in which `<<` starts no here-document.
    fn bracketed(&mut self) {
        let delimiters = self.delimiters.len();
        self.text_until(|rest| rest.starts_with(')'));
        self.next_char();
        self.delimiters.truncate(delimiters);
    }

    fn substitution(&mut self) {
        let start = self.found.len();
        self.depth += 1;
        self.list();
        self.last_substitution = start;
        self.next_char();
        self.depth -= 1;
    }

    fn mark_not_last(&mut self, start: usize) {
        let own = self.found[start..].iter_mut().filter(|inner| inner.depth == self.depth);
        own.for_each(|pipeline| pipeline.is_last = false);
    }

    fn mark_in_condition(&mut self, start: usize) {
        self.found[start..].iter_mut().for_each(|inner| inner.is_in_condition = true);
    }

    fn mark_unchecked(&mut self, Range { start, end }: Range<usize>) {
        let direct = self
            .found
            .iter_mut()
            .take(end)
            .skip(start)
            .filter(|inner| inner.depth == self.depth + 1);
        direct.for_each(|pipeline| pipeline.is_in_unchecked_substitution = true);
    }

    /// Comments and here-documents count as space.
    fn skip_space(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
            if self.rest.starts_with('#') {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            }
            if !self.eat("\n") {
                return;
            }
            for delimiter in std::mem::take(&mut self.delimiters) {
                self.here_document(delimiter);
            }
        }
    }

    fn here_document(&mut self, delimiter: &str) {
        let (start, unquoted) = (self.found.len(), delimiter.replace(['\'', '"', '\\'], ""));
        while let Some((line, rest)) = self.rest.split_once('\n') {
            if unquoted == delimiter {
                self.rest = line;
                self.quoted('\n', true);
            }
            self.rest = rest;
            if line.trim_start() == unquoted {
                break;
            }
        }
        self.mark_unchecked(start..usize::MAX);
    }

    fn closer(&self) -> Option<&'static str> {
        let sign = [";;&", ";;", ";&", ")"].into_iter().find(|sign| self.rest.starts_with(sign));
        sign.or_else(|| CLOSING_WORDS.into_iter().find(|word| *word == self.word()))
    }

    fn word(&self) -> &'a str {
        self.rest.split([' ', '\t', '\n', ';', ')', '|', '&']).next().unwrap_or_default()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn chosen(body: &str, choose: fn(&Pipeline) -> bool) -> Vec<String> {
        let script = format!("f() {{\n{body}\n}}; declare -f f");
        let printed = Command::new("bash").args(["-c", &script]).output().unwrap().stdout;
        let found = pipelines(&String::from_utf8(printed).unwrap()).into_iter().filter(choose);
        found.map(|found| found.commands.join("|")).filter(|text| !text.is_empty()).collect()
    }

    #[test]
    fn pipes_are_found_only_where_bash_sees_them() {
        let body = r#"
            echo 'a | b' "it's | $(c | d)" $((1 | 2 << 3)) $'\' |' \| ${x/|/}
            [[ $x =~ (e|f) || -n $y ]]
            case $1 in g | h) i 2>&1 | j ;; esac
            cat <<EOF
                it's | no command
EOF
            k | while read -r x; do l; done | m"#;
        assert_eq!(chosen(body, |found| found.commands.len() > 1), ["c|d", "i 2>&1|j", "k||m"]);
    }

    #[test]
    fn the_last_commands_are_those_of_every_last_branch() {
        let body = "a; if b; then c; fi; if d; then e; f; else x=$(g) && h; fi";
        assert_eq!(chosen(body, Pipeline::ends_the_function), ["f", "x=$(g)", "h"]);
    }

    #[test]
    fn only_a_plain_assignment_checks_its_substitution() {
        let body = r#"x=$(a) y="$(b)"; local z=$(c); for n in `d`; do :; done < <(e); v=$(f) g"#;
        assert_eq!(
            chosen(body, |found| found.is_in_unchecked_substitution),
            ["a", "c", "d", "e", "f"]
        );
    }

    #[test]
    fn any_text_is_read_to_its_end() {
        let signs = ["$(", ")", "(", "\"", "'", "`", "<<", "\n", ";", "&", "|", "case ", "é", "\\"];
        for n in 0..signs.len().pow(4) {
            let sign = |place| signs[n / signs.len().pow(place) % signs.len()];
            let text: String = (0..4).map(sign).collect();
            assert!(pipelines(&format!("f\n{text}")).len() <= 2 * text.len(), "{text}");
        }
    }
}
