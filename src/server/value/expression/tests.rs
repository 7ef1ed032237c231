use bridge_protocol::{Handle, Value};

use super::failure::TIME_LIMIT;
use super::{ExpressionError, Scope};
use crate::server::value::text;

const CART: Handle = 7;
const OWNER: Handle = -8;

#[derive(Default)]
struct Shop {
    calls: Vec<String>,
}

fn map(entries: &[(&str, Value)]) -> Value {
    Value::Map(entries.iter().map(|(key, value)| ((*key).into(), value.clone())).collect())
}

impl Scope for Shop {
    fn symbol(&mut self, name: &str) -> Result<Option<Value>, String> {
        let row = map(&[("total", Value::Int(21)), ("size", "XL".into()), ("1", Value::Null)]);
        Ok(Some(match name {
            "cart" => Value::Ref(CART),
            "count" | "größe" | "Map" => Value::Int(3),
            "huge" => Value::Int(i64::MAX),
            "word" => "This is a test".into(),
            "letters" => "[a, [b, c]]".into(),
            "row" => row,
            "hash" => text(&map(&[("key", "a<b".into()), ("inner", row)])).into_owned().into(),
            "lost" => return Err("its worker died".into()),
            _ => return Ok(None),
        }))
    }

    fn member(
        &mut self,
        object: Handle,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>, String> {
        self.calls.push(name.into());
        Ok(Some(match (object, name, &arguments[..]) {
            (CART, "total", []) => Value::Int(21),
            (CART, "empty", []) => Value::Bool(false),
            (CART, "owner", []) => Value::Ref(OWNER),
            (CART, "echo", [value]) => value.clone(),
            (CART, "broken", []) => return Err("KeyError: no such item".into()),
            (CART, "slow", []) => {
                std::thread::sleep(TIME_LIMIT);
                Value::Int(1)
            }
            (OWNER, "name", []) => "Ann".into(),
            _ => return Ok(None),
        }))
    }
}

fn evaluate(source: &str) -> Result<Value, ExpressionError> {
    super::evaluate(source, &mut Shop::default())
}

#[track_caller]
fn assert_shows(cases: &[(&str, &str)]) {
    for (source, shown) in cases {
        assert_eq!(text(&evaluate(source).unwrap()), *shown, "{source}");
    }
}

/// An engine is this same binary, given `ENGINE_COMMAND`. The test harness takes that word for the
/// name of the test to run, and so comes here. In an ordinary run there is no session to serve.
#[test]
fn expression_engine() {
    let is_engine = std::env::args().skip(1).eq([super::ENGINE_COMMAND]);
    if is_engine {
        super::serve_expressions();
    } else {
        assert_eq!(evaluate("1 + 1").unwrap(), Value::Int(2));
    }
}

#[test]
fn symbols_are_variables() {
    assert_shows(&[
        ("10+20", "30"),
        ("count / 2", "1.5"),
        ("größe * Map + row.size()", "12"),
        ("word.toUpperCase()", "THIS IS A TEST"),
        ("word.substr(2,5)", "is is"),
        ("huge + 1n", "9223372036854775808"),
        ("count > 2", "true"),
        ("undefined", "null"),
        ("1e21", "1.0E21"),
        ("let count = 1; count", "1"),
        ("'lost'", "lost"),
        ("new Date(0)", "1970-01-01T00:00:00.000Z"),
        ("'😀'.slice(0, 1).length", "1"),
    ]);
}

#[test]
fn hashes_and_lists_have_their_structure() {
    assert_shows(&[
        ("hash.key", "a<b"),
        ("hash.inner.total", "21"),
        ("hash.absent", "null"),
        ("hash.constructor", "null"),
        ("hash.size() * 1.5", "3"),
        ("row.size", "XL"),
        ("row.get('size') + row.size()", "XL3"),
        ("row.keySet()", "[total, size, 1]"),
        ("JSON.stringify(row)", r#"{"total":21,"size":"XL","1":null}"#),
        ("letters.size()", "2"),
        ("letters[1].get(1)", "c"),
        ("letters + '!'", "[a, [b, c]]!"),
        ("letters[1].map(it => it + it).size()", "2"),
    ]);
    assert_eq!(evaluate("row").ok(), Shop::default().symbol("row").unwrap());
    assert_eq!(evaluate("({a: [1]})").unwrap(), map(&[("a", Value::Array(vec![Value::Int(1)]))]));
}

#[test]
fn each_use_of_a_member_is_one_call() {
    for (source, shown, calls) in [
        ("cart.total * 2", "42", "total"),
        ("cart.total () * 2", "42", "total"),
        ("cart['total']()", "21", "total"),
        ("cart.total() === row.total", "true", "total"),
        ("cart.empty ? 'empty' : 'full'", "full", "empty"),
        ("cart.echo([cart.total, 'a'])", "[21, a]", "total echo"),
        ("cart.echo(null)", "null", "echo"),
        ("cart.owner.name", "Ann", "owner name"),
        ("cart.echo(cart) === cart", "true", "echo"),
    ] {
        let mut shop = Shop::default();
        let value = super::evaluate(source, &mut shop).unwrap();
        assert_eq!((&*text(&value), &*shop.calls.join(" ")), (shown, calls), "{source}");
    }
    assert_eq!(evaluate("cart.owner").unwrap(), Value::Ref(OWNER));
}

#[test]
fn mistakes_name_their_cause() {
    for (source, cause) in [
        ("absent.key", "ReferenceError: absent is not defined"),
        ("1 +", "SyntaxError"),
        ("cart.totl", "the object has no attribute totl"),
        ("cart.total(1)", "the object has no method total that takes 1"),
        ("cart.broken", "KeyError: no such item"),
        ("cart + 1", "an object is no text or number"),
        ("cart.total = 1", "maps and objects from symbols cannot be changed"),
        ("cart.empty ? cart.empty() : 0", "empty is called in one place and not in another"),
        ("throw null", "it threw null"),
        ("throw 'InternalError: out of memory'", "it threw InternalError"),
        ("throw Symbol()", "it threw a value that has no text"),
        ("throw cart", "it threw a value that has no text"),
        ("huge + 1", "TypeError"),
        ("word.trim", "a cell cannot hold this function"),
        ("import('fs')", "a cell cannot hold this Promise"),
        ("require('fs')", "ReferenceError"),
        ("fetch", "ReferenceError"),
        ("std", "ReferenceError"),
    ] {
        let error = evaluate(source).unwrap_err();
        let start = format!("Unable to evaluate: {source}; {cause}");
        assert!(error.to_string().starts_with(&start) && error.is_mistake(), "{error}");
    }
}

#[test]
fn limits_and_lost_symbols_end_one_expression_only() {
    for (source, cause) in [
        ("for (;;) try { for (;;); } catch {}", "seconds"),
        ("for (;;) try { cart.total } catch {}", "seconds"),
        ("'x'.repeat(2e8)", "memory"),
        ("a = []; for (;;) a.push(new ArrayBuffer(1e6))", "memory"),
        ("Array(1000).fill('x'.repeat(1e6))", "memory"),
        ("for (a = null;;) a = {a, b: new ArrayBuffer(9999)}", "memory"),
        ("f = () => f() + 1; f()", "calls nest"),
        ("a = []; a.push(a); a", "holds itself"),
        ("lost + 1", "its worker died"),
        ("for (;;) try { lost } catch {}", "its worker died"),
    ] {
        let error = super::evaluate(source, &mut Shop::default()).unwrap_err();
        assert!(error.to_string().contains(cause) && !error.is_mistake(), "{error}");
        assert_eq!(super::evaluate("1 + 1", &mut Shop::default()).unwrap(), Value::Int(2));
    }
}

#[test]
fn no_member_is_called_after_a_lost_symbol() {
    let mut shop = Shop::default();
    assert!(super::evaluate("try { lost } catch { cart.total }", &mut shop).is_err());
    assert!(shop.calls.is_empty());
}

#[test]
fn time_in_a_fixture_does_not_count() {
    assert_shows(&[("cart.slow + cart.total", "22")]);
}

#[test]
fn nothing_outlives_an_expression() {
    let shown = |source| text(&super::evaluate(source, &mut Shop::default()).unwrap()).into_owned();
    assert_eq!(shown("left = 1; Math.max = Math.min; Object.prototype.extra = 1; ++count"), "4");
    assert_eq!(shown("[typeof left, Math.max(1, 2), [].extra, count]"), "[undefined, 2, null, 3]");
}
