package SlimBridge::Rows;

# Makes one value of what `query` or `do_table` returned in list context.
use SlimBridge::Prelude qw(blessed);

use SlimBridge::Modules;

# Gives the rows, and if any is an object, the signature that encodes them.
sub gather ( $, $purpose, @returned ) {
    my $rows = _rows( $purpose, @returned );
    my $has_objects
        = $purpose eq 'query' && ref $rows eq 'ARRAY' && grep { defined blessed($_) } @$rows;
    return ( $rows,
        $has_objects && SlimBridge::Modules::load('SlimBridge::ObjectRows')->signature );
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
