"""Builds small Perl fixtures for the tests of both Perl modes."""

import textwrap

PRAGMAS = (
    "use v5.26; use warnings; use utf8;"
    " use feature 'signatures'; no warnings 'experimental::signatures';"
)
NEW = "sub new ($class, @arguments) { return bless { arguments => \\@arguments }, $class }\n"

# Shows an argument's structure, and whether each scalar is text, a number or a boolean.
DUMP = r"""
use SlimBridge::Prelude qw(created_as_number is_bool);
sub dumped ($value) {
    no warnings;
    return 'undef' if !defined $value;
    return $value ? 'TRUE' : 'FALSE' if is_bool($value);
    return created_as_number($value) ? "$value" : "'$value'" if !ref $value;
    return '(' . join( ' ', map { dumped($_) } @$value ) . ')' if ref $value eq 'ARRAY';
    return '{' . join( ' ', map { "$_=" . dumped( $value->{$_} ) } sort keys %$value ) . '}'
        if ref $value eq 'HASH';
    return ref($value) . ':' . ( $value->can('as_text') ? $value->as_text : $value );
}
sub dump ($self, $value) { return dumped($value) }
"""


def package(name, body="", new=NEW):
    return f"package {name}; {PRAGMAS}\n{textwrap.dedent(body)}\n{new}1;\n"


def declaring(**signatures):
    """A `slim_method_signature` for methods given as name=(parameter types, return type)."""

    def entry(name, parameters, returns=None):
        listed = "undef" if parameters is None else repr(list(parameters))
        return f"{name} => {{ parameters => {listed}, return => {repr(returns or '')} || undef }}"

    entries = ", ".join(entry(name, *signature) for name, signature in signatures.items())
    return f"sub slim_method_signature ($, $name) {{ return {{ {entries} }}->{{$name}} }}\n"


def query(server, instance, *headers):
    """The rows of a query table with those headers, as dicts, or else the error."""
    rows = server.batch(["call", instance, "table", [list(headers)]], ["call", instance, "query"])[
        1
    ]
    return [dict(row) for row in rows] if isinstance(rows, list) else rows


def results(server, instance, *calls):
    """Of calls such as "total" or ["add", "tea"], in one batch."""
    words = ([call] if isinstance(call, str) else call for call in calls)
    return server.batch(*(["call", instance, *call] for call in words))
