package SlimBridge::Signatures;

# Compiles what `slim_method_signature` and `slim_constructor_signature` return.
use SlimBridge::Prelude;

use SlimBridge::Channel;
use SlimBridge::Session;

my %id_of;

# Gives `id`, `count` and `parameters` (the last two only if declared), `returns`, and
# `converts_result`, which is false if a result that is plain text is shown as it is.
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
    my %signature
        = ( id => 0, returns => $returns, converts_result => $returns && !$returns->{is_text} );
    my $names = $declared->{parameters} or return \%signature;

    my @parameters = map { $types->named( $_ // 'Object', $enums ) } @$names;
    my $key        = $SlimBridge::Channel::PACKER->pack( [ map { $_->{protocol} } @parameters ] );
    my $next_id    = 1 + keys %id_of;
    return {
        %signature,
        id         => @parameters ? $id_of{$key} //= $next_id : 0,
        count      => scalar @parameters,
        parameters => \@parameters,
    };
}

sub _reject ($class) {
    die "$class declares a signature that is not of the form "
        . "{ parameters => ['int', 'String'], return => 'boolean' }.\n";
}

1;
