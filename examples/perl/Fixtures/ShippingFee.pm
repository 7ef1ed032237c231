package Fixtures::ShippingFee;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Catalogue 'money';
use TeaShop::Shipping;

# Decision table. Declared types are optional; with them, a mistyped cell is an error.
my %PARAMETERS = ( set_zone => ['Zone'], set_grams => ['int'], set_order_total => ['double'] );

sub slim_enum_types ($) { return { Zone => [ TeaShop::Shipping::zones() ] } }

sub slim_method_signature ( $, $method ) {
    return $PARAMETERS{$method} && { parameters => $PARAMETERS{$method} };
}

sub new ($class) { return bless {}, $class }

sub set_zone        ( $self, $zone )  { return $self->{zone}        = $zone }
sub set_grams       ( $self, $grams ) { return $self->{grams}       = $grams }
sub set_order_total ( $self, $total ) { return $self->{order_cents} = $total * 100 }

sub fee ($self) { return money( TeaShop::Shipping::fee( $self->@{qw(zone grams order_cents)} ) ) }

1;
