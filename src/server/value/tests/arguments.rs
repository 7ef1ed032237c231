use bridge_protocol::{Type, Value};
use serde_json::{Value as Json, json};

use super::{convert, kind, map_of_texts, parse, value};
use crate::server::value::text;

#[track_caller]
fn assert_reads(wanted: Json, cases: &[(&str, Json)]) {
    for (cell, expected) in cases {
        assert_eq!(parse(cell, &kind(wanted.clone())), Ok(value(expected.clone())), "{cell:?}");
    }
}

#[track_caller]
fn assert_means(wanted: Type, iso: &str, spellings: &[&str]) {
    for cell in spellings {
        assert_eq!(parse(cell, &wanted), Ok(iso.into()), "{cell:?}");
    }
}

#[track_caller]
fn assert_refuses(wanted: Json, cause: &str, cells: &[&str]) {
    for cell in cells {
        let error = parse(cell, &kind(wanted.clone())).expect_err(cell).to_string();
        assert!(error.starts_with("Can't convert ") && error.contains(cause), "{cell:?}: {error}");
    }
}

#[test]
fn text_is_left_alone() {
    for wanted in [Type::Any, Type::Text] {
        for cell in ["", " a ", "null", "[a, b]", "&lt;", "æ😀"] {
            assert_eq!(parse(cell, &wanted), Ok(cell.into()));
        }
    }
}

#[test]
fn booleans_are_four_words() {
    let (yes, no) = (|cell| (cell, json!(true)), |cell| (cell, json!(false)));
    assert_reads(json!("boolean"), &[yes("TRUE"), yes(" Yes "), no("false"), no("nO"), no(" ")]);
    assert_refuses(json!("boolean"), "Write true, false", &["1", "0", "y", "ture", "null"]);
}

#[test]
fn integers_keep_to_their_range() {
    assert_reads(
        json!("int"),
        &[("+007", json!(7)), ("\u{a0}-2147483648\r\n", json!(i32::MIN)), ("", json!(0))],
    );
    assert_reads(json!("long"), &[("9223372036854775807", json!(i64::MAX))]);
    assert_reads(
        json!("integer"),
        &[("-0", json!(0)), ("-009223372036854775809", json!({"integer": "-9223372036854775809"}))],
    );
    assert_refuses(json!("int"), "to integer. The range is", &["2147483648", "-2147483649"]);
    assert_refuses(json!("long"), "to long. The range is", &["9223372036854775808"]);
    let malformed = ["1.0", "1e3", "0x10", "1_0", "1 0", "-", "+-1", "99999999999999999999x"];
    assert_refuses(json!("integer"), "to integer.", &malformed);
}

#[test]
fn doubles_are_java_literals() {
    assert_reads(
        json!("double"),
        &[(".5", json!(0.5)), ("5.", json!(5.0)), ("-1E3d", json!(-1e3)), ("", json!(0.0))],
    );
    assert_eq!(parse("inf", &Type::Double), Ok(Value::Float(f64::INFINITY)));
    assert_refuses(json!("double"), "to double.", &["d", ".", "1e", "1dd", "Infinityd", "1_0"]);
}

#[test]
fn decimals_keep_their_digits() {
    assert_reads(
        json!("decimal"),
        &[("+1.50", json!("1.50")), ("-.5E+3", json!("-.5E+3")), ("", json!("0"))],
    );
    assert_refuses(json!("decimal"), "to decimal.", &[".", "1e", "NaN", "1.2.3", "1e9999999999"]);
}

#[test]
fn a_comma_in_a_number_is_never_guessed_at() {
    for wanted in ["int", "long", "integer", "double", "decimal"] {
        assert_refuses(json!(wanted), "A comma is ambiguous", &["1,000", "1,5", "1.000,50"]);
    }
}

#[test]
fn a_char_is_one_character() {
    assert_reads(json!("char"), &[("😀", json!("😀")), (" a ", json!("a")), (" ", json!(" "))]);
    assert_refuses(json!("char"), "exactly one character", &["", "ab"]);
}

