//! Errors as FitNesse reads them.

use std::borrow::Cow;
use std::fmt::Display;

use bridge_protocol::{Raised, Stop, Value};

/// What an instruction came to.
pub type Outcome = Result<Value, Exception>;

const MAX_MESSAGE_BYTES: usize = 10_000;
const MAX_TRACE_BYTES: usize = 20_000;
const MAX_QUOTE_BYTES: usize = 200;

/// Invisible, and enough to keep FitNesse from taking a fixture's words for its own markers.
const WORD_JOINER: char = '\u{2060}';

/// FitNesse acts on these wherever they stand, or aborts the run if a message starts with one.
const MARKERS: [&str; 10] = [
    "NO_METHOD_IN_CLASS",
    "NO_INSTANCE",
    "NO_CLASS",
    "NO_CONSTRUCTOR",
    "NO_CONVERTER_FOR_ARGUMENT_NUMBER",
    "COULD_NOT_INVOKE_CONSTRUCTOR",
    "MALFORMED_INSTRUCTION",
    "TIMED_OUT",
    "IGNORE_",
    "__EXCEPTION__",
];

/// Boxed, so that the results of the many instructions that succeed stay small.
#[derive(Clone, Debug, PartialEq)]
pub struct Exception(Box<Parts>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Parts {
    stop: Option<Stop>,
    /// The standard tag that the message completes.
    leading_tag: Option<&'static str>,
    message: String,
    /// Standard tags and their words. For these FitNesse would show that one word and drop our
    /// explanation, so each follows in a message of its own.
    trailing_tags: Vec<(&'static str, String)>,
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

    /// A message for FitNesse to read by its standard tag.
    pub fn standard(tag: &'static str, detail: impl Into<String>) -> Self {
        let mut exception = Exception::new(detail);
        exception.0.leading_tag = Some(tag);
        exception
    }

    pub fn no_instance(instance: &str) -> Self {
        Exception::standard(
            "NO_INSTANCE",
            if instance.trim().is_empty() { "\"\"" } else { instance },
        )
    }

    pub fn no_method(detail: String) -> Self {
        Exception::standard("NO_METHOD_IN_CLASS", detail)
    }

    pub fn malformed(instruction: impl Display) -> Self {
        Exception::standard("MALFORMED_INSTRUCTION", quote(instruction))
    }

    /// A fixture may choose the cell's whole text by putting it in `message:<<…>>`.
    pub fn from_fixture(raised: Raised) -> Self {
        let chosen =
            raised.message.split_once("message:<<").and_then(|(_, rest)| rest.rsplit_once(">>"));
        let message = match (chosen, raised.type_name.as_deref().filter(|name| !name.is_empty())) {
            (Some((text, _)), _) => text.to_owned(),
            (None, Some(name)) if raised.message.trim().is_empty() => name.to_owned(),
            (None, Some(name)) => format!("{name}: {}", raised.message),
            (None, None) => raised.message.0,
        };
        let trace = raised.trace.unwrap_or_default().0;
        Exception(Box::new(Parts { stop: raised.stop, message, trace, ..Parts::default() }))
    }

    pub fn stopping(mut self, stop: Stop) -> Self {
        self.0.stop = Some(stop);
        self
    }

    pub fn tagged(mut self, tag: &'static str, word: impl Into<String>) -> Self {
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

    pub fn stop(&self) -> Option<Stop> {
        self.0.stop
    }

    pub fn is_no_method(&self) -> bool {
        self.0.leading_tag == Some("NO_METHOD_IN_CLASS")
    }

    /// The exception in plain words.
    pub fn summary(&self) -> String {
        match self.0.leading_tag {
            Some(tag) => format!("{tag} {}", self.0.message),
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
        result.push_str("__EXCEPTION__:");
        match stop {
            None => {}
            Some(Stop::StopTest) => result.push_str("ABORT_SLIM_TEST:"),
            Some(Stop::StopSuite) => result.push_str("ABORT_SLIM_SUITE:"),
            // Anything after these would make FitNesse count an exception.
            Some(Stop::IgnoreScriptTest) => return result + "IGNORE_SCRIPT_TEST:",
            Some(Stop::IgnoreAllTests) => return result + "IGNORE_ALL_TESTS:",
        }
        if *form == Form::Unwrapped {
            return result + &defuse(&shorten(message, MAX_MESSAGE_BYTES));
        }
        push_message(&mut result, *leading_tag, message);
        for (tag, word) in trailing_tags {
            result.push(' ');
            push_message(&mut result, Some(tag), word);
        }
        if *form == Form::WithTrace && !trace.is_empty() {
            result.push('\n');
            result.push_str(&defuse(&shorten(trace, MAX_TRACE_BYTES)));
        }
        result
    }
}

fn push_message(result: &mut String, tag: Option<&str>, text: &str) {
    result.push_str("message:<<");
    if let Some(tag) = tag {
        result.extend([tag, " "]);
    }
    // FitNesse aborts the run over a message that has no word.
    let text = if text.trim().is_empty() { "(no message)" } else { text };
    for (position, part) in defuse(&shorten(text, MAX_MESSAGE_BYTES)).split('>').enumerate() {
        if position > 0 {
            result.extend(result.ends_with('>').then_some(WORD_JOINER));
            result.push('>');
        }
        result.push_str(part);
    }
    result.push_str(">>");
}

fn defuse(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    let may_hold_marker = memchr::memchr_iter(b'_', text.as_bytes())
        .any(|position| text.as_bytes()[..position].last().is_some_and(u8::is_ascii_uppercase));
    for marker in MARKERS.iter().filter(|_| may_hold_marker) {
        if text.contains(marker) {
            let (first, rest) = marker.split_at(1);
            text = text.replace(marker, &format!("{first}{WORD_JOINER}{rest}")).into();
        }
    }
    text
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

#[cfg(test)]
mod tests {
    use super::*;

    fn raised(type_name: &str, message: &str) -> String {
        let raised = Raised {
            type_name: Some(type_name.into()),
            message: message.into(),
            ..Raised::default()
        };
        Exception::from_fixture(raised).to_result()
    }

    #[test]
    fn a_fixtures_words_are_never_taken_for_markers() {
        let result = raised("Error", "NO_INSTANCE a >>> b __EXCEPTION__:ABORT_SLIM_SUITE: IGNORE_");
        let shown =
            result.strip_prefix("__EXCEPTION__:message:<<").unwrap().strip_suffix(">>").unwrap();
        assert!(
            !shown.contains(">>") && MARKERS.iter().all(|marker| !shown.contains(marker)),
            "{shown}"
        );
        assert_eq!(
            shown.replace(WORD_JOINER, ""),
            "Error: NO_INSTANCE a >>> b __EXCEPTION__:ABORT_SLIM_SUITE: IGNORE_"
        );
    }

    #[test]
    fn a_message_is_never_blank_and_may_be_chosen() {
        assert_eq!(raised("AssertionError", ""), "__EXCEPTION__:message:<<AssertionError>>");
        assert_eq!(
            raised("Error", "message:<<Out of stock>>"),
            "__EXCEPTION__:message:<<Out of stock>>"
        );
        assert_eq!(raised("Error", "message:<< >>"), "__EXCEPTION__:message:<<(no message)>>");
    }

    #[test]
    fn ignore_markers_go_bare() {
        let exception = Exception::new("why").stopping(Stop::IgnoreAllTests);
        assert_eq!(exception.to_result(), "__EXCEPTION__:IGNORE_ALL_TESTS:");
    }
}
