package SlimBridge::Results;

# Perl's data as protocol values.
use SlimBridge::Prelude qw(blessed created_as_number is_bool refaddr);
no warnings 'recursion';

use SlimBridge::Channel;
use SlimBridge::Modules;
use SlimBridge::Session;

my $MAX_DEPTH = 128;

# Shared parts let small data stand for a vast result, so one that grows past this is measured.
my $UNMEASURED_BYTES = 8 * 1024 * 1024;
my $ITEM_BYTES       = 8;

my ( $TRUE, $FALSE ) = ( Data::MessagePack::true(), Data::MessagePack::false() );

# The result that is being encoded, and how much more of it may pass before it is measured.
our ( $ROOT, $BYTES_LEFT );

# The text of its objects so far.
our $OBJECT_BYTES;

# A constant, so that a newer Perl compiles no test of it.
BEGIN {
    my $is_old = $] < 5.036;
    *IS_OLD_PERL = sub : prototype() {$is_old}
}

sub truth ($value) { return $value ? $TRUE : $FALSE }

# Text that an integer would not give back, such as `007`, stays text.
sub as_integer ($scalar) {
    my $text = '' . ( $scalar // return $scalar );
    $text = sprintf '%.0f', $scalar    # Perl prints a large float as `1e+15`.
        if index( $text, 'e+' ) > 0 && created_as_number($scalar);
    return $text if $text !~ /\A(?:0|-?[1-9][0-9]*)\z/;
    return length $text <= 18 ? 0 + $text : { integer => $text };
}

sub encode ($value) {
    local ( $ROOT, $BYTES_LEFT, $OBJECT_BYTES ) = ( $value, $UNMEASURED_BYTES );
    return _encode( $value, 0, 0 );
}

# As `encode`, unless a fixture has added a converter for the kind of value that this is.
sub encode_by_own_type ($value) {
    return defined $value ? "$value" : undef if !ref $value && !is_bool($value);
    my $converter = converter_for($value);
    return encode( $converter ? scalar $converter->to_string($value) : $value );
}

# As `encode`, but an array travels as a SLiM list.
sub slim_list ($value) {
    my $encoded = encode($value);
    return ref $encoded eq 'ARRAY' ? { list => $encoded } : $encoded;
}

sub converter_for ($value) {
    my $kind = %SlimBridge::Session::CONVERTERS && ref $value or return;
    my @names
        = blessed($value)  ? SlimBridge::Modules::load('mro')->can('get_linear_isa')->($kind)->@*
        : $kind eq 'ARRAY' ? qw(List ArrayList)
        : $kind eq 'HASH'  ? 'Map'
        :                    ();
    return ( grep {$_} map { $SlimBridge::Session::CONVERTERS{$_} } @names )[0];
}

sub _encode ( $value, $depth, $is_in_hash ) {
    my $kind = ref $value;
    if ( $kind ne 'ARRAY' && $kind ne 'HASH' ) {
        _measure_root() if ( $BYTES_LEFT -= $kind ? 0 : length $value // 0 ) <= 0;
        return defined $value ? "$value" : undef         if !$kind && !is_bool($value);
        return _encode( [@$value], $depth, $is_in_hash ) if _is_collection($kind);

        # Only now is it known how long an object's text is.
        my $leaf = $SlimBridge::Session::RULES->leaf( $value, $is_in_hash );
        SlimBridge::Channel::too_large()
            if ( $OBJECT_BYTES += length( ref $leaf eq 'HASH' ? $leaf->{opaque} : $leaf ) // 0 )
            > $SlimBridge::Channel::MAX_MESSAGE_BYTES;
        return $leaf;
    }
    _measure_root()
        if ++$depth > $MAX_DEPTH
        || ( $BYTES_LEFT -= $ITEM_BYTES * ( $kind eq 'ARRAY' ? @$value : %$value ) ) < 0;

    # Before Perl 5.36, reading a number as text changes it, so only a copy may be read.
    return [ map { _encode( $_, $depth, $is_in_hash ) } @$value ]
        if IS_OLD_PERL && $kind eq 'ARRAY';

    # Text, which nearly every item is, costs no call. Nor does a query's [name, value].
    my @items;
    if ( $kind eq 'ARRAY' ) {
        for my $item (@$value) {
            push @items,
                  !ref $item
                && defined $item
                && !is_bool($item)
                && ( $BYTES_LEFT -= length $item ) > 0 ? "$item"
                : ref $item eq 'ARRAY'
                && @$item == 2
                && $depth < $MAX_DEPTH
                && !ref $item->[0]
                && defined $item->[0]
                && !is_bool( $item->[0] )
                && !ref $item->[1]
                && defined $item->[1]
                && !is_bool( $item->[1] )
                && ( $BYTES_LEFT -= length( $item->[0] ) + length $item->[1] ) > 0
                ? [ "$item->[0]", "$item->[1]" ]
                : _encode( $item, $depth, $is_in_hash );
        }
        return \@items;
    }
    my $item;
    for my $key ( sort keys %$value ) {
        push @items,
            [
            $key,
            !ref( $item = $value->{$key} )
                && defined $item
                && !is_bool($item)
                && ( $BYTES_LEFT -= length($key) + length $item ) > 0
            ? "$item"
            : _encode( $item, $depth, 1 )
            ];
    }
    return { map => \@items };
}

# The native rules' `leaf`.
sub leaf ( $, $value, @ ) {
    return truth($value) if !ref $value;
    if ( blessed($value) ) {
        my $converter = converter_for($value);
        return '' . ( $converter->to_string($value) // 'null' ) if $converter;
        return { date => $value->ymd }                          if $value->isa('SlimBridge::Date');
        return truth($value)
            if $value->isa('JSON::PP::Boolean') || $value->isa('boolean');

        # Its assertions return the object itself, so that they can be chained.
        return $TRUE if $value->isa('Test::Mojo') && $value->success;
    }

    # JSON's libraries take \1 and \0 for booleans.
    return truth($$value)
        if ref $value eq 'SCALAR' && ( $$value // '' ) =~ /\A[01]\z/;
    return { opaque => "$value" };
}

# An array in all but name.
sub _is_collection ($class) {
    return $class eq 'Mojo::Collection' && $SlimBridge::Session::RULES->{knows_idioms};
}

# Dies unless the whole result is within the limits.
sub _measure_root () {
    check_limits($ROOT);
    $BYTES_LEFT = ~0 >> 1;
    return;
}

sub check_limits ($value) {
    my ($bytes) = _measure( $value, 1, {} );
    SlimBridge::Channel::too_large() if $bytes > $SlimBridge::Channel::MAX_MESSAGE_BYTES;
    return;
}

# The least bytes that the value takes, and its height. Each container is visited once.
sub _measure ( $value, $depth, $known ) {
    my $kind = ref $value;
    $kind = 'ARRAY' if $kind && $kind ne 'ARRAY' && _is_collection($kind);
    return ( 1 + ( $kind ? 0 : length $value // 0 ), 0 ) if $kind ne 'ARRAY' && $kind ne 'HASH';
    my $address = refaddr($value);
    die "The result is cyclic: it contains itself.\n"
        if exists $known->{$address} && !$known->{$address};
    my $size = $known->{$address};
    die "The result is nested more than $MAX_DEPTH levels deep.\n"
        if $depth + ( $size ? $size->[1] - 1 : 0 ) > $MAX_DEPTH;
    return @$size if $size;

    $known->{$address} = undef;
    my ( $bytes, $height ) = ( 1, 0 );
    for my $item ( $kind eq 'ARRAY' ? @$value : %$value ) {
        my ( $item_bytes, $item_height ) = _measure( $item, $depth + 1, $known );
        $bytes += $item_bytes;
        $height = $item_height if $item_height > $height;
    }
    return ( $known->{$address} = [ $bytes, $height + 1 ] )->@*;
}

1;
