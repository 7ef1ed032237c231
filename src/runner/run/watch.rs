//! Waits for edits, and tells which pages they affect.

use std::hash::{BuildHasher, Hash, Hasher};
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::plan::Plan;
use crate::process::pipe;
use crate::process::poll::{readable, set_nonblocking, wait_for};
use crate::process::signals::Termination;
use crate::runner::pages::Page;
use crate::runner::suite::Suite;

/// An editor saves in several steps. It is taken to have finished after this much quiet.
const QUIET_TIME: Duration = Duration::from_millis(50);

/// So many runs in a row may be caused by files that changed during the one before.
const MAX_ECHOES: usize = 3;

pub struct Watch {
    watcher: RecommendedWatcher,
    changes: Receiver<PathBuf>,
    bell: PipeReader,
    root: PathBuf,
    /// The entries of `!path`, as far as they exist, and the files of pages that lie outside the wiki.
    paths: HashSet<PathBuf>,
    /// Files that we write ourselves.
    ignored: Vec<PathBuf>,
    changed_code: HashSet<PathBuf>,
    changed_during_runs: HashSet<PathBuf>,
    changed_between_runs: HashSet<PathBuf>,
    echoes: usize,
    /// By page name, of all that went into its last run.
    fingerprints: HashMap<String, u64>,
}

