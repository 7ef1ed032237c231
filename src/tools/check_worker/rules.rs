//! The rules of `docs/worker-protocol.md`, each as a short exchange.

use bridge_protocol::{
    FromWorker, Hello, Place, Purpose, Question, Run, Stop, ToWorker, Type, UNTYPED, Value,
};

use super::trial::{
    Call, Checked, PATIENCE, PROBE, Trial, call, constructor, count, make, require, unexpected,
};
use super::{arguments, limits, places};
use crate::server::value;

pub struct Rule {
    pub name: &'static str,
    pub check: fn(&mut Trial) -> Checked,
}

const fn rule(name: &'static str, check: fn(&mut Trial) -> Checked) -> Rule {
    Rule { name, check }
}

/// The first rules, without which no other can pass.
pub const PREREQUISITES: usize = 2;

pub const RULES: &[Rule] = &[
    rule("greets with its protocol version", |_| Ok(())),
    rule("makes an instance and names its class", makes_an_instance),
    rule("an unknown class is missing", unknown_class),
    rule("text of any kind and size is unchanged", text_is_unchanged),
    rule("steps run in order, each on its own instance", steps_in_order),
    rule("places and names are tried in order", places_and_names_in_order),
    rule("a method takes only its own number of arguments", arguments::arity),
    rule("finds static methods", places::static_methods),
    rule("finds the system under test", places::system_under_test),
    rule("each reply is written before the next step", replies_at_once),
    rule("an exception is reported, and the run goes on", exception_goes_on),
    rule("a missing optional method lets the run go on", missing_optional_goes_on),
    rule("a missing required method ends the run", missing_required_ends),
    rule("a stop is named, and ends the run", stop_ends),
    rule("a kept step that raises ends the run", failed_keep_ends),
    rule("a kept result can be passed, shown and released", kept_results),
    rule("a kept object has a class, and stays itself", kept_objects),
    rule("a cyclic result is an exception", cyclic_result),
    rule("a result over the size limit is an exception", limits::large_result),
    rule("an exception over the size limit is shortened", limits::large_exception),
    rule("decodes a map", arguments::maps),
    rule("decodes a big integer", arguments::big_integers),
    rule("asks for unconverted arguments, which ends the run", asks_for_arguments),
    rule("serves requests while it waits for an answer", serves_while_asking),
    rule("a refusal is an exception", refusal_raises),
    rule("declares parameter types under a lasting signature", typed_parameters),
    rule("a query gives rows", query_rows),
    rule("output is flushed before the reply", flushes_output),
    rule("keeps its channel from the programs that it starts", limits::close_on_exec),
    rule("describes a class, and the lack of one", describes),
    rule("exits when its requests end", exits_at_the_end),
    rule("yields to an interrupt, and keeps its state", yields),
    rule("a slow step under a time limit ends the run", slow_step_ends),
    rule("surveys its fixtures", surveys),
    rule("seeks a method without an instance", places::seeks),
];

fn unconverted(call: Call) -> Call {
    call.with_lookup(|lookup| lookup.signature = None)
}

fn makes_an_instance(trial: &mut Trial) -> Checked {
    let [id] = trial.run([make("Probe", PROBE)])?;
    let class = trial.returned(id)?.class;
    require(class.is_some_and(|name| name.contains("Probe")), "the reply does not name the class")
}

fn unknown_class(trial: &mut Trial) -> Checked {
    let [id] = trial.run([make("NoSuchClass", PROBE)])?;
    trial.missing(id)
}

fn text_is_unchanged(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let large = "æ😀 ".repeat(50_000);
    for text in ["", "007", "-n", " æ 안녕 😀 ", "a\r\nb\n\n", "'\"\\ * `id` $(id) $x %s", &large]
    {
        let [id] = trial.run([call("mirror", &[text])])?;
        trial.shows(id, text)?;
    }
    Ok(())
}

fn steps_in_order(trial: &mut Trial) -> Checked {
    let other = count().at(Place::Object(2));
    let [first, second, counts @ ..] =
        trial.run([make("Probe", PROBE), make("Probe", 2), count(), count(), other, count()])?;
    trial.returned(first)?;
    trial.returned(second)?;
    counts.into_iter().zip(["1", "2", "1", "3"]).try_for_each(|(id, count)| trial.shows(id, count))
}

