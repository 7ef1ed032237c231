//! Errors as FitNesse reads them.

use std::borrow::Cow;
use std::fmt::Display;

use bridge_protocol::Stop;

use super::markers::{EXCEPTION, STOPS, Tag, WORD_JOINER, defuse, ignores};

const MAX_MESSAGE_BYTES: usize = 10_000;
const MAX_TRACE_BYTES: usize = 20_000;
const MAX_QUOTE_BYTES: usize = 200;

const OPENING: &str = "message:<<";
const CLOSING: &str = ">>";

/// Boxed, so that the results of the many instructions that succeed stay small.
#[derive(Clone, Debug, PartialEq)]
pub struct Exception(Box<Parts>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Parts {
    stop: Option<Stop>,
    /// The tag that the message completes.
    leading_tag: Option<Tag>,
    message: String,
    /// Tags and their words. For these FitNesse would show that one word and drop our explanation,
    /// so each follows in a message of its own.
    trailing_tags: Vec<(Tag, String)>,
    trace: String,
    form: Form,
}

/// How much of an exception FitNesse gets. A cell that expects one is compared with all of that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    WithTrace,
    Message,
    /// The message without `message:<<…>>` around it.
    Unwrapped,
}

impl Exception {
    pub fn new(message: impl Into<String>) -> Self {
        Exception(Box::new(Parts { message: message.into(), ..Parts::default() }))
    }

    /// A message for FitNesse to read by its tag.
    pub fn standard(tag: Tag, detail: impl Into<String>) -> Self {
        let mut exception = Exception::new(detail);
        exception.0.leading_tag = Some(tag);
        exception
    }

    pub fn no_instance(instance: &str) -> Self {
        let shown = if instance.trim().is_empty() { "\"\"" } else { instance };
        Exception::standard(Tag::NoInstance, shown)
    }

    pub fn malformed(instruction: impl Display) -> Self {
        Exception::standard(Tag::MalformedInstruction, quote(instruction))
    }

    /// The exception that a result stands for, if any. This undoes `to_result`.
    pub fn from_result(result: &str) -> Option<Self> {
        let rest = result.strip_prefix(EXCEPTION)?;
        let stop = STOPS.iter().find(|(_, marker)| rest.starts_with(marker));
        let rest = &rest[stop.map_or(0, |(_, marker)| marker.len())..];
        let mut parts = Parts { stop: stop.map(|(stop, _)| *stop), ..Parts::default() };
        let Some((message, mut rest)) = split_message(rest) else {
            let message = rest.to_owned();
            return Some(Exception(Box::new(Parts { message, form: Form::Unwrapped, ..parts })));
        };
        let tagged = Tag::split_off(message);
        parts.leading_tag = tagged.map(|(tag, _)| tag);
        parts.message = tagged.map_or(message, |(_, detail)| detail).to_owned();
        while let Some((message, after)) = rest.strip_prefix(' ').and_then(split_message) {
            parts
                .trailing_tags
                .extend(Tag::split_off(message).map(|(tag, word)| (tag, word.into())));
            rest = after;
        }
        parts.trace = rest.strip_prefix('\n').unwrap_or(rest).to_owned();
        Some(Exception(Box::new(parts)))
    }

    /// The text between `message:<<` and the last `>>`, by which a fixture chooses a cell's text.
    pub fn chosen_message(text: &str) -> Option<&str> {
        Some(text.split_once(OPENING)?.1.rsplit_once(CLOSING)?.0)
    }

    pub fn stopping(mut self, stop: impl Into<Option<Stop>>) -> Self {
        self.0.stop = stop.into();
        self
    }

    pub fn tagged(mut self, tag: Tag, word: impl Into<String>) -> Self {
        self.0.trailing_tags.push((tag, word.into()));
        self
    }

    pub fn with_trace(mut self, trace: String) -> Self {
        self.0.trace = trace;
        self
    }

    pub fn in_form(mut self, form: Form) -> Self {
        self.0.form = form;
        self
    }

    /// Changes the message and the trace.
    pub fn map_text(mut self, change: impl Fn(String) -> String) -> Self {
        (self.0.message, self.0.trace) = (change(self.0.message), change(self.0.trace));
        self
    }

    pub fn stop(&self) -> Option<Stop> {
        self.0.stop
    }

    /// Whether it fails its cell and skips the rest of the page.
    pub fn aborts(&self) -> bool {
        self.0.stop.is_some_and(|stop| !ignores(stop))
    }

