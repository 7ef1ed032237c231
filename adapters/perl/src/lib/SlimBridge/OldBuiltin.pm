package SlimBridge::OldBuiltin;

# Stand-ins for the functions that came with Perl 5.36.
use strict;
use warnings;

use B            ();
use Scalar::Util qw(blessed refaddr reftype);

my $NUMBER = B::SVf_IOK | B::SVf_NOK;
my $STRING = B::SVf_POK;

sub _flags {
    my ($value) = @_;
    return B::svref_2object( \$value )->FLAGS & ( $NUMBER | $STRING );
}

# These Perls make a boolean an integer, a float and a string at once, and give it no other mark.
sub is_bool {
    my ($value) = @_;
    return _flags($value) == ( $NUMBER | $STRING ) && ( $value eq '1' || $value eq '' );
}

sub created_as_number {
    my ($value) = @_;
    my $flags = _flags($value);
    return $flags & $NUMBER && !( $flags & $STRING );
}

sub created_as_string {
    my ($value) = @_;
    return _flags($value) & $STRING && !is_bool($value);
}

1;
