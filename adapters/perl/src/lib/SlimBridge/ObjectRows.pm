package SlimBridge::ObjectRows;

# Turns query rows that are objects into pairs of header and value, reading only the table's columns.
use SlimBridge::Prelude qw(blessed reftype);

use SlimBridge::Lookup;
use SlimBridge::Members;
use SlimBridge::Places;
use SlimBridge::Questions;
use SlimBridge::Results;
use SlimBridge::Subs;

# The signature of a query that has objects among its rows.
sub signature ($) { return { returns => { encode => \&_encode } } }

sub _encode ($rows) {
    my @rows = @$rows;
    my ( %rows_of, %readers_of );
    push $rows_of{ ref $_ }->@*, $_ for grep { defined blessed($_) } @rows;
    $readers_of{$_} = [ _readers( $rows_of{$_}->@* ) ] for sort keys %rows_of;
    return [
        map {
            my $row = $_;
            defined blessed($row)
                ? [ map { $_->($row) } $readers_of{ ref $row }->@* ]
                : SlimBridge::Results::encode($row)
        } @rows
    ];
}

# For each column, a sub that gives a row's pair, or nothing if the row lacks that column.
sub _readers (@rows) {
    my $sample  = $rows[0];
    my @methods = grep { !( SlimBridge::Subs::arity( $sample->can($_) ) )[0] }
        SlimBridge::Members::methods( ref $sample );
    my %is_field = map { $_ => 1 } grep { !/\A_/ } map { keys _fields($_)->%* } @rows;
    my @fields   = SlimBridge::Members::without_namesakes( \@methods, sort keys %is_field );
    my %reader_of
        = ( ( map { $_ => \&_field_reader } @fields ), map { $_ => \&_method_reader } @methods );

    # With no headers to go by, only what the object stores is safe to read.
    my $columns = SlimBridge::Questions::ask( columns => [ @methods, @fields ] )
        // [ map { [ $_, [$_] ] } sort keys %is_field ];
    my @readers;
    for my $column (@$columns) {
        my ( $header, $names ) = @$column;
        if ( my ($name) = grep { $reader_of{$_} } @$names ) {
            push @readers, $reader_of{$name}->( $header, $name, $sample );
        }
        elsif ( defined( $name = SlimBridge::Places::autoloaded_name( $sample, $names ) ) ) {
            push @readers, _method_reader( $header, $name, $sample );
        }
    }
    return @readers;
}

# A DBIx::Class row has columns without accessors if its search selected any.
sub _fields ($row) {
    return { $row->get_columns } if $row->isa('DBIx::Class::Row');
    return reftype($row) eq 'HASH' ? $row : {};
}

sub _field_reader ( $header, $name, $ ) {
    return sub ($row) {
        my $fields = _fields($row);
        exists $fields->{$name}
            ? [ $header, SlimBridge::Results::encode_by_own_type( $fields->{$name} ) ]
            : ();
    };
}

sub _method_reader ( $header, $name, $sample ) {
    my $signature = SlimBridge::Lookup::signature( $sample, $sample->can($name), $name, 0 );
    my $type      = $signature && $signature->{returns};
    my $encode    = $type ? $type->{encode} : \&SlimBridge::Results::encode_by_own_type;
    my $gather    = $type && $type->{gather};
    return sub ($row) {
        [ $header, $encode->( $gather ? $gather->( $row->$name ) : scalar $row->$name ) ]
    };
}

1;
