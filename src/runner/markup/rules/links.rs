//! Wiki words, links, images and anchors. In a cell, their HTML is what a fixture gets.

use std::collections::BTreeMap;

use crate::runner::markup::html::{Fact, Html};
use crate::runner::markup::parser::{Input, Inside, Miss, Parser, Rank, Scope, Tried, require};
use crate::runner::markup::text::{escape, is_word, unescape, with_spaces};
use crate::runner::markup::tokens::Kind::*;
use crate::runner::markup::tokens::{Kinds, Token};
use crate::runner::pages::{Problem, is_page_path};

const IN_TARGET: Kinds = Kinds::of(&[CloseBracket, Blank, Formula, Literal, Variable]);

pub fn wiki_word(parser: &mut Parser, _: &Scope, token: Token, html: &mut Html) -> Tried {
    let word = parser.text(token.range());
    // Prose is spared the search, and can then be shared by pages anywhere in the wiki.
    if !parser.must_be_exact() {
        html.push(&escape(word));
        return Ok(());
    }
    let label =
        if parser.context.is_true("REGRACE_LINK") { with_spaces(word) } else { word.into() };
    link_to_page(parser, word, &escape(&label), word, "", html);
    Ok(())
}

/// `unlinked` is shown if there is no such page. Gives the page's full name if there is.
pub fn link_to_page(
    parser: &mut Parser,
    path: &str,
    label: &str,
    unlinked: &str,
    suffix: &str,
    html: &mut Html,
) -> Option<String> {
    let from = parser.context.start_of(path);
    let name =
        from.full_name_of(path).filter(|name| !name.is_empty()).unwrap_or_else(|| "root".into());
    if from.find(path).is_some() {
        html.push_all(["<a href=\"", &name, suffix, "\">", label, "</a>"]);
        return Some(name);
    }
    match unlinked {
        "FitNesse" => html.push("<span class=\"fitnesse\">FitNesse</span>"),
        _ => html.push_all([
            unlinked,
            "<a title=\"create page\" href=\"",
            &name,
            "?edit&amp;nonExistent=true\">[?]</a>",
        ]),
    }
    None
}

pub fn link(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    let (address, shown) = read_address(parser, scope, token, html)?;
    if [".jpg", ".gif", ".png", ".svg"]
        .iter()
        .any(|ending| address.to_lowercase().ends_with(ending))
    {
        html.push_all(["<img src=\"", &address, "\"/>"]);
    } else {
        html.push_all(["<a href=\"", &address, "\">", &shown, "</a>"]);
    }
    Ok(())
}

/// Where it leads, and how it was written.
fn read_address(
    parser: &mut Parser,
    scope: &Scope,
    scheme: Token,
    html: &mut Html,
) -> Tried<(String, String)> {
    let kinds =
        Kinds::of(&[Literal, Variable, Newline, Blank]).with(scope.ends).with(scope.closers);
    let inside =
        parser.read(scope.inner().seeking(kinds).ended_by(&[Newline, Blank]).ranked(Rank::Link))?;
    let rest = html.absorb(inside.html);
    let written = [parser.text(scheme.range()), &rest].concat();
    Ok((if rest.starts_with("files/") { rest } else { written.clone() }, written))
}

pub fn alias(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    read_alias(parser, scope, token, html).map(drop)
}

/// Gives the start of the target, as it was written.
fn read_alias<'p>(
    parser: &mut Parser<'p>,
    scope: &Scope,
    token: Token,
    html: &mut Html,
) -> Tried<&'p str> {
    let in_brackets = scope.inner().closed_by(&[CloseBracket]).not_empty();
    let label = parser.read(in_brackets)?;
    parser.expect(scope, OpenBracket)?;
    let target = parser.read(in_brackets.seeking(IN_TARGET))?;
    parser.expect(scope, CloseBracket)?;
    let written = target.first.map_or("", |(first, _)| parser.text(first.range()));
    if label.first.is_some_and(|(first, _)| first.kind == WikiWord) {
        html.append(label.html);
        return Ok(written);
    }
    let (label, target) = (html.absorb(label.html), html.absorb(target.html));
    // FitNesse reads the target again, as text of the running page.
    let included = parser.context.included.take();
    let result = write_alias(parser, token, &label, &unescape(&target), html);
    parser.context.included = included;
    result.map(|()| written)
}