fn places_and_names_in_order(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let search = count().with_lookup(|lookup| {
        lookup.places = vec![Place::Sut(PROBE), Place::Object(2), Place::Object(PROBE)];
        lookup.names = ["noSuchMethod", "count", "stop"].map(String::from).into();
    });
    let [made, own, found] = trial.run([make("Probe", 2), count(), search])?;
    trial.returned(made)?;
    trial.shows(own, "1")?;
    trial.shows(found, "1")
}

fn replies_at_once(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [id, _] = trial.run([count(), call("nap", &[])])?;
    trial.shows(id, "1")
}

fn exception_goes_on(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [failing, next] = trial.run([call("fail", &["out of tea"]), count()])?;
    let raised = trial.raised(failing)?;
    require(raised.message.contains("out of tea"), "the exception's message is lost")?;
    require(raised.stop.is_none(), "an ordinary exception has a `stop`")?;
    trial.shows(next, "1")
}

fn missing_optional_goes_on(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let optional = call("reset", &[])
        .with_lookup(|lookup| (lookup.purpose, lookup.required) = (Purpose::Optional, false));
    let [absent, next] = trial.run([optional, count()])?;
    trial.missing(absent)?;
    trial.shows(next, "1")
}

fn missing_required_ends(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [absent, next] = trial.run([call("noSuchMethod", &[]), count()])?;
    trial.missing(absent)?;
    trial.has_dropped(next)
}

fn stop_ends(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [stopping, next] = trial.run([call("stop", &[]), count()])?;
    require(trial.raised(stopping)?.stop == Some(Stop::StopTest), "`stop` is not `StopTest`")?;
    trial.has_dropped(next)
}

fn failed_keep_ends(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [failing, next] = trial.run([call("fail", &["no"]).kept_as(2), count()])?;
    trial.raised(failing)?;
    trial.has_dropped(next)
}

fn kept_results(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let user = Call { arguments: vec![Value::Ref(2)], ..call("mirror", &[]) };
    let [keeper, user] = trial.run([call("mirror", &["kept"]).kept_as(2), user])?;
    trial.shows(keeper, "kept")?;
    trial.shows(user, "kept")?;
    let shown = trial.request(|id| ToWorker::Show { id, handle: 2, items: false })?;
    trial.shows(shown, "kept")?;
    let [id] = trial.run_as(Run { release: vec![2, 99], ..Run::default() }, [count()])?;
    trial.shows(id, "1")
}

fn kept_objects(trial: &mut Trial) -> Checked {
    match trial.optional(call("itself", &[]).kept_as(2))?.1 {
        FromWorker::Returned(returned) if returned.class.is_some() => {}
        other => return unexpected("`returned` with a class", &other),
    }
    let kept = count().at(Place::Object(2));
    let [own, kept] = trial.run([count(), kept])?;
    trial.shows(own, "1")?;
    trial.shows(kept, "2")
}

fn cyclic_result(trial: &mut Trial) -> Checked {
    match trial.optional(call("knot", &[]))?.1 {
        FromWorker::Raised(_) => Ok(()),
        other => unexpected("`raised`", &other),
    }
}

fn asks_for_arguments(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [asking, next] = trial.run([unconverted(call("mirror", &["placeholder"])), count()])?;
    let asked = matches!(trial.question()?, Question::Arguments(it) if it.parameters.len() == 1);
    require(asked, "the question is not `arguments` with one parameter")?;
    trial.send(&ToWorker::Answer(Value::Array(vec!["real".into()])))?;
    trial.shows(asking, "real")?;
    trial.has_dropped(next)
}

fn serves_while_asking(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [outer] = trial.run([unconverted(call("mirror", &[""]))])?;
    trial.question()?;
    let [inner] = trial.run([count()])?;
    trial.shows(inner, "1")?;
    trial.send(&ToWorker::Answer(Value::Array(vec!["outer".into()])))?;
    trial.shows(outer, "outer")
}

fn refusal_raises(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [asking, next] = trial.run([unconverted(call("mirror", &[""])), count()])?;
    trial.question()?;
    trial.send(&ToWorker::Refusal("no".into()))?;
    trial.raised(asking)?;
    trial.has_dropped(next)
}

