package Fixtures::BasketPrice;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Basket;
use TeaShop::Catalogue 'money';

# Dynamic decision table. FitNesse calls reset before each row.
sub new ($class) { return bless {}, $class }

sub reset ($self) {    ## no critic (ProhibitBuiltinHomonyms)
    return $self->{basket} = TeaShop::Basket->new;
}

sub set ( $self, $product, $quantity ) { return $self->{basket}->add( $quantity, $product ) }

sub get ( $self, $column ) {
    my $value = $self->{basket}->$column;
    return $column eq 'grams' ? $value : money($value);
}

1;
