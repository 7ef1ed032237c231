"""How the Perl adapter finds classes and methods, and what it does with symbols."""

import os
import textwrap

import pytest
from support.perl import DUMP, declaring, package
from support.slim import Raises


def test_class_names_follow_imports_newest_first(serve):
    who = "sub who ($self) { return ref $self }"
    server = serve(Cart=who, Shop__Cart=who, Depot__Cart=who)

    def made(name):
        return server.batch(["make", "c", name], ["call", "c", "who"])[1]

    assert [made(name) for name in ("cart", "shop.Cart", "Shop::Cart")] == [
        "Cart",
        *["Shop::Cart"] * 2,
    ]
    server.batch(["import", "shop"])
    assert made("Cart") == "Shop::Cart"
    server.batch(["import", "Depot"], ["import", "nowhere"])
    assert made("Cart") == "Depot::Cart"


def test_a_class_may_live_in_the_file_of_its_import(bridge, folder):
    source = package("Shop::Cart") + package("Shop::Till")
    server = bridge("--perl", folder({"Shop.pm": source}))
    assert server.batch(["import", "shop"], ["make", "t", "Till"]) == ["OK", "OK"]


def test_a_bare_name_is_sought_only_under_the_paths(bridge, folder):
    server = bridge("--perl", folder({"Cart.pm": package("Cart")}))
    assert server.make("b", "Benchmark") == Raises("Could not find class Benchmark")
    assert server.make("n", "Math.BigInt", "12") == "OK"


def test_fixture_files_do_not_shadow_the_adapters_imports(bridge, folder):
    names = ["B", "Errno", "Exporter", "mro", "overload", "Data/MessagePack", "SlimBridge/Types"]
    files = {f"{name}.pm": "die 'shadowed';" for name in names}
    body = declaring(twice=[["int"]]) + "use SlimBridge 'stop_test'; sub twice ($, $n) { 2 * $n }"
    server = bridge("--perl", folder({**files, "Cart.pm": package("Cart", body)}))
    assert server.batch(["make", "p", "Cart"], ["call", "p", "twice", "4"]) == ["OK", "8"]
    assert server.call("p", "thrice") == Raises("NO_METHOD_IN_CLASS", "twice[1]")


def test_a_fixture_may_be_named_like_a_module_that_is_loaded(bridge, folder):
    server = bridge("--perl", folder({"XSLoader.pm": package("XSLoader", "sub who { 'mine' }")}))
    assert server.batch(["make", "p", "XSLoader"], ["call", "p", "who"]) == ["OK", "mine"]


def test_absent_and_broken_classes_have_different_messages(bridge, folder):
    root = folder(
        {
            "Cart.pm": package("Cart"),
            "Typo.pm": "package Typo;\n\nsub new { 1 1 }\n1;",
            "Needy.pm": "package Needy;\nuse No::Such;\n1;",
            "Client.pm": "package Client;\nuse Typo;\n1;",
            "Misnamed.pm": package("Other"),
            "Shop/Cart.pm": "package Shop::Cart;\ndie 'no database';",
            "Newless.pm": package("Newless", "sub total { 1 }", new=""),
            "Void.pm": package("Void", new="sub new { return }"),
        }
    )
    server = bridge("--perl", root)
    for _ in range(2):
        assert server.make("p", "Crat") == Raises("Could not find", "Did you mean Cart", str(root))
        assert server.make("p", "Typo") == Raises("syntax error", "Typo.pm line 3")
        assert server.make("p", "Needy") == Raises("No/Such.pm", "Needy.pm line 2")
        assert server.make("p", "Client") == Raises("Typo.pm line 3", "Client.pm line 2")
        assert server.make("p", "Misnamed") == Raises("does not define Misnamed")
        assert server.make("p", "Newless") == Raises("Could not find constructor")
        assert server.make("p", "Void") == Raises("Void->new returned undef")
    assert "SlimBridge" not in server.make("p", "Typo")
    server.batch(["import", "shop"])
    assert server.make("p", "Cart") == Raises("no database", "Shop/Cart.pm line 2")


