"""What Perl programmers write without thinking, and what the cell then says."""

import pytest
from support.perl import declaring, package, query, results
from support.slim import Raises, hash_table, message

HELPERS = """
    use Carp;
    use List::Util qw(any uniq);
    my $calls;
    my @two = qw(b a);
    my %prices = ( tea => 3 );
    sub note ($) { return }
    sub has_stock ($, $x) { return $x }
"""

# A method's name and body, and its cells for the arguments 1 and 0.
METHODS = [
    ("login", "return 0 unless $x; $self->{user} = $x; return 1", "true", "false"),
    ("log_out", "return unless $x; return 1", "true", "false"),
    ("pay", "return undef if !$x; 1", "true", "false"),
    ("fits", "!!$x", "true", "false"),
    ("counted", "return 0 if !$x; $calls++; 1", "true", "false"),
    ("queued", "return 0 if !$x; push $self->{queue}->@*, $x; 1", "true", "false"),
    ("inserted", "$self->has_stock($x) or return 0; 1", "true", "false"),
    ("attempted", "eval { $x or die; 1 }", "true", "false"),
    ("checked_out", "my $done = eval { $x or die; 1 }; return $done", "true", "false"),
    ("confirmed", "my $ok = 0; $ok = 1 if $x; return $ok", "true", "false"),
    ("transfer", "return ( 0, 'no funds' ) if !$x; return ( 1, '' )", "true", "false"),
    ("move", "return ( 0, $x ) if !$x; return 1", "true", "false"),
    ("order", 'return ( undef, "no $x" ) if !$x; return $x * 7', "7", "false"),
    ("is_valid", "return ( $x, 'why' )", "true", "false"),
    ("has_money", "$x * 40", "true", "false"),
    ("has_rows", "$x ? 2 : '0E0'", "true", "false"),
    ("has_errors", "[ (7) x $x ]", "true", "false"),
    ("has_owner", "$x ? $self : undef", "true", "false"),
    ("is_known", "List::Util::first { $x } @two", "true", "false"),
    ("has_names", "sort grep { $x } @two", "true", "false"),
    (
        "branches",
        "$calls++; if ($x) { 1 } elsif ( $x > 5 ) { return '' } else { 0 }",
        "true",
        "false",
    ),
    ("looped", "for (@two) { return 1 if $x } return", "true", "false"),
    ("saved", "$self->note; return 1", "true", "true"),
    ("insists", "$x or croak 'no'; return 1", "true", Raises("no")),
    ("guarded", "return $x && $x > 0", "true", "false"),
    ("matches", "return $x =~ /(1)/", "true", "false"),
    ("knows", "return if !$x; return exists $prices{tea}", "true", "false"),
    ("tried", "eval { $x or die; return 5 } or return 0; return 1", "true", "false"),
    ("found", "any { $x } @two", "true", "false"),
    ("available", "$self->has_stock($x)", "true", "false"),
    ("is_member", "$x", "true", "false"),
    ("isPaid", "$x ? $x : undef", "true", "false"),
    ("user_exists", "0 + $x", "true", "false"),
    ("has_items", "scalar grep { $x } @two", "true", "false"),
    ("contains", "grep { $x } @two", "true", "false"),
    ("is_open", "$x ? 'yes' : 'no'", "yes", "no"),
    ("labelled", 'return "" if !$x; return 1', "true", "false"),
    ("nested", "my $get = sub { return $x }; $get->() ? 1 : ''", "true", "false"),
    # Numbers stay numbers.
    ("points", "return 0 if $x < 1; return 1", "1", "0"),
    ("bonus", "my $sum = 0; $sum += $_ for $x; $sum = $sum * 2; $sum ? 1 : 0", "1", "0"),
    ("charge", "croak 'no' if $x < 0; return 0 unless $self->stored($x) > 0; 1", "1", "0"),
    ("tally", "$self->note; my $n = 0; $n = 1 if $x; $n++; return $n", "2", "1"),
    ("how_many_are_left", "$x * 2", "2", "0"),
    ("heads_if", "return 0 if !$x; return @two", "2", "0"),
    ("stored", "$x", "1", "0"),
    ("total_is", "$x", "1", "0"),
    ("version", "return 1", "1", "1"),
    ("discount", "$self->note; return 0", "0", "0"),
    ("fee", "return 5 if $x > 1; $x ? 1 : 0", "1", "0"),
    ("exit_code", "$self->note; $x ? 1 : 0", "1", "0"),
    ("flag", "$x ? '1' : '0'", "1", "0"),
    ("void", "return", "null", "null"),
    # Lists.
    ("users", "return if !$x; return @two", "[b, a]", "[]"),
    ("status_history", "return @two", "[b, a]", "[b, a]"),
    ("range", "return ( 0, 5 )", "[0, 5]", "[0, 5]"),
    ("sorted", "return sort @two", "[a, b]", "[a, b]"),
    ("chosen", "grep { $x && /a/ } @two", "[a]", "[]"),
    ("products", "return undef if !$x; keys %prices", "[tea]", "null"),
    ("pair", "return ( $x, 'b' )", "[1, b]", "[0, b]"),
    ("distinct", "uniq @two, @two", "[b, a]", "[b, a]"),
    ("backwards", "reverse @two", "[a, b]", "[a, b]"),
    ("price_list", "%prices", hash_table(tea=3), hash_table(tea=3)),
    # Scalar context.
    ("user_count", "return @two", "2", "2"),
    ("heads", "return scalar @two", "2", "2"),
    ("sliced", "@two[ 1, 0 ]", "[a, b]", "[a, b]"),
    ("first", "no warnings; @two[0]", "b", "b"),
    ("kinds", "scalar keys %prices", "1", "1"),
    ("different", "scalar uniq @two", "2", "2"),
    ("mirrored", 'return reverse "a$x"', "1a", "0a"),
    ("either", "wantarray ? @two : 'scalar'", "scalar", "scalar"),
]


