//! What a class name may mean. Under many imports, the likely meanings are sought first.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use bridge_protocol::{ClassName, Place};
use foldhash::HashMap;

use super::cache::{remember, remember_by_name};
use super::conventions::Conventions;

/// How many imports a worker is asked about at once.
const FEW: usize = 16;

/// What a name may mean, under certain imports.
pub struct ClassSearch {
    pub name: String,
    pub classes: Arc<[ClassName]>,
    /// For `Class.method`: the classes, and the method.
    pub static_method: Option<(Arc<[ClassName]>, String)>,
    /// The position of the language that last had it. Those before it have been asked already.
    pub last_found_in: Cell<usize>,
    pub reach: Reach,
    /// A reply does not say which import had the class, so many are spread over several stages.
    is_split: bool,
    found_among: OnceCell<Arc<[ClassName]>>,
}

/// Only a search of all imports shows that a class is absent.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    AllImports,
    /// The start of the lookup order: the first language, under the newest imports.
    Newest,
    /// The imports that it was last found among, and any that came later.
    NotRuledOut,
}

impl ClassSearch {
    fn new(conventions: &dyn Conventions, name: &str, imports: &[String], reach: Reach) -> Self {
        let class_names = |name| {
            let is_in_reach = |it: &ClassName| reach != Reach::Newest || !it.import.is_empty();
            conventions.class_names(imports, name).into_iter().take_while(is_in_reach).collect()
        };
        let static_method = name.rsplit_once('.').filter(|_| is_static_call(conventions, name));
        ClassSearch {
            name: name.to_owned(),
            classes: class_names(name),
            static_method: static_method.map(|(class, method)| (class_names(class), method.into())),
            last_found_in: Cell::new(0),
            reach,
            is_split: are_many(conventions, imports),
            found_among: OnceCell::new(),
        }
    }

    /// Gives `add` the places of each stage in one worker.
    pub fn each_stage(&self, is_make: bool, mut add: impl FnMut(Vec<Place>)) {
        let new = is_make.then_some((Place::New as fn(_) -> _, &self.classes));
        // A class of the whole name, under any import, comes before a factory.
        let statics = self.static_method.iter().filter(|_| !is_make || self.reach != Reach::Newest);
        let kinds = new.into_iter().chain(statics.map(|(it, _)| (Place::Static as fn(_) -> _, it)));
        if !self.is_split {
            return add(kinds.map(|(kind, classes)| kind(classes.clone())).collect());
        }
        for (kind, classes) in kinds {
            let spellings = classes.split_inclusive(|class| class.import.is_empty());
            spellings.flat_map(|it| it.chunks(FEW)).for_each(|few| add(vec![kind(few.into())]));
            // A worker may have a last resort that only the whole list allows.
            if self.reach == Reach::AllImports {
                add(vec![kind(classes.clone())]);
            }
        }
    }

    pub fn note_found(&self, language: usize, place: &Place) {
        self.last_found_in.set(language);
        if let Place::New(classes) | Place::Static(classes) = place {
            self.found_among.get_or_init(|| classes.clone());
        }
    }
}

/// The searches that have been begun, by name.
#[derive(Default)]
pub struct ClassSearches {
    /// Imports are only ever added, so their number tells one list of them from another.
    import_count: usize,
    current: HashMap<String, Rc<ClassSearch>>,
    /// How many imports there were when each was last found, and among which classes it was.
    found: HashMap<String, (usize, Arc<[ClassName]>)>,
}

impl ClassSearches {
    /// Unless it must be `complete`, a search whose cost does not grow with the imports.
    pub fn get(
        &mut self,
        conventions: &dyn Conventions,
        name: &str,
        imports: &[String],
        complete: bool,
    ) -> Rc<ClassSearch> {
        if self.import_count != imports.len() {
            std::mem::take(&mut self.current).into_values().for_each(|it| self.retire(&it));
            self.import_count = imports.len();
        }
        match self.current.get(name).cloned() {
            Some(known) if complete && known.reach != Reach::AllImports => {}
            Some(known) if known.is_split && known.found_among.get().is_some() => {
                self.retire(&known)
            }
            Some(known) => return known,
            None => {}
        }
        let under = |imports, reach| ClassSearch::new(conventions, name, imports, reach);
        let search = if complete || !are_many(conventions, imports) {
            under(imports, Reach::AllImports)
        } else if let Some((import_count, classes)) = self.found.get(name)
            && let Some(later) = imports.get(*import_count..)
        {
            let kept = classes.iter().map(|class| &class.import).take_while(|it| !it.is_empty());
            let mut left: Vec<_> = kept.cloned().collect();
            left.reverse();
            left.extend_from_slice(later);
            ClassSearch::new(conventions, name, &left, Reach::NotRuledOut)
        } else {
            under(&imports[imports.len() - FEW..], Reach::Newest)
        };
        remember_by_name(&mut self.current, name, search.into())
    }

    fn retire(&mut self, search: &ClassSearch) {
        if let Some(classes) = search.found_among.get() {
            remember(&mut self.found, search.name.clone(), (self.import_count, classes.clone()));
        }
    }
}

/// The rules of other servers may need all imports at once.
fn are_many(conventions: &dyn Conventions, imports: &[String]) -> bool {
    imports.len() > FEW && conventions.is_native()
}

/// Whether the name is of the form `Class.method`.
pub fn is_static_call(conventions: &dyn Conventions, name: &str) -> bool {
    name.contains('.') && !name.contains(' ') && conventions.is_native()
}
