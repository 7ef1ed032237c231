//! `!include`.

use std::mem::replace;
use std::sync::Arc;

use super::links::link_to_page;
use super::prose::write_section;
use crate::runner::markup::fragments::{Fragment, outside_events};
use crate::runner::markup::html::{Fact, Html, Note};
use crate::runner::markup::parser::{Input, Parser, Scope, Tried, require};
use crate::runner::markup::parts::cut;
use crate::runner::markup::text::escape;
use crate::runner::markup::tokens::Kind::*;
use crate::runner::markup::tokens::{Kinds, Token};
use crate::runner::pages::{Page, Problem, Span, is_page_path};

/// How many pages a missing one's name is compared with.
const MAX_CANDIDATES: usize = 200;

pub fn include(parser: &mut Parser, scope: &Scope, token: Token, html: &mut Html) -> Tried {
    parser.expect(scope, Blank)?;
    let option = read_option(parser, scope)?;
    let path = read_path(parser, scope)?;
    let span = parser.span_from(token);
    let by = parser.written_at(token.start..parser.cursor.offset());
    let mut body = Html::default();
    let found = find(parser, &path);
    match &found {
        Ok(page) if option == "-h" => {
            let help = Input::made(page.properties().get("Help"), span.clone());
            body = parser.of(help).read(Scope::of(Kinds::WIKI))?.html;
        }
        Ok(page) => {
            let is_part_of_page = ["-setup", "-teardown"].contains(&option);
            let what = format!("the page {}", page.full_name());
            body = parser
                .expand(what, &span, |parser| read_page(parser, page, is_part_of_page, by))?;
        }
        Err(cause) => {
            let message = format!("{cause} FitNesse goes on without it: {}", advice(parser, &path));
            body.fact(Fact::Fault(Problem::new(message, span)));
            body.push("<span class=\"error\">");
            body.push_text(cause);
            body.push("</span>");
        }
    }
    parser.take_if(scope, [Newline])?;
    let class = match option {
        "-seamless" | "-h" => {
            html.append(body);
            return Ok(());
        }
        "-teardown" => " closed teardown",
        "-c" => " closed",
        "-setup" if !parser.must_be_exact() => " closed",
        "-setup"
            if parser.context.variable("COLLAPSE_SETUP").is_none_or(|it| &*it.text == "true") =>
        {
            " closed"
        }
        _ => "",
    };
    let title = title(parser, &path, found.is_ok());
    write_section(parser, class, title, body, html);
    Ok(())
}

fn read_option<'p>(parser: &mut Parser<'p>, scope: &Scope) -> Tried<&'p str> {
    let [next] = parser.peek(scope);
    if !(next.kind == Text && parser.text(next.range()).starts_with('-') || next.kind == DateOption)
    {
        return Ok("");
    }
    // The `-t` of `-teardown` is a token by itself.
    if parser.take(scope)?.kind == DateOption {
        parser.take(scope)?;
    }
    let blank = parser.expect(scope, Blank)?;
    Ok(parser.text(next.start..blank.start))
}

fn read_path(parser: &mut Parser, scope: &Scope) -> Tried<String> {
    let mut path = String::new();
    loop {
        match parser.peek::<3>(scope) {
            [Token { kind: Text | WikiWord, .. }, ..] => {
                path.push_str(parser.take(scope).map(|token| parser.text(token.range()))?);
            }
            [
                Token { kind: Variable, .. },
                name @ Token { kind: Text, .. },
                Token { kind: CloseBrace, .. },
            ] if let Some(value) = parser.context.variable(parser.text(name.range())) => {
                (0..3).try_for_each(|_| parser.take(scope).map(drop))?;
                path.push_str(&value.text);
            }
            _ => return require(!path.is_empty()).map(|()| path),
        }
    }
}