#[test]
fn a_date_may_be_spelled_in_any_clear_way() {
    let spellings = [
        "2020-01-31",
        "2020/1/31",
        "20200131",
        "31-Jan-2020",
        "31-JANUARY-2020",
        " 31 jan 2020 ",
        "January 31, 2020",
        "31.01.2020",
        "1/31/2020",
    ];
    assert_means(Type::Date, "2020-01-31", &spellings);
    assert_refuses(json!("date"), "either way round", &["01/02/2020", "1.2.2020"]);
    assert_refuses(json!("date"), "no such day", &["29-Feb-2021", "2020-13-01", "0000-01-01"]);
    assert_refuses(json!("date"), "four digits", &["31-Jan-20", "31-Jan-20200"]);
    assert_refuses(
        json!("date"),
        "Write it as",
        &["", "-2020-01-31", "31-Jan-2020 x", "1-Ju-2020"],
    );
}

#[test]
fn times_become_iso() {
    assert_means(Type::Time, "21:30:00", &["21:30", "2130", "21:30:00.000", "9:30 PM", "9:30pm"]);
    assert_means(Type::Time, "00:00:00", &["12 am", "0:00"]);
    assert_means(Type::Time, "09:30:15.250000+00:00", &["09:30:15.25Z", "9:30:15,25 +00"]);
    assert_means(Type::Time, "09:30:00-05:30", &["09:30-05:30", "09:30-0530"]);
    assert_refuses(json!("time"), "no such time", &["24:00", "9:60", "13 pm"]);
    assert_refuses(json!("time"), "Write a time", &["", "9", "9.30", "9:3", "09:30+25", "09:30Zx"]);
    assert_refuses(json!("time"), "six decimals", &["09:30:15.1234567"]);
}

#[test]
fn a_date_time_is_a_date_and_perhaps_a_time() {
    let spellings = ["2020-10-31T09:30", "31-Oct-2020 09:30:00", "Oct 31, 2020, 9:30 am"];
    assert_means(Type::Datetime, "2020-10-31T09:30:00", &spellings);
    assert_means(Type::Datetime, "2020-10-31T00:00:00", &["31-OCT-2020", "20201031T0000"]);
    assert_refuses(json!("datetime"), "to date-time.", &["", "09:30", "2020-10-31T25:00"]);
}

#[test]
fn an_enum_member_may_be_in_another_case_if_that_is_clear() {
    let size = || json!({"enum": ["Size", ["GRÖN", "mb", "Mb"]]});
    assert_reads(size(), &[(" grön", json!("GRÖN")), ("Mb", json!("Mb"))]);
    assert_refuses(size(), "It could be mb or Mb.", &["MB"]);
    assert_refuses(size(), "enum value of type Size. Its members are GRÖN, mb, Mb.", &["", "x"]);
}

#[test]
fn optionals_unions_and_wrappers_defer_to_their_members() {
    assert_reads(json!({"optional": "int"}), &[(" ", json!(null)), ("1", json!(1))]);
    assert_reads(json!({"union": ["int", "text"]}), &[("1", json!(1)), ("a", json!("a"))]);
    assert_reads(json!({"wrapped": [4, "int"]}), &[("1", json!({"wrapped": [4, 1]}))]);
    assert_refuses(json!({"union": ["int", "date"]}), "to integer or date.", &["a"]);
    let error = parse("a", &kind(json!({"list": {"object": "Cart"}}))).unwrap_err();
    assert_eq!(error.missing_converter(), Some("Cart"));
}

