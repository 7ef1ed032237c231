//! A page in the tree, and the ways from it to others.

use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::path::Path;
use std::sync::Arc;

use super::folder::Folder;
use super::page_path::{PagePath, Start};
use super::properties::Properties;
use super::settings::Settings;
use super::source::{Problem, Span};

/// How many symbolic links may lead one to the next. More are taken for a loop.
const MAX_LINKS: usize = 8;

/// Pages are equal if their full names are.
#[derive(Clone, Debug)]
pub struct Page(Arc<Place>);

#[derive(Debug)]
struct Place {
    full_name: String,
    name: String,
    parent: Option<Page>,
    /// Under a symbolic link, the page whose text and children this one has.
    real: Option<Page>,
    folder: Arc<Folder>,
    settings: Arc<Settings>,
}

impl Page {
    pub(super) fn root_of(folder: Arc<Folder>, settings: Arc<Settings>) -> Page {
        let name = folder.path.file_name().unwrap_or_default().to_string_lossy().into();
        Page(Arc::new(Place {
            full_name: String::new(),
            name,
            parent: None,
            real: None,
            folder,
            settings,
        }))
    }

    /// The last part of the full name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Empty for the root.
    pub fn full_name(&self) -> &str {
        &self.0.full_name
    }

    /// The folder, for a page that has no file.
    pub fn file(&self) -> &Path {
        &self.0.folder.file
    }

    /// The wiki text, without front matter.
    pub fn body(&self) -> &Span {
        &self.0.folder.content().body
    }

    pub fn properties(&self) -> &Properties {
        &self.0.folder.content().properties
    }

    /// Why the page could not be read. It then seems empty.
    pub fn failure(&self) -> Option<&Problem> {
        self.0.folder.content().failure.as_ref()
    }

    /// What FitNesse would read otherwise than we do.
    pub fn doubts(&self) -> &[Problem] {
        &self.0.folder.content().doubts
    }

    /// Its manual, or a list of a run's failures. That is a test by its name if the page that ran was one.
    pub fn is_made_by_fitnesse(&self) -> bool {
        self.full_name() == "FitNesse" || self.full_name().starts_with("RerunLastFailures_")
    }

    pub fn is_suite_set_up(&self) -> bool {
        self.name() == "SuiteSetUp"
    }

    pub fn is_suite_tear_down(&self) -> bool {
        self.name() == "SuiteTearDown"
    }

    /// The page that a symbolic link leads to, or else this one.
    pub fn real(&self) -> &Page {
        self.0.real.as_ref().map_or(self, Page::real)
    }

    pub fn parent(&self) -> Option<&Page> {
        self.0.parent.as_ref()
    }

    /// The parent's full name.
    pub fn path(&self) -> &str {
        self.parent().map_or("", Page::full_name)
    }

    /// From this page up to the root.
    pub fn lineage(&self) -> impl Iterator<Item = &Page> {
        successors(Some(self), |page| page.parent())
    }

    pub fn root(&self) -> &Page {
        self.lineage().last().unwrap_or(self)
    }

    /// The pages of this name among the children of this page and of its ancestors, nearest first.
    pub fn inherited(&self, name: &str) -> impl Iterator<Item = Page> {
        self.lineage().filter_map(move |page| page.child(name))
    }

    pub fn children(&self) -> Result<Vec<Page>, Problem> {
        self.each_child().map(Vec::from_iter)
    }

    pub fn each_child(&self) -> Result<impl Iterator<Item = Page>, Problem> {
        let linked = self.properties().links.keys().map(String::as_str);
        let linked = linked.filter(|name| self.0.folder.child(name).is_none());
        let listed = |name| match self.0.folder.listed_twin(name) {
            Some(folder) => Some(self.with_child(name, folder, None)),
            None => self.child(name),
        };
        Ok(self.0.folder.names()?.chain(linked).filter_map(listed))
    }

    pub fn child(&self, name: &str) -> Option<Page> {
        self.child_after(name, 0)
    }

    fn child_after(&self, name: &str, links: usize) -> Option<Page> {
        let (folder, real) = if let Some(real) = &self.0.real {
            let child = real.child_after(name, links)?;
            let is_loop =
                self.lineage().skip(1).any(|page| page.0.folder.path == child.0.folder.path);
            (Arc::clone(&child.0.folder), Some(Some(child).filter(|_| !is_loop)?))
        } else if let Some(folder) = self.0.folder.child(name) {
            (folder, None)
        } else {
            let target = self.properties().links.get(name).filter(|_| links < MAX_LINKS)?;
            let real = match target.strip_prefix("file:") {
                Some(address) => Page::root_of(
                    Folder::linked(&self.0.settings.linked_file(address)?),
                    Arc::clone(&self.0.settings),
                ),
                None => self.follow(&PagePath::parse(target)?, links + 1)?,
            };
            (Arc::clone(&real.0.folder), Some(real))
        };
        Some(self.with_child(name, folder, real))
    }

    fn with_child(&self, name: &str, folder: Arc<Folder>, real: Option<Page>) -> Page {
        let full_name =
            if self.parent().is_some() { [self.full_name(), name].join(".") } else { name.into() };
        let (parent, settings) = (Some(self.clone()), Arc::clone(&self.0.settings));
        Page(Arc::new(Place { full_name, name: name.into(), parent, real, folder, settings }))
    }

    /// The page that a path, written on this page, leads to.
    pub fn find(&self, path: &str) -> Option<Page> {
        self.follow(&PagePath::parse(path)?, 0)
    }

    fn follow(&self, path: &PagePath, links: usize) -> Option<Page> {
        let (from, names) = self.start_of(path);
        names.iter().try_fold(from.clone(), |page, name| page.child_after(name, links))
    }

    /// The page whose name is most like that of a missing one, if any is much like it.
    pub fn most_like(name: &str, pages: impl IntoIterator<Item = Page>) -> Option<Page> {
        let likeness =
            |page: &Page| strsim::jaro_winkler(&page.name().to_lowercase(), &name.to_lowercase());
        let scored = pages.into_iter().map(|page| (likeness(&page), page)).filter(|it| it.0 > 0.85);
        scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|it| it.1)
    }

    /// The full name that a path stands for, whether or not the page exists. None if it is no path.
    pub fn full_name_of(&self, path: &str) -> Option<String> {
        let path = PagePath::parse(path)?;
        let (from, names) = self.start_of(&path);
        let start = from.parent().map(|_| from.full_name());
        Some(start.into_iter().chain(names.iter().copied()).collect::<Vec<_>>().join("."))
    }

    fn start_of<'p>(&self, path: &'p PagePath) -> (&Page, &'p [&'p str]) {
        let is_named =
            |page: &&Page| page.parent().is_some() && Some(&page.name()) == path.names.first();
        match path.start {
            Start::Child => (self, &path.names),
            Start::Sibling => (self.parent().unwrap_or(self), &path.names),
            Start::Ancestor if let Some(ancestor) = self.lineage().skip(1).find(is_named) => {
                (ancestor, &path.names[1..])
            }
            Start::Ancestor | Start::Root => (self.root(), &path.names),
        }
    }
}

impl PartialEq for Page {
    fn eq(&self, other: &Page) -> bool {
        self.full_name() == other.full_name()
    }
}

impl Eq for Page {}

impl Hash for Page {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.full_name().hash(hasher);
    }
}
