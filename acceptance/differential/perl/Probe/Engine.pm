package Probe::Engine;

# An actor's system under test.
use v5.36;

sub new         ($class)         { return bless {}, $class }
sub turn        ($self)          { return ++$self->{turns} }
sub everywhere  ($self)          { return 'engine' }
sub below_actor ($self)          { return 'engine' }
sub by_arity    ( $self, $x )    { return 'engine' }
sub by_type     ( $self, $text ) { return 'engine' }

1;
