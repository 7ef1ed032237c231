use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use bridge_protocol::{Type, Value};
use jiff::ToSpan;
use jiff::civil::date;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{convert, kind, map_of_texts, parse};
use crate::server::value::{parse_hash_table, text};

const FRAGMENTS: &str = "[|]|,| |\r\n|<|>|&|&lt;|&amp;|\"|'|/|<b>|</b>|<b x=\"|<!--|-->|<script>|<table>|\
    </table>|<table/>|<tr>|</tr>|<td>|</td>|<td/>|0|1|12|2020|-|+|.|:|e|T|Z|pm|Jan|true|é|😀|\u{a0}|\0";

/// Text made of the pieces that some converter gives a meaning to.
fn tricky_text() -> impl Strategy<Value = String> {
    vec(select(Vec::from_iter(FRAGMENTS.split('|'))), 0..12).prop_map(|parts| parts.concat())
}

/// Text that looks like what FitNesse shows as HTML.
fn tricky_markup() -> impl Strategy<Value = String> {
    let ends = select(vec![("<b>", "</b>"), ("<table>", "</table>"), ("[", "]"), ("<br ", "/>")]);
    (ends, tricky_text()).prop_map(|((start, end), inside)| [start, &inside, end].concat())
}

fn any_type() -> impl Strategy<Value = Type> {
    let names = "any text char boolean int long integer double decimal date time datetime";
    let plain = Vec::from_iter(names.split(' ').map(|name| kind(json!(name))));
    select(plain).prop_recursive(3, 8, 2, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            boxed().prop_map(Type::Optional),
            boxed().prop_map(Type::List),
            boxed().prop_map(Type::Set),
            (boxed(), boxed()).prop_map(|(key, value)| Type::Map(key, value)),
            vec(inner.clone(), 0..3).prop_map(Type::Tuple),
            vec(inner.clone(), 0..3).prop_map(Type::Union),
        ]
    })
}

fn map(entries: &[(String, String)]) -> Value {
    Value::Map(entries.iter().map(|(key, value)| (key[..].into(), value[..].into())).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_cell_converts_or_is_refused_as_it_would_be_from_a_symbol(
        cell in prop_oneof![tricky_text(), tricky_markup()],
        wanted in any_type(),
    ) {
        prop_assert_eq!(parse(&cell, &wanted), convert(&cell[..].into(), &wanted));
    }

    #[test]
    fn a_double_survives_its_text(bits: u64) {
        let number = Value::Float(f64::from_bits(bits));
        prop_assume!(!f64::from_bits(bits).is_nan());
        prop_assert_eq!(parse(&text(&number), &Type::Double), Ok(number));
    }

    #[test]
    fn an_integer_survives_its_text(number: i128, shift in 0..128_u32) {
        let digits = (number >> shift).to_string();
        let read = parse(&digits, &Type::Integer).unwrap();
        prop_assert_eq!(text(&read), digits);
    }

    #[test]
    fn a_date_survives_its_text(days in 0..3_652_059_i32) {
        let iso = (date(1, 1, 1) + days.days()).to_string();
        prop_assert_eq!(parse(&text(&Value::Date(iso.clone())), &Type::Date), Ok(iso.into()));
    }

    #[test]
    fn nested_lists_survive_their_text(rows in vec(vec(any::<i64>().prop_map(Value::Int), 0..4), 0..4)) {
        let list = Value::Array(rows.into_iter().map(Value::Array).collect());
        prop_assert_eq!(parse(&text(&list), &kind(json!({"list": {"list": "long"}}))), Ok(list));
    }

    #[test]
    fn text_in_a_map_stays_text(texts in vec((tricky_text(), tricky_text()), 1..4)) {
        let entries = Vec::from_iter(texts.iter().map(|(k, v)| (format!("k{k}."), format!("v{v}."))));
        let html = text(&map(&entries)).into_owned();
        prop_assert_eq!(html.matches('<').count(), 2 + 6 * entries.len());
        prop_assert_eq!(parse(&html, &map_of_texts()), Ok(map(&entries)));
    }

    #[test]
    fn markup_in_a_map_never_leaves_its_cell(markup in tricky_markup()) {
        let entries = [("a".into(), markup), ("b".into(), "c".into())];
        let read = parse_hash_table(&text(&map(&entries))).unwrap();
        prop_assert_eq!((read.len(), &read[0].0, &read[1]), (2, &entries[0].0, &entries[1]));
    }
}

/// Quadratic work on these would take hours, and recursion would overflow the stack.
#[test]
fn hostile_nesting_takes_linear_time() {
    const COUNT: usize = 50_000;
    let (finished, outcome) = mpsc::channel();
    thread::spawn(move || {
        let wanted = kind(json!({"union": [
            {"list": {"map": ["text", {"map": ["text", "int"]}]}},
            {"set": {"list": {"list": "text"}}},
        ]}));
        for (start, end) in [
            ("[", "]"),
            ("[a,", ""),
            ("<table><td><td>", "</table>"),
            ("<table/>,", ""),
            ("<!--&", ""),
        ] {
            let cell = format!("[{}{}]", start.repeat(COUNT), end.repeat(COUNT));
            assert!(parse(&cell, &wanted).is_ok());
            assert!(text(&map(&[("k".into(), cell.clone())])).len() > cell.len());
        }
        finished.send(())
    });
    outcome.recv_timeout(Duration::from_secs(100)).unwrap();
}
