package SlimBridge::Types;

# The types that a signature may name. A type is a hash of
#   protocol  what to ask of the front end for such a parameter
#   fit       a sub that gives the argument for a kept value, or nothing if its text must be converted
#   encode    a sub that gives the protocol value for such a result
#   is_text   whether `encode` leaves plain text and undef as they are
#   is_custom whether a fixture's converter does the work
#   gather    if such a method is called in list context, a sub that makes one value of the list
use SlimBridge::Prelude qw(blessed created_as_number created_as_string is_bool);

require SlimBridge::Arguments;
require SlimBridge::Channel;
require SlimBridge::Modules;
require SlimBridge::Session;

my $NUMBER = qr/\A-?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?\z/;

my $MESSAGEPACK_DOUBLE = 0xCB;

my %BOXED = (
    Boolean   => 'boolean',
    Integer   => 'int',
    Long      => 'long',
    Double    => 'double',
    Character => 'char',
);
my %IS_LIST = map { $_ => 1 } qw(List Collection ArrayList LinkedList);

# A type by its name in Java's style, such as `Map<String, List<int>>`.
sub named ( $types, $name, $enums = {} ) {
    my ( $base, @parts ) = _parse($name);
    my ($converted) = grep { $SlimBridge::Session::CONVERTERS{$_} } canonical($name), $base;
    my $type
        = $converted
        ? $types->converted($converted)
        : $types->built_in( $base, $enums, map { $types->named( $_, $enums ) } @parts );
    $type = { %$type, is_text => 0, encode => _results()->can('slim_list') }
        if $types->is_slim_list($name);
    my $gather = $types->gatherer( $base, @parts );
    return $gather ? { %$type, gather => $gather } : $type;
}

# A method that is declared to give a list or a map may return its items, or one reference.
sub gatherer ( $types, $base, $item = 'Object', @ ) {
    return _collections()->map_gatherer if $base eq 'Map';
    return                              if !_is_sequence($base);
    return _collections()
        ->sequence_gatherer( $base eq 'Set', !!_is_sequence( ( _parse($item) )[0] ) );
}

sub _is_sequence ($base) { return $base eq '[]' || $base eq 'Set' || $IS_LIST{$base} }

# Text and integers, which most results are, need neither of these modules.
sub _results ()     { return SlimBridge::Modules::load('SlimBridge::Results') }
sub _collections () { return SlimBridge::Modules::load('SlimBridge::Collections') }

sub sequence ( $types, $kind, $item ) {
    return _collections()->sequence( $kind, $item, $item == $types->simple('String') );
}

# The type of a result that SlimBridge::ResultType has found to be a `list`, a `hash` or `all` rows.
sub inferred ( $types, $kind ) {
    my $gather
        = $kind eq 'list'
        ? sub (@items) { @items == 1 && !defined $items[0] ? undef : \@items }
        : $types->gatherer( $kind eq 'hash'                ? 'Map' : 'List' );
    return { $types->simple('Object')->%*, gather => $gather };
}

