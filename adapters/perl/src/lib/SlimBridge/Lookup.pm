package SlimBridge::Lookup;

# Finds the method that a step means. Nothing found is remembered: any step may change the answer.
use SlimBridge::Prelude qw(blessed refaddr);
no warnings qw(redefine uninitialized);

require SlimBridge::Classes;
require SlimBridge::Modules;
require SlimBridge::Session;

my %IS_LAST_RESORT = ( object_fallback => 1, sut_fallback => 1 );

# Gives the invocant, the method (a sub, or a name for AUTOLOAD), its name and its
# signature; or nothing.
sub find ( $places, $names, $count ) {
    my $rules = $SlimBridge::Session::RULES;
    my ( $kind, $invocant, $method, $signature );
    for my $place (@$places) {
        $kind = $place->[0];
        if ( $kind eq 'object' ) {
            blessed( $invocant = $SlimBridge::Session::OBJECTS{ $place->[1] } ) or next;
        }
        elsif ( $kind eq 'new' ) {
            $invocant = SlimBridge::Classes::resolve( $place->[1] ) // next;
        }
        else {
            state $loaded = SlimBridge::Modules::load('SlimBridge::Places');
            $invocant = (
                $kind eq 'sut'
                ? SlimBridge::Places::system_under_test_of( $place->[1] )
                : SlimBridge::Places::invocant(@$place)
            ) // next;
        }
        my $is_last_resort = $IS_LAST_RESORT{$kind};
        for my $name (
              $kind eq 'new'  ? 'new'
            : $is_last_resort ? SlimBridge::Places::accessor( $invocant, $names, $count )
            :                   @$names
            )
        {
            $method = $invocant->can($name) or next;
            next
                if %SlimBridge::Session::ARITY_OF
                && SlimBridge::Arity::is_refused( $method, $count );
            $signature
                = $name eq 'new' && !ref $invocant
                ? _constructor_signature($invocant)
                : signature( $invocant, $method, $name, $count );
            return ( $invocant, $method, $name, $signature )
                if !$signature || ( $signature->{count} // $count ) == $count;
            return if !$rules->{arity_falls_through};
        }
        next if !( $is_last_resort || $rules->{autoloads_at_once} && $kind ne 'new' );
        next if !$invocant->can('AUTOLOAD');
        SlimBridge::Modules::load('SlimBridge::Places');
        my $name = SlimBridge::Places::autoloaded_name( $invocant,
            $is_last_resort ? $names : [ $names->[0] ] ) // next;
        $signature = signature( $invocant, undef, $name, $count );
        return ( $invocant, $name, $name, $signature )
            if !$signature || ( $signature->{count} // $count ) == $count;
        return if !$rules->{arity_falls_through};
    }
    return;
}

sub _constructor_signature ($class) {
    my $declared = $class->can('slim_constructor_signature') && $class->slim_constructor_signature;
    return $declared && compile( $class, $declared );
}

# What is declared, with what can be inferred for a call of `$count` arguments; false if the method
# has no types. `$method` is undef for one that AUTOLOAD answers.
sub signature ( $invocant, $method, $name, $count ) {
    my $declared
        = $invocant->can('slim_method_signature') && $invocant->slim_method_signature("$name");
    $declared &&= compile( ref $invocant || $invocant, $declared );
    return $declared
        if $declared && $declared->{returns}
        || !$method
        || $SlimBridge::Session::UNTYPED{ refaddr($method) };

    # The entry holds on to the sub, or another could take its address.
    my $address = refaddr($method);
    my $key     = join ' ', $address, $count, $declared ? refaddr($declared) : '';
    return $SlimBridge::Session::SIGNATURES{$key}[0] if $SlimBridge::Session::SIGNATURES{$key};

    # An object's own `can` may give a new closure each time, which must not keep the object alive.
    return $declared if $address != ( refaddr( UNIVERSAL::can( $invocant, $name ) ) // 0 );
    my ( $value, $returns )
        = $SlimBridge::Session::RULES->inferred_types( $invocant, $method, $name );
    if ( !$returns ) {
        $SlimBridge::Session::UNTYPED{$address} = $method;
        return $declared;
    }
    my $signature = SlimBridge::Modules::load('SlimBridge::Signatures')
        ->complete( $declared, $count, $value, $returns );
    $SlimBridge::Session::SIGNATURES{$key} = [ $signature, $method ];
    return $signature;
}

# Loads the real one, which takes this sub's place.
sub compile (@declaration) {
    SlimBridge::Modules::load('SlimBridge::Signatures');
    *compile = \&SlimBridge::Signatures::compile;
    return SlimBridge::Signatures::compile(@declaration);
}

1;
