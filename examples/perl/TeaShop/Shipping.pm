package TeaShop::Shipping;

use v5.26;
use warnings;
use experimental 'signatures';
use POSIX 'ceil';
use TeaShop::Catalogue 'product';

my $MAX_GRAMS = 10_000;
my $FREE_FROM = 5000;

# Cents for the first kilogram, and for every further one.
my %RATES = ( domestic => [ 490, 100 ], europe => [ 990, 250 ], world => [ 1990, 600 ] );

sub zones () { return keys %RATES }

sub fee ( $zone, $grams, $order_cents ) {
    die "a parcel may weigh at most 10 kg\n" if $grams > $MAX_GRAMS;
    return 0 if $zone eq 'domestic' && $order_cents >= $FREE_FROM;
    my ( $first, $further ) = $RATES{$zone}->@*;
    return $first + $further * ( ceil( $grams / 1000 ) - 1 );
}

sub items_in_each_parcel ( $quantity, $name ) {
    my $most = int( $MAX_GRAMS / product($name)->{grams} );
    return ( ($most) x ( $quantity / $most ), $quantity % $most || () );
}

1;
