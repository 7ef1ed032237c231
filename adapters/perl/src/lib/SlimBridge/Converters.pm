package SlimBridge::Converters;

# The converters that fixtures add, and the built-in ones as objects of the same kind.
use SlimBridge::Prelude qw(created_as_number);

use SlimBridge::Arguments;
use SlimBridge::Questions;
use SlimBridge::Results;
use SlimBridge::Session;
use SlimBridge::Types;

# The registry, which a converter's `set_registry` receives.
sub new ($class) { return bless {}, $class }

sub add_converter ( $self, $type, $converter ) {
    die "The converter for $type must be an object or class with from_string and to_string.\n"
        if !UNIVERSAL::can( $converter, 'from_string' )
        && !UNIVERSAL::can( $converter, 'to_string' );
    $converter->set_registry($self) if $converter->can('set_registry');
    $SlimBridge::Session::CONVERTERS{ SlimBridge::Types::canonical($type) } = $converter;
    SlimBridge::Session::forget_signatures();
    return;
}

sub remove_converter ( $self, $type ) {
    delete $SlimBridge::Session::CONVERTERS{ SlimBridge::Types::canonical($type) };
    SlimBridge::Session::forget_signatures();
    return;
}

sub reset_converters ($self) {
    %SlimBridge::Session::CONVERTERS = ();
    SlimBridge::Session::forget_signatures();
    return;
}

# Undef if the type has no converter.
sub get_converter ( $self, $name ) {
    my $added = $SlimBridge::Session::CONVERTERS{ SlimBridge::Types::canonical($name) };
    return $added if $added;
    my $type      = $SlimBridge::Session::RULES->types->named($name);
    my $is_object = ref $type->{protocol} && $type->{protocol}{object};
    return $is_object ? undef : built_in($type);
}

sub built_in ($type) { return bless { type => $type }, 'SlimBridge::Converters::BuiltIn' }

sub element_to_string ( $self, $value ) {
    return _text( SlimBridge::Results::encode_by_own_type($value) );
}

sub _text ($encoded) {
    return $encoded // 'null' if !ref $encoded && !created_as_number($encoded);
    return SlimBridge::Questions::ask( render => $encoded );
}

sub SlimBridge::Converters::BuiltIn::from_string ( $self, $text ) {
    return SlimBridge::Arguments::ask(
        convert => [ SlimBridge::Results::encode($text), $self->{type}{protocol} ] );
}

sub SlimBridge::Converters::BuiltIn::to_string ( $self, $value ) {
    return _text( $self->{type}{encode}->($value) );
}

1;
