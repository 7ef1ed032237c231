//! What each token means.

mod contents;
mod dates;
mod formula;
mod include;
mod links;
mod number_format;
mod prose;
mod row_colours;
mod slips;
mod tables;
mod variables;

use super::html::Html;
use super::parser::{Parser, Scope, Tried};
use super::tokens::{Kind, Token};
pub use variables::undefined_variable_in;

pub fn rule(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let text = parser.text(token.range());
    let rule = match token.kind {
        Kind::Table => tables::table,
        Kind::PlainTable => tables::plain_table,
        Kind::Hash => tables::hash,
        Kind::Nesting => tables::nesting,
        Kind::Literal => prose::literal,
        Kind::Comment => prose::comment,
        Kind::Bold | Kind::Italic | Kind::Strike => prose::emphasis,
        Kind::Heading | Kind::Centred | Kind::Meta | Kind::Note => prose::line,
        Kind::Bullet | Kind::Number => prose::list,
        Kind::Section => prose::section,
        Kind::Style => prose::style,
        Kind::Code => prose::code,
        Kind::Rule => prose::horizontal_rule,
        Kind::Define => variables::define,
        Kind::Variable => variables::variable,
        Kind::Path => variables::path,
        Kind::Formula => formula::formula,
        Kind::Today => dates::today,
        Kind::LastModified => dates::last_modified,
        Kind::Include => include::include,
        Kind::WikiWord => links::wiki_word,
        Kind::Link => links::link,
        Kind::Alias => links::alias,
        Kind::Image => links::image,
        Kind::See => links::see,
        Kind::Anchor | Kind::AnchorLink => links::anchor,
        Kind::Contents => contents::contents,
        Kind::Headings => contents::headings,
        Kind::Help => contents::help,
        kind => {
            match kind {
                Kind::Text => html.push_text(text),
                Kind::Email => html.push_all(["<a href=\"mailto:", text, "\">", text, "</a>"]),
                Kind::Newline => html.push("<br/>"),
                Kind::Blank => {
                    slips::indented_row(parser, scope, token, html);
                    html.push(text);
                }
                _ => html.push(text),
            }
            return Ok(());
        }
    };
    rule(parser, scope, token, html)
}
