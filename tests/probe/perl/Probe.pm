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

my $shared;

sub pair   ( $self, $head, $tail )   { return "$head$tail" }
sub share  ( $self, $text )          { return $shared = $text }
sub shared ($class)                  { return $shared }
sub entry  ( $self, $entries, $key ) { return $entries->{$key} }
sub flood  ( $self, $length )        { return 'x' x $length }
sub roar   ( $self, $length )        { return $self->fail( 'x' x $length ) }
sub launch ( $self, $command )       { return system 'sh', '-c', $command }

sub twice ( $self, $number ) {
    require Math::BigInt;
    return Math::BigInt->new($number)->bmul(2)->bstr;
}

sub attach ($self) {
    $self->{system_under_test} = Probe->new;
    return;
}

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
