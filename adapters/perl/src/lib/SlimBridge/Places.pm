package SlimBridge::Places;

# Where a method is sought when the object itself has none of that name.
use SlimBridge::Prelude qw(blessed reftype);

use SlimBridge::Classes;
use SlimBridge::Modules;
use SlimBridge::Session;

sub accessor ( $invocant, $names, $count ) {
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
    return scalar system_under_test_of($target) if $kind eq 'sut' || $kind eq 'sut_fallback';
    return                                      if $kind ne 'object' && $kind ne 'object_fallback';
    my $object = $SlimBridge::Session::OBJECTS{$target};
    return blessed($object) ? $object : undef;
}

sub system_under_test_of ($handle) {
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

1;
