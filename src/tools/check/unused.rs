//! The classes and methods that no page reaches, by itself or through other code of the fixtures.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use bridge_protocol::fold_name;
use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::runner::check::Unused;
use crate::server::languages::Adapter;
use crate::server::rehearsal::{Fixture, Reach};
use crate::server::session::lookup::last_part;

/// A worker calls these to find a system under test.
const HOOKS: [&str; 2] = ["sut", "systemundertest"];

/// What all servers have found.
#[derive(Default)]
pub struct Stock {
    reach: Reach,
    /// By their first file and their name.
    fixtures: BTreeMap<(Option<PathBuf>, String), Fixture>,
    files: HashMap<PathBuf, File>,
}

struct File {
    /// How often it has each word, folded.
    words: HashMap<String, usize>,
    used_methods: HashSet<String>,
}

impl Stock {
    pub fn add(&mut self, reach: Reach, fixtures: Vec<Fixture>, adapters: &[Option<&Adapter>]) {
        self.reach.classes.extend(reach.classes);
        self.reach.locations.extend(reach.locations);
        self.reach.names.extend(reach.names);
        let pattern = |it: &Adapter| Regex::new(it.use_of_a_method).expect("a valid pattern");
        let patterns = Vec::from_iter(adapters.iter().map(|it| it.map(pattern)));
        for fixture in fixtures {
            for (path, _) in places(&fixture) {
                let pattern = patterns[fixture.language].as_ref();
                self.files.entry(path).or_insert_with_key(|path| File::read(path, pattern));
            }
            let file = places(&fixture).next().map(|(path, _)| path);
            self.fixtures.insert((file, fixture.class.clone()), fixture);
        }
    }

    pub fn unused(&self) -> Vec<Unused> {
        let (made, others): (Vec<_>, Vec<_>) =
            self.fixtures.values().partition(|it| self.reach.classes.contains(&it.class));
        let mut reached = HashSet::from_iter(&self.reach.locations);
        for fixture in &made {
            let files = BTreeSet::from_iter(places(fixture).map(|(path, _)| path));
            let is_used = |name: &str| {
                let folded = fold_name(name);
                HOOKS.contains(&&*folded)
                    || self.reach.names.contains(&folded)
                    || files.iter().any(|path| self.files[path].used_methods.contains(name))
            };
            reached.extend(fixture.methods.iter().filter(|it| is_used(&it.0)).map(|it| &it.1));
        }
        let mut unused = Vec::new();
        for fixture in others {
            let is_base = fixture.methods.iter().any(|(_, location)| reached.contains(location));
            if let Some(place) = places(fixture).min()
                && !is_base
                && !self.is_named_in_code(fixture, &place.0)
            {
                let place = from_here(place);
                unused.push(Unused { kind: "class", place, name: fixture.class.clone() });
            }
        }
        for fixture in made {
            // Adding each keeps it from being listed again for a subclass.
            for (name, location) in fixture.methods.iter().filter(|it| reached.insert(&it.1)) {
                let name = format!("{name} of {}", fixture.class);
                unused.extend(place(location).map(|it| Unused {
                    kind: "method",
                    place: from_here(it),
                    name,
                }));
            }
        }
        unused
    }

    /// Besides where it is declared.
    fn is_named_in_code(&self, fixture: &Fixture, own_file: &Path) -> bool {
        let name = fold_name(last_part(&fixture.class));
        let count = |file: &File| file.words.get(&name).copied().unwrap_or(0);

        self.files.values().map(count).sum::<usize>() > count(&self.files[own_file]).min(1)
    }
}

impl File {
    fn read(path: &Path, use_of_a_method: Option<&Regex>) -> File {
        let bytes = fs::read(path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut words = HashMap::default();
        let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        for word in code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'))
        {
            *words.entry(fold_name(word)).or_default() += 1;
        }
        let uses = use_of_a_method.into_iter().flat_map(|pattern| pattern.captures_iter(&text));
        let names =
            uses.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().into()));
        File { words, used_methods: names.collect() }
    }
}

fn places(fixture: &Fixture) -> impl Iterator<Item = (PathBuf, usize)> {
    let methods = fixture.methods.iter().map(|(_, location)| location);
    fixture.location.iter().chain(methods).filter_map(|location| place(location))
}

fn place(location: &str) -> Option<(PathBuf, usize)> {
    let (file, line) = location.rsplit_once(':')?;
    Some((file.into(), line.parse().ok()?))
}

fn from_here((file, line): (PathBuf, usize)) -> (PathBuf, usize) {
    let here = env::current_dir().unwrap_or_default();
    (file.strip_prefix(here).unwrap_or(&file).into(), line)
}
