package SlimBridge::Lookup;

# Finds the method that a step means. Nothing found is remembered: any step may change the answer.
use SlimBridge::Prelude qw(blessed refaddr reftype);
no warnings 'uninitialized';

use SlimBridge::Classes;
use SlimBridge::Modules;
use SlimBridge::Session;

# [sub, least, most] by address, for each sub whose own signature has refused a call.
my %ARITY_OF;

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
        else {
            $invocant = (
                  $kind eq 'sut' ? _system_under_test( $place->[1] )
                : $kind eq 'new' ? SlimBridge::Classes::resolve( $place->[1] )
                :                  invocant(@$place)
            ) // next;
        }
        my $is_last_resort = $IS_LAST_RESORT{$kind};
        for my $name (
              $kind eq 'new'  ? 'new'
            : $is_last_resort ? _accessor( $invocant, $names, $count )
            :                   @$names
            )
        {
            $method = $invocant->can($name) or next;
            next if %ARITY_OF && _has_other_arity( $method, $count );
            $signature = signature( $invocant, $method, $name, $count );
            return ( $invocant, $method, $name, $signature )
                if !$signature || ( $signature->{count} // $count ) == $count;
            return if !$rules->{arity_falls_through};
        }
        next if !( $is_last_resort || $rules->{autoloads_at_once} && $kind ne 'new' );
        my $name = autoloaded_name( $invocant, $is_last_resort ? $names : [ $names->[0] ] ) // next;
        $signature = signature( $invocant, undef, $name, $count );
        return ( $invocant, $name, $name, $signature )
            if !$signature || ( $signature->{count} // $count ) == $count;
        return if !$rules->{arity_falls_through};
    }
    return;
}

sub _accessor ( $invocant, $names, $count ) {
    return if $count != 1 || $names->[0] !~ /\Aset/;
    return SlimBridge::Modules::load('SlimBridge::Accessors')->for_setter( $invocant, $names );
}

# The name to give to AUTOLOAD, in snake case if that is among the spellings.
sub autoloaded_name ( $invocant, $names ) {
    return if !$invocant->can('AUTOLOAD') || grep { $invocant->can($_) } @$names;
    return ( grep { !/[[:upper:] ]/ } @$names )[0] // $names->[0];
}

# The object or class at a place, if there is one.
sub invocant ( $kind, $target ) {
    return scalar SlimBridge::Classes::resolve($target) if $kind eq 'new' || $kind eq 'static';
    return scalar _system_under_test($target) if $kind eq 'sut' || $kind eq 'sut_fallback';
    return                                    if $kind ne 'object' && $kind ne 'object_fallback';
    my $object = $SlimBridge::Session::OBJECTS{$target};
    return blessed($object) ? $object : undef;
}

sub _system_under_test ($handle) {
    blessed( my $object = $SlimBridge::Session::OBJECTS{$handle} ) or return;
    my $accessor = $SlimBridge::Session::RULES->{has_sut_accessors}
        && ( $object->can('system_under_test') || $object->can('systemUnderTest') );

    # A locked hash dies when asked for a key that it lacks.
    my $found
        = $accessor                           ? $object->$accessor
        : reftype($object) ne 'HASH'          ? return
        : exists $object->{system_under_test} ? $object->{system_under_test}
        : exists $object->{systemUnderTest}   ? $object->{systemUnderTest}
        :                                       return;
    return blessed($found) || !ref $found && length $found && $found->can('can')
        ? $found
        : undef;
}

# False if the method has no types. `$method` is undef for one that AUTOLOAD answers.
sub signature ( $invocant, $method, $name, $count ) {
    my $is_constructor = $name eq 'new' && !ref $invocant;
    my $declare
        = $invocant->can(
        $is_constructor ? 'slim_constructor_signature' : 'slim_method_signature' );
    my $signature = $declare && $invocant->$declare( $is_constructor ? () : "$name" );
    $signature &&= compile( ref $invocant || $invocant, $signature );
    return $signature
        if $is_constructor
        || !$method
        || $signature && $signature->{returns}
        || $SlimBridge::Session::UNTYPED{ refaddr($method) };
    return with_inferred( $signature, $invocant, $method, $name, $count );
}

# The declared signature, which may be false, with what can be inferred for a call of `$count`
# arguments. The entry holds on to the sub, or another could take its address.
sub with_inferred ( $declared, $invocant, $method, $name, $count ) {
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
    no warnings 'redefine';
    *compile = \&SlimBridge::Signatures::compile;
    return SlimBridge::Signatures::compile(@declaration);
}

sub _has_other_arity ( $method, $count ) {
    my ( undef, $least, $most ) = ( $ARITY_OF{ refaddr($method) } // return )->@*;
    return $count < $least || $count > ( $most // $count );
}

# Whether the error came from the sub's own signature, before any of its body ran. If so, `find`
# passes over it from now on. Waiting for that error keeps the module B out of most sessions.
sub learn_arity ( $method, $count, $error ) {
    return if ref $method ne 'CODE';
    return if ref $error || index( $error, ' arguments for subroutine' ) < 0;
    SlimBridge::Modules::load('SlimBridge::Subs');
    my @arity = SlimBridge::Subs::arity($method) or return;
    $ARITY_OF{ refaddr($method) } = [ $method, @arity ];
    return _has_other_arity( $method, $count );
}

1;
