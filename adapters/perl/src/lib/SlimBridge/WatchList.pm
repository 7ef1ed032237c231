package SlimBridge::WatchList;

# A quick way to see that a method which a run keeps asking for, such as `reset`, is still missing.
use SlimBridge::Prelude qw(blessed reftype);

use SlimBridge::Session;

# For a method that was not found: the [object, name] of each sub that would change that, and the
# objects that a field could give a system under test. False for places of other kinds.
sub for_lookup ( $, $places, $names ) {
    my $rules     = $SlimBridge::Session::RULES;
    my %names_for = (
        object => [ @$names, $rules->{autoloads_at_once} ? 'AUTOLOAD'                   : () ],
        sut    => [ $rules->{has_sut_accessors} ? qw(system_under_test systemUnderTest) : () ],
    );
    my ( @subs, @hashes );
    for my $place (@$places) {
        my ( $kind, $handle ) = @$place;
        my $watched = $names_for{$kind} or return 0;
        blessed( my $object = $SlimBridge::Session::OBJECTS{$handle} ) or next;
        push @subs,   map { [ $object, $_ ] } @$watched;
        push @hashes, $object if $kind eq 'sut' && reftype($object) eq 'HASH';
    }
    return [ \@subs, \@hashes ];
}

# Quicker than SlimBridge::Lookup::find, which has the last word if this is false.
sub is_still_missing ($watched) {
    return !grep( { $_->[0]->can( $_->[1] ) } $watched->[0]->@* )
        && !grep { exists $_->{system_under_test} || exists $_->{systemUnderTest} }
        $watched->[1]->@*;
}

1;