sub canonical ($name) { return $name =~ s/\bjava[.](?:lang|util|math|time)[.]|\s+//gr }

# The name without its type parameters, and then those.
sub _parse ($name) {
    my $text = canonical($name);
    return ( '[]', $1 ) if $text =~ /\A(.+)\[\]\z/;
    my ( $base, $inside ) = $text =~ /\A([\w.:\$]+)(?:<(.+)>)?\z/;
    my @parts = ( $inside // '' ) =~ /((?:[^<>,]++|(<(?:[^<>]++|(?2))*+>))++)/g;
    @parts = @parts[ grep { $_ % 2 == 0 } keys @parts ];
    die "'$name' is not a type name such as int, String[] or Map<String, List<Date>>.\n"
        if !defined $base
        || join( ',', @parts ) ne ( $inside // '' )
        || @parts && @parts != ( $base eq 'Map' ? 2 : 1 );
    return ( $base, @parts );
}

sub is_slim_list ( $types, $name ) { return canonical($name) eq 'List' }

sub built_in ( $types, $name, $enums, @parts ) {
    return $types->enum( $name, $enums->{$name} )            if $enums->{$name};
    return optional( $types->built_in( $BOXED{$name}, {} ) ) if $BOXED{$name};
    my ( $first, $second ) = map { $parts[$_] // $types->simple('Object') } 0, 1;
    return optional( $types->sequence( list => $first ) ) if $name eq '[]' || $IS_LIST{$name};
    return optional( $types->sequence( set  => $first ) ) if $name eq 'Set';
    return _collections()->mapping( $first, $second ) if $name eq 'Map';
    return $types->simple($name) // $types->object($name);
}

sub simple ( $types, $name ) {
    state $simple = {
        Object => { text_type('any')->%*, fit => sub ($value) {$value} },
        String =>
            { text_type('text')->%*, fit => sub ($value) { _is_text($value) ? "$value" : () } },
        int           => _integer( 'int',     9 ),
        long          => _integer( 'long',    18 ),
        BigInteger    => _integer( 'integer', 18 ),
        BigDecimal    => { text_type('decimal')->%*, is_text => 0, encode => \&_decimal },
        char          => text_type('char'),
        LocalDate     => optional( text_type('date') ),
        LocalTime     => optional( text_type('time') ),
        LocalDateTime => optional( text_type('datetime') ),
        void    => { text_type('any')->%*, is_text => 0, encode => sub ($) { +{ void => undef } } },
        boolean => {
            protocol => 'boolean',
            fit      => sub ($value) { is_bool($value) ? $value : () },
            encode   => sub ($value) { ( state $truth = _results()->can('truth') )->($value) },
        },
        double => {
            protocol => 'double',
            fit      => sub ($value) {
                created_as_number($value)
                    || _is_text($value) && $value =~ $NUMBER ? 0 + $value : ();
            },
            encode => \&_double,
        },
        Date => optional(
            {   protocol => wrapped( Date => 'date', \&_date ),
                fit      => sub ($value) { _is_a( $value, 'SlimBridge::Date' ) ? $value : () },
                encode   => \&_show_date,
            }
        ),
    };
    return $simple->{$name};
}

sub _encode ($value) {
    state $loaded = _results();
    return SlimBridge::Results::encode_by_own_type($value);
}

sub _is_a ( $value, $class ) { return blessed($value) && $value->isa($class) }

# A number that a symbol holds may have another text in a table, such as `7.0`.
sub _is_text ($value) { return created_as_string($value) }

# Perl prints the double 3.0 as `3`, but it must not fit an integer parameter.
sub _travels_as_integer ($value) {
    return created_as_number($value)
        && ord $SlimBridge::Channel::PACKER->pack($value) != $MESSAGEPACK_DOUBLE;
}

sub text_type ($protocol) {
    return {
        protocol => $protocol,
        fit      => sub ($) { () },
        encode   => \&_encode,
        is_text  => 1,
    };
}

sub wrapped ( $name, $protocol, $builder ) {
    return { wrapped => [ SlimBridge::Arguments::tag( $name, $builder ), $protocol ] };
}

sub optional ($type) {
    my $encode = $type->{encode};
    return {
        %$type,
        protocol => { optional => $type->{protocol} },
        encode   => sub ($value) { defined $value ? $encode->($value) : undef },
    };
}

# A number of up to that many digits is surely in range.
sub _integer ( $protocol, $digits ) {
    my $fitting = qr/\A-?[0-9]{1,$digits}\z/;
    return {
        protocol => $protocol,
        fit      => sub ($value) {
            return ( _is_text($value) || _travels_as_integer($value) )
                && "$value" =~ $fitting ? 0 + $value : ();
        },
        encode => sub ($value) {
            return int $value
                if created_as_number($value) && abs $value < 1e15 && $value == int $value;
            state $loaded = _results();
            return 0 + $value                              if is_bool($value);
            return SlimBridge::Results::as_integer($value) if !ref $value;
            return SlimBridge::Results::as_integer($value)
                if _is_a( $value, 'Math::BigInt' ) && !SlimBridge::Results::converter_for($value);
            return _encode($value);
        },
    };
}

# The front end shows `1e-07` in plain digits, and sorts a set of decimals by size.
sub _decimal ($value) {
    my $encoded = _encode($value);
    my $text    = ref $encoded eq 'HASH' ? $encoded->{opaque} : $encoded;
    return ( $text // '' ) =~ $NUMBER ? { decimal => $text } : $encoded;
}

# Arithmetic would make a whole number an integer, which is shown without its `.0`.
sub _double ($value) {
    my $is_number = created_as_number($value) || defined $value && "$value" =~ $NUMBER;
    return _encode($value) if !$is_number;
    return unpack 'd', pack 'd', ref $value ? "$value" : $value;
}

sub _date ($iso) { return SlimBridge::Modules::load('SlimBridge::Date')->from_ymd($iso) }

# DateTime and Time::Piece have `ymd` too.
sub _show_date ($value) {
    my $iso = blessed($value) && $value->can('ymd') ? $value->ymd : "$value";
    return $iso =~ /\A\d{4}-\d\d-\d\d\z/a ? { date => _date($iso)->ymd } : $iso;
}

sub enum ( $types, $name, $members ) {
    die "The enum $name must be an array of its members' names.\n" if ref $members ne 'ARRAY';
    return optional( text_type( { enum => [ "$name", [ map {"$_"} @$members ] ] } ) );
}

sub object ( $types, $name ) {
    return { text_type( { object => "$name" } )->%*, fit => sub ($value) {$value} };
}

# A type that a fixture's own converter reads and writes.
sub converted ( $types, $name ) {
    my $converters = \%SlimBridge::Session::CONVERTERS;
    my $converter  = $converters->{$name};
    my $encode     = _results()->can('encode');

    # This sub outlives the converter, should another take its name.
    my $read = sub ($text) { ref $text ? $text : $converters->{$name}->from_string($text) };
    return {
        protocol => wrapped( "converter $name", $types->simple('String')->{protocol}, $read ),
        fit      => sub ($value) { ref $value ? $value : () },
        encode   => sub ($value) {
            defined $value
                ? $encode->( scalar $converter->to_string($value) )
                : undef;
        },
        is_custom => 1,
    };
}

1;
