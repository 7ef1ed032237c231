//! A page's files. Each is read once, when it is first needed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::page_path::is_page_name;
use super::properties::Properties;
use super::source::{Problem, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    /// `Name.wiki`, or `_root.wiki` in the folder.
    Wiki,
    /// `content.txt` and `properties.xml` in the folder.
    Text,
    /// A folder of `.html` files, and one of them.
    HtmlSuite,
    Html,
    /// A folder alone.
    Bare,
}

/// A page's own file, and the folder of its children. Either may be missing.
#[derive(Debug)]
pub struct Folder {
    pub path: PathBuf,
    pub file: PathBuf,
    format: Format,
    may_have_children: bool,
    content: OnceLock<Content>,
    entries: OnceLock<Result<BTreeMap<String, Entry>, Problem>>,
}

#[derive(Debug, Default)]
struct Entry {
    is_folder: bool,
    has_wiki_file: bool,
    has_html_file: bool,
    is_wiki_file_listed_first: bool,
    page: OnceLock<Option<Arc<Folder>>>,
}

#[derive(Debug, Default)]
pub struct Content {
    /// The wiki text, without front matter.
    pub body: Span,
    pub properties: Properties,
    /// Why the page could not be read. It is then empty.
    pub failure: Option<Problem>,
    /// What FitNesse would read otherwise than we do.
    pub doubts: Vec<Problem>,
}

impl Folder {
    /// A wiki's root, which may have any HTML among its files without being a suite of it.
    pub fn root(path: &Path) -> Arc<Folder> {
        Folder::with_own_file(path, &Entry { is_folder: true, ..Entry::default() })
            .unwrap_or_else(|| Folder::bare(path))
    }

    /// The page that a symbolic link to a file or folder leads to.
    pub fn linked(path: &Path) -> Arc<Folder> {
        let path = if is_wiki_file(path) { path.with_extension("") } else { path.into() };
        let has_wiki_file = path.with_added_extension("wiki").is_file();
        let entry = Entry { is_folder: true, has_wiki_file, ..Entry::default() };
        Folder::with_own_file(&path, &entry)
            .or_else(|| Folder::of_html(&path))
            .unwrap_or_else(|| Folder::bare(&path))
    }

    fn new(path: &Path, format: Format, file: PathBuf, may_have_children: bool) -> Arc<Folder> {
        let (content, entries) = Default::default();
        Arc::new(Folder { path: path.into(), file, format, may_have_children, content, entries })
    }

    fn with_own_file(path: &Path, entry: &Entry) -> Option<Arc<Folder>> {
        let inside = |name| Some(path.join(name)).filter(|file| entry.is_folder && file.is_file());
        let (format, file) = match inside("content.txt") {
            Some(file) => (Format::Text, file),
            None if entry.has_wiki_file => (Format::Wiki, path.with_added_extension("wiki")),
            None => (Format::Wiki, inside("_root.wiki")?),
        };
        Some(Folder::new(path, format, file, entry.is_folder))
    }

    fn of_html(path: &Path) -> Option<Arc<Folder>> {
        holds_html(path).then(|| Folder::new(path, Format::HtmlSuite, path.into(), true))
    }

    fn bare(path: &Path) -> Arc<Folder> {
        Folder::new(path, Format::Bare, path.into(), true)
    }

    /// The names that may be those of children, in order.
    pub fn names(&self) -> Result<impl Iterator<Item = &str>, Problem> {
        Ok(self.entries().as_ref().map_err(Problem::clone)?.keys().map(String::as_str))
    }

    pub fn child(&self, name: &str) -> Option<Arc<Folder>> {
        let entry = self.entries().as_ref().ok()?.get(name)?;
        let page = entry.page.get_or_init(|| {
            let path = self.path.join(name);
            match self.format {
                Format::HtmlSuite if entry.has_html_file => {
                    Some(Folder::new(&path, Format::Html, path.with_added_extension("html"), false))
                }
                Format::HtmlSuite => Folder::of_html(&path),
                _ => Folder::with_own_file(&path, entry).or_else(|| {
                    // Uploads and the history of results are no pages, and can be many.
                    let folder = Some(&path).filter(|_| entry.is_folder && name != "files")?;
                    Folder::of_html(folder)
                        .or_else(|| is_page_name(name).then(|| Folder::bare(folder)))
                }),
            }
        });
        page.clone()
    }