fn write_alias(
    parser: &mut Parser,
    token: Token,
    label: &str,
    target: &str,
    html: &mut Html,
) -> Tried {
    let span = parser.span_from(token);
    let in_target = Scope::of(Kinds::WIKI).closed_by(&[Comment]).not_empty();
    let Inside { html: inside, first, count } =
        parser.of(Input::made(target, span.clone())).read(in_target)?;
    let Some((first, first_end)) = first else {
        html.fact(Fact::Abort(Problem::new("this link has no target", span)));
        return Ok(());
    };
    let (start, inside) = (&target[first.range()], html.absorb(inside));
    if first.kind == WikiWord || count == 1 && first.kind == Text && is_page_path(start) {
        match parser.must_be_exact() {
            true => drop(link_to_page(parser, start, label, label, &inside[first_end..], html)),
            false => html.push(label),
        }
        return Ok(());
    }
    let address = match first.kind {
        Link if target.starts_with("http://files/") => &target["http://".len()..],
        Link => target,
        _ => &inside,
    };
    html.push_all(["<a href=\"", address, "\">", label, "</a>"]);
    Ok(())
}

pub fn see(parser: &mut Parser, scope: &Scope, _: Token, html: &mut Html) -> Tried {
    let (next, mut link) = (parser.take(scope)?, Html::default());
    let path = match next.kind {
        WikiWord => {
            wiki_word(parser, scope, next, &mut link).map(|()| parser.text(next.range()))?
        }
        Alias => read_alias(parser, scope, next, &mut link)?,
        _ => return Err(Miss::NotThis),
    };
    html.fact(Fact::Reference(path.into()));
    html.wrap("<b>See: ", link, "</b>");
    Ok(())
}

pub fn image(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    parser.expect(scope, Blank)?;
    let mut options = BTreeMap::new();
    let mut next = parser.take(scope)?;
    while next.kind == Text && parser.text(next.range()).starts_with('-') {
        parser.expect(scope, Blank)?;
        let value = parser.expect(scope, Text)?;
        options.insert(parser.text(next.range()), parser.text(value.range()));
        parser.expect(scope, Blank)?;
        next = parser.take(scope)?;
    }
    let mut address = Html::default();
    match next.kind {
        Link => address.text = read_address(parser, scope, next, html)?.0,
        Text | WikiWord => {
            address.push_text(parser.text(next.range()));
            take_data(parser, scope, next, &mut address)?;
        }
        _ => return Err(Miss::NotThis),
    }
    html.wrap("<img src=\"", address, "\"");
    match parser.text(token.range()) {
        "!img-l" => html.push(" class=\"left\""),
        "!img-r" => html.push(" class=\"right\""),
        _ => {}
    }
    if let Some(width) = options.get("-w") {
        html.push_all([" width=\"", width, "\""]);
    }
    let border = options.get("-b").map(|width| format!("border:{width}px solid black;"));
    let style: String =
        border.into_iter().chain(options.get("-m").map(|it| format!("margin:{it}px;"))).collect();
    if !style.is_empty() {
        html.push_all([" style=\"", &style, "\""]);
    }
    html.push("/>");
    Ok(())
}

/// Takes the rest of `data:image/png;base64,…`, if that is what `first` begins.
fn take_data(parser: &mut Parser, scope: &Scope, first: Token, address: &mut Html) -> Tried {
    let is_data = |token: Token| matches!(token.kind, Text | WikiWord | Days);
    let [colon, format, comma, data] = parser.peek(scope);
    if parser.text(first.range()) == "data"
        && [colon.kind, format.kind, comma.kind] == [Colon, Text, Comma]
        && parser.text(format.range()).ends_with(";base64")
        && is_data(data)
    {
        address.push_text(parser.text(colon.start..data.range().end));
        // At the start of a hash's value, this takes other tokens than were seen, and loses them.
        parser.take_if(scope, [Colon, Text, Comma, data.kind])?;
        while is_data(parser.peek::<1>(scope)[0]) {
            let more = parser.take(scope)?;
            address.push_text(parser.text(more.range()));
        }
    }
    Ok(())
}

pub fn anchor(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    if token.kind == Anchor {
        parser.expect(scope, Blank)?;
    }
    let name = parser.expect(scope, Text).map(|name| parser.text(name.range()))?;
    require(is_word(name, "_"))?;
    match token.kind {
        Anchor => html.push_all(["<a id=\"", name, "\"></a>"]),
        _ => html.push_all(["<a href=\"#", name, "\">.#", name, "</a>\n"]),
    }
    Ok(())
}
