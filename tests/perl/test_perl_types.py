"""What Perl fixtures get for a cell, and what a cell shows for their results."""

import pytest
from support.perl import DUMP, package
from support.slim import BINARY, VOID, Raises, Server, hash_table

# `take` and `give` have whichever types were last declared.
FIXTURE = (
    DUMP
    + r"""
use SlimBridge ':all';
my %declared;
sub declare ($, $name, $type) {
    $declared{$name} = $name eq 'take' ? { parameters => [$type] } : $type && { return => $type };
    return;
}
sub slim_method_signature ($, $name) { $declared{$name} }
sub slim_enum_types ($) { +{ Size => [qw(S M Large)] } }
sub take ($, $value) { dumped($value) }
sub give ($, $code) { my $value = eval $code; $@ ? die $@ : $value }
sub prepare ($self, $code) { $self->{code} = $code; return }
sub query ($self) { eval $self->{code} }
sub do_table ($self, $rows) { eval $self->{code} }

package Money {
    sub from_string ($, $text) { $text =~ /(\d+) EUR/ ? bless { euros => $1 } : die "no money\n" }
    sub to_string ($, $money) { "$money->{euros} EUR" }
    sub as_text ($self) { $self->{euros} }
}
"""
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("fixtures")
    (root / "Cart.pm").write_text(package("Cart", FIXTURE), encoding="utf-8")
    with Server([BINARY, "--perl", root]) as server:
        assert server.make("p", "Cart") == "OK"
        server.call("p", "give", "add_converter( Money => 'Money' )")
        yield server


def twice(server, *call):
    """The second call of a run takes a quicker way through the worker, so both must agree."""
    server.call("p", *call)
    first, second = server.batch(*[["call", "p", *call]] * 2)
    assert first == second
    return first


@pytest.mark.parametrize(
    ("declared", "cell", "argument"),
    [
        ("String", "007", "'007'"),
        ("java.lang.String", "", "''"),
        ("Object", [["a"], []], "(('a') ())"),
        ("int", " 12 ", "12"),
        ("int", "", "0"),
        ("Integer", "", "undef"),
        ("int", "2147483648", Raises("2147483648", "$value", "Cart::take")),
        ("long", "9007199254740993", "9007199254740993"),
        ("BigInteger", "1" * 30, f"'{'1' * 30}'"),
        ("BigDecimal", "1.10", "'1.10'"),
        ("double", "1.5", "1.5"),
        ("Double", "tea", Raises("tea", "double")),
        ("boolean", "YES", "TRUE"),
        ("boolean", "", "FALSE"),
        ("Boolean", "", "undef"),
        ("boolean", "maybe", Raises("maybe")),
        ("char", "😀", "'😀'"),
        ("Date", "31-Jan-2020", "SlimBridge::Date:2020-01-31"),
        ("java.util.Date", "2020-01-31", "SlimBridge::Date:2020-01-31"),
        ("Date", "30-Feb-2020", Raises("30-Feb-2020")),
        ("LocalDate", "31-jan-2020", "'2020-01-31'"),
        ("LocalTime", "09:30", "'09:30:00'"),
        ("LocalDateTime", "2020-01-31T09:30", "'2020-01-31T09:30:00'"),
        ("Size", "large", "'Large'"),
        ("Size", "XL", Raises("S, M, Large")),
        ("int[]", "[1, 2]", "(1 2)"),
        ("List", "a, b", "('a' 'b')"),
        ("java.util.ArrayList<Size>", "s", "('S')"),
        ("Collection<boolean>", "", "undef"),
        ("Collection<boolean>", "[]", "()"),
        ("List<List<int>>", "[[1, 2], [3]]", "((1 2) (3))"),
        ("Set<int>", "1, 2, 1", "(1 2)"),
        ("Map", hash_table(a=1, b=2), "{a='1' b='2'}"),
        ("Map<String, List<int>>", hash_table(a="[1, 2]"), "{a=(1 2)}"),
        ("Map<Size, Map<String, int>>", hash_table(m=hash_table(b=1)), "{M={b=1}}"),
        ("Money", "5 EUR", "Money:5"),
        ("Money[]", "5 EUR, 6 EUR", "(Money:5 Money:6)"),
        ("Money", "tea", Raises("no money")),
        ("Unknown", "tea", Raises("Unknown", "add a converter")),
        ("List<int", "1", Raises("not a type name")),
        ("Map<int>", "1", Raises("not a type name")),
    ],
)
def test_arguments(server, declared, cell, argument):
    server.call("p", "declare", "take", declared)
    assert twice(server, "take", cell) == argument


NESTED = "my $x = 1; $x = [$x] for 1 .. {}; $x"


@pytest.mark.parametrize(
    ("declared", "code", "cell"),
    [
        ("", "''", ""),
        ("", "undef", "null"),
        ("", "'007'", "007"),
        ("", "0.1 + 0.2", "0.3"),
        ("", "6 / 2", "3"),
        ("", "1 == 0", "false"),
        ("", "1 == 1", "true"),
        ("", "require JSON::PP; JSON::PP::true()", "true"),
        ("", '"\\xe9"', "é"),
        ("", '"\\xc3\\xa9"', "é"),
        ("", "[1.50, undef, !!1, ['a']]", "[1.5, null, true, [a]]"),
        ("", "+{ b => [2], a => '<' }", hash_table(a="&lt;", b="[2]")),
        ("", "SlimBridge::Date->new(2020, 1, 31)", "31-Jan-2020"),
        ("", "require Math::BigInt; Math::BigInt->new(2)**70", str(2**70)),
        ("", "[ Money->from_string('5 EUR') ]", "[5 EUR]"),
        ("", NESTED.format(128), "[" * 128 + "1" + "]" * 128),
        ("", NESTED.format(129), Raises("128 levels")),
        ("", NESTED.format(100_000), Raises("128 levels")),
        ("", "my $x = {}; $x->{x} = [$x]; $x", Raises("cyclic")),
        ("", "my $x = [1]; $x = [$x, $x] for 1 .. 100; $x", Raises("larger than")),
        ("", "my $x = ['x' x 1e6]; [ ($x) x 1e5 ]", Raises("larger than")),
        ("", "'x' x (65 * 2**20)", Raises("larger than")),
        ("void", "5", VOID),
        ("boolean", "5", "true"),
        ("boolean", "undef", "false"),
        ("Boolean", "undef", "null"),
        ("int", "1 == 0", "0"),
        ("BigDecimal", "0.0000001", "0.0000001"),
        ("BigDecimal", "'0E-8'", "0.00000000"),
        ("BigDecimal", "'1.10'", "1.10"),
        ("BigDecimal", "'tea'", "tea"),
        ("Set<BigDecimal>", "[ 10, '9.5', 10 ]", "[9.5, 10]"),
        ("", "[ \\1, \\0 ]", "[true, false]"),
        ("double", "3", "3.0"),
        ("double", "'1e10'", "1.0E10"),
        ("double", "'tea'", "tea"),
        ("Date", "'2020-01-31'", "31-Jan-2020"),
        ("Date", "require Time::Piece; Time::Piece::gmtime(0)", "01-Jan-1970"),
        ("List", "['a', [1]]", ["a", ["1"]]),
        ("List<double>", "[1, 2]", "[1.0, 2.0]"),
        ("List<Object>", "my $x = []; push @$x, $x; $x", Raises("cyclic")),
        ("Set<int>", "[10, 9, 10]", "[9, 10]"),
        ("int", "'007'", "007"),
        ("int", "2.5", "2.5"),
        ("int", "undef", "null"),
        ("long", "-9223372036854775808", str(-(2**63))),
        ("long", "1e15", str(10**15)),
        (
            "Set<BigInteger>",
            "require Math::BigInt; [map Math::BigInt->new($_), 10, 9, 9]",
            "[9, 10]",
        ),
        ("BigInteger", "'9' x 30", "9" * 30),
        (
            "Set<Long>",
            f"[{2**63 - 1}, 5, -{10**18}, '{2**63 - 1}']",
            f"[-{10**18}, 5, {2**63 - 1}]",
        ),
        ("Set<Object>", f"[{10**19}, 5, -{10**18}]", f"[-{10**18}, 5, {10**19}]"),
        ("Set<String>", "+{ 9 => 1, 10 => 1 }", "[10, 9]"),
        ("Map<String, boolean>", "+{ a => 0 }", hash_table(a="false")),
        ("Money", "+{ euros => 5 }", "5 EUR"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_results(server, declared, code, cell):
    server.call("p", "declare", "give", declared)
    assert twice(server, "give", code) == cell


@pytest.mark.parametrize(
    ("returned", "code", "declared", "argument"),
    [
        ("double", "7", "String", "'7.0'"),
        ("double", "7", "int", Raises("7.0")),
        ("", "'7'", "int", "7"),
        ("", "'yes'", "boolean", "TRUE"),
        ("", "1 == 1", "String", "'true'"),
        ("", "undef", "int", "undef"),
        ("void", "5", "Object", "undef"),
        ("Date", "'2020-01-31'", "Date", "SlimBridge::Date:2020-01-31"),
        ("", "[1, 2]", "String", "'[1, 2]'"),
        ("", "['s']", "List<Size>", "('S')"),
        ("", "Money->from_string('5 EUR')", "Money", "Money:5"),
        ("", "Money->from_string('5 EUR')", "String", "'5 EUR'"),
    ],
)
def test_a_symbol_that_does_not_fit_is_converted(server, returned, code, declared, argument):
    server.batch(
        *[["call", "p", "declare", *it] for it in (["give", returned], ["take", declared])]
    )
    take = ["call", "p", "take", "$v"]
    for _ in range(2):
        assert server.batch(["callAndAssign", "v", "p", "give", code], take)[1] == argument
    assert server.batch(take) == [argument]


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("+{ b => 1 == 1, a => '[a, b]' }", [[["a", "[a, b]"], ["b", "true"]]]),
        ("( { a => 1 }, { a => [2, 3] } )", [[["a", "1"]], [["a", "[2, 3]"]]]),
        ("[ [ [ b => undef ], [ a => 0.5 ] ] ]", [[["b", "null"], ["a", "0.5"]]]),
        ("[ [ b => 1 ], [ a => 2 ] ]", [[["b", "1"], ["a", "2"]]]),
        ("()", []),
        ("[]", []),
        ("'text'", "text"),
        ("( 'a', 'b' )", Raises("Row 1")),
    ],
)
def test_queries_are_called_in_list_context(server, code, rows):
    server.call("p", "prepare", code)
    assert twice(server, "query") == rows


@pytest.mark.parametrize("code", ["map { [ 'pass' ] } @$rows", "[ map { [ 'pass' ] } @$rows ]"])
def test_do_table_may_give_rows_or_an_array_of_them(server, code):
    server.call("p", "prepare", code)
    assert server.call("p", "doTable", [["a"], ["b"]]) == [["pass"], ["pass"]]
    assert server.call("p", "doTable", [["a"]]) == [["pass"]]


def test_arguments_and_maps_may_nest_up_to_the_limit(server):
    server.batch(["call", "p", "declare", "take", "Object"], ["call", "p", "declare", "give", ""])
    nested = "é"
    for _ in range(120):
        nested = [nested]
    assert twice(server, "take", nested) == "(" * 120 + "'é'" + ")" * 120
    maps = "my $x = 1; $x = {{ a => $x }} for 1 .. {}; $x"
    assert server.call("p", "give", maps.format(128)).count("<table") == 128
    assert server.call("p", "give", maps.format(129)) == Raises("128 levels")


def test_converters_can_be_replaced_and_removed(bridge, folder):
    server = bridge("--perl", folder({"Cart.pm": package("Cart", FIXTURE)}))
    server.make("p", "Cart")
    server.call("p", "declare", "take", "int")
    for undo in ["remove_converter('int')", "reset_converters()"]:
        assert server.batch(
            ["call", "p", "give", "add_converter( int => 'Money' )"],
            ["call", "p", "take", "5 EUR"],
            ["call", "p", "give", undo],
            ["call", "p", "take", "5"],
        )[1::2] == ["Money:5", "5"]
    round_trip = "my $c = get_converter('double[]'); $c->to_string( $c->from_string('1,2') )"
    assert server.call("p", "give", round_trip) == "[1.0, 2.0]"


def test_a_constructor_has_types_and_a_fixed_arity(bridge, folder):
    body = """
        sub slim_constructor_signature ($) { +{ parameters => ['int', 'boolean'] } }
        sub given ($self) { dumped( $self->{arguments} ) }
    """
    server = bridge("--perl", folder({"Cart.pm": package("Cart", body) + DUMP + "1;"}))
    assert server.batch(["make", "p", "Cart", "1", "no"], ["call", "p", "given"])[1] == "(1 FALSE)"
    assert server.make("p", "Cart", "1") == Raises("constructor", "new[2]")


@pytest.mark.parametrize(
    ("declared", "code", "expression", "argument"),
    [
        ("int", "5", "n + 1", "'6'"),
        ("Long", "'5'", "n + 1", "'6'"),
        ("long", str(2**62 + 1), "n + 1n", f"'{2**62 + 2}'"),
        ("List<int>", "[5]", "n[0] + 1", "'6'"),
        ("", "5", "n + 1", "'51'"),
    ],
)
def test_a_declared_integer_is_a_number_in_expressions(
    server, declared, code, expression, argument
):
    server.call("p", "declare", "give", declared)
    server.call("p", "declare", "take", "String")
    server.batch(["callAndAssign", "n", "p", "give", code])
    assert server.call("p", "take", f"$`{expression}`") == argument