@pytest.mark.parametrize("header", ["($self, $x) {", "{ my ( $self, $x ) = @_;"])
def test_an_undeclared_result_is_what_its_source_means(serve, header):
    subs = "".join(f"sub {name} {header} {body} }}\n" for name, body, *_ in METHODS)
    server = serve(Cart=HELPERS + subs)
    for name, _, *cells in METHODS:
        assert results(server, "p", [name, "1"], [name, "0"]) == cells, name


def test_plain_getters_and_setters_load_nothing_to_read_compiled_code(serve):
    server = serve(
        Cart="""
            sub set_price ($self, $price) { $self->{price} = $price; return }
            sub doubled ($self) { return $self->{price} * 2 }
            sub loaded ($) { my $path = $INC{'SlimBridge/Source.pm'}; return $path }
        """
    )
    assert results(server, "p", ["setPrice", "2"], "doubled", "loaded") == ["null", "4", "null"]


def test_a_declared_result_overrides_the_source_and_declared_parameters_do_not(serve):
    declared = declaring(fee=[None, "int"], fits=[["int"]])
    server = serve(Cart=declared + "sub fee ($, $x) { $x && 1 } sub fits ($, $x) { $x && 1 }")
    assert results(server, "p", ["fee", "1"], ["fits", "1"], ["fits", "x"]) == [
        "1",
        "true",
        Raises("Can't convert x"),
    ]


@pytest.mark.parametrize(
    ("declared", "cells"),
    [
        (
            "List<String>",
            {"qw(b a)": "[b, a]", "sort qw(b a)": "[a, b]", "'a'": "[a]", "['a']": "[a]"},
        ),
        ("int[]", {"()": "[]", "undef": "null"}),
        ("List", {"qw(b a)": ["b", "a"]}),
        ("Set<int>", {"10, 9": "[9, 10]"}),
        (
            "List<List<int>>",
            {"[1, 2]": "[[1, 2]]", "[[1, 2]]": "[[1, 2]]", "[1], [2]": "[[1], [2]]"},
        ),
        (
            "Map",
            {"a => 1": hash_table(a=1), "+{ a => 1 }": hash_table(a=1), "1 .. 3": Raises("odd")},
        ),
    ],
)
def test_a_declared_list_is_called_in_list_context(serve, declared, cells):
    server = serve(Cart=declaring(give=[None, declared]) + "sub give ($, $code) { eval $code }")
    assert results(server, "p", *(["give", code] for code in cells)) == list(cells.values())


