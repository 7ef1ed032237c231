//! Finds the plug-ins that could change a result. They are Java, which we cannot run.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use memchr::memmem;
use zip::ZipArchive;

use crate::runner::pages::{Problem, Settings, Span};

const PAGE_SETTINGS: [&str; 2] = ["WikiPageFactory", "WikiPageFactories"];
const PAGE_METHOD: &str = "registerWikiPageFactories";

const SETTINGS: [&str; 6] = [
    "SlimTables",
    "SymbolTypes",
    "CustomComparators",
    "TestSystems",
    PAGE_SETTINGS[0],
    PAGE_SETTINGS[1],
];

/// The methods by which a plug-in adds such things.
const METHODS: [&str; 7] = [
    "registerSlimTable",
    "registerSymbolTypes",
    "registerCustomComparator",
    "registerTestSystem",
    PAGE_METHOD,
    "registerMarkupSystems",
    "registerTestRunFactories",
];

/// Where a jar lists its plug-ins.
const SERVICES: &str = "META-INF/services/fitnesse.plugins.PluginFeatureFactory";

pub fn refuse_those_that_matter(folder: &Path, settings: &Settings) -> Result<(), Problem> {
    let refuse = |what: &str, span: Option<Span>| {
        let mut problem =
            Problem::needs_java(format_args!("the plug-in {what} can change results, and"), span);
        problem.message += ", or --without-plugins if your pages do not use it";
        Err(problem)
    };
    match find(folder, settings, &SETTINGS, is_harmless) {
        Some((what, span)) => refuse(&what, span),
        None => Ok(()),
    }
}

/// One that keeps pages in a form of its own, so that we cannot even list them.
pub fn plugin_that_adds_pages(folder: &Path, settings: &Settings) -> Option<String> {
    let is_harmless = |code: Option<&[u8]>| !code.is_some_and(|it| names(it, PAGE_METHOD));
    find(folder, settings, &PAGE_SETTINGS, is_harmless).map(|(what, _)| what)
}

/// The first that one of the `keys` names, or whose class file, if a jar has it, is not harmless.
fn find(
    folder: &Path,
    settings: &Settings,
    keys: &[&str],
    is_harmless: fn(Option<&[u8]>) -> bool,
) -> Option<(String, Option<Span>)> {
    let given = |name: &str| settings.get(name).filter(|value| !value.text.trim().is_empty());
    if let Some(value) = keys.iter().find_map(|key| given(key)) {
        return Some((value.text.to_string(), value.span.clone()));
    }
    let files = fs::read_dir(folder.join("plugins"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let jars: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "jar")).collect();
    let matters = |class: &&str| {
        let entry = format!("{}.class", class.replace('.', "/"));
        !is_harmless(jars.iter().find_map(|jar| read_entry(jar, &entry)).as_deref())
    };
    if let Some(value) = given("Plugins")
        && let Some(class) = value.text.split(',').map(str::trim).find(matters)
    {
        return Some((class.into(), value.span.clone()));
    }
    jars.iter().find_map(|jar| {
        let listed = String::from_utf8_lossy(&read_entry(jar, SERVICES)?).into_owned();
        let classes = listed.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        let class = classes.filter(|class| !class.is_empty()).find(matters)?;
        Some((format!("{class} in {}", jar.display()), None))
    })
}

fn is_harmless(code: Option<&[u8]>) -> bool {
    let bases = ["fitnesse/plugins/PluginFeatureFactoryBase", "\0\x10java/lang/Object"];
    code.is_some_and(|code| {
        !METHODS.iter().any(|it| names(code, it)) && bases.iter().any(|it| names(code, it))
    })
}

/// A class file holds the names of its methods and of its base class as plain text.
fn names(code: &[u8], name: &str) -> bool {
    memmem::find(code, name.as_bytes()).is_some()
}

fn read_entry(jar: &Path, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    ZipArchive::new(File::open(jar).ok()?)
        .ok()?
        .by_name(name)
        .ok()?
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}
