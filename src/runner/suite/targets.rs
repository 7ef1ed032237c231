//! From what was typed to a page.

use std::path::Path;

use crate::runner::pages::{Page, Problem, Wiki};

/// `target` is a page's name, or the path of its file or folder. None stands for the whole wiki.
pub fn find(target: &str, wiki: &Wiki, root: &Page) -> Result<Option<Page>, Problem> {
    if target == "root" {
        return Ok(Some(root.clone()));
    }
    let by_name = descend(root, target.strip_prefix('.').unwrap_or(target).split('.'));
    let path = Path::new(target);
    if by_name.is_ok() || !path.exists() && !target.contains('/') {
        return by_name.map(Some);
    }
    // A page's file may be a link that leads out of the wiki, so only its folder is resolved.
    let real = |path: &Path| path.canonicalize().map_err(|error| Problem::unreadable(path, error));
    let (file, root_folder) = (real(path)?, real(wiki.root())?);
    let file = match (
        path.parent().and_then(|it| real(&Path::new(".").join(it)).ok()),
        path.file_name(),
    ) {
        (Some(folder), Some(name)) if folder.starts_with(&root_folder) => folder.join(name),
        _ => file,
    };
    if root_folder.starts_with(&file) {
        return Ok(None);
    }
    let Ok(inside) = file.strip_prefix(&root_folder) else {
        let message = format!(
            "{target} is not in the wiki {}: give a page's name, or another --root",
            wiki.root().display()
        );
        return Err(by_name
            .err()
            .filter(|_| !target.contains('/'))
            .unwrap_or(Problem::new(message, None)));
    };
    let inside = inside.to_string_lossy();
    let names = inside
        .split('/')
        .filter(|name| !["content.txt", "properties.xml", "_root.wiki"].contains(name));
    descend(root, names.map(|name| name.trim_end_matches(".wiki").trim_end_matches(".html")))
        .map(Some)
}

fn descend<'n>(root: &Page, mut names: impl Iterator<Item = &'n str>) -> Result<Page, Problem> {
    names.try_fold(root.clone(), |page, name| {
        page.child(name).map_or_else(|| in_any_case(&page, name), Ok)
    })
}

fn in_any_case(parent: &Page, name: &str) -> Result<Page, Problem> {
    let children = parent.children()?;
    let is_same = |page: &&Page| page.name().to_lowercase() == name.to_lowercase();
    if let [only] = children.iter().filter(is_same).collect::<Vec<_>>()[..] {
        return Ok(only.clone());
    }
    let (mut below, mut waiting) = (Vec::new(), children);
    while let Some(page) = waiting.pop() {
        waiting.extend(page.children()?);
        below.push(page);
    }
    let advice = match Page::most_like(name, below) {
        Some(page) => format!("did you mean {}?", page.full_name()),
        None => "--list shows the test pages' full names".into(),
    };
    let place = if parent.parent().is_some() { parent.full_name() } else { "the wiki's root" };
    Err(Problem::new(format!("there is no page {name} under {place}: {advice}"), None))
}
