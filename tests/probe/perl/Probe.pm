package Probe;
use v5.26;
use warnings;
use experimental 'signatures';

sub new    ($class)          { return bless { calls => 0 }, $class }
sub mirror ( $self, $text )  { return $text }
sub count  ($self)           { return ++$self->{calls} }
sub fail   ( $self, $text )  { die "$text\n" }
sub stop   ($self)           { die "StopTest\n" }
sub query  ($self)           { return { name => 'tea' } }
sub nap    ($self)           { return sleep 60 }
sub add    ( $self, $x, $y ) { return $x + $y }
sub itself ($self)           { return $self }

sub knot ($self) {
    my @knot;
    push @knot, \@knot;
    return \@knot;
}

sub say ( $self, $text ) {    ## no critic (ProhibitBuiltinHomonyms)
    return print "$text\n";
}

sub slim_method_signature ( $self, $name ) {
    return $name eq 'add' ? { parameters => [qw(int int)] } : undef;
}

1;
