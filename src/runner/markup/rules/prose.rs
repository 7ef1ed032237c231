//! Literals, comments, styles, lists and sections.

use crate::runner::java::is_space;
use crate::runner::markup::html::{Html, Note, Origin, SHIELD};
use crate::runner::markup::parser::{Miss, Parser, Rank, Scope, Tried, require};
use crate::runner::markup::scan::scan;
use crate::runner::markup::tokens::Kind::{self, *};
use crate::runner::markup::tokens::{Kinds, Token};

#[rustfmt::skip]
const IN_CODE: Kinds = Kinds::of(&[
    CloseCode, CloseBrace, CloseLiteral, Literal, Variable, Today, Days, Blank, OpenParenthesis,
    CloseParenthesis, DateOption, Formula, CloseFormula,
]);

pub fn literal(parser: &mut Parser, _: &Scope, token: Token, html: &mut Html) -> Tried {
    let text = parser.take_verbatim("-!", CloseLiteral)?.ok_or(Miss::NotThis)?;
    parser.spend(text.len())?;
    parser.spell(text);
    let shield = Some(SHIELD).filter(|_| parser.mode.is_in_cell);
    if text.contains('<') {
        let scan = scan(text);
        if scan.is_cut_short || scan.is_unbalanced && shield.is_none() {
            html.note(Note::Unbalanced);
        }
    }
    if shield.is_none() && text.contains('<') {
        html.note(Note::Literal(Origin { span: parser.span_from(token), trail: Vec::new() }));
    }
    html.text.extend(shield);
    html.push(text);
    html.text.extend(shield);
    Ok(())
}

pub fn comment(parser: &mut Parser, _: &Scope, _: Token, _: &mut Html) -> Tried {
    parser.take_verbatim("\n", Newline).map(drop)
}

pub fn emphasis(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let inside = parser.read(scope.inner().closed_by(&[token.kind]).not_empty())?;
    require(inside.count > 0 && parser.last().kind == token.kind)?;
    match token.kind {
        Bold => html.wrap("<b>", inside.html, "</b>"),
        Italic => html.wrap("<i>", inside.html, "</i>"),
        _ => html.wrap("<strike>", inside.html, "</strike>"),
    }
    Ok(())
}

pub fn line(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    parser.expect(scope, Blank)?;
    let id = parser.context.headings;
    parser.context.headings += usize::from(token.kind == Heading);
    let inside = parser.read(scope.inner().ended_by(&[Newline]))?.html;
    if !scope.ends.has(Newline) {
        parser.take_if(scope, [Newline])?;
    }
    let level = parser.text(token.start + 1..token.end);
    match token.kind {
        Heading => html.wrap(
            &format!("<h{level} id=\"{id}\">"),
            inside.trimmed(),
            &format!("</h{level}>\n"),
        ),
        Centred => html.wrap("<center>", inside, "</center>"),
        Meta => html.wrap("<span class=\"meta\">", inside, "</span>"),
        _ => html.wrap("<p class=\"note\">", inside, "</p>\n"),
    }
    Ok(())
}

pub fn list(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let indent = |parser: &Parser, token: Token| {
        parser.text(token.range()).chars().take_while(|it| is_space(*it)).count()
    };
    let mut items: Vec<Html> = Vec::new();
    let mut next = token;
    while matches!(next.kind, Bullet | Number) && indent(parser, next) >= indent(parser, token) {
        if !items.is_empty() {
            parser.take(scope)?;
        }
        match items.last_mut() {
            Some(item) if indent(parser, next) > indent(parser, token) => {
                parser.deeper(|parser| list(parser, scope, next, item))?;
            }
            _ => {
                while parser.take_if(scope, [Blank])?.is_some() {}
                let line =
                    scope.inner().seeking(Kinds::WIKI).closed_by(&[Newline]).ranked(Rank::Line);
                items.push(parser.read(line)?.html);
                require(!parser.is_at_end())?;
            }
        }
        [next] = parser.peek(scope);
    }
    let tag = if token.kind == Bullet { "ul" } else { "ol" };
    html.push_all(["<", tag, ">\n"]);
    items.into_iter().for_each(|item| html.wrap("\t<li>", item, "</li>\n"));
    html.push_all(["</", tag, ">\n"]);
    Ok(())
}

pub fn section(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let title = parser.read(scope.inner().closed_by(&[Newline]).not_empty())?.html;
    require(!parser.is_at_end())?;
    let body = parser.read(scope.inner().seeking(Kinds::WIKI).closed_by(&[CloseSection]))?.html;
    let opener = parser.text(token.range());
    if parser.is_at_end() {
        html.push_text(opener);
        html.append(title);
        html.wrap("<br/>", body, "");
        return Ok(());
    }
    parser.take_if(scope, [Newline])?;
    let class = match opener.trim_end_matches(is_space).chars().last() {
        Some('>') => " closed",
        Some('<') => " invisible",
        _ => "",
    };
    write_section(parser, class, title, body, html);
    Ok(())
}

pub fn write_section(parser: &Parser, class: &str, title: Html, body: Html, html: &mut Html) {
    html.push_all(["<div class=\"collapsible", class, "\">"]);
    if parser.must_be_exact() {
        html.push("<ul><li><a href='#' class='expandall'>Expand</a></li>");
        html.push("<li><a href='#' class='collapseall'>Collapse</a></li></ul>");
    }
    html.wrap("\n\t<p class=\"title\">", title, "</p>\n");
    html.wrap("\t<div>", body, "</div>\n</div>\n");
}

pub fn style(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let closer: Kind = match parser.text(token.end - 1..token.end) {
        "[" => CloseBracket,
        "{" => CloseBrace,
        _ => CloseParenthesis,
    };
    let class = parser.text(token.start + "!style_".len()..token.end - 1);
    parser.spell(class);
    let inside = parser.read(scope.inner().closed_by(&[closer]).not_empty())?;
    require(!parser.is_at_end())?;
    html.push_all(["<span class=\"", class]);
    html.wrap("\">", inside.html, "</span>");
    Ok(())
}

pub fn code(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    let inside = parser.read(scope.inner().seeking(IN_CODE).closed_by(&[CloseCode]))?;
    require(!parser.is_at_end())?;
    html.wrap("<pre>", inside.html, "</pre>");
    Ok(())
}

pub fn horizontal_rule(_: &mut Parser, _: &Scope, token: Token, html: &mut Html) -> Tried {
    match token.range().len() - 3 {
        1 => html.push("<hr/>\n"),
        size => html.push(&format!("<hr size=\"{size}\"/>\n")),
    }
    Ok(())
}
