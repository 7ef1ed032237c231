//! Undoes the links that FitNesse makes, unasked, of wiki words, addresses and URLs in a table.

use std::borrow::Cow;
use std::sync::LazyLock;

use bridge_protocol::Value;
use regex::{Captures, Regex};

use super::lookup::spelling::join_words;
use super::plan::as_item;
use crate::slim::{Instruction, Item};

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r#"<a title="create page" href="[^"]*\?edit&(?:amp;)?nonExistent=true">\[\?\]</a>"#,
        r#"<a href="(?<target>[^<> ]+)">(?<label>[<>]?[^<> ]+)</a>"#,
        r#"<img src="(?<image>(?:https?://|files/)[^" ]+)"/>"#,
        r#"<span class="fitnesse">(?<word>FitNesse)</span>"#,
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
});

/// What is left of the link to a missing page in a name whose words FitNesse has joined.
const JOINED_LINK: (&str, &str) = ("ATitleCreatePageHref", "EditNonExistentTrueA");

/// A longer name is none that a person typed, and mending it would not take linear time.
const MAX_JOINED_NAME_BYTES: usize = 2048;

/// A frame, with new text for those of its instructions that are not as they were typed.
pub struct Mended<'f> {
    sent: &'f [Item<'f>],
    changes: Vec<(usize, Value)>,
}

impl<'f> Mended<'f> {
    pub fn new(sent: &'f [Item<'f>], undoes_links: bool) -> Self {
        let candidates = sent.iter().enumerate().take_while(|_| undoes_links);
        let changes = candidates.filter_map(|(at, item)| Some((at, instruction(item)?))).collect();
        Mended { sent, changes }
    }

    pub fn instructions(&self) -> Cow<'_, [Item<'_>]> {
        let mut instructions = Cow::Borrowed(self.sent);
        for (position, typed) in &self.changes {
            instructions.to_mut()[*position] = as_item(typed).expect("it holds text and lists");
        }
        instructions
    }
}

fn instruction(item: &Item) -> Option<Value> {
    let Item::List(words) = item else { return None };
    // A name is the fourth word, or the fifth after a symbol. An import's path is the third.
    let mut names = words.iter().skip(3).take(2).filter_map(Item::as_text);
    let texts = words.get(if words.len() > 3 { 3 } else { 2 }..)?;
    if !texts.iter().any(holds_link) && !names.any(has_joined_link) {
        return None;
    }
    let name = match Instruction::parse(item).ok()? {
        Instruction::Assign { .. } => return None,
        Instruction::Import(_) => None,
        Instruction::Make { class, arguments, .. } => Some((class_name(class), arguments)),
        Instruction::Call { method, arguments, .. } => Some((method_name(method), arguments)),
    };
    let mut typed: Vec<_> = words.iter().map(cell).collect();
    if let Some((name, arguments)) = name {
        typed[words.len() - arguments.len() - 1] = name.into();
    }
    Some(Value::Array(typed))
}

fn holds_link(item: &Item) -> bool {
    match item {
        Item::Text(text) => text.len() > 16 && has_link(text),
        Item::List(items) => items.iter().any(holds_link),
    }
}

fn has_joined_link(name: &str) -> bool {
    (13..=MAX_JOINED_NAME_BYTES).contains(&name.len()) && name.contains("Href")
}

fn has_link(text: &str) -> bool {
    let starts = ["<a ", "<img src=", "<span class=\"fitnesse"].map(str::as_bytes);
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'<', bytes)
        .any(|position| starts.iter().any(|start| bytes[position..].starts_with(start)))
}

fn cell(item: &Item) -> Value {
    match item {
        Item::Text(html) => text(html).into_owned().into(),
        Item::List(items) => Value::Array(items.iter().map(cell).collect()),
    }
}

pub fn text(html: &str) -> Cow<'_, str> {
    if !has_link(html) {
        return html.into();
    }
    LINK.replace_all(html, |link: &Captures| {
        let part = |name| link.name(name).map(|part| part.as_str());
        let typed = match (part("target").zip(part("label")), part("image")) {
            (Some((target, label)), _) if is_automatic(target, label) => label.to_owned(),
            (Some(_), _) => return link[0].to_owned(),
            (_, Some(file)) if file.starts_with("files/") => format!("http://{file}"),
            (_, image) => image.or(part("word")).unwrap_or_default().to_owned(),
        };
        typed.replace("&amp;", "&")
    })
}

