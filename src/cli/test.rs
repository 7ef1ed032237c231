//! The flags of `test`.

use std::path::PathBuf;

use bridge_protocol::{Handle, Value};
use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::runner::report::{Reports, Verbosity};
use crate::runner::run::Settings;
use crate::runner::suite::Selection;
use crate::runner::{Choice, Partition, Test};
use crate::server::value::{self, Scope};
use crate::tools::fitnesse;

const MAX_JOBS: u64 = 1024;

/// Which wiki, and which of its pages.
#[derive(Args)]
pub struct ChoiceFlags {
    /// A page's name, such as Shop.CartTest, or its file or folder [default: every test page]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The wiki's folder [default: the nearest FitNesseRoot, from here upward]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Set a variable, whatever the pages define
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    defines: Vec<(String, String)>,
    /// Go on as a FitNesse with no plug-ins would
    #[arg(long)]
    without_plugins: bool,
    /// Only pages with this text in their full name
    #[arg(short = 'k', value_name = "TEXT", help_heading = "Select")]
    keywords: Vec<String>,
    /// Only pages with this tag
    #[arg(long = "tag", value_name = "TAG", help_heading = "Select")]
    tags: Vec<String>,
    /// No pages with this tag
    #[arg(long = "skip-tag", value_name = "TAG", help_heading = "Select")]
    skip_tags: Vec<String>,
    /// Only part I of N, which is the same on every machine
    #[arg(long, value_name = "I/N", help_heading = "Select")]
    partition: Option<Partition>,
}

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    choice: ChoiceFlags,
    /// Only pages that failed when they last ran
    #[arg(long, help_heading = "Select")]
    last_failed: bool,
    /// Print the pages' names, and run nothing
    #[arg(long, help_heading = "Select")]
    list: bool,
    /// Run on N servers at once; SLIM_BRIDGE_JOB tells each its number
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = jobs(), help_heading = "Run")]
    jobs: usize,
    /// Stop after the first page that fails; tear-downs still run
    #[arg(short = 'x', long, help_heading = "Run")]
    fail_fast: bool,
    /// Run again whenever a page, or a file under its !path, changes
    #[arg(long, help_heading = "Run")]
    watch: bool,
    /// Hand the fixtures the terminal, for a debugger; implies -j 1
    #[arg(long, conflicts_with = "watch", help_heading = "Run")]
    debug: bool,
    /// Have real FitNesse run the pages, which needs Java and gives only counts
    #[arg(long, help_heading = "Run")]
    #[arg(conflicts_with_all = ["jobs", "fail_fast", "watch", "debug", "html", "without_plugins"])]
    with_fitnesse: bool,
    /// Show every page, failure and line of output
    #[arg(short, long, overrides_with = "quiet", help_heading = "Report")]
    verbose: bool,
    /// Show only failures and the summary
    #[arg(short, long, help_heading = "Report")]
    quiet: bool,
    /// Write a JUnit XML report, for a CI server
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    junit: Option<PathBuf>,
    /// Write a report for a browser, in one file
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    html: Option<PathBuf>,
    /// Write a JSON report, for tools
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    json: Option<PathBuf>,
}

impl ChoiceFlags {
    pub fn choice(self) -> Choice {
        let ChoiceFlags {
            targets,
            root,
            defines,
            without_plugins,
            keywords,
            tags,
            skip_tags,
            partition,
        } = self;
        let selection = Selection { targets, tags, skip_tags };
        Choice { root, defines, without_plugins, selection, keywords, partition }
    }
}

impl Flags {
    pub fn test(self) -> Test {
        let Flags { debug, json, junit, html, .. } = self;
        let verbosity = match (self.verbose, self.quiet) {
            (true, _) => Verbosity::Verbose,
            (_, true) => Verbosity::Quiet,
            _ => Verbosity::Normal,
        };
        let jobs = if debug { 1 } else { self.jobs };
        let mut choice = self.choice.choice();
        // They are FitNesse's to load, and no reason to refuse.
        choice.without_plugins |= self.with_fitnesse;
        Test {
            choice,
            other_client: self.with_fitnesse.then_some(fitnesse::execute),
            only_last_failed: self.last_failed,
            lists: self.list,
            watches: self.watch,
            settings: Settings { jobs, stops_at_failure: self.fail_fast, debug, evaluate },
            reports: Reports { verbosity, json, junit, html },
        }
    }
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    pair.map(|(name, value)| (name.trim().into(), value.into())).ok_or("expected NAME=VALUE")
}

fn jobs() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_JOBS)
}

/// Lends the runner the server's JavaScript engine. As in FitNesse, a mistake gives its message as the value.
fn evaluate(source: &str, symbol: &dyn Fn(&str) -> Option<String>) -> Result<Value, String> {
    match value::evaluate(source, &mut Texts(symbol)) {
        Ok(result) => Ok(result),
        Err(error) if error.is_mistake() => Ok(error.to_string().into()),
        Err(error) => Err(error.to_string()),
    }
}

/// A client knows its symbols only as text.
struct Texts<'s>(&'s dyn Fn(&str) -> Option<String>);

impl Scope for Texts<'_> {
    fn symbol(&mut self, name: &str) -> Result<Option<Value>, String> {
        Ok(self.0(name).map(Value::from))
    }

    fn member(&mut self, _: Handle, _: &str, _: Vec<Value>) -> Result<Option<Value>, String> {
        Ok(None)
    }
}
