package SlimBridge::Executor;

# The session as a fixture sees it: the object that `set_statement_executor` receives.
use SlimBridge::Prelude;

use SlimBridge::Arguments;
use SlimBridge::Converters;
use SlimBridge::Questions;
use SlimBridge::Results;

# It is the registry of converters too.
our @ISA = 'SlimBridge::Converters';

sub get_symbol ( $self, $name ) { return SlimBridge::Arguments::ask( get_symbol => "$name" ) }
sub instance   ( $self, $name ) { return SlimBridge::Arguments::ask( instance   => "$name" ) }

sub set_symbol ( $self, $name, $value ) {
    my %content
        = ref $value
        ? ( handle => SlimBridge::Questions::keep($value), class => ref $value )
        : ( value => SlimBridge::Results::encode($value) );
    SlimBridge::Questions::ask( set_symbol => { name => "$name", %content } );
    return;
}

sub replace_symbols ( $self, $text ) {
    return SlimBridge::Arguments::ask( substitute => SlimBridge::Results::encode($text) );
}

1;
