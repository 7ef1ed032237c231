//! The pages that targets and tags choose.

use foldhash::HashSet;

use super::{query, targets};
use crate::runner::markup::Reader;
use crate::runner::pages::{Page, Problem, Wiki};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Names or paths of pages. With none, every test page is chosen once.
    pub targets: Vec<String>,
    /// A page needs one of these, or to be in a suite that has one. Each may be a list with commas.
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
}

/// One walk through a page and all below it.
struct Walk<'w> {
    selection: &'w Selection,
    /// None if `!see` is not followed.
    reader: Option<&'w Reader>,
    found: Vec<Page>,
}

/// Which of the pages below one are wanted.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    None,
    Tagged,
    All,
}

impl Selection {
    pub(super) fn pages(
        &self,
        wiki: &Wiki,
        root: &Page,
        reader: &Reader,
    ) -> Result<Vec<Page>, Problem> {
        let targets: Vec<_> = self
            .targets
            .iter()
            .map(|it| targets::find(it, wiki, root))
            .collect::<Result<_, _>>()?;
        let (mut pages, mut earlier) = (Vec::new(), HashSet::default());
        for target in if targets.is_empty() { vec![None] } else { targets } {
            let queried =
                target.as_ref().map(|page| query::pages(page, reader)).transpose()?.flatten();
            let mut found = match queried {
                Some(found) => {
                    found.into_iter().filter(|page| self.wants(page, self.at_first())).collect()
                }
                None => {
                    self.below(target.as_ref().unwrap_or(root), target.is_some().then_some(reader))?
                }
            };
            // One target may name a page twice with `!see`, and FitNesse then runs it twice.
            found.retain(|page| {
                !earlier.contains(page) && !page.is_suite_set_up() && !page.is_suite_tear_down()
            });
            earlier.extend(found.iter().cloned());
            pages.append(&mut found);
        }
        Ok(pages)
    }

    fn below(&self, top: &Page, reader: Option<&Reader>) -> Result<Vec<Page>, Problem> {
        let mut walk = Walk { selection: self, reader, found: Vec::new() };
        walk.visit(top, self.at_first())?;
        walk.found.sort_by_cached_key(|page| {
            page.full_name().replace('.', "").encode_utf16().collect::<Vec<_>>()
        });
        Ok(walk.found)
    }

    fn at_first(&self) -> Wanted {
        if self.tags.is_empty() { Wanted::All } else { Wanted::Tagged }
    }

    fn wants(&self, page: &Page, wanted: Wanted) -> bool {
        page.properties().has("Test")
            && !has_any(page, &self.skip_tags)
            && (wanted == Wanted::All || wanted == Wanted::Tagged && has_any(page, &self.tags))
    }
}

impl Walk<'_> {
    fn visit(&mut self, page: &Page, mut wanted: Wanted) -> Result<(), Problem> {
        if let Some(failure) = page.failure().filter(|_| wanted != Wanted::None) {
            return Err(failure.clone());
        }
        let selection = self.selection;
        if selection.wants(page, wanted) {
            self.found.push(page.clone());
        }
        // FitNesse follows `!see` whatever the tags, and from skipped pages too.
        if let Some(reader) = self.reader {
            self.found
                .extend(reader.outline(page).references.iter().filter_map(|path| page.find(path)));
        }
        if has_any(page, &selection.skip_tags) {
            wanted = Wanted::None;
        } else if wanted == Wanted::Tagged
            && page.properties().has("Suite")
            && has_any(page, &selection.tags)
        {
            wanted = Wanted::All;
        }
        for child in page.children()? {
            if self.reader.is_some() || !child.is_made_by_fitnesse() {
                self.visit(
                    &child,
                    if child.properties().has("Prune") { Wanted::None } else { wanted },
                )?;
            }
        }
        Ok(())
    }
}

fn has_any(page: &Page, tags: &[String]) -> bool {
    let words = |list: &str| {
        list.split(',')
            .map(|tag| tag.trim().to_lowercase())
            .filter(|tag| !tag.is_empty())
            .collect::<Vec<_>>()
    };
    tags.iter()
        .flat_map(|list| words(list))
        .any(|tag| words(page.properties().get("Suites")).contains(&tag))
}
