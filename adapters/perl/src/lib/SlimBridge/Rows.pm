package SlimBridge::Rows;

# Makes one value of what `query` or `do_table` returned in list context.
use SlimBridge::Prelude qw(blessed);

use SlimBridge::Modules;

# Gives the rows, and if any is an object, the signature that encodes them.
sub gather ( $, $purpose, @returned ) {
    my $rows = _rows( $purpose, @returned );
    _refuse_bare_values( $returned[0] ) if $purpose eq 'query' && $INC{'DBI.pm'};
    my $has_objects
        = $purpose eq 'query' && ref $rows eq 'ARRAY' && grep { defined blessed($_) } @$rows;
    return ( $rows,
        $has_objects && SlimBridge::Modules::load('SlimBridge::ObjectRows')->signature );
}

# DBI's rows are arrays of values unless asked otherwise. Two columns of those look like one row of
# [name, value] pairs, but then no name is a header.
sub _refuse_bare_values ($returned) {
    return if ref $returned ne 'ARRAY' || ref $returned->[0] ne 'ARRAY';
    return if !$returned->[0]->@*      || grep {ref} $returned->[0]->@*;
    if ( $returned->[0]->@* == 2 ) {
        SlimBridge::Modules::load('SlimBridge::Questions');
        my %is_name = map { ( $_->[0] // '' ) => 1 } grep { ref eq 'ARRAY' } @$returned;
        my $columns = SlimBridge::Questions::ask( columns => [ sort keys %is_name ] ) // return;
        return if grep { $is_name{$_} } map { $_->[1]->@* } @$columns;
    }
    die "The rows of query have values but no column names. Return hashes, as DBI's "
        . "selectall_arrayref(\$sql, { Slice => {} }) does.\n";
}

# A bare `return` is a query's "no rows", and a table's "null".
sub _rows ( $purpose, @rows ) {
    return @rows || $purpose eq 'query' ? \@rows : undef if @rows != 1 || ref $rows[0] eq 'HASH';
    my $lone = $rows[0];
    if ( blessed($lone) ) {
        return _rows( $purpose, $lone->AWAIT_WAIT ) if $lone->can('AWAIT_WAIT');
        return [ $lone->all ]                       if $lone->isa('DBIx::Class::ResultSet');
        return $lone->isa('Mojo::Collection') ? $lone->to_array : \@rows;
    }

    # A list of one row is one level shallower than a reference to all rows.
    my $cell = ref $lone eq 'ARRAY' ? $lone->[0] : return $lone;
    $cell = ref $cell eq 'ARRAY' ? $cell->[0] : undef if $purpose eq 'query';
    return defined $cell && !ref $cell ? \@rows : $lone;
}

1;
