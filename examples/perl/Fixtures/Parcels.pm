package Fixtures::Parcels;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Catalogue 'product';
use TeaShop::Shipping;

# Query table, with hashes for rows.
sub new ( $class, $quantity, $name ) {
    return bless { quantity => $quantity, name => $name }, $class;
}

sub query ($self) {
    my $grams  = product( $self->{name} )->{grams};
    my $number = 0;
    return map { { parcel => ++$number, items => $_, grams => $_ * $grams } }
      TeaShop::Shipping::items_in_each_parcel( $self->@{qw(quantity name)} );
}

1;
