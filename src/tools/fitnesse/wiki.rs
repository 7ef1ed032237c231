//! `slim-bridge wiki`.

use std::error::Error;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::java;
use crate::process::signals::Termination;
use crate::process::{PlainOutput, Process, Streams, describe_exit};
use crate::runner::pages::{Problem, Wiki};
use crate::tools::output::print;

pub fn serve(root: Option<&Path>, port: u16) -> Result<ExitCode, Box<dyn Error>> {
    let termination = Termination::listen(false)?;
    let wiki = Wiki::find(root)?;
    let root = Path::new(wiki.root().file_name().unwrap_or_default());
    let mut command = java::command(&wiki, root, &termination)?;
    // Or the address that we print would lead to whoever has the port.
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|listener| listener.local_addr())
        .map_err(|cause| format!("cannot listen on port {port}: {cause}. Give another --port"))?
        .port();
    command.args(["-p", &port.to_string()]);
    print(format!("Open http://localhost:{port}/{}\nCtrl-C ends FitNesse.\n\n", entrance(&wiki)?))?;
    let mut fitnesse = Process::spawn(command, Streams::Captured(Arc::new(PlainOutput)))?;
    match java::wait(&mut fitnesse, &termination, || {}) {
        Some(status) if !status.success() => Err(format!("FitNesse {}", describe_exit(&status)))?,
        _ => Ok(termination.exit_code().unwrap_or_default().into()),
    }
}

/// The path of a page to begin at. Where there is no front page, FitNesse only offers to make one.
fn entrance(wiki: &Wiki) -> Result<String, Problem> {
    let (root, settings) = wiki.read()?;
    let runnable = root.children()?.into_iter().find(|page| {
        !page.is_made_by_fitnesse()
            && ["Suite", "Test"].iter().any(|kind| page.properties().has(kind))
    });
    let page = root.child("FrontPage").or(runnable);
    let prefix = settings.get("ContextRoot").map_or("", |it| it.text.trim_matches('/'));
    let path = format!("{prefix}/{}", page.as_ref().map_or("", |page| page.name()));
    Ok(path.trim_start_matches('/').into())
}
