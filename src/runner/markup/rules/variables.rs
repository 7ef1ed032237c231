//! Defining and using variables, and `!path`.

use std::mem::replace;

use crate::runner::markup::html::{Fact, Html, Note, SHIELD};
use crate::runner::markup::parser::{Input, Miss, Parser, Scope, Tried, require};
use crate::runner::markup::text::is_word;
use crate::runner::markup::tokens::Kind::*;
use crate::runner::markup::tokens::{Kinds, Token};
use crate::runner::pages::{Problem, Value};

/// How the names of Java's own properties begin.
const JAVA_PROPERTIES: [&str; 9] = [
    "java.",
    "sun.",
    "os.name",
    "os.arch",
    "os.version",
    "user.name",
    "user.language",
    "user.country",
    "file.encoding",
];

pub fn define(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    parser.expect(scope, Blank)?;
    let name = parser.take_raw(scope, Blank).map(|range| parser.text(range))?;
    require(is_word(name, "_."))?;
    let next = parser.take(scope)?;
    let mut up_to = |closer| {
        let range = parser.take_raw(scope, closer)?;
        Tried::Ok(Value { text: parser.text(range.clone()).into(), span: parser.written_at(range) })
    };
    let value = match next.kind {
        OpenBrace => up_to(CloseBrace)?,
        OpenBracket => up_to(CloseBracket)?,
        OpenParenthesis => up_to(CloseParenthesis)?,
        End => Value::from(""),
        Text => {
            let other = parser.text(next.range());
            require(is_word(other, "_."))?;
            parser.context.variable(other).ok_or(Miss::NotThis)?
        }
        _ => return Err(Miss::NotThis),
    };
    parser.spend(value.text.len())?;
    html.push_all(["<span class=\"meta\">variable defined: ", name, "="]);
    html.push_text(&value.text);
    html.push("</span>\n");
    parser.context.define(name.into(), value);
    Ok(())
}

pub fn variable(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let name = parser.take_raw(scope, CloseBrace).map(|range| parser.text(range))?;
    require(!name.is_empty() && is_word(name, "_."))?;
    let span = parser.span_from(token);
    let Some(value) = parser.context.variable(name) else {
        if JAVA_PROPERTIES.iter().any(|start| name.starts_with(start)) {
            html.note(Note::Inexact(Problem::needs_java(
                format_args!("Java's property {name}"),
                span,
            )));
        } else {
            html.fact(Fact::Doubt(Problem::new(undefined(name), span)));
        }
        let shown = format!("undefined variable: {name}");
        parser.spell(&shown);
        html.push_all(["<span class=\"meta\">", &shown, "</span>"]);
        return Ok(());
    };
    let input = match &value.span {
        Some(written) if written.text() == &*value.text => Input::written(written),
        _ => Input::made(&value.text, span.clone()),
    };
    let mut in_value = Scope::of(scope.sought.kinds);
    in_value.sought.separator = scope.sought.separator;
    let inside = parser.expand(format!("the variable {name}"), &span, |parser| {
        let mut parser = parser.of(input);
        parser.mode.is_in_variable = true;
        parser.read(in_value)
    })?;
    html.append(inside.html.brought_by(Some(span)));
    Ok(())
}

pub fn path(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    parser.expect(scope, Blank)?;
    let kinds =
        Kinds::of(&[Formula, Literal, Variable, Newline]).with(scope.ends).with(scope.closers);
    let was_exact = replace(&mut parser.mode.is_exact, true);
    let inside = parser.read(scope.inner().seeking(kinds).ended_by(&[Newline]));
    parser.mode.is_exact = was_exact;
    let inside = inside?.html;
    html.fact(Fact::ClassPath(inside.text.replace(SHIELD, "")));
    html.wrap("<span class=\"meta\">classpath: ", inside, "</span>");
    Ok(())
}

fn undefined(name: &str) -> String {
    format!("the variable {name} is not defined: add `!define {name} {{…}}` above, or give -D")
}

/// What to say of a cell that shows FitNesse's words for an undefined variable.
pub fn undefined_variable_in(html: &str) -> Option<String> {
    let rest = html.split_once("<span class=\"meta\">undefined variable: ")?.1;
    Some(undefined(rest.split_once('<')?.0))
}
