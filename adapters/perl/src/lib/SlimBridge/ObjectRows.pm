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
        // return
        map { $reader_of{$_} ? $reader_of{$_}->( $_, $_, $sample ) : () } sort keys %is_field;
    my @readers;
    for my $column (@$columns) {
        my ( $header, $names ) = @$column;
        if ( my ($name) = grep { $reader_of{$_} } @$names ) {
            push @readers, _with_text( $reader_of{$name}->( $header, $name, $sample ) );
        }
        elsif ( my $reader = _relation_reader( $header, $header, $sample ) ) {
            push @readers, _with_text($reader);
        }
        elsif ( defined( $name = SlimBridge::Places::autoloaded_name( $sample, $names ) ) ) {
            push @readers, _method_reader( $header, $name, $sample );
        }
    }
    return @readers;
}

# An address could match no cell.
sub _with_text ($reader) {
    return sub ($row) {
        my $pair = $reader->($row) // return;
        my ( $header, $value ) = @$pair;
        die "The column '$header' holds an object of $1, which has no text. Name a field of it, as "
            . "in '$header name' for a DBIx::Class relation, or overload its \"\".\n"
            if ref $value eq 'HASH' && ( $value->{opaque} // '' ) =~ /\A([\w:]+)=[A-Z]+\(0x\w+\)\z/;
        return $pair;
    };
}

# For a `$path` such as `author name` or `author.name`, through DBIx::Class's relations to one row.
sub _relation_reader ( $header, $path, $sample ) {
    return if !$sample->isa('DBIx::Class::Row');
    my $source = ref $sample ? $sample->result_source : $sample->result_source_instance;
    for my $relation ( sort $source->relationships ) {
        next if ( $source->relationship_info($relation)->{attrs}{accessor} // 'multi' ) eq 'multi';
        my ($rest) = _folded($path) =~ /\A\Q${\ _folded($relation) }\E(.+)/ or next;
        my $class  = $source->related_class($relation);
        my ($name) = grep { _folded($_) eq $rest } SlimBridge::Members::methods($class);
        my $reader
            = defined $name
            ? _method_reader( $header, $name, $class )
            : _relation_reader( $header, $rest, $class ) // next;
        return sub ($row) { $reader->( $row->$relation // return [ $header, undef ] ) };
    }
    return;
}

sub _folded ($name) { return fc $name =~ s/[\W_]//gr }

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
