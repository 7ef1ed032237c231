package Spare::Shelf;

# A library with the name of another, which also hides a built-in method.
use v5.36;

use overload '""' => sub (@) { 'Shelf' }, fallback => 1;

sub new         ($class)              { return bless {}, $class }
sub shelved     ($self)               { return 'spare shelf' }
sub by_arity    ( $self, $x, $y, $z ) { return 'spare shelf' }
sub get_fixture ($self)               { return 'spare shelf' }

1;
