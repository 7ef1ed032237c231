#!/usr/bin/env perl
use SlimBridge::Prelude;

use Test::More;

use SlimBridge::Subs;

my @CASES = (
    [ sub ($self) {1},                         [ 0, 0 ],     [] ],
    [ sub ( $, $item, $count = 1 ) {1},        [ 1, 2 ],     [qw($item $count)] ],
    [ sub ( $self, $first, @rest ) {1},        [ 1, undef ], [qw($first @rest)] ],
    [ sub { my ( $self, $item ) = @_; $item }, [],           [] ],
    [ \&utf8::encode,                          [],           [] ],
);
for my $case (@CASES) {
    my ( $code, $arity, $names ) = @$case;
    is_deeply [ SlimBridge::Subs::arity($code) ],           $arity, 'arity';
    is_deeply [ SlimBridge::Subs::parameter_names($code) ], $names, 'names';
}

done_testing;
