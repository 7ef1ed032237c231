//! The front end's share of Test::FitNesse::Slim's conventions. The Perl adapter's layer has the rest.

use std::cmp::Reverse;

use bridge_protocol::{ClassName, Raised, Value};
use html5gum::{Token, Tokenizer};

use crate::server::session::lookup::{Conventions, fixture_exception, spelling, under_imports};
use crate::server::value::{outer_tables, parse_hash_table};
use crate::slim::{Exception, Form, Tag};

/// The tag from which the worker builds an `HTML::Element`.
const MARKUP: u64 = 0;

pub struct PerlSlim;

impl Conventions for PerlSlim {
    /// Longest first, and the newest of equals.
    fn import_order<'i>(&self, imports: &'i [String]) -> Vec<&'i str> {
        // FitNesse adds a link to an import that looks like the name of a page.
        let unlinked = |import: &'i String| import.split("<a title=").next().unwrap_or_default();
        let mut ordered: Vec<_> = imports.iter().rev().map(unlinked).collect();
        let length =
            |import: &str| import.replace('.', "::").replace(char::is_whitespace, "").len();
        ordered.sort_by_cached_key(|import| Reverse(length(import)));
        ordered
    }

    fn class_names(&self, imports: &[String], name: &str) -> Vec<ClassName> {
        under_imports(&self.import_order(imports), name)
    }

    /// The last spelling is that of the older Test::Slim, where every capital starts a word.
    fn method_names(&self, name: &str) -> Vec<String> {
        let current = spelling::snake_case(name, |previous, letter, following| {
            let starts_word =
                following.len() > 1 && following[..2].iter().all(|next| next.is_lowercase());
            letter.is_uppercase()
                && (previous.is_lowercase()
                    || previous.is_ascii_digit()
                    || (previous.is_uppercase() && starts_word))
        });
        vec![
            name.to_owned(),
            current,
            spelling::snake_case(name, |_, letter, _| letter.is_uppercase()),
        ]
    }

    /// A table of keys and values becomes a map, even amid other text.
    fn read_argument(&self, text: &str) -> Option<Value> {
        let [table] = &outer_tables(text)[..] else { return None };
        // Escaped once more, the cells come back as HTML, where markup and text still differ.
        let cells = parse_hash_table(&text[table.clone()].replace('&', "&amp;"))?;
        let entries = cells.iter().map(|(key, value)| match (node(key)?, node(value)?) {
            (Value::Wrapped(..), Value::Wrapped(..)) => None,
            entry => Some(entry),
        });
        entries.collect::<Option<_>>().map(Value::Map)
    }

    /// The worker gives a type only to a message that goes unwrapped.
    fn exception(&self, mut raised: Raised) -> Exception {
        // This is how an `AUTOLOAD` declines one of FitNesse's optional calls.
        if raised.message.starts_with("message:")
            && let Some((Tag::NoMethod, detail)) =
                Exception::chosen_message(&raised.message).and_then(Tag::split_off)
        {
            return Exception::standard(Tag::NoMethod, detail);
        }
        let form = if raised.type_name.take().is_some() { Form::Unwrapped } else { Form::Message };
        fixture_exception(raised).in_form(form)
    }
}

/// What a cell holds, if that is text alone or one element other than a table.
fn node(html: &str) -> Option<Value> {
    let html = html.trim();
    if !html.contains(['<', '&']) {
        return (!html.is_empty()).then(|| html.into());
    }
    let (mut text, mut has_markup) = (String::new(), false);
    for token in Tokenizer::new(html).flatten() {
        match token {
            Token::String(part) => text.push_str(&String::from_utf8_lossy(&part)),
            Token::StartTag(tag) if *tag.name == b"table" => return None,
            Token::StartTag(_) => has_markup = true,
            _ => {}
        }
    }
    if !has_markup {
        return Some(text.trim().into());
    }
    (html.starts_with('<') && html.ends_with('>'))
        .then(|| Value::Wrapped(MARKUP, Box::new(html.into())))
}