/// Gives a result that only repeats an argument its links to pages back. FitNesse's own suite
/// expects that, and an expected cell with the same text has those links too.
pub fn restore_page_links(result: &mut String, sent: &Item) {
    let Item::List(words) = sent else { return };
    let links_to_a_page = |word: &&str| {
        let mut targets = LINK.captures_iter(word).filter_map(|link| link.name("target"));
        targets.any(|target| !target.as_str().contains([':', '/']))
    };
    let mut repeated = words.iter().filter_map(Item::as_text).filter(|word| text(word) == *result);
    if let Some(word) = repeated.find(links_to_a_page) {
        *result = word.to_owned();
    }
}

/// Whether the label alone, typed in a cell, would have made this link.
fn is_automatic(target: &str, label: &str) -> bool {
    if let Some(rest) = label.strip_prefix("http://").or(label.strip_prefix("https://")) {
        return target == label || (target == rest && rest.starts_with("files/"));
    }
    if let Some(address) = target.strip_prefix("mailto:") {
        return address == label;
    }
    let page = label.trim_start_matches(['.', '<', '>', '^']);
    let page = page.strip_prefix("&gt;").or(page.strip_prefix("&lt;")).unwrap_or(page);
    let parents = target.strip_suffix(page);
    page.split('.').all(is_wiki_word)
        && parents.is_some_and(|it| it.is_empty() || (it.ends_with('.') && !it.contains('/')))
}

fn is_wiki_word(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_uppercase())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && word.bytes().filter(u8::is_ascii_uppercase).count() > 1
}

/// FitNesse joins a name's words, its links' markup among them, unless there is a dot in it.
fn class_name(sent: &str) -> String {
    match text(sent) {
        Cow::Owned(typed) if !typed.contains(['.', '$']) => join_words(&typed, true),
        typed => without_joined_links(&typed),
    }
}

fn method_name(sent: &str) -> String {
    match text(sent) {
        Cow::Owned(typed) if !typed.contains('.') => join_words(&typed, false),
        typed => without_joined_links(&typed),
    }
}

fn without_joined_links(name: &str) -> String {
    let mut name = name.to_owned();
    if name.len() > MAX_JOINED_NAME_BYTES {
        return name;
    }
    while let Some((before, rest)) = name.split_once(JOINED_LINK.0)
        && let Some((_, after)) = rest.split_once(JOINED_LINK.1)
    {
        name = [before, after].concat();
    }
    // A link to a page that exists leaves "AHref", the page's name twice, and "A".
    while let Some((before, rest)) = name.split_once("AHref").or(name.split_once("aHref"))
        && let Some(length) = (2..rest.len() / 2 + 1).find(|&length| {
            let (page, after) = rest.as_bytes().split_at(length);
            after.strip_prefix(page).is_some_and(|after| after.starts_with(b"A"))
        })
    {
        name = [before, &rest[..length], &rest[2 * length + 1..]].concat();
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_links_that_fitnesse_makes_by_itself_are_undone() {
        for (sent, typed) in [
            (r#"A71A<a title="create page" href="S.A71A?edit&nonExistent=true">[?]</a>"#, "A71A"),
            (r#"see <a href="Suite.OldPage">OldPage</a>."#, "see OldPage."),
            (r#"<a href="Suite.OldPage">>OldPage</a>"#, ">OldPage"),
            (r#"<a href="mailto:a@b.test">a@b.test</a>"#, "a@b.test"),
            (
                r#"<a href="http://b.test/?a&amp;b">http://b.test/?a&amp;b</a>"#,
                "http://b.test/?a&b",
            ),
            (r#"["<a href="http://b.test"]">http://b.test"]</a>"#, r#"["http://b.test"]"#),
            (r#"<img src="files/a.png"/>"#, "http://files/a.png"),
        ] {
            assert_eq!(text(sent), typed);
        }
        for meant in [
            r#"<a href="http://b.test/">home</a>"#,
            r#"<a href="about">about</a>"#,
            r#"<a href="http://b.test/a.OldPage">OldPage</a>"#,
            r#"<a href="mailto:a@b.test">Ann</a>"#,
        ] {
            assert_eq!(text(meant), meant);
        }
    }

    #[test]
    fn a_name_loses_what_is_left_of_its_links() {
        for (sent, typed) in [
            ("setFirstNameATitleCreatePageHrefFirstNameEditNonExistentTrueA", "setFirstName"),
            ("addAHrefOldPageOldPageATo", "addOldPageTo"),
            (r#"set <a href="Suite.OldPage">OldPage</a> size"#, "setOldPageSize"),
            ("getAHrefAttribute", "getAHrefAttribute"),
        ] {
            assert_eq!(method_name(sent), typed);
        }
    }
}
