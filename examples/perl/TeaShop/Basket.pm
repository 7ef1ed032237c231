package TeaShop::Basket;

use v5.26;
use warnings;
use experimental 'signatures';
use List::Util qw(min sum0);
use TeaShop::Catalogue 'product';

sub new ($class) { return bless { quantities => {} }, $class }

sub add ( $self, $quantity, $name ) {
    $self->{quantities}{$name} += $quantity;
    return;
}

sub quantity ( $self, $name ) { return $self->{quantities}{$name} // 0 }

sub amount ( $self, $name ) { return product($name)->{cents} * $self->quantity($name) }

sub discount ($self) {
    my $free_teas       = int( $self->quantity('tea') / 3 );
    my $half_price_mugs = min( $self->quantity('mug'), $self->quantity('teapot') );
    return $free_teas * product('tea')->{cents} + $half_price_mugs * product('mug')->{cents} / 2;
}

sub total ($self) {
    return sum0( map { $self->amount($_) } keys $self->{quantities}->%* ) - $self->discount;
}

sub grams ($self) {
    return sum0 map { product($_)->{grams} * $self->quantity($_) } keys $self->{quantities}->%*;
}

1;
