//! `slim-bridge init`: a fixture, and a wiki with a page that tests it.

use std::env;
use std::fs::{self, DirEntry, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::inspect;
use super::output::print;
use crate::server::languages::{Adapter, Selection, Source};

const FIXTURES: &str = "fixtures";
const ROOT: &str = "FitNesseRoot";
const PROGRAM: &str = "slim-bridge";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("wrote nothing, as this is in the way: {}. Give init another folder.", .0.join(", "))]
    InTheWay(Vec<String>),
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Inspect(#[from] inspect::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Project {
    pub language: &'static Adapter,
    pub folder: PathBuf,
}

struct NewFile {
    path: PathBuf,
    content: String,
}

impl Project {
    pub fn create(self) -> Result<ExitCode, Error> {
        let files = self.files();
        let mut obstacles: Vec<_> = files.iter().filter_map(|file| obstacle(&file.path)).collect();
        obstacles.dedup();
        if !obstacles.is_empty() {
            return Err(Error::InTheWay(
                obstacles.iter().map(|path| path.display().to_string()).collect(),
            ));
        }
        write_all_or_none(&files)?;
        for file in &files {
            print(format!("Wrote {}\n", file.path.display()))?;
        }
        for lack in self.what_is_lacking()? {
            print(format!("\nMend this first:\n  {}\n", lack.replace('\n', "\n  ")))?;
        }
        let program = program()?;
        let mut go = String::new();
        if self.folder.canonicalize()? != env::current_dir()? {
            // With `./`, no folder's name is taken for an option.
            go = format!("  cd {}\n", quoted(&Path::new(".").join(&self.folder)));
        }
        print(format!(
            "\nRun the page:\n{go}  {program} test\n\n\
             Or open it in FitNesse, which needs Java:\n  {program} wiki\n"
        ))?;
        Ok(ExitCode::SUCCESS)
    }

    fn files(&self) -> Vec<NewFile> {
        let (file_name, source) = self.language.starter;
        let fixture = format!("{FIXTURES}/{file_name}");
        let settings =
            include_str!("starter/settings.wiki").replace("@LANGUAGE@", self.language.key);
        let page = include_str!("starter/DiscountTest.wiki").replace("@FIXTURE@", &fixture);
        let root = self.folder.join(ROOT);
        let mut files = vec![NewFile { path: self.folder.join(fixture), content: source.into() }];
        let mut own_settings = String::new();
        // In the root page of a wiki that has pages, the settings would change how those run.
        if fs::read_dir(&root).is_ok_and(|mut entries| entries.any(is_visible)) {
            own_settings = settings + "\n";
        } else {
            files.push(NewFile { path: root.join("_root.wiki"), content: settings });
        }
        let content = page.replace("@SETTINGS@", &own_settings);
        files.push(NewFile { path: root.join("DiscountTest.wiki"), content });
        let path = root.join(".gitignore");
        if path.symlink_metadata().is_err() {
            files.push(NewFile { path, content: include_str!("starter/gitignore").into() });
        }
        files
    }

    /// Such as the interpreter, or its MessagePack library.
    fn what_is_lacking(&self) -> Result<Vec<String>, Error> {
        let sources = vec![Source::Adapter(self.language, self.folder.join(FIXTURES).into())];
        let reports = inspect::survey(&Selection { sources, ..Selection::default() })?;
        let errors = reports.into_iter().flat_map(|report| report.errors);
        Ok(errors.map(|error| error.message.0).collect())
    }
}

fn is_visible(entry: io::Result<DirEntry>) -> bool {
    entry.is_ok_and(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
}

/// What to type for this very program.
fn program() -> io::Result<String> {
    let own = env::current_exe()?;
    let found = which::which(PROGRAM).ok().and_then(|path| path.canonicalize().ok());
    Ok(if found == own.canonicalize().ok() { PROGRAM.into() } else { quoted(&own) })
}

/// `shell_words::quote` leaves `!` and braces bare, which an interactive shell expands.
fn quoted(path: &Path) -> String {
    let path = PathBuf::from_iter(path.components());
    let text = path.to_string_lossy();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/._-".contains(letter);
    if text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// The file itself, or something other than a folder where one of its folders should be.
fn obstacle(file: &Path) -> Option<&Path> {
    file.ancestors()
        .find(|path| path.symlink_metadata().is_ok() && (*path == file || !path.is_dir()))
}

fn write_all_or_none(files: &[NewFile]) -> Result<(), Error> {
    let mut made = Vec::new();
    let written = files.iter().try_for_each(|file| {
        write(file, &mut made).map_err(|cause| Error::Write { path: file.path.clone(), cause })
    });
    if written.is_err() {
        for path in made.iter().rev() {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
    written
}

fn write<'f>(file: &'f NewFile, made: &mut Vec<&'f Path>) -> io::Result<()> {
    let folders: Vec<_> = file.path.ancestors().skip(1).collect();
    for folder in folders.into_iter().rev() {
        if !folder.as_os_str().is_empty() && !folder.is_dir() {
            fs::create_dir(folder)?;
            made.push(folder);
        }
    }
    let mut created = OpenOptions::new().write(true).create_new(true).open(&file.path)?;
    made.push(&file.path);
    created.write_all(file.content.as_bytes())
}
