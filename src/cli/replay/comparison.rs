//! Tells the differences between two replies that matter from those that any two runs have.

use std::path::Path;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::session::id_of;
use crate::wire::{Item, decode};

const EXCEPTION: &str = "__EXCEPTION__:";

/// How much of a long text is shown, and how much of that comes before the first difference.
const SHOWN_CHARS: usize = 400;
const LEADING_CHARS: usize = 100;

/// As Python and Perl print an object that has no text of its own.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"( at |(?:HASH|ARRAY|CODE|SCALAR|GLOB|REF|IO)\()0x[0-9a-f]{5,}([>)])";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What Perl's `die` appends; the stderr of a dead worker, which a replay does not capture; and
/// what a class has in place of a missing method.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r" at (?:\./|/)[^\n]*?\.p[lm] line \d+",
        r"\nIts last stderr:\n(?s:.*)",
        r"^(NO_METHOD_IN_CLASS .*?) in class (?s:.*)",
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
});

/// What one instruction came to.
#[derive(PartialEq)]
pub enum Outcome {
    /// Something earlier in its table stopped the test.
    NotRun,
    Text(String),
    List(String),
    Exception {
        marker: String,
        message: String,
    },
}

impl Outcome {
    fn new(result: &Item) -> Self {
        let Item::Text(text) = result else { return Outcome::List(quoted_list(result)) };
        let Some(exception) = text.strip_prefix(EXCEPTION) else {
            return Outcome::Text(text.to_string());
        };
        let (marker, rest) = exception.split_once("message:<<").unwrap_or((exception, ""));
        // What follows the message is tags and the traceback.
        let end = rest
            .find(">>")
            .map_or(rest.len(), |at| at + usize::from(rest[at..].starts_with(">>>")));
        Outcome::Exception { marker: marker.to_owned(), message: rest[..end].to_owned() }
    }

    /// Without what changes by itself. Paths in messages count from the working directory.
    fn essence(&self, directory: &Path) -> Outcome {
        let masked = |text: &str| ADDRESS.replace_all(text, "${1}0x${2}").into_owned();
        match self {
            Outcome::NotRun => Outcome::NotRun,
            Outcome::Text(text) => Outcome::Text(masked(text)),
            Outcome::List(text) => Outcome::List(masked(text)),
            Outcome::Exception { marker, message } => Outcome::Exception {
                marker: marker.clone(),
                message: masked(&INCIDENTAL.replace_all(message, "$1"))
                    .replace(&*directory.join("").to_string_lossy(), ""),
            },
        }
    }

    pub fn stops_suite(&self) -> bool {
        matches!(self, Outcome::Exception { marker, .. } if marker.starts_with("ABORT_SLIM_SUITE"))
    }

    pub fn stops(&self) -> bool {
        matches!(self, Outcome::Exception { marker, .. } if marker.starts_with("ABORT_"))
    }

    fn text(&self) -> &str {
        match self {
            Outcome::NotRun => "",
            Outcome::Text(text) | Outcome::List(text) => text,
            Outcome::Exception { message, .. } => message,
        }
    }

    /// One line, which shows the place where it first departs from `other`.
    pub fn shown_beside(&self, other: &Outcome) -> String {
        let pairs = self.text().chars().zip(other.text().chars());
        let text = excerpt(self.text(), pairs.take_while(|(a, b)| a == b).count());
        match self {
            Outcome::NotRun => "not run".into(),
            Outcome::Text(_) => format!("{text:?}"),
            Outcome::List(_) => text,
            Outcome::Exception { marker, .. } => {
                format!("exception {}{text:?}", marker.escape_debug())
            }
        }
    }
}

/// An instruction, with its outcome then and now.
pub struct Comparison<'f> {
    instruction: &'f Item<'f>,
    pub recorded: Outcome,
    pub replayed: Outcome,
}

impl Comparison<'_> {
    /// The directories are those of the recording and of the replay.
    pub fn differs(&self, [then, now]: [&Path; 2]) -> bool {
        self.recorded != self.replayed && self.recorded.essence(then) != self.replayed.essence(now)
    }

    /// The instruction without its id.
    pub fn instruction(&self) -> String {
        let words: Vec<_> = match self.instruction {
            Item::List(words) => words.iter().skip(1).map(word).collect(),
            text => vec![word(text)],
        };
        excerpt(&words.join(" "), 0)
    }
}

/// Pairs results by their instructions' ids, as FitNesse does.
pub fn compare<'f>(request: &'f [Item<'f>], recorded: &str, replayed: &str) -> Vec<Comparison<'f>> {
    let [mut recorded, mut replayed] = [recorded, replayed].map(outcomes_by_id);
    let comparisons = request.iter().map(|instruction| {
        let next = |outcomes: &mut HashMap<String, Vec<Outcome>>| {
            let id = Some(id_of(instruction)).filter(|id| outcomes.contains_key(*id));
            outcomes.get_mut(id.unwrap_or_default()).and_then(Vec::pop).unwrap_or(Outcome::NotRun)
        };
        Comparison { instruction, recorded: next(&mut recorded), replayed: next(&mut replayed) }
    });
    comparisons.collect()
}

/// Results that share an id are listed last first. A reply too deep to decode is one result, with no id.
fn outcomes_by_id(reply: &str) -> HashMap<String, Vec<Outcome>> {
    let mut outcomes: HashMap<String, Vec<Outcome>> = HashMap::default();
    let Ok(pairs) = decode(reply) else {
        outcomes.insert(String::new(), vec![Outcome::Text(reply.to_owned())]);
        return outcomes;
    };
    for pair in pairs.iter().rev() {
        if let Item::List(parts) = pair
            && let [_, result] = &**parts
        {
            outcomes.entry(id_of(pair).to_owned()).or_default().push(Outcome::new(result));
        }
    }
    outcomes
}

fn word(item: &Item) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_.$-".contains(letter);
    match item {
        Item::Text(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_string(),
        _ => quoted_list(item),
    }
}

fn quoted_list(item: &Item) -> String {
    match item {
        Item::Text(text) => format!("{text:?}"),
        Item::List(items) => {
            format!("[{}]", items.iter().map(quoted_list).collect::<Vec<_>>().join(", "))
        }
    }
}

fn excerpt(text: &str, focus: usize) -> String {
    let length = text.chars().count();
    let start = if length > SHOWN_CHARS { focus.saturating_sub(LEADING_CHARS) } else { 0 };
    let part: String = text.chars().skip(start).take(SHOWN_CHARS).collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{part}{}", ellipsis(start > 0), ellipsis(start + SHOWN_CHARS < length))
}
