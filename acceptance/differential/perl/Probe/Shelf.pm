package Probe::Shelf;

# A library.
use v5.36;

use overload '""' => sub (@) { 'Shelf' }, fallback => 1;

sub new         ($class)          { return bless {}, $class }
sub store       ($self)           { return ++$self->{stock} }
sub everywhere  ($self)           { return 'probe shelf' }
sub below_actor ($self)           { return 'probe shelf' }
sub shelved     ($self)           { return 'probe shelf' }
sub by_arity    ( $self, $x, $y ) { return 'probe shelf' }

1;
