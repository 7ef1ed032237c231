package Shop::Braces;

# Replaces the built-in converter for lists, and builds on it.
use v5.36;

use Test::FitNesse::Slim::ConverterRegistry;

sub new ($class) { return bless {}, $class }

sub set_registry ( $self, $registry ) { return $self->{registry} = $registry }

sub from_string ( $self, $text ) {
    return Test::FitNesse::Slim::ConverterRegistry::List::from_string( $self, $text =~ tr/{}/[]/r );
}

sub to_string ( $self, $items ) {
    return Test::FitNesse::Slim::ConverterRegistry::List::to_string( $self, $items ) =~ tr/[]/{}/r;
}

1;
