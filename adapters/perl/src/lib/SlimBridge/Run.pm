package SlimBridge::Run;

# Takes the steps of a run. A sub call costs a tenth of a whole step, so the commonest step, which
# calls again what an earlier one called and gets text back, is spelled out in `run`.
#
# A step is [id, lookup, arguments, simple, keep]. A lookup is [places, names, signature, purpose,
# required], to which `_take` may add the object of its first place.
use v5.36;
no warnings qw(experimental::builtin uninitialized);

use SlimBridge::Channel;
use SlimBridge::Guard;
use SlimBridge::Lookup;
use SlimBridge::Modules;
use SlimBridge::Session;

# The bell must ring before this many bytes of replies. Only there need we check a reply's size.
my $UNCHECKED_BYTES = 31 * 1024;
$UNCHECKED_BYTES = $SlimBridge::Channel::MAX_MESSAGE_BYTES
    if $UNCHECKED_BYTES > $SlimBridge::Channel::MAX_MESSAGE_BYTES;

# Filling in one reply is quicker than building each anew.
my @returned = ( undef, undef, undef );
my $returned = { returned => \@returned };
my $packer   = $SlimBridge::Channel::PACKER;

## no critic (ProhibitMixedBooleanOperators)
sub run ($run) {
    SlimBridge::Session::release( $run->{release} ) if $run->{release}->@*;
    my ( $lookups, $steps ) = $run->@{qw(lookups steps)};
    local $SlimBridge::Session::STEPS     = $steps;
    local $SlimBridge::Channel::OWES_RING = $run->{ring}->$*;
    my $trims = $SlimBridge::Session::RULES->{trims_text};
    my $room  = $UNCHECKED_BYTES;

    my ( $step, $lookup, $invocant, $method, $name, $signature, $message );
    while (@$steps) {
        my $survived = eval {

            # A stray `next` in a fixture arrives here with the flag still up.
            while ( !$SlimBridge::Guard::IN_FIXTURE && ( $step = shift @$steps ) ) {
                $SlimBridge::Guard::IN_FIXTURE = 1;
                if (    $invocant = ( $lookup = $lookups->[ $step->[1] ] )->[5]
                    and $method
                    = $invocant->can( $name = $lookup->[1][0] )
                    || $invocant->can( $name = $lookup->[1][1] // $name )
                    and $lookup->[2] == (
                        (   $signature
                                = $invocant->can('slim_method_signature')
                                && SlimBridge::Lookup::declared_signature( $invocant, $name )
                        )
                            && $signature->{id}
                    )
                    )
                {
                    my $value = $invocant->$method(
                          $step->[3]->$*
                        ? $step->[2]->@*
                        : _arguments( $step, $lookup, $invocant, $name, $signature )
                    );
                    if (   ref $value
                        || builtin::is_bool($value)
                        || $step->[4]
                        || $signature && $signature->{converts_result}
                        || $trims     && $value =~ /\s\z/a )
                    {
                        $message = _returned( $step, $lookup, $value, $signature );
                    }
                    else {
                        @returned[ 0, 1 ] = ( $step->[0], defined $value ? "$value" : undef );
                        $message = $packer->pack($returned);
                    }
                }
                else {
                    $message = _take( $step, $lookup, \$method );
                }
                die $SlimBridge::Guard::ABANDONED if $SlimBridge::Guard::ABANDONED;
                SlimBridge::Guard::end_child()    if $$ != $SlimBridge::Guard::PID;
                $room = _checkpoint($message) if ( $room -= 4 + length $message ) < 0 || !@$steps;

                # One statement, so that a signal finds the step either open or answered.
                ( $SlimBridge::Channel::UNWRITTEN, $SlimBridge::Guard::IN_FIXTURE ) = pack 'N/a*',
                    $message;
                substr $SlimBridge::Channel::UNWRITTEN, 0,
                    syswrite( $SlimBridge::Channel::REPLIES, $SlimBridge::Channel::UNWRITTEN ), '';
                SlimBridge::Channel::send_frame() if length $SlimBridge::Channel::UNWRITTEN;
            }
            1;
        };
        next if $survived && !$SlimBridge::Guard::IN_FIXTURE;
        $room = _recover( $step, $lookup, $method, $survived ? undef : $@, $room );
    }
    return;
}

# Any step at all, as its packed reply. `$found` gets the method before that is called.
sub _take ( $step, $lookup, $found ) {
    undef $$found;
    ( my $invocant, $$found, my ( $name, $signature ) )
        = SlimBridge::Lookup::find( $lookup->[0], $lookup->[1], scalar $step->[2]->@* );
    if ( !$$found ) {
        @$SlimBridge::Session::STEPS = () if $lookup->[4]->$* || $step->[4];
        return $packer->pack( { missing => $step->[0] } );
    }
    my ( $method, $purpose ) = ( $$found, $lookup->[3] );
    my $is_prepared = defined $lookup->[2] && $lookup->[2] == ( $signature && $signature->{id} );
    my @arguments
        = $is_prepared && $step->[3]->$*
        ? $step->[2]->@*
        : _arguments( $step, $lookup, $invocant, $name, $signature );

    return _made( $step, $invocant, $name, scalar $invocant->$method(@arguments) )
        if $purpose eq 'make';
    return _returned( $step, $lookup, _whole( $purpose, $invocant->$method(@arguments) ), undef )
        if $SlimBridge::Session::RULES->{wants_list}{$purpose};
    $lookup->[5] = $SlimBridge::Session::OBJECTS{ $lookup->[0][0][1] }
        if $is_prepared
        && $lookup->[0][0][0] eq 'object'
        && builtin::blessed( $SlimBridge::Session::OBJECTS{ $lookup->[0][0][1] } );
    return _returned( $step, $lookup, scalar $invocant->$method(@arguments), $signature );
}

sub _arguments ( $step, $lookup, $invocant, $name, $signature ) {
    state $loaded = SlimBridge::Modules::load('SlimBridge::Arguments');
    return SlimBridge::Arguments::for_call( $step->[2], $lookup->[2], $invocant, $name,
        $signature );
}

# What a sub returned in list context. A bare `return` is a query's "no rows", and a table's "null".
sub _whole ( $purpose, @rows ) {
    return $rows[0] if @rows == 1 && ref $rows[0] ne 'HASH';
    return @rows || $purpose eq 'query' ? \@rows : undef;
}

sub _made ( $step, $class, $name, $object ) {
    builtin::blessed($object)
        or die "$class->$name returned ", $object // 'undef', ", which is not an object.\n";
    $object->set_statement_executor( $SlimBridge::Session::RULES->executor )
        if $object->can('set_statement_executor');
    $SlimBridge::Session::OBJECTS{ $step->[4] } = $object;
    return $packer->pack( { returned => [ $step->[0], undef, ref $object ] } );
}

sub _returned ( $step, $lookup, $value, $signature ) {
    my ( $rules,   $type )  = ( $SlimBridge::Session::RULES, $signature && $signature->{returns} );
    my ( $encoded, $class ) = $rules->result( $value, $type, $lookup->[3], $step->[4] );
    if ( my $handle = $step->[4] ) {
        ( $SlimBridge::Session::OBJECTS{$handle}, $class )
            = $rules->symbol( $value, $encoded, $type );
        $SlimBridge::Session::DECLARED_TYPES{$handle} = $type if $type && $class;
    }
    return $packer->pack( { returned => [ $step->[0], $encoded, $class ] } );
}

# What is due before the last reply, and now and then before another. Gives the room until the next.
sub _checkpoint ($message) {
    SlimBridge::Channel::too_large() if length $message > $SlimBridge::Channel::MAX_MESSAGE_BYTES;
    SlimBridge::Guard::tidy();
    SlimBridge::Channel::ring();
    return $UNCHECKED_BYTES;
}

# Deals with an exception that broke the loop, so that the run can go on. Gives the room left.
sub _recover ( $step, $lookup, $method, $exception, $room ) {
    my $steps = $SlimBridge::Session::STEPS;
    if ( !$SlimBridge::Guard::IN_FIXTURE ) {

        # A signal handler that a fixture left behind has died between two steps.
        warn $exception;
        SlimBridge::Channel::send_frame();
        return $room;
    }
    $SlimBridge::Guard::IN_FIXTURE = 0;
    my $error = SlimBridge::Guard::error($exception);
    SlimBridge::Guard::end_child($error) if $$ != $SlimBridge::Guard::PID;
    if ( SlimBridge::Lookup::learn_arity( $method, scalar $step->[2]->@*, $error ) ) {
        undef $lookup->[5];
        unshift @$steps, $step;
        return $room;
    }
    state $loaded = SlimBridge::Modules::load('SlimBridge::Failure');
    my ( $frame, $stop ) = SlimBridge::Failure::reply( $step->[0], $error, $lookup->[3] );
    @$steps = ()              if $stop                          || $step->[4];
    $room   = _checkpoint('') if ( $room -= length $frame ) < 0 || !@$steps;
    SlimBridge::Channel::send_frame($frame);
    return $room;
}

1;
