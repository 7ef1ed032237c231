package SlimBridge::Arguments;

# Protocol values as Perl's data.
use v5.36;
no warnings 'recursion';

use SlimBridge::Modules;
use SlimBridge::Session;

# For each tag of a `wrapped` type, the sub that builds the argument. Tag 0 is for what the front
# end's share of the rules has read.
my @builders = sub ($value) { $SlimBridge::Session::RULES->read_by_front_end($value) };
my %tag_of;

my %DECODER_OF = (
    ref     => sub ($handle) { $SlimBridge::Session::OBJECTS{$handle} },
    integer => sub ($digits) {$digits},
    wrapped => sub ($parts) { scalar $builders[ $parts->[0] ]->( decode( $parts->[1] ) ) },
    map     => sub ($entries) {
        my %hash;
        for my $entry (@$entries) {
            my ( $key, $value ) = @$entry;
            $hash{ ( ref $key ? decode($key) : $key ) // 'null' }
                = ref $value ? decode($value) : $value;
        }
        \%hash;
    },
);

# The tag of the builder with that name. It is the same each time, so that signatures are too.
sub tag ( $name, $builder ) {
    return 0 + ( $tag_of{$name} //= push( @builders, $builder ) - 1 );
}

sub decode ($value) {
    my $kind = ref $value or return $value;
    if ( $kind eq 'ARRAY' ) {
        my @items;
        for my $item (@$value) { push @items, ref $item ? decode($item) : $item }
        return \@items;
    }
    return !!$$value if $kind ne 'HASH';
    my ( $tag, $content ) = %$value;
    return $DECODER_OF{$tag}->($content);
}

sub ask ( $question, $content ) { return decode( SlimBridge::Session::ask( $question, $content ) ) }

# The arguments to call with. `$prepared_for` is the signature that the front end had in mind.
sub for_call ( $encoded, $prepared_for, $invocant, $name, $signature ) {
    my $types = $signature && $signature->{parameters} || [];
    my ( $position, @kept, @unfit ) = (-1);
    for my $argument (@$encoded) {
        $position++;
        next if ref $argument ne 'HASH' || !exists $argument->{ref};
        ( $kept[$position] ) = my @fitted
            = $SlimBridge::Session::RULES->fit( $SlimBridge::Session::OBJECTS{ $argument->{ref} },
            $types->[$position] );
        push @unfit, 0 + $position if !@fitted;
    }
    my $id = $signature ? $signature->{id} : 0;
    if ( @unfit || ( $prepared_for // -1 ) != $id ) {
        my @names = SlimBridge::Modules::load('SlimBridge::Subs')->can('parameter_names')
            ->( $invocant->can($name) // () );
        my @parameters
            = map { [ $names[$_] // '' . ( $_ + 1 ), $types->[$_] ? $types->[$_]{protocol} : 'any' ] }
            keys @$encoded;
        my $method = ( ref $invocant || $invocant ) . "::$name";
        $encoded = SlimBridge::Session::ask(
            arguments => {
                signature  => 0 + $id,
                method     => $method,
                parameters => \@parameters,
                unfit      => \@unfit
            }
        );
    }
    my @arguments;
    for my $argument (@$encoded) {
        push @arguments, ref $argument ? $kept[@arguments] // decode($argument) : $argument;
    }
    return @arguments;
}

1;
