package SlimBridge::Collections;

# The types of lists, sets and maps, and how to gather the items that a method returns.
use SlimBridge::Prelude qw(blessed created_as_number created_as_string);

use SlimBridge::Channel;
use SlimBridge::Results;

# A list or a set, both of which are array refs in Perl.
sub sequence ( $, $kind, $item, $is_sorted_as_text ) {
    return {
        protocol => { $kind => $item->{protocol} },
        fit      => sub ($value) {
            return if ref $value ne 'ARRAY' || !_all_fit( $item, @$value );
            my %seen;
            return $kind eq 'set' && grep( { $seen{ $_ // '' }++ } @$value ) ? () : $value;
        },
        encode => sub ($value) {
            $value = [ keys %$value ] if $kind eq 'set' && ref $value eq 'HASH';
            return SlimBridge::Results::encode_by_own_type($value)
                if ref $value ne 'ARRAY' || SlimBridge::Results::converter_for($value);
            SlimBridge::Results::check_limits($value) if grep {ref} @$value;
            my @items = _encode_all( $item, @$value );
            return \@items if $kind eq 'list';

            # The front end sorts numbers by size.
            @items = map { created_as_string($_) ? SlimBridge::Results::as_integer($_) : $_ } @items
                if !$is_sorted_as_text;
            return { set => [ _distinct(@items) ] };
        },
    };
}

# A number that has served as a hash key would be packed as text, so a copy serves.
sub _distinct (@items) {
    my %seen;
    return grep {
        my $key = ref eq 'HASH' ? $_->{integer} // $_->{decimal} // $_ : $_;
        ref $key || !$seen{ $key // 'null' }++;
    } @items;
}

sub mapping ( $, $key, $item ) {
    return {
        protocol => { map => [ $key->{protocol}, $item->{protocol} ] },
        fit      => sub ($value) {
            ref $value eq 'HASH'
                && _all_fit( $key,  keys %$value )
                && _all_fit( $item, values %$value )
                ? $value
                : ();
        },
        encode => sub ($value) {
            return SlimBridge::Results::encode_by_own_type($value)
                if ref $value ne 'HASH' || SlimBridge::Results::converter_for($value);
            SlimBridge::Results::check_limits($value) if grep {ref} values %$value;
            my @names = sort keys %$value;
            my @items = _encode_all( $item, $value->@{@names} );
            return { map => [ map { [ $key->{encode}->($_), shift @items ] } @names ] };
        },
    };
}

sub _all_fit ( $type, @values ) {
    return !grep { defined && !( () = $type->{fit}->( created_as_number($_) ? "$_" : $_ ) ) }
        @values;
}

# It counts as it goes, since many items may share one long text or object.
sub _encode_all {    ## no critic (RequireArgUnpacking): a copy of the items could be vast
    my ( $encode, $bytes, @items ) = ( shift->{encode}, 0 );
    for my $member (@_) {
        push @items, $encode->($member);
        SlimBridge::Channel::too_large()
            if ( $bytes += length $SlimBridge::Channel::PACKER->pack( $items[-1] ) )
            > $SlimBridge::Channel::MAX_MESSAGE_BYTES;
    }
    return @items;
}

sub map_gatherer ($) {
    return sub (@items) {
        return $items[0]                                               if @items == 1;
        die "The result is an odd number of items, so it is no map.\n" if @items % 2;
        return {@items};
    };
}

sub sequence_gatherer ( $, $is_set, $has_lists ) {
    return sub (@items) {
        my $lone = @items == 1 ? $items[0] : return \@items;
        $lone = $lone->to_array if blessed($lone) && $lone->isa('Mojo::Collection');
        return $lone   if !defined $lone       || $is_set    && ref $lone eq 'HASH';
        return \@items if ref $lone ne 'ARRAY' || $has_lists && grep { defined && !ref } @$lone;
        return $lone;
    };
}

1;