def test_a_column_falls_back_on_an_accessor_that_takes_a_value(serve):
    server = serve(
        Cart="""
            sub unit_price { my $self = shift; $self->{a} = shift if @_; $self->{a} }
            sub firstName { $_[0]{b} = $_[1] if @_ > 1; $_[0]{b} }
            sub note { my ( $self, $note ) = @_; $self->{c} = $note if defined $note; $self->{c} }
            sub weight ( $self, @new ) { ( $self->{d} ) = @new if @new; $self->{d} }
            sub total { my ($self) = @_; defined $self->{a} ? $self->{a} : 0 }
            sub remove { my ( $self, $item ) = @_; delete $self->{$item} }
            sub add ( $self, $item ) { die }
            use constant limit => 5;
        """
    )
    for name in ("UnitPrice", "FirstName", "Note", "Weight"):
        assert results(server, "p", [f"set{name}", "7"], name)[1] == "7"
    for name in ("Total", "Remove", "Add", "Limit"):
        assert server.call("p", f"set{name}", "7") == Raises("NO_METHOD_IN_CLASS")


def test_a_librarys_setter_comes_before_an_accessor(serve):
    server = serve(Cart="sub size ($, $n = 0) { 'cart' }", Helper="sub set_size { 'library' }")
    server.make("library1", "Helper")
    assert server.call("p", "setSize", "1") == "library"


def test_a_librarys_functions_are_no_methods_but_imported_steps_are(serve):
    server = serve(
        Cart="use Test::More; use List::Util 'sum'; use Test::Steps 'pay';",
        Test__Steps="use Exporter 'import'; our @EXPORT_OK = 'pay'; sub pay ($) { 'paid' }",
        Helper="sub sum ($) { 'library' }",
    )
    server.make("library1", "Helper")
    assert results(server, "p", "ok", "ok", "sum", "pay") == [
        *[Raises("NO_METHOD_IN_CLASS")] * 2,
        "library",
        "paid",
    ]


def test_folded_names_reach_methods_and_accessors(serve):
    server = serve(
        Cart="""
            sub set_2nd_try ($, $) { 'second' }
            sub no_of_items ($, $n = 0) { "$n items" }
            sub URL ($) { 'address' }
            BEGIN { *made_up = do { package Elsewhere; sub { 'generated' } } }
        """
    )
    calls = [["set2ndTry", "1"], ["setNO_OFItems", "3"], "url", "MADEUP"]
    assert results(server, "p", *calls) == ["second", "3 items", "address", "generated"]


def test_autoload_gets_the_snake_case_name(serve):
    server = serve(Cart="sub AUTOLOAD ($, @) { our $AUTOLOAD }")
    assert results(server, "p", ["setUnitPrice", "1"], "unitPrice", "total") == [
        "Cart::set_unit_price",
        "Cart::unit_price",
        "Cart::total",
    ]


ROWS = """
    sub query ($) {
        Line->new( unit_price => 3, is_gift => 0 ), { name => 'a' }, Line->new, Any->new;
    }
    package Line {
        sub new ($class, %fields) { bless \\%fields, $class }
        sub double ($self) { 2 * ( $self->{unit_price} // 0 ) }
        sub is_gift ($self) { $self->{is_gift} }
        sub tags ($) { qw(a b) }
        sub explode ($) { die 'read' }
    }
    package Any { sub new { bless [] } sub AUTOLOAD { our $AUTOLOAD } sub DESTROY { } }
"""


