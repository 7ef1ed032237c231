package Test::FitNesse::Slim::ConverterRegistry;

# The names of that module which fixtures use, over our own converters.
use SlimBridge::Prelude;

use SlimBridge::Modules;

our @ISA = SlimBridge::Modules::load('SlimBridge::Converters');

# A fixture's own converter calls these two as functions, with itself as `$self`.
sub Test::FitNesse::Slim::ConverterRegistry::List::from_string ( $self, $text ) {
    my $list = SlimBridge::PerlSlim->types->built_in( 'List', {} );
    return SlimBridge::Converters::built_in($list)->from_string($text);
}

sub Test::FitNesse::Slim::ConverterRegistry::List::to_string ( $self, $items ) {
    my $registry = $self->{registry} // __PACKAGE__->new;
    return $items && '[' . join( ', ', map { $registry->element_to_string($_) } @$items ) . ']';
}

sub Test::FitNesse::Slim::ConverterRegistry::List::new ( $class, %fields ) {
    return bless \%fields, $class;
}

sub Test::FitNesse::Slim::ConverterRegistry::List::set_registry ( $self, $registry ) {
    $self->{registry} = $registry;
    return;
}

1;
