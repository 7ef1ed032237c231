use bridge_protocol::Value;
use serde_json::json;

use super::value;
use crate::server::value::text;

#[test]
fn results_read_as_javas_do() {
    for (result, shown) in [
        (json!(null), "null"),
        (json!({"void": null}), "/__VOID__/"),
        (json!(""), ""),
        (json!([true, -1, "a", null, [], [1.0]]), "[true, -1, a, null, [], [1.0]]"),
        (json!({"date": "0987-05-04"}), "04-May-0987"),
        (json!({"set": ["b", 10, "a", 9.5, -2]}), "[-2, 9.5, 10, a, b]"),
        (json!({"set": [[10], [9, 1]]}), "[[9, 1], [10]]"),
        (
            json!({"set": [{"date": "2021-01-01"}, {"date": "2020-12-31"}]}),
            "[31-Dec-2020, 01-Jan-2021]",
        ),
        (json!({"map": []}), "<table class=\"hash_table\"/>"),
    ] {
        assert_eq!(text(&value(result)), shown);
    }
}

#[test]
fn doubles_change_notation_where_javas_do() {
    for (number, shown) in [
        (-0.0, "-0.0"),
        (3.0, "3.0"),
        (0.001, "0.001"),
        (0.000_999, "9.99E-4"),
        (9_999_999.5, "9999999.5"),
        (1e7, "1.0E7"),
        (123_456_789.0, "1.23456789E8"),
        (0.1 + 0.2, "0.30000000000000004"),
        (2e23, "2.0E23"),
        (f64::MAX, "1.7976931348623157E308"),
        (5e-324, "4.9E-324"),
        (1e-323, "9.9E-324"),
        (f64::NEG_INFINITY, "-Infinity"),
        (-f64::NAN, "NaN"),
    ] {
        assert_eq!(text(&Value::Float(number)), shown);
    }
}

#[test]
fn a_map_is_fitnesses_own_table_and_only_markup_goes_unescaped() {
    for (content, html) in [
        (json!(" x<y & z> "), "x&lt;y &amp; z&gt;"),
        (json!("<script>a</script>"), "&lt;script&gt;a&lt;/script&gt;"),
        (json!(["<script>", {"map": []}]), "[&lt;script&gt;, <table class=\"hash_table\"/>]"),
        (json!(["</table>"]), "[&lt;/table&gt;]"),
        (json!("<b></td><td></b>"), "&lt;b&gt;&lt;/td&gt;&lt;td&gt;&lt;/b&gt;"),
        (json!("<b><!--</b>"), "&lt;b&gt;&lt;!--&lt;/b&gt;"),
        (json!("<B>bold</b>"), "<B>bold</b>"),
        (json!("<br/>"), "<br/>"),
        (json!({"map": []}), "<table class=\"hash_table\"/>"),
        (json!(null), "null"),
    ] {
        let expected = format!(
            "<table class=\"hash_table\">\n\t<tr class=\"hash_row\">\n\
             \t\t<td class=\"hash_key\">k</td>\n\t\t<td class=\"hash_value\">{html}</td>\n\
             \t</tr>\n</table>"
        );
        assert_eq!(text(&value(json!({"map": [["k", content]]}))), expected);
    }
}
