//! Reading a result that is an exception.

use bridge_protocol::Stop;

use crate::runner::java::split;
use crate::runner::tables::halt::Halt;
use crate::runner::tables::outcome::{Detail, Mark};
use crate::slim::{EXCEPTION, STOPS, Tag, ignores};

/// The orders to stop or to ignore that stand anywhere in a text.
pub fn stops_in(text: &str) -> impl Iterator<Item = Stop> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), EXCEPTION);
    starts.filter_map(|start| {
        let rest = &text[start + EXCEPTION.len()..];
        STOPS.iter().find(|(_, marker)| rest.starts_with(marker)).map(|(stop, _)| *stop)
    })
}

#[derive(Clone, Copy)]
pub struct Thrown<'r>(pub &'r str);

impl<'r> Thrown<'r> {
    pub fn has(self, stop: Stop) -> bool {
        stops_in(self.0).any(|found| found == stop)
    }

    /// An order to ignore with anything after it counts as an exception.
    pub fn count(self) -> Mark {
        let rest = self.0.strip_prefix(EXCEPTION);
        let is_bare = STOPS.iter().any(|(stop, marker)| ignores(*stop) && rest == Some(marker));
        if is_bare { Mark::Ignore } else { Mark::Error }
    }

    pub fn row_mark(self) -> Mark {
        match self.0 {
            _ if stops_in(self.0).any(ignores) => Mark::Ignore,
            _ if self.has(Stop::StopTest) => Mark::Fail,
            _ => Mark::Error,
        }
    }

    pub fn cell_mark(self) -> Mark {
        match self.row_mark() {
            Mark::Fail if self.0.contains("IGNORE_") => Mark::Error,
            mark => mark,
        }
    }

    pub fn is_for_missing_method(self) -> bool {
        let tags = [Tag::NoMethod, Tag::NoInstance];
        self.message().is_some_and(|message| tags.iter().any(|tag| message.contains(tag.word())))
    }

    /// FitNesse fails at a cell's message that is blank, or that is a tag without its subject.
    pub fn check_message(self) -> Result<(), Halt> {
        let Some(message) = self.message().filter(|_| !self.0.contains("IGNORE_")) else {
            return Ok(());
        };
        let mut words = split(message, ' ');
        let needs_subject = |word| {
            Tag::named(word)
                .is_some_and(|tag| !matches!(tag, Tag::NoMethod | Tag::MalformedInstruction))
        };
        if words.next().is_none_or(|first| needs_subject(first) && words.next().is_none()) {
            return Err(Halt::abort(format!("the server's message `{message}` lacks a word")));
        }
        Ok(())
    }

    pub fn detail(self) -> Detail {
        let message = match self.message() {
            Some(message) => in_words(message),
            None => {
                let text = self.0.strip_prefix(EXCEPTION).unwrap_or(self.0);
                text.trim_start().lines().next().unwrap_or_default().into()
            }
        };
        Detail::Exception { message, whole: self.0.into() }
    }

    /// It ends at the first `>>` that no `>` follows.
    fn message(self) -> Option<&'r str> {
        let rest = self.0.split_once("message:<<")?.1;
        let end = rest.find(">>")?;
        let arrows = rest[end..].bytes().take_while(|byte| *byte == b'>').count();
        Some(&rest[..end + arrows - 2])
    }
}

fn in_words(message: &str) -> String {
    let Some((tag, subject)) = Tag::split_off(message) else { return message.into() };
    match tag {
        Tag::NoMethod => match split(subject, ' ').collect::<Vec<_>>()[..] {
            [method, class] => format!("no method {method} in {class}"),
            _ => subject.into(),
        },
        Tag::NoInstance => format!("no instance {subject}"),
        Tag::NoClass => format!("no class {subject}"),
        Tag::NoConstructor => format!("no constructor for {subject}"),
        Tag::NoConverter => format!("no converter for {subject}"),
        Tag::CouldNotInvokeConstructor => format!("could not construct {subject}"),
        Tag::MalformedInstruction => format!("malformed instruction {subject}"),
        Tag::TimedOut => format!("timed out after {subject} seconds"),
    }
}
