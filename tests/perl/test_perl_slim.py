"""What `slim-bridge perl-slim` does that a page under FitNesse cannot show."""

import os

import pytest
from support.perl import DUMP, declaring, package, results
from support.slim import Client, Raises, frame, hash_table

CART = (
    DUMP
    + declaring(
        half=[["double"], "double"],
        truth=[["boolean"], "boolean"],
        pair=[["int", "int"]],
        whole=[None, "long"],
    )
    + r"""
our $made = 0;
sub set_statement_executor ($self, $executor) {
    die "refused\n" if $self->{arguments}->@*;
    $made++;
    $self->{executor} = $executor;
}
sub made ($) { $made }
sub run ($self, $code) { my $value = eval $code; $@ ? die $@ : $value }
sub half ($, $n) { $n / 2 }
sub whole ($, $n) { $n }
sub truth ($, $truth) { $truth }
sub pair ($, @) { 'cart' }
sub is_full ($) { return 1 }
sub items ($) { my @items = qw(a b); return @items }
"""
)


@pytest.fixture
def start(bridge, folder):
    root = folder(
        {
            "Cart.pm": package("Cart", CART),
            "Helper.pm": package("Helper", "sub pair { 'helper' }"),
            "Shop/Cart.pm": "die 'broken';",
            "Picky.pm": package("Picky", new='sub new { die "java.lang.Error: no\\n" }'),
        }
    )

    def start(*flags, transport="pipe", **variables):
        environment = {**os.environ, **variables}
        environment["PERL5LIB"] = f"{root}:{environment.get('PERL5LIB', '')}"
        server = bridge("perl-slim", *flags, transport=transport, env=environment)
        assert server.make("p", "cart") == "OK"
        return server

    return start


def test_it_keeps_listening_with_fresh_state(start):
    server = start("-v", "--bind-address", "127.0.0.1", transport="tcp")
    server.write(frame("bye"))
    second = Client.connect(server.port).greeted()
    assert second.batch(["make", "q", "Cart"], ["call", "q", "made"]) == ["OK", "1"]
    second.disconnect()


def test_the_time_limit_interrupts_a_call(start):
    server = start("-s", "1")
    results = server.batch(["call", "p", "run", "sleep 60"], ["call", "p", "made"])
    assert results == [Raises("timed out after 1"), "1"]


def test_the_frame_limit_comes_from_the_environment(start):
    server = start(TEST_SLIM_MAX_FRAME_BYTES="1000")
    with pytest.raises(EOFError):
        server.call("p", "dump", "x" * 1000)
    assert "1000" in server.log


def test_a_load_error_is_not_an_absence(start):
    server = start()
    assert server.batch(["import", "shop"], ["make", "q", "Cart"])[1] == Raises("broken", "line 1")


def test_a_make_that_fails_registers_nothing(start):
    server = start()
    results = server.batch(["make", "q", "Cart", "no"], ["call", "q", "made"])
    assert results == [Raises("refused"), Raises("NO_INSTANCE")]
    assert server.make("q", "Picky") == "__EXCEPTION__:message:<<java.lang.Error: no>>"


def test_a_declared_arity_has_no_fallback(start):
    server = start()
    server.make("library1", "Helper")
    assert server.call("p", "pair", "1") == Raises("NO_METHOD_IN_CLASS")
    assert server.call("nobody", "pair", "1") == "helper"


def test_dying_leaves_the_symbol_unchanged(start):
    assert start().batch(
        ["assign", "v", "old"],
        ["callAndAssign", "v", "p", "run", "die 'no'"],
        ["call", "null", "cloneSymbol", "$v"],
    )[1:] == [Raises("no"), "old"]


@pytest.mark.parametrize(
    ("call", "dumped"),
    [
        (["run", "'a  '"], "'a'"),
        (["run", "1 == 0"], "''"),
        (["run", "[ 'a ' ]"], "('a ')"),
        (["run", "+{ a => 1 }"], "{a='1'}"),
        (["run", "'<TA' . 'BLE><tr><td>a<td>&eacute;</table>'"], "{a='é'}"),
        (["half", "6"], "'3.0'"),
        (["truth", "yes"], "'true'"),
    ],
)
def test_a_symbol_passes_the_same_within_a_run_and_after_it(start, call, dumped):
    server, dump = start(), ["call", "p", "dump", "$v"]
    for _ in range(2):
        assert server.batch(["callAndAssign", "v", "p", *call], dump)[1] == dumped
    assert server.batch(dump) == [dumped]


def test_only_a_whole_argument_becomes_a_hash(start):
    table = hash_table(a="&lt;b&gt;x&lt;/b&gt;", b="y")
    server = start()
    assert server.call("p", "dump", table) == "{a='<b>x</b>' b='y'}"
    assert server.call("p", "dump", [table]) == f"('{table}')"


def test_the_native_rules_for_perls_idioms_do_not_apply(start):
    assert results(start(), "p", "is_full", "items", ["half", "4"], ["run", "'4x' * 2"]) == [
        "1",
        "2",
        "2.0",
        "8",
    ]


def test_the_executor_passes_objects_to_a_call(start):
    code = "$self->{executor}->call( 'p', 'dump', $self )"
    assert start().call("p", "run", code).startswith("Cart:Cart=HASH")


@pytest.mark.parametrize("digits", ["5", str(2**62)])
def test_a_declared_integer_stays_text_in_a_symbol(start, digits):
    steps = [["callAndAssign", "v", "p", "whole", digits], ["call", "p", "dump", "$v"]]
    assert start().batch(*steps) == [digits, f"'{digits}'"]
