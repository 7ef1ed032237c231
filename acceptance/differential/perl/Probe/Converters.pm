package Probe::Converters;

# Gives each argument back, so that it passes through its converter in both directions.
use v5.36;

use Symbol qw(qualify_to_ref);

my %ECHOED_TYPES = (
    echo_text              => 'String',
    echo_boolean           => 'boolean',
    echo_maybe_boolean     => 'Boolean',
    echo_int               => 'int',
    echo_maybe_int         => 'Integer',
    echo_long              => 'long',
    echo_maybe_long        => 'Long',
    echo_double            => 'double',
    echo_maybe_double      => 'Double',
    echo_char              => 'char',
    echo_maybe_char        => 'Character',
    echo_maybe_date        => 'Date',
    echo_maybe_size        => 'Size',
    echo_list_of_text      => 'List<String>',
    echo_list_of_maybe_int => 'List<Integer>',
    echo_list_of_long      => 'long[]',
    echo_set_of_maybe_long => 'Set<Long>',
    echo_map               => 'Map',
);

my %SIGNATURES = (
    value_at   => { parameters => [ 'Map',    'String' ] },
    entry      => { parameters => [ 'String', undef ] },
    bits_of    => { parameters => ['double[]'], return => 'long[]' },
    doubles_of => { parameters => ['long[]'],   return => 'double[]' },
);

for my $name ( keys %ECHOED_TYPES ) {
    $SIGNATURES{$name} = { parameters => [ $ECHOED_TYPES{$name} ], return => $ECHOED_TYPES{$name} };
    *{ qualify_to_ref($name) } = sub ( $self, $value ) { return $value };
}

sub slim_method_signature ( $self, $name ) { return $SIGNATURES{$name} }
sub slim_enum_types       ($class)         { return { Size => [qw(SMALL Large X_L)] } }

sub new        ($class)                { return bless {}, $class }
sub value_at   ( $self, $map, $key )   { return $map->{$key} }
sub entry      ( $self, $key, $value ) { return { $key => $value } }
sub bits_of    ( $self, $numbers )     { return [ unpack 'q*', pack 'd*', @$numbers ] }
sub doubles_of ( $self, $bits )        { return [ unpack 'd*', pack 'q*', @$bits ] }

1;