/// An error is in FitNesse's words, since a cell can hold it.
fn find(parser: &mut Parser, path: &str) -> Result<Page, String> {
    let from = parser.context.start_of(path);
    let failed = |cause| format!("Page include failed because the page {path} {cause}.");
    from.full_name_of(path).ok_or_else(|| failed("does not have a valid wiki page name"))?;
    let page = from.find(path).ok_or_else(|| failed("does not exist"))?;
    if path.starts_with('<') && !path.contains('.') && from.lineage().skip(1).any(|it| *it == page)
    {
        return Err(format!("Error! Cannot include parent page ({path})."));
    }
    Ok(page)
}

fn advice(parser: &mut Parser, path: &str) -> String {
    let from = parser.context.start_of(path);
    let name = path.rsplit(['.', '<', '>', '^']).next().unwrap_or(path);
    let around = from.lineage().flat_map(Page::each_child).flatten();
    match Page::most_like(name, around.take(MAX_CANDIDATES)) {
        Some(page) => format!("did you mean .{}?", page.full_name()),
        None => "correct the name, or remove the line".into(),
    }
}

fn title(parser: &mut Parser, path: &str, exists: bool) -> Html {
    let mut title = Html::default();
    title.push("Included page: ");
    if !parser.must_be_exact() || !is_page_path(path) {
        title.push_text(path);
    } else if let Some(name) =
        link_to_page(parser, path, &escape(path), path, "", &mut title).filter(|_| exists)
    {
        let edit = "?edit&amp;redirectToReferer=true&amp;redirectAction=";
        title.push_all([" <a href=\"", &name, edit, "\" class=\"edit\">(edit)</a>"]);
    }
    title
}

/// A page that is part of the including one shares its name and its count of headings.
fn read_page(
    parser: &mut Parser,
    page: &Page,
    is_part_of_page: bool,
    by: Option<Span>,
) -> Tried<Html> {
    let context = &mut *parser.context;
    context.allow_for(page);
    let outer = (!is_part_of_page)
        .then(|| (context.included.replace(page.clone()), replace(&mut context.headings, 0)));
    let html = match parser.must_be_exact() {
        true => read_text(parser, page).map(|html| html.brought_by(by)),
        false => read_fragment(parser, page, by),
    };
    if let Some(outer) = outer {
        (parser.context.included, parser.context.headings) = outer;
    }
    html
}

fn read_text(parser: &mut Parser, page: &Page) -> Tried<Html> {
    let mut parser = parser.of(Input::written(page.body()));
    parser.mode.is_in_variable = false;
    let mut html = parser.read(Scope::of(Kinds::WIKI))?.html;
    Fact::of_file(page).for_each(|fact| html.fact(fact));
    Ok(html)
}

fn read_fragment(parser: &mut Parser, page: &Page, by: Option<Span>) -> Tried<Html> {
    let key = (page.clone(), parser.context.included.clone());
    let fragment = match parser.fragments.reuse(&key, parser.context) {
        Some(fragment) => fragment,
        None => {
            let (events, headings) = (parser.context.journal.len(), parser.context.headings);
            let mut html = read_text(parser, page)?;
            let cut = cut(&html, page.body());
            let parts = (!cut.is_unbalanced && !cut.has_odd_table).then(|| {
                html = Html::default();
                cut.facts.into_iter().for_each(|fact| html.fact(fact));
                cut.parts.into()
            });
            let events = outside_events(&parser.context.journal[events..]);
            let fragment = Arc::new(Fragment {
                html,
                parts,
                events,
                headings: headings..parser.context.headings,
            });
            parser.fragments.keep(key, &fragment);
            fragment
        }
    };
    let items = fragment.parts.as_ref().map_or(0, |parts| parts.len())
        + fragment.events.len()
        + fragment.html.notes.len();
    parser.spend(16 * items + fragment.html.text.len())?;
    let mut html = fragment.html.clone().brought_by(by.clone());
    if let Some(parts) = fragment.parts.clone() {
        html.note(Note::Included { parts, by });
        html.push("<table></table>");
    }
    Ok(html)
}
