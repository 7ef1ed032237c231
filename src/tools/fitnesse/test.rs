//! `slim-bridge test --with-fitnesse`: FitNesse runs the plan's pages, and its counts become events.

use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::NamedTempFile;

use super::tally::Tally;
use super::{java, mirror};
use crate::process::signals::Termination;
use crate::process::{Process, Streams};
use crate::runner::Test;
use crate::runner::pages::{Problem, Wiki};
use crate::runner::run::{Event, Output, Plan};
use crate::runner::suite::{Suite, plugin_that_adds_pages};

/// Variables go in the request, where these names would change what FitNesse does.
const REQUEST_OPTIONS: [&str; 7] =
    ["format", "responder", "suite", "debug", "remote_debug", "partitionCount", "partitionIndex"];

/// The last line of FitNesse's greeting, which is of no interest and repeats each `-D`.
const END_OF_GREETING: &str = "Command Output redirected to: ";

pub fn execute(
    test: &Test,
    suite: &Suite,
    plan: &Plan,
    termination: &Termination,
    report: &mut dyn FnMut(Event),
) -> io::Result<()> {
    let wiki = suite.wiki();
    let (_, settings) = wiki.read().map_err(io::Error::other)?;
    if let Some(plugin) = plugin_that_adds_pages(wiki.folder(), &settings) {
        return Err(io::Error::other(format!(
            "the plug-in {plugin} adds pages that slim-bridge cannot list. Run them in `slim-bridge wiki`"
        )));
    }
    let request = request(wiki, &test.choice.defines)?;
    let root = mirror::create(wiki, plan.tests().map(|(_, step)| &step.page))?;
    let mut command = match java::command(wiki, &root, termination) {
        Err(_) if termination.is_requested() => return Ok(()),
        command => command?,
    };
    // The counts get a file of their own, so that nothing that a fixture prints can pass for them.
    let mut results = NamedTempFile::new()?;
    command.args(["-c", &request, "-b"]).arg(results.path());
    let output = Arc::new(Output::new(false));
    let mut fitnesse = Process::spawn(command, Streams::Captured(output.clone()))?;

    let (mut tally, mut unread) = (Tally::new(plan), Vec::new());
    let status = java::wait(&mut fitnesse, termination, || {
        let _ = results.read_to_end(&mut unread);
        let whole_lines = memchr::memrchr(b'\n', &unread).map_or(0, |newline| newline + 1);
        for line in String::from_utf8_lossy(unread.drain(..whole_lines).as_slice()).lines() {
            tally.take(line).into_iter().for_each(|run| report(Event::Finished(run.into())));
        }
    });
    fitnesse.end();
    let output = || worth_showing(&output.take(), suite, plan);
    if let Some(cause) = status.and_then(|status| tally.trouble(status)) {
        report(Event::NoServer { problem: Problem::new(cause, None), output: output() });
    } else if tally.red_pages > 0 || test.reports.needs().all_output {
        report(Event::Output(output()));
    }
    Ok(())
}

fn request(wiki: &Wiki, defines: &[(String, String)]) -> io::Result<String> {
    if let Some((name, _)) = defines.iter().find(|it| REQUEST_OPTIONS.contains(&&*it.0)) {
        return Err(io::Error::other(format!(
            "-D {name} cannot be used with --with-fitnesse, which takes it for an option of its own. Set it in the environment"
        )));
    }
    // Pages are not to see the mirror's name.
    let root = wiki.root().file_name().unwrap_or_default().to_string_lossy();
    let defines = defines.iter().map(|(name, value)| (&**name, &**value));
    let variables = [("FitNesseRoot", &*root)].into_iter().chain(defines);
    let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
    let pairs = HashMap::<_, _>::from_iter(variables).into_iter();
    let query = pairs.map(|(name, value)| format!("&{}={}", encoded(name), encoded(value)));
    Ok(format!("{}?suite&format=text&nohistory{}", mirror::SUITE, String::from_iter(query)))
}

fn worth_showing(output: &str, suite: &Suite, plan: &Plan) -> String {
    let (before, after) = output.split_once(END_OF_GREETING).unwrap_or((output, ""));
    if after.is_empty() {
        return before.into();
    }
    let has_secret = |text: &str| text.contains("$SECRET_");
    if plan.steps.iter().any(|step| match suite.document(&step.page) {
        Ok(document) => document.sources.iter().any(|source| has_secret(&source.text)),
        Err(_) => has_secret(step.page.body().text()),
    }) {
        return "(left out, since only FitNesse knows the $SECRET_ values to mask)".into();
    }
    let is_own_trace = |line: &&str| line.starts_with("\tat fitnesse");
    after.split_inclusive('\n').skip(1).filter(|line| !is_own_trace(line)).collect()
}