def test_files_load_as_people_save_them(bridge, folder):
    source = package("Größe", 'sub text ($) { return <<~END . "é" }\n  a\n  END')
    source = "use utf8; " + source
    saved = b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode()
    server = bridge("--perl", folder({"Größe.pm": saved}, name="a b/é"))
    assert server.batch(["make", "p", "Größe"], ["call", "p", "text"]) == ["OK", "a\né"]


def test_methods_are_sought_in_instance_sut_libraries_then_autoload(serve):
    server = serve(
        Cart="""
            use Till;
            sub a ($) { 'cart' }
            sub b ($, $x) { 'cart' }
            sub open_till ($self) { $self->{system_under_test} = Till->new; return }
            sub AUTOLOAD ($, @) { our $AUTOLOAD }
        """,
        Till="sub a ($) { 'till' } sub b ($) { 'till' }",
        Old="sub b ($) { 'old' } sub c ($) { 'old' }",
        New="sub c ($) { 'new' }",
    )
    server.batch(["make", "library1", "Old"], ["make", "library2", "New"])
    calls = [["call", "p", name] for name in ("a", "b", "c", "openTill", "b", "getHTTP")]
    assert server.batch(*calls) == ["cart", "old", "new", "null", "till", "Cart::get_http"]
    assert server.call("p", "reset") == Raises("NO_METHOD_IN_CLASS")


@pytest.mark.parametrize("accessor", ["system_under_test", "systemUnderTest"])
def test_a_sub_may_give_the_system_under_test(serve, accessor):
    server = serve(Cart=f"use Till; sub {accessor} ($) {{ Till->new }}", Till="sub total { 5 }")
    assert server.call("p", "total") == "5"


def test_wrong_arity_is_a_missing_method_but_an_inner_one_is_an_error(serve):
    server = serve(
        Cart="""
            sub add ($self, $item, $count = 1) { ++$self->{calls} }
            sub misuse ($self) { $self->{calls} += 10; $self->add }
        """
    )
    assert server.batch(
        ["call", "p", "add"], ["call", "p", "misuse"], ["call", "p", "add", "tea"]
    ) == [Raises("NO_METHOD_IN_CLASS", "add[1-2]"), Raises("Too few arguments"), "11"]


def test_static_methods_and_factories(serve):
    server = serve(Cart="sub full ($class, $n) { $class->new($n) } sub n { shift->{arguments}[0] }")
    assert server.batch(["make", "c", "Cart.full", "3"], ["call", "c", "n"]) == ["OK", "3"]
    assert server.call("none", "Cart.full", "1").startswith("Cart=HASH")


def test_a_run_sees_each_change_that_its_steps_make(serve):
    server = serve(
        Cart="""
            no warnings;
            sub get_it ($) { 'first' }
            sub change ($, $code) { eval $code; return }
        """
    )
    changes = [
        "*get_it = sub { 'second' }",
        "*getIt = sub { 'third' }",
        "*slim_method_signature = sub { $_[1] eq 'getIt' && { return => 'boolean' } }",
        "*getIt = sub ($, $extra) { 'never' }",
    ]
    get = ["call", "p", "getIt"]
    calls = [call for code in changes for call in (["call", "p", "change", code], get)]
    results = server.batch(get, *calls)
    assert results[::2] == ["first", "second", "third", "true", "second"]


@pytest.mark.parametrize(
    "change",
    [
        "*Cart::reset = sub { 'found' }",
        "*Helper::reset = sub { 'found' }",
        "$self->{systemUnderTest} = Till->new",
        "*system_under_test = sub { Till->new }",
    ],
)
def test_a_method_that_kept_being_missing_may_appear_within_a_run(serve, change):
    server = serve(
        Cart="use Till; sub change ($self, $code) { eval $code; return }",
        Helper="",
        Till="sub reset { 'found' }",
    )
    server.make("library1", "Helper")
    reset = ["call", "p", "reset"]
    results = server.batch(*[reset] * 4, ["call", "p", "change", change], reset)
    assert results == [*[Raises("NO_METHOD_IN_CLASS")] * 4, "null", "found"]


