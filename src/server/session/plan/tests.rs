use bridge_protocol::{Type, Value};

use super::arguments::Argument;
use super::*;
use crate::server::session::lookup::{Call, Native, Router, Search, Syntax};
use crate::server::session::state::{FakeWorkers, State, Symbol};
use crate::server::worker::KnownTypes;
use crate::slim::{Instruction, Item};

/// A cart in the first language, and a till in the second.
fn shop() -> (FakeWorkers, State) {
    let (mut workers, mut state) = (FakeWorkers::default(), State::default());
    state.set_instance("cart", workers.object(0, "Cart", &[]));
    state.set_instance("till", workers.object(1, "Till", &[]));
    (workers, state)
}

/// Instructions, parted by commas, whose words are parted by spaces.
fn table(text: &str) -> Vec<Item<'_>> {
    let instruction = |line| ["id"].into_iter().chain(str::split(line, ' ')).map(Item::Text);
    text.split(", ").map(|line| Item::List(instruction(line).collect())).collect()
}

fn plan<'f>(table: &'f [Item], workers: &FakeWorkers, state: &State) -> Plan<'f> {
    let (mut router, all) = (Router::new(&Native), &workers.generations);
    let call = Call::of(Instruction::parse(&table[0]).unwrap()).unwrap();
    let route = router.route(&call, state.instance(call.instance).cloned(), state, all);
    let reader = Reader { conventions: &Native, converter: Default::default() };
    Planner::new(state, &mut router, reader, all, &all[0])
        .plan(Search::new(call, route.into()), &table[1..])
}

#[test]
fn a_run_goes_on_until_a_step_needs_more_than_the_plan_knows() {
    let (workers, state) = shop();
    for (text, steps) in [
        ("make c Cart, call c add tea, call c add milk, call cart total", 4),
        ("call cart total, call till total, call cart total", 1),
        ("call cart total, import shop, call cart total", 1),
        ("callAndAssign x cart total, call cart add $x, call cart add a$x", 2),
        ("call cart add $`1+1`, call cart total", 1),
        ("make library1 Clock, make library2 Mailer, call cart total", 2),
        ("call cart total, make c $class", 1),
        ("make c Cart, call c total, make c Cart", 2),
        ("call cart total, call cart setFIRSTNAME Ann", 1),
    ] {
        assert_eq!(plan(&table(text), &workers, &state).run.steps.len(), steps, "{text}");
    }
}

#[test]
fn calls_of_one_method_share_a_lookup_and_pass_results_by_handle() {
    let (workers, state) = shop();
    let table = table(
        "callAndAssign x cart next 1, callAndAssign x cart next $x, callAndAssign x cart next $x",
    );
    let run = plan(&table, &workers, &state).run;
    assert_eq!(run.steps[1].lookup, run.steps[2].lookup);
    assert_eq!(
        run.steps[1].arguments,
        [Argument::Converted(Value::Ref(run.steps[0].keep.unwrap()))]
    );
}

#[test]
fn arguments_are_converted_for_the_last_known_types_or_else_asked_for() {
    let (workers, state) = shop();
    let table = table("call cart add 12, call cart add twelve, call cart add 13");
    let key = plan(&table, &workers, &state).steps[0].search.route.key;
    workers.generations[0]
        .remember_types(key, KnownTypes { signature: 7, types: [Type::Int].into() });
    let run = plan(&table, &workers, &state).run;
    assert_eq!(run.steps[0].arguments, [Argument::Converted(Value::Int(12))]);
    let signatures = run.steps.iter().map(|step| run.lookups[step.lookup].signature);
    assert_eq!(Vec::from_iter(signatures), [Some(7), None]);
}

#[test]
fn an_object_goes_by_handle_to_its_own_worker_only() {
    let (mut workers, mut state) = shop();
    state.set_symbol("c", Symbol::Held(state.instance("cart").unwrap().clone())).unwrap();
    let mut substitute = |cell, language: usize| {
        let worker = workers.generations[language].clone();
        AtUse::new(state.symbols().clone(), &mut workers, Syntax::Full, 100)
            .for_worker(&worker)
            .substitute(&Item::Text(cell))
    };
    assert_eq!(substitute("$c", 0), Ok(Value::Ref(1)));
    assert_eq!(substitute("$`c.mirror(c)`", 0), Ok(Value::Ref(1)));
    assert_eq!(substitute("an $c", 1), Ok("an object 1".into()));
    assert!(substitute("$c", 1).unwrap_err().summary().contains("cannot be passed to Second"));
}
