//! Tells the differences between two replies that matter from those that any two runs have.

use std::path::Path;
use std::sync::LazyLock;

use bridge_protocol::Stop;
use foldhash::HashMap;
use regex::Regex;

use crate::server::languages::{ADAPTERS, Adapter};
use crate::server::worker::LAST_STDERR;
use crate::slim::{Exception, Item, Tag, decode, id_of};

/// How much of a long text is shown, and how much of that comes before the first difference.
const SHOWN_CHARS: usize = 400;
const LEADING_CHARS: usize = 100;

static ADDRESSES: LazyLock<Vec<Regex>> = LazyLock::new(|| patterns(|it| it.address));
static PLACES: LazyLock<Vec<Regex>> = LazyLock::new(|| patterns(|it| it.place_in_message));

fn patterns(column: fn(&Adapter) -> Option<&'static str>) -> Vec<Regex> {
    let patterns = ADAPTERS.into_iter().filter_map(column);
    patterns.map(|pattern| Regex::new(pattern).expect("the pattern is valid")).collect()
}

fn replace_all(patterns: &[Regex], text: &str, replacement: &str) -> String {
    patterns.iter().fold(text.into(), |text, it| it.replace_all(&text, replacement).into_owned())
}

/// What one instruction came to.
#[derive(PartialEq)]
pub enum Outcome {
    /// Something earlier in its table stopped the test.
    NotRun,
    Text(String),
    List(String),
    Exception(Exception),
}

impl Outcome {
    fn new(result: &Item) -> Self {
        match result {
            Item::List(_) => Outcome::List(quoted_list(result)),
            Item::Text(text) => Exception::from_result(text)
                .map_or_else(|| Outcome::Text(text.to_string()), Outcome::Exception),
        }
    }

    /// Without what changes by itself. Paths in messages count from the working directory.
    fn essence(&self, directory: &Path) -> Outcome {
        let masked = |text: &str| replace_all(&ADDRESSES, text, "${1}0x${2}");
        match self {
            Outcome::NotRun => Outcome::NotRun,
            Outcome::Text(text) => Outcome::Text(masked(text)),
            Outcome::List(text) => Outcome::List(masked(text)),
            Outcome::Exception(exception) => {
                // A class's other methods may change, and a replay does not capture stderr.
                let end = if exception.has_tag(Tag::NoMethod) { " in class " } else { LAST_STDERR };
                let summary = exception.summary();
                let message = replace_all(&PLACES, summary.split(end).next().unwrap_or(""), "");
                let message = masked(&message).replace(&*directory.join("").to_string_lossy(), "");
                Outcome::Exception(Exception::new(message).stopping(exception.stop()))
            }
        }
    }

    fn exception(&self) -> Option<&Exception> {
        if let Outcome::Exception(exception) = self { Some(exception) } else { None }
    }

    pub fn stops_suite(&self) -> bool {
        self.exception().and_then(Exception::stop) == Some(Stop::StopSuite)
    }

    pub fn stops(&self) -> bool {
        self.exception().is_some_and(Exception::aborts)
    }

    fn text(&self) -> String {
        match self {
            Outcome::NotRun => String::new(),
            Outcome::Text(text) | Outcome::List(text) => text.clone(),
            Outcome::Exception(exception) => exception.summary(),
        }
    }

    /// One line, which shows the place where it first departs from `other`.
    pub fn shown_beside(&self, other: &Outcome) -> String {
        let (own, other) = (self.text(), other.text());
        let text =
            excerpt(&own, own.chars().zip(other.chars()).take_while(|(a, b)| a == b).count());
        match self {
            Outcome::NotRun => "not run".into(),
            Outcome::Text(_) => format!("{text:?}"),
            Outcome::List(_) => text,
            Outcome::Exception(exception) => {
                format!("exception {}{text:?}", exception.stop_marker())
            }
        }
    }
}

pub fn has_a_timeout(reply: &str) -> bool {
    let outcomes = outcomes_by_id(reply);
    outcomes.values().flatten().filter_map(Outcome::exception).any(|it| it.has_tag(Tag::TimedOut))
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
