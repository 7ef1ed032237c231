package SlimBridge::Output;

# Makes STDOUT and STDERR write characters as UTF-8 and bytes as they are, at once and in full. Left
# alone, Perl would write the `é` of an argument as Latin-1, and drop what a non-blocking pipe
# refuses; a :utf8 layer would encode bytes twice and forbid syswrite.
use SlimBridge::Prelude;
no warnings qw(uninitialized untie);

require SlimBridge::Channel;
require SlimBridge::Guard;
require SlimBridge::Modules;

## no critic (RequireArgUnpacking, ProhibitAutoloading)

# A tied handle's object is [a handle to write to, the tied glob, its lower-case synonym, what its
# layer does to a string].
sub install () {
    for my $globs ( [ \*STDOUT, \*main::stdout ], [ \*STDERR, \*main::stderr ] ) {
        my ( $standard, $synonym ) = @$globs;
        open my $alias, '>&=', fileno $standard or next;    ## no critic (RequireBriefOpen)
        binmode $alias;

        # Formats and XS code pass the tie by.
        SlimBridge::Guard::flush( $standard, $alias );

        # If the synonym shared the tie, no DESTROY would tell of `*STDOUT = ...`.
        *$synonym = *$alias{IO};
        tie *$standard, __PACKAGE__, bless [ $alias, @$globs ], __PACKAGE__;
    }
    return;
}

# Destructors may print after our objects have gone.
END {
    ref tied *$_ eq __PACKAGE__ && untie *$_ for \*STDOUT, \*STDERR;
}

sub TIEHANDLE ( $, $self ) { return $self }

sub PRINT {
    my ( $self, $bytes, $text ) = ( shift, '' );
    ( undef, @_ ) = map { ( $,, $_ ) } @_ if defined $,;
    for my $item ( @_, $\ // () ) {
        $text = "$item";
        $self->[3]->($text) if $self->[3];
        utf8::encode($text) if utf8::is_utf8($text);
        $bytes .= $text;
    }
    substr $bytes, 0, syswrite( $self->[0], $bytes ), '';
    return !length $bytes || SlimBridge::Channel::write_all( $self->[0], \$bytes );
}

# A fixture has the plain handle now, whose buffer a crash would lose.
sub UNTIE (@)   { return SlimBridge::Guard::flush_every_step() }
sub DESTROY (@) { return SlimBridge::Guard::flush_every_step() }

# All else that can be done to a handle.
sub AUTOLOAD {
    my $name = our $AUTOLOAD =~ s/.*:://r;
    { local $! = 0; SlimBridge::Modules::load('SlimBridge::Handles') }
    goto &{ SlimBridge::Handles->can($name) // die "$name does not apply to an output handle.\n" };
}

1;