impl Watch {
    pub fn new(root: &Path, ignored: &[&Path]) -> io::Result<Watch> {
        let (sender, changes) = unbounded();
        let (bell, mut clapper) = pipe()?;
        set_nonblocking(&bell)?;
        set_nonblocking(&clapper)?;
        let note = move |event: notify::Result<notify::Event>| {
            let is_edit = |it: &notify::Event| {
                !matches!(
                    it.kind,
                    EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))
                )
            };
            for path in event.into_iter().filter(is_edit).flat_map(|event| event.paths) {
                let _ = (sender.send(path), clapper.write(b"!"));
            }
        };
        let mut watcher = notify::recommended_watcher(note).map_err(io::Error::other)?;
        let root = root.canonicalize()?;
        watcher.watch(&root, RecursiveMode::Recursive).map_err(io::Error::other)?;
        Ok(Watch {
            watcher,
            changes,
            bell,
            root,
            paths: HashSet::default(),
            ignored: ignored.iter().flat_map(path::absolute).collect(),
            changed_code: HashSet::default(),
            changed_during_runs: HashSet::default(),
            changed_between_runs: HashSet::default(),
            echoes: 0,
            fingerprints: HashMap::default(),
        })
    }

    /// Those of the pages that are new, or whose text, settings or code changed since the last call.
    pub fn affected(&mut self, suite: &Suite, tests: &[Page]) -> io::Result<Vec<Page>> {
        let plan = Plan::new(suite, tests, &|_| false);
        let changed_code = std::mem::take(&mut self.changed_code);
        let mut has_new_code = Vec::new();
        for launch in &plan.launches {
            let paths = Vec::from_iter(launch.paths.iter().flat_map(|it| it.canonicalize()));
            has_new_code
                .push(changed_code.iter().any(|it| paths.iter().any(|path| it.starts_with(path))));
            paths.into_iter().try_for_each(|path| self.add(path))?;
        }
        let mut files = HashSet::default();
        let texts = Vec::from_iter(
            plan.steps.iter().map(|step| fingerprint(suite, &step.page, &mut files)),
        );
        for file in files.iter().flat_map(|file| file.canonicalize()) {
            if file.is_file() && !file.starts_with(&self.root) {
                self.add(file)?;
            }
        }
        let mut unaffected = HashSet::default();
        let earlier = std::mem::take(&mut self.fingerprints);
        for (number, step) in plan.tests() {
            let texts = Vec::from_iter(plan.with_needs(number).map(|step| texts[step]));
            let now =
                FixedState::default().hash_one((texts, &plan.launches[step.needs.system].words));
            let name = step.page.full_name().to_string();
            if earlier.get(&name) == Some(&now) && !has_new_code[step.needs.system] {
                unaffected.insert(&step.page);
            }
            self.fingerprints.insert(name, now);
        }
        Ok(tests.iter().filter(|page| !unaffected.contains(page)).cloned().collect())
    }

    /// Makes a page count as affected next time.
    pub fn forget(&mut self, page: &Page) {
        self.fingerprints.remove(page.full_name());
    }

    fn add(&mut self, path: PathBuf) -> io::Result<()> {
        let is_watched = self.paths.iter().chain([&self.root]).any(|it| path.starts_with(it));
        self.paths.insert(path.clone());
        if is_watched {
            return Ok(());
        }
        // A file is often saved by putting another in its place, which only its folder shows.
        let watched = match path.parent() {
            Some(folder) if path.is_file() => {
                self.watcher.watch(folder, RecursiveMode::NonRecursive)
            }
            _ => self.watcher.watch(&path, RecursiveMode::Recursive),
        };
        watched
            .map_err(|cause| io::Error::other(format!("cannot watch {}: {cause}", path.display())))
    }

    /// Call it after each run. Returns after an edit, or a request to end.
    pub fn wait(&mut self, termination: &Termination) -> io::Result<()> {
        // An edit during a run must not be lost, but nor may a file that the tests write start them
        // for ever. One that changes during a second run, and never between runs, is theirs.
        let during_run = self.gather(termination, Some(Duration::ZERO))?;
        let is_edit = |path: &PathBuf| {
            self.changed_between_runs.contains(path)
                || path.is_file() && !self.changed_during_runs.contains(path)
        };
        let mut changed = during_run.clone();
        changed.retain(|path| self.is_in_wiki(path) || self.echoes < MAX_ECHOES && is_edit(path));
        self.changed_during_runs.extend(during_run);
        self.echoes = if changed.is_empty() { 0 } else { self.echoes + 1 };
        while changed.is_empty() && !termination.is_requested() {
            changed = self.gather(termination, None)?;
            self.changed_between_runs.extend(changed.iter().filter(|it| it.is_file()).cloned());
        }
        changed.retain(|path| !self.is_in_wiki(path));
        self.changed_code.extend(changed);
        Ok(())
    }

    /// A `!path` may hold the wiki, or lie inside it.
    fn is_in_wiki(&self, path: &Path) -> bool {
        let is_code = |it: &PathBuf| it.starts_with(&self.root) && path.starts_with(it);
        path.starts_with(&self.root) && !self.paths.iter().any(is_code)
    }

    /// The files that change within `patience`, and from then until it is quiet.
    fn gather(
        &mut self,
        termination: &Termination,
        mut patience: Option<Duration>,
    ) -> io::Result<HashSet<PathBuf>> {
        let mut changed = HashSet::default();
        loop {
            wait_for(&mut [readable(self.bell.as_fd()), readable(termination.as_fd())], patience)?;
            let _ = self.bell.read_to_end(&mut Vec::new());
            let count = changed.len();
            changed.extend(self.changes.try_iter().filter(|path| self.matters(path)));
            if changed.len() == count {
                return Ok(changed);
            }
            wait_for(&mut [readable(termination.as_fd())], Some(QUIET_TIME))?;
            patience = Some(Duration::ZERO);
        }
    }

    fn matters(&self, path: &Path) -> bool {
        let is_scratch = |name: &std::ffi::OsStr| {
            let name = name.to_string_lossy();
            name.starts_with(['.', '#']) || name.ends_with('~') || name == "__pycache__"
        };
        let mut below = self.paths.iter().chain([&self.root]).flat_map(|it| path.strip_prefix(it));
        below.any(|rest| !rest.iter().any(is_scratch)) && !self.ignored.iter().any(|it| it == path)
    }
}

/// Also notes the files that the page is made from.
fn fingerprint(suite: &Suite, page: &Page, files: &mut HashSet<PathBuf>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    match suite.document(page) {
        Ok(document) => {
            for source in document.sources {
                (&source.path, &source.text).hash(&mut hasher);
                files.insert(source.path.clone());
            }
        }
        Err(problem) => problem.to_string().hash(&mut hasher),
    }
    hasher.finish()
}
