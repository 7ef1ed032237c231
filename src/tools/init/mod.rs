//! `slim-bridge init`: a fixture, a page that tests it, and a script that runs FitNesse on them.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::inspect;
use super::output::print;
use crate::server::languages::{Adapter, Selection, Source};

const FIXTURES: &str = "fixtures";
const PAGE: &str = "FitNesseRoot/DiscountTest.wiki";
const SCRIPT: &str = "run-fitnesse";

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
    mode: u32,
}

impl Project {
    pub fn create(self) -> Result<ExitCode, Error> {
        let files = self.files()?;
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
        let command = self.command();
        print(format!(
            "\nRun the page (the first run fetches FitNesse with Maven):\n  {command}\n\n\
             Or open the wiki in a browser, at http://localhost:8080/DiscountTest, with:\n  {command} --serve\n"
        ))?;
        Ok(ExitCode::SUCCESS)
    }

    fn files(&self) -> io::Result<[NewFile; 3]> {
        let (file_name, source) = self.language.starter;
        let fixture = format!("{FIXTURES}/{file_name}");
        let page = include_str!("starter/DiscountTest.wiki")
            .replace("@LANGUAGE@", self.language.key)
            .replace("@FIXTURE@", &fixture);
        let binary = env::current_exe()?;
        let binary_folder = binary.parent().unwrap_or(&binary).to_string_lossy();
        let script = include_str!("starter/run-fitnesse")
            .replace("@BINARY_FOLDER@", &single_quoted(&binary_folder));
        let file =
            |name: &str, content, mode| NewFile { path: self.folder.join(name), content, mode };
        Ok([
            file(&fixture, source.into(), 0o666),
            file(PAGE, page, 0o666),
            file(SCRIPT, script, 0o777),
        ])
    }

    /// Such as the interpreter, or its MessagePack library.
    fn what_is_lacking(&self) -> Result<Vec<String>, Error> {
        let sources = vec![Source::Adapter(self.language, self.folder.join(FIXTURES).into())];
        let reports = inspect::survey(&Selection { sources, ..Selection::default() })?;
        let errors = reports.into_iter().flat_map(|report| report.errors);
        Ok(errors.map(|error| error.message.0).collect())
    }

    /// Starts with `.` or `/`, so that no shell seeks it on `PATH`.
    fn command(&self) -> String {
        let script: PathBuf = Path::new(".").join(&self.folder).join(SCRIPT).components().collect();
        let script = script.to_string_lossy();
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/._-".contains(letter);
        if script.chars().all(is_plain) { script.into() } else { single_quoted(&script) }
    }
}

/// `shell_words::quote` leaves `!` and braces bare, which an interactive shell expands.
fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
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
    let mut created =
        OpenOptions::new().write(true).create_new(true).mode(file.mode).open(&file.path)?;
    made.push(&file.path);
    created.write_all(file.content.as_bytes())
}
