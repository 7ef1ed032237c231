//! Finds the outermost tables in HTML. A page's literal HTML can make, end or swallow one.

mod elements;
mod tags;

use std::mem::take;
use std::ops::Range;

use elements::Element;
use tags::{Tag, end_of_code, next_tag};

pub const MAX_HTML_DEPTH: usize = 500;

#[derive(Default)]
pub struct Scan {
    pub tables: Vec<FoundTable>,
    /// Whether it leaves an element open, or closes one that it did not open.
    pub is_unbalanced: bool,
    /// Whether it leaves a tag, a comment or a script open.
    pub is_cut_short: bool,
    /// Where it nests too deep. Nothing after that is scanned.
    pub too_deep: Option<usize>,
}

#[derive(Default)]
pub struct FoundTable {
    pub range: Range<usize>,
    pub rows: Vec<FoundRow>,
    pub is_tear_down: bool,
    /// Whether it or a row has nothing at all in it, at which FitNesse fails.
    pub is_hollow: bool,
}

pub struct FoundRow {
    /// The offset of each `<td`, and what is in the cell, with any missing ends of tags added.
    pub cells: Vec<(usize, String)>,
    pub is_hidden: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Outside { is_tear_down: bool },
    Table,
    Row,
    Cell,
    Inside,
}

struct Open<'h> {
    name: &'h str,
    element: Element,
    role: Role,
    tag: Range<usize>,
}

#[derive(Default)]
struct Scanner<'h> {
    html: &'h str,
    open: Vec<Open<'h>>,
    /// The open cell's text, as far as `copied`.
    cell: Option<String>,
    copied: usize,
    table: FoundTable,
    scan: Scan,
}

pub fn scan(html: &str) -> Scan {
    let mut scanner = Scanner { html, ..Scanner::default() };
    let mut from = 0;
    while scanner.scan.too_deep.is_none() {
        let (tag, is_cut_short) = next_tag(html, from);
        scanner.scan.is_cut_short |= is_cut_short;
        let Some(tag) = tag else { break };
        from = scanner.take_tag(&tag);
    }
    while !scanner.open.is_empty() {
        scanner.close(html.len()..html.len(), false);
    }
    scanner.scan
}

impl<'h> Scanner<'h> {
    /// Gives the offset at which to go on.
    fn take_tag(&mut self, tag: &Tag<'h>) -> usize {
        let Range { start, end } = tag.range;
        let is_named = |open: &Open| tag.is_end && open.name.eq_ignore_ascii_case(tag.name);
        let is_ended = |open: &Open| open.element.is_ended_by(tag.name, tag.is_end);
        while self.open.last().is_some_and(|open| !is_named(open) && is_ended(open)) {
            self.close(start..start, false);
        }
        let element = Element::named(tag.name);
        if tag.is_end && element.is_some() {
            match self.open.iter().rposition(|open| is_named(open) || is_ended(open)) {
                Some(index) if index + 1 == self.open.len() => {
                    if self.open[index].role != Role::Cell {
                        self.replace(end..end, tag.missing);
                    }
                    self.close(start..end, true);
                    return end;
                }
                Some(index) => {
                    while self.open.len() > index + 1 {
                        self.close(start..start, false);
                    }
                    self.close(start..end, false);
                    return end;
                }
                None => self.scan.is_unbalanced = true,
            }
        }
        for range in &tag.unquoted {
            let value = &self.html[range.clone()];
            let quoted = match value.contains('"') && !value.contains('\'') {
                true => format!("'{value}'"),
                false => format!("\"{}\"", value.replace('"', "&quot;")),
            };
            self.replace(range.clone(), &quoted);
        }
        self.replace(end..end, tag.missing);
        self.scan.is_cut_short |= !tag.missing.is_empty();
        match element {
            _ if tag.is_end => {}
            Some(element) => self.start(tag, element),
            None if ["script", "style"].iter().any(|name| name.eq_ignore_ascii_case(tag.name)) => {
                return self.skip_code(tag);
            }
            None => {}
        }
        end
    }

    fn start(&mut self, tag: &Tag<'h>, element: Element) {
        let is = |name: &str| tag.name.eq_ignore_ascii_case(name);
        let has_class = |class| tag.class.split(' ').any(|it| it == class);
        let outer =
            self.open.last().map_or(Role::Outside { is_tear_down: false }, |open| open.role);
        let role = match outer {
            Role::Outside { is_tear_down } if is("table") => {
                self.table.is_tear_down = is_tear_down;
                Role::Table
            }
            Role::Outside { is_tear_down } => {
                Role::Outside { is_tear_down: is_tear_down || has_class("teardown") }
            }
            Role::Table if is("tr") || is("th") => {
                self.table
                    .rows
                    .push(FoundRow { cells: Vec::new(), is_hidden: has_class("hidden") });
                Role::Row
            }
            Role::Row if is("td") => {
                (self.cell, self.copied) = (Some(String::new()), tag.range.end);
                Role::Cell
            }
            _ => Role::Inside,
        };
        self.open.push(Open { name: tag.name, element, role, tag: tag.range.clone() });
        if tag.is_empty {
            self.close(tag.range.end..tag.range.end, true);
        } else if self.open.len() > MAX_HTML_DEPTH {
            self.scan.too_deep = Some(tag.range.start);
        }
    }

    /// Ends the innermost element at `tag`, which is replaced unless it is the element's own.
    fn close(&mut self, tag: Range<usize>, is_own: bool) {
        let Some(open) = self.open.pop() else { return };
        self.scan.is_unbalanced |= tag.start == self.html.len() && !is_own;
        self.table.is_hollow |=
            matches!(open.role, Role::Table | Role::Row) && open.tag.end == tag.start;
        match open.role {
            Role::Table => {
                self.table.range = open.tag.start..tag.end;
                self.scan.tables.push(take(&mut self.table));
            }
            Role::Cell => {
                let mut html = self.cell.take().unwrap_or_default();
                html.push_str(&self.html[self.copied..tag.start]);
                if let Some(row) = self.table.rows.last_mut() {
                    row.cells.push((open.tag.start, html));
                }
            }
            Role::Inside if !is_own => self.replace(tag, &format!("</{}>", open.name)),
            _ => {}
        }
    }

    fn skip_code(&mut self, tag: &Tag) -> usize {
        let end = end_of_code(self.html, tag.range.end);
        let closer = next_tag(self.html, end).0;
        if !closer.is_some_and(|closer| closer.name.eq_ignore_ascii_case(tag.name)) {
            self.scan.is_cut_short = true;
            self.replace(end..end, &format!("</{}>", tag.name.to_ascii_lowercase()));
        }
        end
    }

    /// Changes the text of the open cell, if there is one.
    fn replace(&mut self, range: Range<usize>, text: &str) {
        if let Some(cell) = self.cell.as_mut().filter(|_| !text.is_empty()) {
            cell.extend([&self.html[self.copied..range.start], text]);
            self.copied = range.end;
        }
    }
}
