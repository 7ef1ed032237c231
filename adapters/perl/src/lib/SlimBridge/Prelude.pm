package SlimBridge::Prelude;

# What `use v5.36` and `use builtin` would give a module, on any Perl from 5.26 on.
use strict;
use warnings;

# An older Perl's stand-ins stay out of `builtin::`, where libraries look to tell Perls apart.
my ( $PRAGMAS, $HOME )
    = $] >= 5.036
    ? ( q{use v5.36; no warnings 'experimental::builtin'}, 'builtin' )
    : (
    q{use v5.26; use feature 'signatures'; no warnings 'experimental::signatures';
        use SlimBridge::OldBuiltin}, 'SlimBridge::OldBuiltin'
    );

# Copying the pragmas' effect starts the worker 2 ms sooner than calling `feature->import` would.
my ( $hints, $warnings, %features );
## no critic (ProhibitStringyEval, RequireLocalizedPunctuationVars, ProhibitNoStrict)
eval $PRAGMAS . q{; BEGIN { ( $hints, $warnings, %features ) = ( $^H, ${^WARNING_BITS}, %^H ) } 1}
    or die $@;

sub import {
    my ( undef, @functions ) = @_;
    ( $^H, ${^WARNING_BITS}, @^H{ keys %features } ) = ( $hints, $warnings, values %features );
    no strict 'refs';
    *{ caller() . "::$_" } = \&{"${HOME}::$_"} for @functions;
    return;
}

1;
