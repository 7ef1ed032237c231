package SlimBridge::PlainRows;

# Writes the reply to a query whose cells are all short text or numbers. The packer would need a
# copy of them as text, and making that takes longer than this does.
use SlimBridge::Prelude qw(is_bool);
use bytes;

require SlimBridge::Channel;

# MessagePack's markers.
my ( $PAIR, $ARRAY, $NIL ) = ( "\x92", "\xdd", "\xc0" );
my @TEXT_STARTS = map { "\xd9" . chr } 0 .. 255;

# Nothing if the rows need more care.
sub frame ( $, $id, $rows ) {
    my $bytes = pack 'a*a*aN', "\x81\xa8returned\x93", $SlimBridge::Channel::PACKER->pack($id),
        $ARRAY, scalar @$rows;
    my ( $name, $cell, $is_hash );
    for my $row (@$rows) {
        $is_hash = ref $row eq 'HASH';
        return if !$is_hash && ref $row ne 'ARRAY';
        $bytes .= pack 'aN', $ARRAY, $is_hash ? scalar keys %$row : scalar @$row;
        for my $field ( $is_hash ? sort keys %$row : @$row ) {
            if ($is_hash) { ( $name, $cell ) = ( $field, $row->{$field} ) }
            elsif ( ref $field ne 'ARRAY' || ( ( $name, $cell ) = @$field ) != 2 ) {return}
            return if ref $name || ref $cell || is_bool($name) || is_bool($cell);
            $bytes
                .= $PAIR
                . ( $TEXT_STARTS[ length $name // return ] // return )
                . $name
                . ( defined $cell ? $TEXT_STARTS[ length $cell ] // return : $NIL )
                . ( $cell // '' );
        }
        return if length $bytes >= $SlimBridge::Channel::MAX_MESSAGE_BYTES;
    }
    return pack 'N/a*', $bytes . $NIL;
}

1;