fn typed_parameters(trial: &mut Trial) -> Checked {
    let (asking, message) = trial.optional(call("add", &["1", "2"]))?;
    let wanted = match message {
        FromWorker::Ask(question) if let Question::Arguments(wanted) = *question.clone() => wanted,
        other => return unexpected("a question about `arguments`", &other),
    };
    let is_integer = |wanted: &Type| matches!(wanted, Type::Int | Type::Long | Type::Integer);
    require(wanted.parameters.iter().all(|(_, it)| is_integer(it)), "the types are not integers")?;
    require(wanted.signature != UNTYPED, "a method with types has the signature 0")?;
    let arguments = vec![Value::Int(1), Value::Int(2)];
    trial.send(&ToWorker::Answer(Value::Array(arguments.clone())))?;
    trial.shows(asking, "3")?;
    let converted =
        call("add", &[]).with_lookup(|lookup| lookup.signature = Some(wanted.signature));
    let [id, surplus] =
        trial.run([Call { arguments, ..converted }, call("add", &["1", "2", "3"])])?;
    trial.shows(id, "3")?;
    trial.missing(surplus)
}

fn query_rows(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [id] =
        trial.run([call("query", &[]).with_lookup(|lookup| lookup.purpose = Purpose::Query)])?;
    let returned = trial.returned(id)?;
    let is_the_row = |row: &Value| match row {
        Value::Map(fields) => *fields == [("name".into(), "tea".into())],
        _ => value::text(row) == "[[name, tea]]",
    };
    match &returned.value {
        Value::Array(rows) | Value::List(rows) if rows.len() == 1 && is_the_row(&rows[0]) => Ok(()),
        _ => unexpected("one row whose `name` is `tea`", &FromWorker::Returned(returned)),
    }
}

fn flushes_output(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let [id] = trial.run([call("say", &["good day"])])?;
    trial.returned(id)?;
    require(trial.printed().contains("good day"), "the text was not on descriptor 1 by then")
}

fn describes(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    let places = [constructor("Probe"), Place::Object(PROBE), constructor("NoSuchClass")];
    for (place, exists) in places.into_iter().zip([true, true, false]) {
        let id = trial.request(|id| ToWorker::Describe { id, place })?;
        let reply = trial.reply(id)?;
        let FromWorker::Described(described) = &reply else {
            return unexpected("`described`", &reply);
        };
        match &described.class {
            None if !exists => {}
            Some(class) if exists && class.methods.iter().any(|it| &*it.name == "mirror") => {}
            _ => {
                return unexpected(
                    if exists { "Probe with its methods" } else { "no class" },
                    &reply,
                );
            }
        }
    }
    Ok(())
}

fn exits_at_the_end(trial: &mut Trial) -> Checked {
    trial.make_probe()?;
    trial.worker.close_requests();
    require(
        trial.worker.process.wait_for_exit(PATIENCE / 2).is_some(),
        "it was still running after the end of file",
    )
}

fn yields(trial: &mut Trial) -> Checked {
    trial.needs_feature(Hello::INTERRUPT)?;
    trial.make_probe()?;
    let [id] = trial.run([count()])?;
    trial.shows(id, "1")?;
    trial.worker.limit_time(PATIENCE / 20);
    let timed = Run { quick: Some(PATIENCE.as_secs_f64()), ..Run::default() };
    let [napping] = trial.run_as(timed, [call("nap", &[])])?;
    trial.raised(napping)?;
    let [id] = trial.run([count()])?;
    trial.shows(id, "2")
}

fn slow_step_ends(trial: &mut Trial) -> Checked {
    trial.needs_feature(Hello::QUICK)?;
    trial.needs_feature(Hello::INTERRUPT)?;
    trial.make_probe()?;
    trial.worker.limit_time(PATIENCE / 20);
    let timed = Run { quick: Some(0.001), ..Run::default() };
    let [napping, next] = trial.run_as(timed, [call("nap", &[]), count()])?;
    match trial.next_message()? {
        FromWorker::Slow(()) => trial.raised(napping).and_then(|_| trial.has_dropped(next)),
        other => unexpected("`slow`", &other),
    }
}

fn surveys(trial: &mut Trial) -> Checked {
    trial.needs_feature(Hello::SURVEY)?;
    let id = trial.request(|id| ToWorker::Survey { id })?;
    match trial.reply(id)? {
        FromWorker::Surveyed(it) if it.classes.iter().any(|class| class.name.contains("Probe")) => {
            Ok(())
        }
        other => unexpected("`surveyed` with Probe among its classes", &other),
    }
}
