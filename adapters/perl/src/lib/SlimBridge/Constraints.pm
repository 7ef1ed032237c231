package SlimBridge::Constraints;

# A type constraint of Moose or Type::Tiny as one of our types. The constraint itself still checks
# the value.
use SlimBridge::Prelude qw(blessed);

use SlimBridge::Results;
use SlimBridge::Session;
use SlimBridge::Types;

my $TYPES = 'SlimBridge::Types';

# Perl's own 1 and 0 are booleans too.
my $BOOL = {
    $TYPES->simple('boolean')->%*,
    protocol => SlimBridge::Types::wrapped(
        Bool => { union => [ 'boolean', { enum => [ 'Bool', [ '1', '0' ] ] } ] },
        sub ($truth) { $truth ? 1 : 0 }
    ),
    is_boolean => 1,

    # A writer returns the new value, and `false` would fail a script's row.
    after_setting => $TYPES->simple('void'),
};

my $DATE_TIME = {
    $TYPES->object('DateTime')->%*,
    protocol =>
        SlimBridge::Types::wrapped( DateTime => { union => [qw(date datetime)] }, \&_date_time ),
    fit => sub ($value) { ref $value ? $value : () },
};

# A Num keeps its digits, as it would in Perl: a double would show 3 as `3.0`.
my %SIMPLE = (
    Bool          => $BOOL,
    'Maybe[Bool]' => SlimBridge::Types::optional($BOOL),
    Int           => $TYPES->simple('BigInteger'),
    Str           => $TYPES->simple('String'),
    map { $_ => $TYPES->simple('BigDecimal') } qw(Num LaxNum StrictNum),
);

# The type of the nearest ancestor that we know, if any.
sub type_of ($constraint) {
    return $SIMPLE{ $constraint // '' } // () if !ref $constraint;
    for ( my $it = $constraint; blessed($it) && $it->can('parent'); $it = $it->parent ) {
        return _own_type($it) // next;
    }
    return;
}

sub _own_type ($constraint) {
    my $name = $constraint->name // '';
    for my $known ( $name, $constraint->can('class') ? $constraint->class : () ) {
        return $TYPES->converted($known) if $SlimBridge::Session::CONVERTERS{$known};
    }
    return $SIMPLE{$name} if $SIMPLE{$name};
    return $DATE_TIME     if $constraint->can('class') && $constraint->class eq 'DateTime';
    return $TYPES->enum( $name eq '__ANON__' ? 'enum' : $name, $constraint->values )
        if $constraint->can('values');
    return _union( $constraint->type_constraints->@* )
        if ref($constraint) =~ /::Union\z/;

    my @parameters
        = $constraint->isa('Type::Tiny')     ? ( $constraint->parameters // [] )->@*
        : $constraint->can('type_parameter') ? $constraint->type_parameter // ()
        :                                      ();
    my $base = @parameters ? $constraint->parent->name : $name;
    return _record(@parameters) if $base eq 'Dict' && @parameters;
    my @parts = map { _or_any($_) } @parameters;
    return _maybe( $parts[0] )                                 if $base eq 'Maybe' && @parts;
    return $parts[0]                                           if $base eq 'Optional';
    return $TYPES->sequence( list => $parts[0] // _or_any() )  if $base eq 'ArrayRef';
    return $TYPES->built_in( Map => {}, @parts )               if $base eq 'Map';
    return $TYPES->built_in( Map => {}, $SIMPLE{Str}, @parts ) if $base eq 'HashRef';
    return;
}

sub _date_time ($iso) {
    my %parts;
    ( @parts{qw(year month day hour minute second)}, my $fraction, my $offset )
        = $iso =~ /\A(\d+)-(\d+)-(\d+)(?:T(\d+):(\d+):(\d+)([.]\d+)?(.+)?)?\z/a;
    require DateTime;
    return DateTime->new(
        ( map { $_ => 0 + ( $parts{$_} // 0 ) } keys %parts ),
        nanosecond => sprintf( '%.0f', 1e9 * ( $fraction // 0 ) ),
        time_zone  => $offset // 'floating',
    );
}

sub _or_any ( $constraint = undef ) { return type_of($constraint) // $TYPES->simple('Object') }

sub _maybe ($type) {
    return $type->{protocol} eq 'any' ? $type : SlimBridge::Types::optional($type);
}

sub _union (@constraints) {
    my @types = map { type_of($_) // $SIMPLE{Str} } grep { $_->name ne 'Undef' } @constraints;

    # A symbol's value stays as it is if a member takes it, whichever that is.
    my $union = @types == 1 && type_of( grep { $_->name ne 'Undef' } @constraints ) || {
        SlimBridge::Types::text_type( { union => [ map { $_->{protocol} } @types ] } )->%*,
        fit => sub ($value) {
            grep( { $_->check($value) } @constraints ) ? $value : ();
        },
    };
    return @types < @constraints ? SlimBridge::Types::optional($union) : $union;
}

sub _record (@parameters) {
    my $is_open = @parameters % 2 && pop @parameters;
    my %fields  = @parameters;
    my %type_of = map { $_ => _or_any( $fields{$_} ) } keys %fields;
    my @fields  = map { [ $_, $type_of{$_}{protocol} ] } sort keys %fields;
    return {
        SlimBridge::Types::text_type(
            { record => [ 'Dict', \@fields, SlimBridge::Results::truth($is_open) ] }
        )->%*,
        fit => sub ($value) { ref $value eq 'HASH' ? $value : () },
    };
}

1;