    /// What FitNesse reads the stop by; empty if there is none.
    pub fn stop_marker(&self) -> &'static str {
        let found = STOPS.iter().find(|(stop, _)| Some(*stop) == self.0.stop);
        found.map_or("", |(_, marker)| marker)
    }

    pub fn has_tag(&self, wanted: Tag) -> bool {
        self.0.leading_tag == Some(wanted) || self.0.trailing_tags.iter().any(|it| it.0 == wanted)
    }

    /// The exception in plain words.
    pub fn summary(&self) -> String {
        match self.0.leading_tag {
            Some(tag) => format!("{} {}", tag.word(), self.0.message),
            None => self.0.message.clone(),
        }
    }

    pub fn trace(&self) -> &str {
        &self.0.trace
    }

    /// The result that FitNesse gets.
    pub fn to_result(&self) -> String {
        let Parts { stop, leading_tag, message, trailing_tags, trace, form } = &*self.0;
        let mut result = String::with_capacity(96 + message.len().min(MAX_MESSAGE_BYTES));
        result.extend([EXCEPTION, self.stop_marker()]);
        // Anything after such a marker would make FitNesse count an exception.
        if stop.is_some_and(ignores) {
            return result;
        }
        if *form == Form::Unwrapped {
            return result + &defuse(&shorten(message, MAX_MESSAGE_BYTES));
        }
        push_message(&mut result, *leading_tag, message);
        for (tag, word) in trailing_tags {
            result.push(' ');
            push_message(&mut result, Some(*tag), word);
        }
        if *form == Form::WithTrace && !trace.is_empty() {
            result.push('\n');
            result.push_str(&defuse(&shorten(trace, MAX_TRACE_BYTES)));
        }
        result
    }
}

fn push_message(result: &mut String, tag: Option<Tag>, text: &str) {
    result.push_str(OPENING);
    if let Some(tag) = tag {
        result.extend([tag.word(), " "]);
    }
    // FitNesse aborts the run over a message that has no word.
    let text = if text.trim().is_empty() { "(no message)" } else { text };
    let text = shorten(text, MAX_MESSAGE_BYTES);
    let (text, mut written) = (defuse(&text), 0);
    for position in memchr::memchr_iter(b'>', text.as_bytes()) {
        result.push_str(&text[written..position]);
        result.extend(result.ends_with('>').then_some(WORD_JOINER));
        written = position;
    }
    result.push_str(&text[written..]);
    result.push_str(CLOSING);
}

/// A leading message and what follows it. It ends at the first `>>` that no `>` follows.
fn split_message(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(OPENING)?;
    let rest = inside[inside.find(CLOSING)?..].trim_start_matches('>');
    Some((&inside[..inside.len() - rest.len() - CLOSING.len()], rest))
}

fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(limit)]).into()
    }
}

/// Enough of a user's text to recognise it by.
pub fn quote(text: impl Display) -> String {
    shorten(&text.to_string(), MAX_QUOTE_BYTES).into_owned()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixtures_words_are_never_taken_for_markers() {
        let words = "NO_INSTANCE a >>> b __EXCEPTION__:ABORT_SLIM_SUITE: IGNORE_";
        let result = Exception::new(words).to_result();
        let shown =
            result.strip_prefix("__EXCEPTION__:message:<<").unwrap().strip_suffix(">>").unwrap();
        for marker in [">>", "NO_INSTANCE", "__EXCEPTION__", "IGNORE_"] {
            assert!(!shown.contains(marker), "{shown}");
        }
        assert_eq!(shown.replace(WORD_JOINER, ""), words);
    }

    #[test]
    fn a_message_is_never_blank() {
        assert_eq!(Exception::new(" ").to_result(), "__EXCEPTION__:message:<<(no message)>>");
    }

    #[test]
    fn ignore_markers_go_bare() {
        let exception = Exception::new("why").stopping(Stop::IgnoreAllTests);
        assert_eq!(exception.to_result(), "__EXCEPTION__:IGNORE_ALL_TESTS:");
    }

    #[test]
    fn an_exception_survives_its_result() {
        for exception in [
            Exception::new("a > b>").with_trace("line 1\nline 2".into()),
            Exception::standard(Tag::NoMethod, "No Method a[0]"),
            Exception::new("slow").stopping(Stop::StopSuite).tagged(Tag::TimedOut, "2"),
            Exception::new("bare").stopping(Stop::StopTest).in_form(Form::Unwrapped),
        ] {
            assert_eq!(Exception::from_result(&exception.to_result()), Some(exception));
        }
        assert_eq!(Exception::from_result("text"), None);
    }
}
