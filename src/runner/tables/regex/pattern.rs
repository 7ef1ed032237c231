use std::sync::OnceLock;

use fancy_regex::{Captures, Regex, RegexBuilder};
use foldhash::HashMap;

use super::syntax::Flaw;
use super::translate::{Translation, translate};
use crate::runner::java::{LINE_ENDS, is_digit, is_letter};
use crate::runner::tables::halt::Halt;

const MAX_BACKTRACKS: usize = 1_000_000;
const MAX_BYTES: usize = 20_000;
const MAX_CACHED: usize = 200;

/// Whether a text, as a pattern, matches just itself.
pub fn is_literal(text: &str) -> bool {
    !text.contains(['\\', '^', '$', '.', '|', '?', '*', '+', '(', ')', '[', '{'])
}

/// A pattern that Java accepts, as far as we can tell. It is compiled when it is first used.
pub struct Pattern {
    source: String,
    translation: Result<Translation, &'static str>,
    /// By whether it must match all of the subject, and whether that ends in a line end.
    compiled: [[OnceLock<Option<Box<Regex>>>; 2]; 2],
}

/// What each group matched, from group 0.
pub type Groups<'s> = Vec<Option<&'s str>>;

impl Pattern {
    pub fn new(source: &str) -> Result<Pattern, Halt> {
        let translation = match source.len() {
            ..=MAX_BYTES => translate(source, false),
            _ => Err(Flaw::Unsupported("over 20,000 bytes")),
        };
        let translation = match translation {
            Ok(translation) => Ok(translation),
            Err(Flaw::Unsupported(what)) => Err(what),
            Err(Flaw::Invalid(what)) => {
                return Err(Halt::abort(format!("the regular expression /{source}/ has {what}")));
            }
        };
        Ok(Pattern { source: source.into(), translation, compiled: Default::default() })
    }

    pub fn is_found_in(&self, subject: &str) -> Result<bool, Halt> {
        self.regex(false, subject)?.is_match(subject).map_err(|_| self.too_slow())
    }

    pub fn match_whole<'s>(&self, subject: &'s str) -> Result<Option<Groups<'s>>, Halt> {
        let found = self.regex(true, subject)?.captures(subject).map_err(|_| self.too_slow())?;
        found.map(|found| self.groups(&found)).transpose()
    }

    /// Puts what `with` gives in place of the first `limit` matches.
    pub fn replace(
        &self,
        subject: &str,
        limit: usize,
        with: impl Fn(&Groups) -> Result<String, Halt>,
    ) -> Result<String, Halt> {
        let regex = self.regex(false, subject)?;
        let (mut out, mut copied, mut from) = (String::new(), 0, 0);
        for _ in 0..limit {
            let found = regex.captures_from_pos(subject, from).map_err(|_| self.too_slow())?;
            let Some((whole, found)) = found.and_then(|found| Some((found.get(0)?, found))) else {
                break;
            };
            out.extend([&subject[copied..whole.start()], &with(&self.groups(&found)?)?]);
            (copied, from) = (whole.end(), whole.end());
            if whole.start() == whole.end() {
                let Some(next) = subject[from..].chars().next() else { break };
                from += next.len_utf8();
            }
        }
        Ok(out + &subject[copied..])
    }

    pub fn group_named(&self, name: &str) -> Option<usize> {
        let names = &self.translation.as_ref().ok()?.names;
        Some(names.iter().position(|known| known.as_deref() == Some(name))? + 1)
    }

    fn regex(&self, is_whole: bool, subject: &str) -> Result<&Regex, Halt> {
        let translation = self.translation.as_ref().map_err(|what| self.refusal(what))?;
        // At accents that stand alone, and the like, versions of Java disagree with Rust and each other.
        let is_doubtful = |letter: char| {
            matches!(letter, '\u{300}'..='\u{36F}' | '\u{200C}' | '\u{200D}' | '\u{FE0F}')
                || letter.is_alphanumeric() && !is_letter(letter) && !is_digit(letter)
        };
        if translation.has_word_boundary && subject.contains(is_doubtful) {
            return Err(self.refusal(r"\b, on a text with combining marks"));
        }
        let ends_line = subject.ends_with(LINE_ENDS);
        let regex =
            self.compiled[usize::from(is_whole)][usize::from(ends_line)].get_or_init(|| {
                let text = translate(&self.source, ends_line).ok()?.text;
                let text = if is_whole { format!(r"\A(?:{text})\z") } else { text };
                RegexBuilder::new(&text).backtrack_limit(MAX_BACKTRACKS).build().ok().map(Box::new)
            });
        regex.as_deref().ok_or_else(|| self.refusal("a form that only Java has"))
    }

    fn groups<'s>(&self, found: &Captures<'s, str>) -> Result<Groups<'s>, Halt> {
        if self.translation.as_ref().is_ok_and(|translation| translation.repeats_optional_group) {
            return Err(self.refusal("a repeated group that may be empty"));
        }
        Ok((0..found.len()).map(|group| found.get(group).map(|text| text.as_str())).collect())
    }

    fn too_slow(&self) -> Halt {
        self.refusal("over a million steps back")
    }

    fn refusal(&self, what: &str) -> Halt {
        Halt::needs_java(format!("the regular expression /{}/, with {what},", self.source))
    }
}

/// Keeps the patterns that were used of late.
#[derive(Default)]
pub struct Patterns(HashMap<String, Pattern>);

impl Patterns {
    pub fn get(&mut self, source: &str) -> Result<&Pattern, Halt> {
        if !self.0.contains_key(source) {
            if self.0.len() == MAX_CACHED {
                self.0.clear();
            }
            self.0.insert(source.into(), Pattern::new(source)?);
        }
        Ok(&self.0[source])
    }
}
