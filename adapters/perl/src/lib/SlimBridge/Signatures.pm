package SlimBridge::Signatures;

# Compiles the types of a method, declared or inferred. A signature is a hash of
#   id               the number that the front end knows the parameters' types by
#   parameters       their types, if known
#   count            how many arguments there must be, if that is declared
#   returns          the result's type, if known
#   converts_result  false if a result that is plain text is shown as it is
#   gather           if the method is called in list context, a sub that makes one value of the list
use SlimBridge::Prelude;

require SlimBridge::Channel;
require SlimBridge::Session;

my %id_of;

# For what `slim_method_signature` or `slim_constructor_signature` returned.
sub compile ( $class, $declared ) {
    no warnings 'uninitialized';
    _reject($class) if ref $declared ne 'HASH';
    my $parameters = $declared->{parameters};
    _reject($class) if defined $parameters && ref $parameters ne 'ARRAY';
    return $SlimBridge::Session::SIGNATURES{
        join "\0",           $class, scalar %$declared,
        $declared->{return}, $parameters ? ( '(', @$parameters ) : ()
    } //= _compile( $class, $declared );
}

sub _compile ( $class, $declared ) {
    _reject($class) if grep { $_ ne 'parameters' && $_ ne 'return' } keys %$declared;
    my $types = $SlimBridge::Session::RULES->types;
    my $enums = $class->can('slim_enum_types') && $class->slim_enum_types || {};
    my $returns
        = defined $declared->{return} ? $types->named( $declared->{return}, $enums ) : undef;
    my $names = $declared->{parameters} or return _signature( undef, undef, $returns );
    return _signature( [ map { $types->named( $_ // 'Object', $enums ) } @$names ],
        scalar @$names, $returns );
}

# The declared signature, which may be false, completed by the types that were inferred for a call
# of `$count` arguments.
sub complete ( $, $declared, $count, $value, $returns ) {

    # No call has that many arguments, so the search goes on.
    return _signature( undef, -1, undef ) if $returns->{is_function};
    my %given      = $declared ? %$declared : ();
    my $parameters = $given{parameters} // ( $value && $count == 1 ? [$value] : undef );
    return _signature( $parameters, $given{count}, $returns );
}

sub _signature ( $parameters, $count, $returns ) {
    my @protocols = map { $_->{protocol} } @{ $parameters // [] };
    my $next_id   = 1 + keys %id_of;
    return {
        id => @protocols
        ? 0 + ( $id_of{ $SlimBridge::Channel::PACKER->pack( \@protocols ) } //= $next_id )
        : 0,
        parameters      => $parameters,
        count           => $count,
        returns         => $returns,
        converts_result => $returns && !$returns->{is_text},
        gather          => $returns && $returns->{gather},
    };
}

sub _reject ($class) {
    die "$class declares a signature that is not of the form "
        . "{ parameters => ['int', 'String'], return => 'boolean' }.\n";
}

1;