def test_a_query_reads_objects_by_its_headers_and_nothing_else(serve):
    server = serve(Cart=ROWS)
    known = {"is gift": "false", "tags": "[a, b]"}
    assert query(server, "p", "Unit Price", "double", "is gift", "tags") == [
        {"Unit Price": "3", "double": "6", **known},
        {"name": "a"},
        {"double": "0", **known},
        {
            "Unit Price": "Any::unit_price",
            "double": "Any::double",
            "is gift": "Any::is_gift",
            "tags": "Any::tags",
        },
    ]
    assert query(server, "p", "explode") == Raises("read")


def test_a_lone_object_is_one_row_and_without_headers_gives_its_fields(serve):
    server = serve(Cart="sub query ($self) { bless { a => 1, _b => 2 } } sub c ($) { die }")
    assert server.call("p", "query") == [[["a", "1"]]]


def test_a_loaded_file_may_hold_other_fixtures(serve):
    server = serve(Cart="package Till { sub new { bless {} } sub cash { 5 } } use Benchmark ();")
    assert server.batch(["make", "q", "Till"], ["call", "q", "cash"]) == ["OK", "5"]
    assert server.make("q", "Benchmark") == Raises("Benchmark")


BYTES = "package Cart;\nsub new { bless {} }\n%s\nsub same { $_[1] eq 'Zoë' }\n1;\n"


def test_accents_are_refused_if_a_fixture_file_has_them_as_bytes(bridge, folder):
    root = folder({"Cart.pm": BYTES % ""})
    server = bridge("--perl", root)
    refusal = Raises("'ë'", f"{root}/Cart.pm line 4", "use utf8")
    assert (
        server.batch(["make", "p", "Cart"], *[["call", "p", "same", "Zoë"]] * 2)[1:]
        == [refusal] * 2
    )
    assert results(server, "p", ["same", "Zoe"], ["same", [["Zoë"]]]) == ["false", refusal]
    assert server.make("q", "Cart", "Zoë") == refusal


def test_accents_are_refused_for_a_module_that_a_fixture_uses(bridge, folder):
    files = {
        "Cart.pm": BYTES % "",
        "Till.pm": package("Till", "use Cart; sub same { &Cart::same }"),
    }
    server = bridge("--perl", folder(files))
    server.make("p", "Till")
    assert server.call("p", "same", "Zoë") == Raises("Cart.pm line 4")


@pytest.mark.parametrize(
    "source",
    [
        BYTES % "use utf8;",
        BYTES % "use Modern;",
        (BYTES % "").encode("latin-1"),
        (BYTES % "# é\n\n=pod\n\né\n\n=cut\n").replace("'Zoë' }", '"Zo\\xeb" } # it\'s ë')
        + "__END__\né",
    ],
    ids=["pragma", "a module's pragma", "Latin-1", "comments"],
)
def test_accents_pass_where_perl_reads_the_file_rightly(bridge, folder, source):
    modern = "package Modern; require utf8; sub import { utf8->import } 1;"
    server = bridge("--perl", folder({"Cart.pm": source, "Modern.pm": modern}))
    assert server.batch(["make", "p", "Cart"], ["call", "p", "same", "Zoë"]) == ["OK", "true"]


def test_text_that_is_taken_for_a_number_is_an_exception(serve):
    server = serve(
        Cart="""
            sub over ($, $n) { $n > 500 }
            sub lenient ($, $n) { no warnings 'numeric'; $n + 0 }
            sub noisy ($) { warn "careful\\n"; my $unset; "a$unset" }
        """
    )
    calls = [["over", "1,000"], ["over", "1000"], ["over", ""], ["lenient", "3 kg"], "noisy"]
    assert results(server, "p", *calls) == [
        Raises('"1,000" isn\'t numeric', "Cart.pm line 3"),
        "true",
        "false",
        "3",
        "a",
    ]
    assert "careful" in server.log and "uninitialized" in server.log


TESTS = """
    use Test::More;
    sub sum_is ($, $n) { is( 1 + 1, $n, 'the sum' ) }
    sub run ($, $code) { my $value = eval $code; $@ ? die $@ : $value }
"""


