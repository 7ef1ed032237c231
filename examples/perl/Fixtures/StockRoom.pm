package Fixtures::StockRoom;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Stock;

# Script table. Steps that it lacks, such as cancel, go to the system under test.
sub new ($class) { return bless { stock => TeaShop::Stock->new }, $class }

sub system_under_test ($self) { return $self->{stock} }

sub receive_of ( $self, $quantity, $product ) {
    say "Received $quantity of $product";
    return $self->{stock}->receive( $quantity, $product );
}

sub can_supply_of ( $self, $quantity, $product ) {
    return $self->{stock}->can_supply( $quantity, $product );
}

sub reserve_of ( $self, $quantity, $product ) {
    return $self->{stock}->reserve( $quantity, $product );
}

1;
