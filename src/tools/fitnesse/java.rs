//! Finds FitNesse, or fetches it, and starts it.

use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use crate::process::signals::Termination;
use crate::process::{PlainOutput, Process, Streams, describe_exit};
use crate::runner::pages::Wiki;
use crate::runner::report::print_error;
use crate::runner::run::{JAR_VARIABLE, search_path};
use crate::server::languages::private_cache;

const VERSION: &str = "20251025";
const MAVEN_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:2.8:copy";
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// FitNesse on the pages in `root`, a path from the wiki's folder.
pub fn command(wiki: &Wiki, root: &Path, termination: &Termination) -> io::Result<Command> {
    let lack = "FitNesse needs Java 11 or newer, and there is no `java` on PATH. Install one, as with `apt install default-jre-headless`";
    let mut command = Command::new(path::absolute(program("java", lack)?)?);
    command.args(["-Dfile.encoding=UTF-8", "-jar"]).arg(jar(termination)?);
    // -o keeps FitNesse's manual out of the wiki, and -lh keeps other machines out.
    command.args(["-o", "-lh", "-d", ".", "-r"]).arg(root);
    command.current_dir(wiki.folder()).env("PATH", search_path()?);
    // In any other locale, Java cannot open a path that has an accent.
    if !Command::new("locale").arg("charmap").output().is_ok_and(|it| it.stdout == b"UTF-8\n") {
        command.env("LC_ALL", "C.UTF-8");
    }
    Ok(command)
}

/// Gives nothing if we are asked to end first.
pub fn wait(
    process: &mut Process,
    termination: &Termination,
    mut meanwhile: impl FnMut(),
) -> Option<ExitStatus> {
    while !termination.is_requested() {
        let status = process.wait_for_exit(CHECK_INTERVAL);
        meanwhile();
        if status.is_some() {
            return status;
        }
    }
    None
}

fn program(name: &str, lack: &str) -> io::Result<PathBuf> {
    which::which(name).map_err(|_| io::Error::other(lack))
}

fn jar(termination: &Termination) -> io::Result<PathBuf> {
    if let Some(given) = env::var_os(JAR_VARIABLE).filter(|it| !it.is_empty()) {
        let lack = format!("{JAR_VARIABLE} is {}, which is no file", given.display());
        return path::absolute(given).ok().filter(|it| it.is_file()).ok_or(io::Error::other(lack));
    }
    fetched(termination).map_err(|cause| {
        io::Error::other(format!(
            "cannot fetch FitNesse {VERSION}: {cause}. You can also set {JAR_VARIABLE} to a standalone jar"
        ))
    })
}

fn fetched(termination: &Termination) -> io::Result<PathBuf> {
    let name = format!("fitnesse-{VERSION}-standalone.jar");
    let cache = private_cache()
        .map_err(|_| io::Error::other("~/.cache, or XDG_CACHE_HOME, is no folder of your own"))?;
    let jar = cache.join(&name);
    if jar.is_file() {
        return Ok(jar);
    }
    let mut maven = Command::new(path::absolute(program("mvn", "install Maven")?)?);
    print_error(&format!("fetching FitNesse {VERSION} with Maven, into {}", cache.display()));
    // A download that breaks off must not pass for the jar next time.
    let staging = tempfile::tempdir_in(&cache)?;
    maven.args(["-B", "-q", MAVEN_GOAL, "-DoutputDirectory=."]).current_dir(&staging);
    maven.arg(format!("-Dartifact=org.fitnesse:fitnesse:{VERSION}:jar:standalone"));
    let mut maven = Process::spawn(maven, Streams::Captured(Arc::new(PlainOutput)))?;
    match wait(&mut maven, termination, || {}) {
        Some(status) if status.success() => fs::rename(staging.path().join(name), &jar)?,
        Some(status) => Err(io::Error::other(format!("Maven {}", describe_exit(&status))))?,
        None => Err(io::Error::other("it was interrupted"))?,
    }
    Ok(jar)
}
