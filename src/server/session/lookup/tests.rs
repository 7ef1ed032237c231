use std::rc::Rc;

use bridge_protocol::{Place, Raised};

use super::*;
use crate::server::session::state::{FakeWorkers, Library, State};

/// A cart in the first language, and a library in each.
fn shop() -> (FakeWorkers, State) {
    let (mut workers, mut state) = (FakeWorkers::default(), State::default());
    state.set_instance("cart", workers.object(0, "Cart", &["total", "add_item"]));
    for (language, class) in [(1, "Mailer"), (0, "Clock")] {
        let object = workers.object(language, class, &["now"]);
        state.add_library(Library {
            name: format!("library{class}"),
            object,
            import_count: 0,
            recipe: None,
        });
    }
    (workers, state)
}

fn search<'f>(call: Call<'f>, workers: &FakeWorkers, state: &State) -> Search<'f> {
    let receiver = state.instance(call.instance).cloned();
    let route = Router::new(&Native).route(&call, receiver, state, &workers.generations);
    Search::new(call, Rc::new(route))
}

fn stages(route: &Route) -> Vec<String> {
    let shown = route.stages.iter().map(|stage| match stage {
        Stage::Worker(worker, places) => format!("{} {places:?}", worker.language()),
        Stage::BuiltIn(_) => "built in".into(),
        Stage::LearnSpelling => "learn".into(),
    });
    shown.collect()
}

#[test]
fn the_last_resort_comes_after_every_library() {
    let (workers, state) = shop();
    let route = search(Call::method("cart", "addItem", &[], None), &workers, &state).route;
    assert_eq!(*route.names, ["addItem", "add_item", "AddItem"]);
    assert_eq!(
        stages(&route),
        [
            "First [Object(1), Sut(1), Object(2)]",
            "Second [Object(1)]",
            "First [ObjectFallback(1), SutFallback(1), ObjectFallback(2)]",
            "Second [ObjectFallback(1)]",
        ]
    );
}

#[test]
fn optional_and_built_in_calls_have_no_last_resort() {
    let (workers, state) = shop();
    let last_stage = |method| {
        stages(&search(Call::method("cart", method, &[], None), &workers, &state).route).pop()
    };
    assert_eq!(last_stage("reset").unwrap(), "Second [Object(1)]");
    assert_eq!(last_stage("pushFixture").unwrap(), "built in");
}

#[test]
fn a_class_is_sought_under_the_newest_import_first_even_after_it_was_cached() {
    let (workers, mut state) = shop();
    let mut router = Router::new(&Native);
    let mut imports_tried = |state: &State| {
        let route = router.route(&Call::make("c", "Cart", &[]), None, state, &workers.generations);
        let Stage::Worker(_, places) = &route.stages[0] else { panic!("not a worker") };
        let [Place::New(classes)] = &places[..] else { panic!("not a constructor") };
        classes.iter().map(|class| class.import.clone()).collect::<Vec<_>>()
    };
    state.import("old");
    assert_eq!(imports_tried(&state), ["old", ""]);
    state.import("new");
    assert_eq!(imports_tried(&state), ["new", "old", ""]);
}

#[test]
fn a_missing_method_is_explained_by_its_neighbours() {
    let (mut workers, state) = shop();
    let search = search(Call::method("cart", "totl", &[], None), &workers, &state);
    let classes =
        classes_behind(&mut workers, state.instance("cart").map(|it| &**it), &[]).unwrap();
    let summary = explain_absence(&mut workers, &classes, &search, "").summary();
    assert!(
        summary.starts_with("NO_METHOD_IN_CLASS No Method totl[0] in class Cart."),
        "{summary}"
    );
    assert!(summary.contains("Did you mean total?\nAvailable methods: total, add_item"));
}

#[test]
fn a_fixture_may_choose_its_exceptions_text() {
    let summary = |message: &str| {
        let type_name = Some("Error".into());
        fixture_exception(Raised { type_name, message: message.into(), ..Raised::default() })
            .summary()
    };
    assert_eq!(summary(""), "Error");
    assert_eq!(summary("no tea"), "Error: no tea");
    assert_eq!(summary("message:<<Out of stock>>"), "Out of stock");
}
