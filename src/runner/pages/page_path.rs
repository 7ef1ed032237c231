//! How pages are named: `Sibling`, `.From.Root`, `>Child` and `<Ancestor.Child`.

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Sibling,
    Root,
    Child,
    Ancestor,
}

pub struct PagePath<'t> {
    pub start: Start,
    pub names: Vec<&'t str>,
}

impl PagePath<'_> {
    pub fn parse(text: &str) -> Option<PagePath<'_>> {
        let (start, rest) = split_start(text);
        if ["root", ".", "/"].contains(&text) {
            return Some(PagePath { start: Start::Root, names: Vec::new() });
        }
        let names: Vec<_> = rest.trim_end_matches('.').split('.').collect();
        names.iter().all(|name| is_page_path(name)).then_some(PagePath { start, names })
    }
}

pub fn is_page_path(text: &str) -> bool {
    let mut names = split_start(text).1.split('.');
    names.next().is_some_and(has_name_form)
        && names.all(|name| name.len() > 1 && has_name_form(name))
}

pub fn is_page_name(name: &str) -> bool {
    has_name_form(name) && name != "files" && name != "root"
}

fn has_name_form(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        && name.bytes().next().is_some_and(|first| first != b'-')
}

fn split_start(text: &str) -> (Start, &str) {
    match text.split_at_checked(1) {
        Some((".", rest)) => (Start::Root, rest),
        Some((">" | "^", rest)) => (Start::Child, rest),
        Some(("<", rest)) => (Start::Ancestor, rest),
        _ => (Start::Sibling, text),
    }
}
