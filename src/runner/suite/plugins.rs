//! Finds the plug-ins that could change a result. They are Java, which we cannot run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use memchr::memmem;
use zip::ZipArchive;

use crate::runner::pages::{Problem, Settings, Span};

const SETTINGS: [&str; 6] = [
    "SlimTables",
    "SymbolTypes",
    "CustomComparators",
    "TestSystems",
    "WikiPageFactory",
    "WikiPageFactories",
];

/// The methods by which a plug-in adds such things.
const METHODS: [&str; 7] = [
    "registerSlimTable",
    "registerSymbolTypes",
    "registerCustomComparator",
    "registerTestSystem",
    "registerWikiPageFactories",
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
    let given = |name: &str| settings.get(name).filter(|value| !value.text.trim().is_empty());
    if let Some(value) = SETTINGS.into_iter().find_map(given) {
        return refuse(&value.text, value.span.clone());
    }
    let files = fs::read_dir(folder.join("plugins"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let jars: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "jar")).collect();
    if let Some(value) = given("Plugins")
        && let Some(class) =
            value.text.split(',').map(str::trim).find(|class| !is_harmless(class, &jars))
    {
        return refuse(class, value.span.clone());
    }
    for jar in &jars {
        let listed =
            String::from_utf8_lossy(&read_entry(jar, SERVICES).unwrap_or_default()).into_owned();
        let mut classes = listed.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        if let Some(class) = classes.find(|class| !class.is_empty() && !is_harmless(class, &jars)) {
            return refuse(&format!("{class} in {}", jar.display()), None);
        }
    }
    Ok(())
}

/// A class file holds the names of its methods and of its base class as plain text.
fn is_harmless(class: &str, jars: &[PathBuf]) -> bool {
    let entry = format!("{}.class", class.replace('.', "/"));
    jars.iter().find_map(|jar| read_entry(jar, &entry)).is_some_and(|code| {
        let names = |name: &str| memmem::find(&code, name.as_bytes()).is_some();
        !METHODS.into_iter().any(names)
            && ["fitnesse/plugins/PluginFeatureFactoryBase", "\0\x10java/lang/Object"]
                .into_iter()
                .any(names)
    })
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
