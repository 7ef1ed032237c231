package SlimBridge::Arguments;

# Protocol values as Perl's data.
use SlimBridge::Prelude;
no warnings 'recursion';

require SlimBridge::Modules;
require SlimBridge::Questions;
require SlimBridge::Session;

# For each tag of a `wrapped` type, the sub that builds the argument. The front end uses tag 0
# unasked, for markup in the mode perl-slim.
my @builders = sub ($value) { $SlimBridge::Session::RULES->markup($value) };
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

sub ask ( $question, $content ) {
    return decode( SlimBridge::Questions::ask( $question, $content ) );
}

# The arguments to call with. `$prepared_for` is the signature that the front end had in mind.
sub for_call ( $encoded, $prepared_for, $invocant, $name, $signature ) {
    my ( @arguments, @unfit, $needs_decoding );
    for my $argument (@$encoded) {
        if ( ref $argument ne 'HASH' || !exists $argument->{ref} ) {
            $needs_decoding ||= ref $argument;
            push @arguments, $argument;
            next;
        }
        my $type = $signature && $signature->{parameters} && $signature->{parameters}[@arguments];
        my @fitted
            = $SlimBridge::Session::RULES->fit( $SlimBridge::Session::OBJECTS{ $argument->{ref} },
            $type );
        push @unfit,     0 + @arguments if !@fitted;
        push @arguments, $fitted[0];
    }
    if ( @unfit || ( $prepared_for // -1 ) != ( $signature ? $signature->{id} : 0 ) ) {
        $encoded = _ask_for( scalar @arguments, \@unfit, $invocant, $name, $signature );
    }
    elsif ( !$needs_decoding ) {
        return @arguments;
    }
    for my $position ( keys @arguments ) {
        my $argument = $encoded->[$position];
        next if ref $argument eq 'HASH' && exists $argument->{ref} && defined $arguments[$position];
        $arguments[$position] = ref $argument ? decode($argument) : $argument;
    }
    return @arguments;
}

sub _ask_for ( $count, $unfit, $invocant, $name, $signature ) {
    SlimBridge::Modules::load('SlimBridge::Subs');
    my @names    = SlimBridge::Subs::parameter_names( $invocant->can($name) // () );
    my $types    = $signature && $signature->{parameters};
    my %question = (
        signature  => $signature ? 0 + $signature->{id} : 0,
        method     => ( ref $invocant || $invocant ) . "::$name",
        parameters => [
            map { [ $names[$_] // '' . ( $_ + 1 ), $types ? $types->[$_]{protocol} : 'any' ] }
                0 .. $count - 1
        ],
        unfit => $unfit,
    );
    return SlimBridge::Questions::ask( arguments => \%question );
}

1;