#[test]
fn lists_split_at_commas() {
    assert_reads(
        json!({"list": "text"}),
        &[
            ("", json!([])),
            ("[ ]", json!([])),
            (" [a , b c] ", json!(["a", "b c"])),
            ("a,,b,,", json!(["a", "", "b"])),
            ("[ ,]", json!([""])),
            ("[a], [b]", json!(["[a]", "[b]"])),
        ],
    );
    assert_reads(
        json!({"list": {"list": "int"}}),
        &[("[[1, 2], [], [3]]", json!([[1, 2], [], [3]])), ("[1, 2], [3]", json!([[1, 2], [3]]))],
    );
    assert_reads(json!({"set": "int"}), &[("2, 1, 02", json!([2, 1]))]);
    assert_reads(
        json!({"tuple": ["int", {"list": "char"}]}),
        &[("1, [a,b]", json!([1, ["a", "b"]]))],
    );
    assert_refuses(json!({"tuple": ["int", "int"]}), "must be 2, not 3", &["1, 2, 3"]);
    assert_refuses(json!({"list": "int"}), "convert x to integer.", &["[1, x]"]);
}

#[test]
fn a_map_is_one_table_of_two_columns() {
    let wanted = || json!({"map": ["text", "text"]});
    let entry = |html| (html, json!({"map": [["a", "x<y &lt; &nbsp;"]]}));
    assert_reads(
        wanted(),
        &[
            ("", json!({"map": []})),
            ("!{}", json!({"map": []})),
            (
                "<table><tr><td>a<b</td><td><!--</td></tr></table>",
                json!({"map": [["a<b", "<!--"]]}),
            ),
            ("<table class=\"hash_table\"/>", json!({"map": []})),
            entry("<table>\r\n<tr><td>a</td><td>x&lt;y &amp;lt; &nbsp;</td></tr>\r\n</table>\n"),
            entry("<TABLE><tbody><TR><TD title='>'>a<TD>x&lt;y &amp;lt; &nbsp;</TABLE>"),
        ],
    );
    let others = [
        "a:b",
        "!{a:b}",
        "<table><tr><td>a</td></tr></table>",
        "<table><tr><td>a<td>b<td>c</table>",
        "<table><tr><td>a<td>b",
        "<table/><table/>",
        "<table/> and more",
    ];
    assert_refuses(wanted(), "Write a map as", &others);
}

#[test]
fn maps_and_lists_nest() {
    let inner = json!({"map": [["a, [b", 1], ["<c>", 2]]});
    let outer = value(json!([{"map": [["k", [inner, inner]]]}, {"map": []}]));
    let wanted = kind(json!({"list": {"map": ["text", {"list": {"map": ["text", "int"]}}]}}));
    assert_eq!(parse(&text(&outer), &wanted), Ok(outer));
}

#[test]
fn a_symbols_value_passes_or_is_converted() {
    for (held, wanted, expected) in [
        (json!(null), json!("int"), json!(null)),
        (json!({"void": null}), json!("text"), json!(null)),
        (json!({"ref": 3}), json!("int"), json!({"ref": 3})),
        (json!(3), json!("any"), json!(3)),
        (json!(3), json!("text"), json!("3")),
        (json!(3), json!("double"), json!(3.0)),
        (json!(3), json!({"union": ["text", "int"]}), json!(3)),
        (json!({"date": "2020-01-31"}), json!("date"), json!("2020-01-31")),
        (json!({"set": [2, 1]}), json!("any"), json!([1, 2])),
        (json!(["a, b", "c"]), json!({"list": "text"}), json!(["a, b", "c"])),
        (json!(["a", ["b"]]), json!("text"), json!("[a, [b]]")),
        (json!([["a", "1"]]), json!({"map": ["text", "int"]}), json!({"map": [["a", 1]]})),
    ] {
        assert_eq!(convert(&value(held.clone()), &kind(wanted)), Ok(value(expected)), "{held}");
    }
    assert!(convert(&Value::Float(1.5), &Type::Int).is_err());
    assert!(convert(&value(json!([["a"]])), &map_of_texts()).is_err());
}

#[test]
fn an_error_quotes_only_the_start_of_a_long_cell() {
    assert!(parse(&"é".repeat(100_000), &Type::Int).unwrap_err().to_string().len() < 500);
}
