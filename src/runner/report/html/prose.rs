//! A page's own HTML, less all that could run, fetch or mislead.

use std::collections::{HashMap, HashSet};

use ammonia::Builder;
use regex::Regex;

use super::images::Images;
use crate::runner::markup::unescape;
use crate::runner::report::text::{Secrets, markup};

const TAGS: &str = "a b blockquote br center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins li \
    ol p pre s small span strike strong sub sup table tbody td th thead tr tt u ul";

/// Stands, with a number, where a table goes. It is a character that means nothing.
pub const SLOT: char = '\u{fdd0}';

pub enum Piece {
    Html(String),
    Slot(usize),
    /// A collapsible section begins, and its title follows.
    Section {
        is_closed: bool,
    },
    SectionEnd,
}

pub struct Prose<'r> {
    pub secrets: &'r Secrets,
    pub images: Images,
    sanitizer: Builder<'static>,
    token: Regex,
}

impl<'r> Prose<'r> {
    pub fn new(secrets: &'r Secrets, images: Images) -> Self {
        let set = |words: &'static str| HashSet::from_iter(words.split_whitespace());
        let by_tag = |pairs: &[(&'static str, &'static str)]| {
            HashMap::from_iter(pairs.iter().map(|(tag, words)| (*tag, set(words))))
        };
        let mut sanitizer = Builder::default();
        sanitizer.tags(set(TAGS)).generic_attributes(set("")).link_rel(None);
        sanitizer.tag_attributes(by_tag(&[("a", "href"), ("img", "src"), ("td", "colspan")]));
        let classes =
            [("div", "collapsible closed invisible"), ("p", "title note"), ("span", "meta strike")];
        sanitizer.allowed_classes(by_tag(&classes));
        let token = format!(r#"<(?:[^>"]|"[^"]*")*>|{SLOT}[0-9]+;|[^<{SLOT}]+"#);
        Prose { secrets, images, sanitizer, token: Regex::new(&token).expect("a valid pattern") }
    }

    /// For a cell, in which sections do not fold.
    pub fn inline(&mut self, html: &str) -> String {
        let html = self.pieces(html).into_iter().map(|piece| match piece {
            Piece::Html(html) => html,
            Piece::Slot(_) => String::new(),
            Piece::Section { .. } => "<details open>".into(),
            Piece::SectionEnd => "</details>".into(),
        });
        html.collect()
    }

    /// The sanitizer's output is balanced and regular, so a pattern can take it apart.
    pub fn pieces(&mut self, html: &str) -> Vec<Piece> {
        let clean = self.sanitizer.clean(html).to_string();
        let mut tokens = self.token.find_iter(&clean).map(|token| token.as_str()).peekable();
        let (mut pieces, mut divs_are_sections, mut is_in_title) = (Vec::new(), Vec::new(), false);
        while let Some(token) = tokens.next() {
            let html = match token {
                _ if token.starts_with("<div") => {
                    let is_section = token.contains("collapsible");
                    divs_are_sections.push(is_section);
                    if is_section {
                        pieces.push(Piece::Section {
                            is_closed: token.contains("closed") || token.contains("invisible"),
                        });
                        // The buttons that need a script.
                        if tokens.next_if_eq(&"<ul>").is_some() {
                            tokens.find(|token| *token == "</ul>");
                        }
                        continue;
                    }
                    "<div>".into()
                }
                "</div>" if divs_are_sections.pop() == Some(true) => {
                    pieces.push(Piece::SectionEnd);
                    continue;
                }
                r#"<p class="title">"# => {
                    is_in_title = true;
                    "<summary>".into()
                }
                "</p>" if std::mem::take(&mut is_in_title) => "</summary>".into(),
                _ if token.starts_with("<img") => self.images.named_in(&self.secrets.mask(token)),
                _ if token.starts_with(r#"<a href="http"#)
                    && self.secrets.find(token).is_empty() =>
                {
                    token.into()
                }
                _ if token.starts_with("<a ") => "<a>".into(),
                _ if token.starts_with('<') => self
                    .secrets
                    .find(token)
                    .first()
                    .and(token.split_once(' '))
                    .map_or(token.into(), |(name, _)| format!("{name}>")),
                _ => match token
                    .strip_prefix(SLOT)
                    .and_then(|it| it.trim_end_matches(';').parse().ok())
                {
                    Some(number) => {
                        pieces.push(Piece::Slot(number));
                        continue;
                    }
                    None => {
                        markup(&self.secrets.mask(&unescape(&token.replace("&nbsp;", "\u{a0}"))))
                    }
                },
            };
            pieces.push(Piece::Html(html));
        }
        pieces
    }
}
