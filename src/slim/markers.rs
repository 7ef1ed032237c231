//! The words in a result that FitNesse acts on.

use std::borrow::Cow;

use bridge_protocol::Stop;

use super::decode::{DecodeError, decode};

pub const EXCEPTION: &str = "__EXCEPTION__:";

/// Invisible, and enough to keep FitNesse from taking a fixture's words for a marker.
pub const WORD_JOINER: char = '\u{2060}';

/// What may follow `EXCEPTION`.
pub const STOPS: [(Stop, &str); 4] = [
    (Stop::StopTest, "ABORT_SLIM_TEST:"),
    (Stop::StopSuite, "ABORT_SLIM_SUITE:"),
    (Stop::IgnoreScriptTest, "IGNORE_SCRIPT_TEST:"),
    (Stop::IgnoreAllTests, "IGNORE_ALL_TESTS:"),
];

/// The standard causes of an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    NoMethod,
    NoInstance,
    NoClass,
    NoConstructor,
    NoConverter,
    CouldNotInvokeConstructor,
    MalformedInstruction,
    TimedOut,
}

const TAGS: [(Tag, &str); 8] = [
    (Tag::NoMethod, "NO_METHOD_IN_CLASS"),
    (Tag::NoInstance, "NO_INSTANCE"),
    (Tag::NoClass, "NO_CLASS"),
    (Tag::NoConstructor, "NO_CONSTRUCTOR"),
    (Tag::NoConverter, "NO_CONVERTER_FOR_ARGUMENT_NUMBER"),
    (Tag::CouldNotInvokeConstructor, "COULD_NOT_INVOKE_CONSTRUCTOR"),
    (Tag::MalformedInstruction, "MALFORMED_INSTRUCTION"),
    (Tag::TimedOut, "TIMED_OUT"),
];

impl Tag {
    pub fn word(self) -> &'static str {
        TAGS[self as usize].1
    }

    pub fn named(word: &str) -> Option<Tag> {
        TAGS.iter().find(|(_, known)| *known == word).map(|(tag, _)| *tag)
    }

    /// The tag that the text starts with, and what follows it after a space.
    pub fn split_off(text: &str) -> Option<(Tag, &str)> {
        let (first, rest) = text.split_once(' ')?;
        Some((Tag::named(first)?, rest))
    }
}

/// Whether the stop skips tests without failing any.
pub fn ignores(stop: Stop) -> bool {
    matches!(stop, Stop::IgnoreScriptTest | Stop::IgnoreAllTests)
}

/// Breaks up each marker in an exception's text. FitNesse acts on them wherever they stand.
pub fn defuse(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    let may_hold_marker = memchr::memchr_iter(b'_', text.as_bytes())
        .any(|position| text.as_bytes()[..position].last().is_some_and(u8::is_ascii_uppercase));
    if may_hold_marker {
        for marker in TAGS.map(|(_, word)| word).into_iter().chain(["IGNORE_", "__EXCEPTION__"]) {
            if text.contains(marker) {
                let (first, rest) = marker.split_at(1);
                text = text.replace(marker, &format!("{first}{WORD_JOINER}{rest}")).into();
            }
        }
    }
    text
}

const ORDER_TO_IGNORE: &str = "an order to ignore tests";

/// What FitNesse would take a result for, if not for its text. SLiM has no way to escape it.
pub fn misreading_of_result(text: &str) -> Option<&'static str> {
    match text {
        "IGNORE_SCRIPT_TEST" => Some(ORDER_TO_IGNORE),
        _ if text.starts_with(EXCEPTION) => Some("an exception"),
        _ => misreading_of_item(text),
    }
}

/// The same, for an item at any depth of a list.
pub fn misreading_of_item(text: &str) -> Option<&'static str> {
    // Unlike us, FitNesse takes a list of any depth, and drops whatever follows it.
    if text.starts_with('[') && !matches!(decode(text), Err(DecodeError::Corrupt { .. })) {
        return Some("a SLiM list");
    }
    let starts_with_order =
        |rest: &str| STOPS.iter().any(|(stop, marker)| ignores(*stop) && rest.starts_with(marker));
    let has_order = text.len() > EXCEPTION.len()
        && text.contains(EXCEPTION)
        && text.split(EXCEPTION).skip(1).any(starts_with_order);
    has_order.then_some(ORDER_TO_IGNORE)
}
