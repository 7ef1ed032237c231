//! Which wiki a command reads, and which of its pages.

use std::path::PathBuf;
use std::str::FromStr;

use crate::runner::pages::{Page, Problem, Wiki};
use crate::runner::suite::{Options, Selection, Suite};

pub struct Choice {
    pub root: Option<PathBuf>,
    pub defines: Vec<(String, String)>,
    pub without_plugins: bool,
    pub selection: Selection,
    /// A page's full name must hold one of these, in any letter case.
    pub keywords: Vec<String>,
    pub partition: Option<Partition>,
}

/// One of `count` parts, numbered from 1.
#[derive(Clone, Copy)]
pub struct Partition {
    number: usize,
    count: usize,
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(a, b)| (a.trim().parse(), b.trim().parse()));
        match numbers {
            Some((Ok(number @ 1..), Ok(count))) if number <= count => {
                Ok(Partition { number, count })
            }
            _ => Err("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}

impl Choice {
    pub fn wiki(&self) -> Result<Wiki, Problem> {
        Wiki::find(self.root.as_deref())
    }

    pub fn suite(&self) -> Result<Suite, Problem> {
        let options =
            Options { defines: self.defines.clone(), without_plugins: self.without_plugins };
        Suite::open(self.wiki()?, options)
    }

    /// At least one test page, in the suite's order.
    pub fn pages(&self, suite: &Suite) -> Result<Vec<Page>, Problem> {
        let some = |pages: Vec<Page>, cause: &str| match pages.is_empty() {
            true => Err(Problem::new(format!("nothing was selected: {cause}"), None)),
            false => Ok(pages),
        };
        let cause = match self.selection.tags.is_empty() && self.selection.skip_tags.is_empty() {
            true => {
                "no test page matches. A test page has `Test` in its front matter, or at the start or end of its name"
            }
            false => {
                "no test page passes --tag and --skip-tag. Tags are listed after `Suites:` in a page's front matter"
            }
        };
        let mut pages = some(suite.select(&self.selection)?, cause)?;
        if !self.keywords.is_empty() {
            let keywords = Vec::from_iter(self.keywords.iter().map(|it| it.to_lowercase()));
            pages.retain(|page| {
                keywords.iter().any(|it| page.full_name().to_lowercase().contains(it))
            });
            pages = some(pages, "no page's name holds the text after -k")?;
        }
        if let Some(Partition { number, count }) = self.partition {
            // By name alone, so that every machine deals the pages out alike.
            let mut names = Vec::from_iter(pages.iter().map(|page| page.full_name().to_string()));
            names.sort_unstable();
            let rank = |page: &Page| names.partition_point(|name| **name < *page.full_name());
            pages.retain(|page| rank(page) % count == number - 1);
            pages = some(pages, "--partition has more parts than there are pages")?;
        }
        Ok(pages)
    }
}