def test_an_object_that_is_false_is_still_an_object(serve):
    server = serve(Cart="use overload bool => sub { 0 }; sub total { 5 }")
    assert server.batch(*[["call", "p", "total"]] * 2) == ["5", "5"]


SYMBOL_SOURCES = {
    "'007'": "'007'",
    "1.10": "'1.1'",
    "1/3": "0.333333333333333",
    "undef": "undef",
    "!!0": "FALSE",
    '"\\xc3\\xa9"': "'é'",
    "[1, {a => 2}]": "(1 {a=2})",
}


@pytest.mark.parametrize("in_one_batch", [True, False])
def test_a_symbol_passes_the_same_within_a_run_and_after_it(serve, in_one_batch):
    server = serve(Cart=DUMP + "sub run ($, $code) { scalar eval $code }")
    for source, dumped in SYMBOL_SOURCES.items():
        pair = [["callAndAssign", "v", "p", "run", source], ["call", "p", "dump", "$v"]]
        results = server.batch(*pair) if in_one_batch else [server.batch(it)[0] for it in pair]
        assert results[1] == dumped, source


def test_objects_in_symbols_keep_their_identity_until_released(serve):
    server = serve(
        Cart="""
            use overload '""' => sub ($self, @) { "cart of $self->{size}" }, fallback => 1;
            our $destroyed = 0;
            sub DESTROY ($) { $destroyed++ }
            sub other ($) { Cart->new }
            sub grow ($, $cart) { ++$cart->{size} }
            sub echo ($, $text) { $text }
            sub destroyed ($) { $destroyed }
        """
    )
    server.assign("c", "p", "other")
    assert server.batch(*[["call", "p", "grow", "$c"]] * 2, ["call", "p", "echo", "a $c"]) == [
        "1",
        "2",
        "a cart of 2",
    ]
    assert server.call("p", "destroyed") == "0"
    server.batch(["assign", "c", "text"])
    assert server.call("p", "destroyed") == "1"


def test_the_optional_module_reads_and_sets_symbols(serve):
    server = serve(
        Cart=DUMP
        + textwrap.dedent("""
            use SlimBridge ':all';
            sub set_statement_executor ($self, $executor) { $self->{executor} = $executor }
            sub copy ($) { set_symbol( list => [ get_symbol('a'), get_symbol('unset') ] ) }
            sub fill ($) { replace_symbols('$a and $b') }
            sub is_p ($self) { $self->{executor}->instance('p') == $self }
        """)
    )
    assert server.batch(
        ["assign", "a", "é"],
        ["call", "p", "copy"],
        ["call", "p", "dump", "$list"],
        ["call", "p", "fill"],
        ["call", "p", "isP"],
    )[2:] == ["('é' undef)", "é and $b", "true"]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_text_is_unchanged(bridge, folder, transport, locale):
    body = "sub echo ($, $text) { $text } sub size ($, $text) { length $text }"
    environment = {**os.environ, "LANG": locale, "LC_ALL": locale, "PERL_UNICODE": "SD"}
    root = folder({"Cart.pm": package("Cart", body)})
    server = bridge("--perl", root, transport=transport, env=environment)
    server.make("p", "Cart")
    for text in ["æ", "안녕", "æ😀", "Ã©", "", " a\r\n", "007", "1.10", "é" * 1_000_001]:
        results = server.batch(["call", "p", "echo", text], ["call", "p", "size", text])
        assert results == [text, str(len(text))]


def test_long_tables_with_exceptions_and_misses_keep_their_order(serve):
    server = serve(Cart='sub half ($, $n) { $n % 2 ? die "odd\\n" : "x" x 50 . $n / 2 }')
    calls = [call for n in range(1500) for call in (["half", str(n)], ["execute"])]
    results = server.batch(*(["call", "p", *call] for call in calls))
    assert results[::2] == [Raises("odd") if n % 2 else "x" * 50 + str(n // 2) for n in range(1500)]
    assert results[1::2] == [Raises("NO_METHOD_IN_CLASS")] * 1500