    /// Of a child saved in both formats, FitNesse's suites take whichever the system lists first,
    /// though its name always leads to `content.txt`. This is the `.wiki` one, if that wins.
    pub fn listed_twin(&self, name: &str) -> Option<Arc<Folder>> {
        let entry = self.entries().as_ref().ok()?.get(name)?;
        let wins =
            |child: &Arc<Folder>| entry.is_wiki_file_listed_first && child.format == Format::Text;
        let path = &self.child(name).filter(wins)?.path;
        Some(Folder::new(path, Format::Wiki, path.with_added_extension("wiki"), true))
    }

    fn entries(&self) -> &Result<BTreeMap<String, Entry>, Problem> {
        self.entries.get_or_init(|| {
            let mut entries = BTreeMap::<String, Entry>::new();
            if !self.may_have_children || !self.path.is_dir() {
                return Ok(entries);
            }
            for (path, is_folder) in list(&self.path)? {
                let is_html = path.extension().is_some_and(|it| it == "html");
                let name = if is_folder { path.file_name() } else { path.file_stem() };
                let name = name.unwrap_or_default().to_string_lossy();
                if is_folder || is_html || is_wiki_file(&path) && name != "_root" {
                    let entry = entries.entry(name.into()).or_default();
                    entry.is_folder |= is_folder;
                    entry.has_html_file |= !is_folder && is_html;
                    entry.is_wiki_file_listed_first |= is_folder && entry.has_wiki_file;
                    entry.has_wiki_file |= !is_folder && !is_html;
                }
            }
            Ok(entries)
        })
    }

    pub fn content(&self) -> &Content {
        self.content.get_or_init(|| {
            self.read()
                .unwrap_or_else(|failure| Content { failure: Some(failure), ..Content::default() })
        })
    }

    fn read(&self) -> Result<Content, Problem> {
        let (mut source, has_mark) = match self.format {
            Format::Bare | Format::HtmlSuite => {
                (Source::new(self.file.clone(), String::new()), false)
            }
            _ => Source::read(&self.file)?,
        };
        let mut doubts = Vec::new();
        if has_mark {
            let message = "FitNesse would misread this page, and might not run it: save it as UTF-8, without a byte order mark";
            doubts.push(Problem::new(message, Span::new(&source, 0..0)));
        }
        let both = [self.path.join("content.txt"), self.path.with_added_extension("wiki")];
        if self.may_have_children && both.iter().all(|file| file.is_file()) {
            let message = "this page has both a .wiki file and a content.txt, and FitNesse may run either: delete one";
            doubts.push(Problem::new(message, Span::new(&source, 0..0)));
        }
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        if self.file == both[1] && !is_page_name(&name) {
            let message = "FitNesse cannot open a page of this name: use only ASCII letters, digits, `_` and `-`";
            doubts.push(Problem::new(message, Span::new(&source, 0..0)));
        }
        let mut properties = Properties::from_name(&name);
        let mut start = 0;
        match self.format {
            Format::Wiki => start = properties.add_front_matter(&source, &mut doubts)?,
            Format::Text => {
                if let Some(file) =
                    Some(self.path.join("properties.xml")).filter(|file| file.exists())
                {
                    properties = Properties::from_xml(&Source::read(&file)?.0)?;
                }
            }
            Format::HtmlSuite => properties = Properties::of_kind(Some("Suite")),
            Format::Html => {
                properties = Properties::of_kind(source.text.contains("<table").then_some("Test"));
                source = Source::new(self.file.clone(), format!("!-{}-!", source.text));
            }
            Format::Bare => {}
        }
        Ok(Content {
            body: Span::new(&source, start..source.text.len()),
            properties,
            failure: None,
            doubts,
        })
    }
}

fn is_wiki_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "wiki")
}

/// What is in a folder and not hidden, and whether each is a folder.
fn list(folder: &Path) -> Result<Vec<(PathBuf, bool)>, Problem> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Problem::unreadable(folder, error))?.flatten()
    {
        let name = entry.file_name();
        if !name.as_encoded_bytes().starts_with(b".") && name != "CVS" && name != "RCS" {
            let path = entry.path();
            let is_folder =
                entry.file_type().is_ok_and(|it| it.is_dir() || it.is_symlink() && path.is_dir());
            found.push((path, is_folder));
        }
    }
    Ok(found)
}

fn holds_html(folder: &Path) -> bool {
    list(folder).into_iter().flatten().any(|(path, is_folder)| {
        path.extension().is_some_and(|it| it == "html") || is_folder && holds_html(&path)
    })
}
