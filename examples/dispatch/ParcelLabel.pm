package ParcelLabel;

use v5.36;

sub slim_constructor_signature ($) { return { parameters => ['Map<String,String>'] } }

sub new ( $class, $address ) { return bless { address => $address }, $class }

sub text_for_grams_and_postage ( $self, $grams, $postage ) {
    my ( $name, $city ) = $self->{address}->@{qw(name city)};
    return sprintf '%s, %s, %.2f kg, paid %s', uc $name, uc $city, $grams / 1000, $postage;
}

1;