def test_a_failed_test_is_an_exception_in_its_own_cell(serve):
    server = serve(Cart=TESTS)
    failed, passed, again = results(server, "p", *(["sumIs", n] for n in "324"))
    assert failed == Raises("Failed test 'the sum'", "Cart.pm line 4", "got: '2'", "expected: '3'")
    assert passed == "true"
    assert again == Raises("expected: '4'") and "'3'" not in message(again)
    assert server.bye() == 0
    assert "no plan" not in server.log and "exited" not in server.log


def test_other_ways_to_test(serve):
    server = serve(Cart=TESTS)
    cells = {
        "is 'é', 'e'; is 3, 4; 'went on'": Raises("got: 'é'", "got: '3'"),
        "local $@; eval { ok 0, 'hidden' }; 1": Raises("hidden"),
        "is_deeply [1], [2]": Raises("$got->[0] = '1'"),
        "subtest outer => sub { is 5, 6 }": Raises("got: '5'", "outer"),
        "fail 'first'; die qq{second\\n}": Raises("first", "second"),
        "my $c = Test2::API::context(); $c->ok( 0, 'two', ['why'] ); $c->release": Raises("why"),
        "BAIL_OUT 'no database'": Raises("no database"),
        "our $TODO; local $TODO = 'later'; is 1, 2; 'excused'": "excused",
        "my $child = fork or do { is 9, 1; exit }; waitpid $child, 0": Raises("child", "got: '9'"),
        "my $child = fork or do { pass; exit }; waitpid $child, 0; 'reaped'": "reaped",
        "pass; done_testing; 'planned'": "planned",
        "is 7, 8": Raises("got: '7'"),
        "diag 'only a remark'; pass; 'fine'": "fine",
    }
    assert results(server, "p", *(["run", code] for code in cells)) == list(cells.values())
    stop = server.call("p", "run", "is 1, 2 or die 'StopTest'")
    assert stop.startswith("__EXCEPTION__:ABORT_SLIM_TEST") and "got: '1'" in stop
    assert server.call("p", "sumIs", "2") == "true"


def test_a_test_fails_a_constructor_and_the_call_that_loads_the_library(bridge, folder):
    files = {
        "Cart.pm": package("Cart", "sub late ($) { require Test::More; Test::More::is( 1, 2 ) }"),
        "Till.pm": package("Till", "use Test::More;", new="sub new { is 3, 4; bless {} }"),
    }
    assert bridge("--perl", folder(files)).make("p", "Till") == Raises("got: '3'")
    server = bridge("--perl", folder(files))
    server.make("p", "Cart")
    assert results(server, "p", "late", "late") == [Raises("A test failed"), Raises("got: '1'")]


LOCKING = """
    our $is_locked;
    sub new ($class, $fault = '') { die "locked\\n" if $is_locked++; bless { fault => $fault } }
    sub itself ($self) { $self }
    sub fail ($self) { die $self }
    sub query ($self) { $self }
    sub DESTROY ($self) { $is_locked = 0; no warnings; eval { die 'caught' }; $self->unlock }
    sub unlock ($self) { die "$self->{fault}\\n" if $self->{fault} }
"""


@pytest.mark.parametrize("instance", ["decisionTable_{}", "scriptTableActor"])
def test_a_fixture_is_destroyed_before_the_next_one_is_made(bridge, folder, instance):
    server = bridge("--perl", folder({"Lock.pm": package("Lock", LOCKING, new="")}))
    for number, last in enumerate(["itself", "fail", "query", "itself"]):
        name = instance.format(number)
        assert server.batch(["make", name, "Lock"], ["call", name, last])[0] == "OK"


def test_an_exception_in_a_destructor_reaches_a_cell(bridge, folder):
    server = bridge("--perl", folder({"Lock.pm": package("Lock", LOCKING, new="")}))
    tables = [
        server.batch(["make", name, "Lock", fault], ["call", name, "endTable"])
        for name, fault in [("decisionTable_0", "stuck"), ("decisionTable_1", "")]
    ]
    assert Raises("stuck") in tables[0]
    assert tables[1][0] == "OK" and Raises("stuck") not in tables[1]
