"""A method that returns the result of another takes after that one."""

import pytest
from support.perl import results

BANK = """
    sub withdraw ($self, $n) { return 0 if $n > 5; $self->{cash} -= $n; 1 }
    sub validate ($, $n) { my @errors = (qw(short odd))[ 0 .. $n - 1 ]; return @errors }
    sub names ($) { my %accounts = ( bob => 1, ann => 1 ); sort keys %accounts }
    sub points ($, $n) { return 0 if $n < 10; return 1 }
    sub transfer ($) { return ( 0, 'no funds' ) }
    sub either ($) { wantarray ? qw(a b) : 'scalar' }
"""

CALLS = [
    (["withdraw", "9"], "false"),
    (["withdraw", "1"], "true"),
    (["validate", "0"], "[]"),
    (["validate", "1"], "[short]"),
    (["validate", "2"], "[short, odd]"),
    (["names"], "[ann, bob]"),
    (["points", "3"], "0"),
    (["transfer"], "false"),
    (["either"], "scalar"),
]

# Its namesakes would mislead a search by name.
RIVAL = "package Rival { sub names { 5 } sub validate { 5 } sub withdraw { 5 } sub points { @_ } }"


@pytest.mark.parametrize(
    ("body", "rival"),
    [
        ("my $s = shift; return $s->{bank}->NAME(@_)", RIVAL),
        ("$_[0]{bank}->NAME( @_[ 1 .. $#_ ] )", RIVAL),
        ("shift->bank->NAME(@_)", RIVAL),
        ("my ( $self, @rest ) = @_; $self->inner_NAME(@rest)", RIVAL),
        ("shift; $shared->NAME(@_)", RIVAL),
        ("Bank::NAME(@_)", RIVAL),
        ("shift; my $bank = Bank->new; $bank->NAME(@_)", ""),
    ],
)
def test_a_result_keeps_its_meaning_through_a_call(serve, body, rival):
    template = f"sub NAME {{ {body} }} sub inner_NAME ($self, @x) {{ $self->{{bank}}->NAME(@x) }}\n"
    subs = "".join(template.replace("NAME", name) for name in {call[0] for call, _ in CALLS})
    opening = "sub open ($self) { $self->{bank} = Bank->new; return } sub bank { $_[0]{bank} }"
    server = serve(Shop=f"use Bank; my $shared = Bank->new; {opening} {subs} {rival}", Bank=BANK)
    cells = results(server, "p", "open", *(call for call, _ in CALLS))[1:]
    assert cells == [cell for _, cell in CALLS]


def test_other_uses_of_a_calls_result(serve):
    server = serve(
        Shop="""
            use Bank;
            sub pay ($, $n) { my $paid = Bank->new->withdraw($n); return $paid }
            sub error_count ($) { Bank->validate(2) }
            sub faults ($) { my $faults = Bank->validate(2); return $faults }
            sub has_names ($) { Bank->names }
            sub reward ($self) { $self->{asked}++; Bank->points(20) }
            sub countdown ($self, $n) { $n ? $self->countdown( $n - 1 ) : 'zero' }
        """,
        Bank=BANK,
    )
    calls = [["pay", "9"], "errorCount", "faults", "hasNames", "reward", ["countdown", "2"]]
    assert results(server, "p", *calls) == ["false", "2", "2", "true", "1", "zero"]
