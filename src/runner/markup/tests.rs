use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::{Document, Reader};
use crate::runner::pages::{Page, Wiki};

struct Pages {
    folder: TempDir,
    root: Page,
    reader: Reader,
}

impl Pages {
    fn new(pages: &[(&str, &str)]) -> Pages {
        let folder = TempDir::new().unwrap();
        for (name, text) in pages {
            let file = folder.path().join(name).with_extension("wiki");
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        let (root, settings) = Wiki::find(Some(folder.path())).unwrap().read().unwrap();
        Pages { folder, root, reader: Reader::new(settings, &[]) }
    }

    fn document(&self, name: &str) -> Document {
        self.reader.document(&self.root.find(name).unwrap(), "", "").unwrap()
    }

    /// Of each table's last cell: its place, what is written there, and the places that led to it.
    fn places(&self, name: &str) -> Vec<String> {
        let document = self.document(name);
        let places = document.tables().map(|placed| {
            let (rows, trail) = (&placed.table.rows, placed.trail.iter());
            let span =
                placed.table.span(rows.len() - 1, Some(rows[rows.len() - 1].cells.len() - 1));
            format!(
                "{span} {}{}",
                span.text(),
                trail.map(|it| format!(" < {it}")).collect::<String>()
            )
        });
        places
            .map(|place| place.replace(&format!("{}/", self.folder.path().display()), ""))
            .collect()
    }
}

fn cells(document: &Document) -> Vec<Vec<Vec<&str>>> {
    let tables = document.tables().map(|placed| placed.table.rows.iter());
    tables
        .map(|rows| rows.map(|row| row.cells.iter().map(|cell| &*cell.html).collect()).collect())
        .collect()
}

fn only(text: &str) -> Document {
    Pages::new(&[("OnePage", text)]).document("OnePage")
}

#[test]
fn a_cell_has_the_html_that_fitnesse_gives_it() {
    for (written, html) in [
        (" a < b ", "a &lt; b"),
        ("!- a|<b> -!", " a|<b> "),
        ("!-<font color=#f00><span>-!", "<font color=\"#f00\"><span></span>"),
        ("'''a''b''c''' --d", "<b>a<i>b</i>c</b> --d"),
        ("OnePage", "<a href=\"OnePage\">OnePage</a>"),
        (
            ">NoPage",
            ">NoPage<a title=\"create page\" href=\"OnePage.NoPage?edit&amp;nonExistent=true\">[?]</a>",
        ),
        ("[[a][OnePage?edit]]", "<a href=\"OnePage?edit\">a</a>"),
        ("http://files/a.PNG", "<img src=\"files/a.PNG\"/>"),
        ("!img data:a;base64,AA+1/==", "<img src=\"data:a;base64,AA+1/==\"/>"),
        ("a.b@c.d", "<a href=\"mailto:a.b@c.d\">a.b@c.d</a>"),
        ("${PAGE_NAME}_", "<a href=\"OnePage\">OnePage</a>_"),
        ("${nothing}", "<span class=\"meta\">undefined variable: nothing</span>"),
        ("${=2^10=} ${=1/8=} ${=%,.2f:1234.565=} ${=%04X:255=}", "1024 0.125 1,234.57 00FF"),
        ("${=%.1e:-9960=} ${=%(6d:-2.5=}", "-1.0e+04    (2)"),
        ("!(|a|)!", "<table>\n\t<tr>\n\t\t<td>a</td>\n\t</tr>\n</table>"),
        ("{{{a|\n'''b'''}}}", "<pre>a|\n'''b'''</pre>"),
    ] {
        assert_eq!(cells(&only(&format!("|{written}|\n"))), [[[html]]], "{written}");
    }
}

#[test]
fn tables_are_found_wherever_fitnesse_finds_them() {
    for (written, is_found) in [
        ("![:\na:b\n]!\n", true),
        ("-!|a|b|", true),
        ("!*< hidden\n|a|b|\n*!\n", true),
        ("!-<TABLE><tr><td>a<td>b</table>-!", true),
        ("!define T {|a|b|\n}\n${T}", true),
        ("#|a|b|\n", false),
        (" |a|b|\n", false),
        ("{{{\n|a|b|\n}}}", false),
        ("!-<!-- -!\n|a|b|\n!- -->-!", false),
    ] {
        let expected = if is_found { vec![[["a", "b"]]] } else { Vec::new() };
        assert_eq!(cells(&only(written)), expected, "{written}");
    }
}

#[test]
fn a_cell_knows_its_place_through_includes_and_variables() {
    let pages = Pages::new(&[
        ("_root", "!define T {\n|a| b |\n}"),
        ("OnePage", "---\nTest\n---\n|é|  c |\n\n!include TwoPage\n"),
        ("TwoPage", "text\n${T}\n!-<table><tr><td>d</table>-!"),
    ]);
    let literal = "TwoPage.wiki:3:1 !-<table><tr><td>d</table>-! < OnePage.wiki:6:1";
    let defined = "_root.wiki:2:5 b < TwoPage.wiki:2:1 < OnePage.wiki:6:1";
    assert_eq!(pages.places("OnePage"), ["OnePage.wiki:4:6 c", defined, literal]);
}

#[test]
fn an_included_page_is_read_again_only_for_other_values_of_its_variables() {
    let with =
        |x, y| format!("!define X {{{x}}}\n!define Y {{{y}}}\n!include LibraryPage\n|${{Z}}|\n");
    let library = ("LibraryPage", "|${X}|\n\n!define Z {z}\n");
    let pages = Pages::new(&[library, ("A", &with(1, 1)), ("B", &with(1, 2)), ("C", &with(2, 1))]);
    let [a, b, c] = ["A", "B", "C"].map(|name| pages.document(name));
    let first =
        |document: &Document| std::sync::Arc::as_ptr(&document.tables().next().unwrap().table);
    assert_eq!(first(&a), first(&b));
    assert_eq!([cells(&b), cells(&c)], [[[["1"]], [["z"]]], [[["2"]], [["z"]]]]);
}

#[test]
fn what_would_never_end_is_a_fault_with_a_place() {
    let doubling: String =
        (1..40).map(|n| format!("!define V{n} {{${{V{0}}}${{V{0}}}}}\n", n - 1)).collect();
    for (written, cause) in [
        ("!define A {${A}}\n${A}".into(), "the variable A refers to itself"),
        ("!include OnePage\n".into(), "the page OnePage refers to itself"),
        ("!(".repeat(200), "nested more than 100 deep"),
        ("!-<div>-!".repeat(600), "nested more than 500 deep"),
        (doubling, "too many steps"),
    ] {
        let document = only(&written);
        assert!(document.faults[0].message.contains(cause), "{:?}", document.faults);
        assert!(document.faults[0].span.is_some() && document.parts.is_empty());
    }
}

#[test]
fn a_long_table_with_an_open_last_row_is_one_fault() {
    let document = only(&("|a|b|\n".repeat(5000) + "|c|d\n"));
    let places: Vec<_> =
        document.faults.iter().map(|it| it.span.as_ref().unwrap().line_and_column()).collect();
    assert_eq!((places, cells(&document).len()), (vec![(5001, 4)], 0));
}

fn markup() -> impl Strategy<Value = String> {
    let pieces = "|,|,|\n|,|\n,\n,\n|, ,é,!|,!-,-!,!(,)!,'',!{,},${X},!define X {,!1 ,SomePage,>SomePage,\
                  [[a][SomePage]],${PAGE_NAME},!-<div>-!,!-</table>-!,\n!include .Shared\n,\n!include -setup .Shared\n";
    let piece = prop::sample::select(pieces.split(',').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(14), ..ProptestConfig::default() })]

    #[test]
    fn a_page_reads_the_same_whatever_was_read_before(shared in markup(), one in markup(), two in markup()) {
        let include = "\n!include -setup .Shared\n";
        let files = [("Shared", &*shared.replace("!include", "")), ("A/One", &(one + include)), ("B/Two", &(two + include))];
        let (after, alone) = (Pages::new(&files), Pages::new(&files));
        let read = |pages: &Pages, name| pages.reader.document(&pages.root.find(name).unwrap(), "", "").unwrap();
        read(&after, "A.One");
        let [after, alone] = [after, alone].map(|pages| read(&pages, "B.Two"));
        prop_assert_eq!(cells(&after), cells(&alone));
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_nothing(text in markup()) {
        let text = format!("---\nTest\n---\n{text}");
        let [clean, saved] = [only(&text), only(&format!("\u{feff}{}", text.replace('\n', "\r\n")))];
        prop_assert_eq!(cells(&clean), cells(&saved));
    }
}
