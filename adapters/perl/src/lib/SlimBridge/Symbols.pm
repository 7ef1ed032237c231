package SlimBridge::Symbols;

# What a symbol holds after a result, under the native rules.
use SlimBridge::Prelude qw(blessed created_as_number);

sub to_keep ( $, $value, $encoded, @ ) {
    return ( undef,       undef )      if ref $encoded eq 'HASH' && exists $encoded->{void};
    return ( !!$$encoded, undef )      if blessed($encoded);
    return ( $value,      ref $value ) if ref $value;
    return ( $value,      'scalar' )   if ref $encoded;

    # Perl prints 15 digits of a number, which may have more.
    return ( $value, 'number' ) if created_as_number($value) && $value != $encoded;

    # The front end may pass its own copy instead, so this one must be the same.
    utf8::decode($encoded)
        if defined $encoded && !created_as_number($encoded) && !utf8::is_utf8($encoded);
    return ( $encoded, undef );
}

1;
