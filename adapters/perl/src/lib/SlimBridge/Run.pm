package SlimBridge::Run;

# Takes the steps of a run. A sub call costs a tenth of a whole step, so the commonest step, which
# calls a method of the instance itself and gets text back, is spelled out in `run`.
#
# A step is [id, lookup, arguments, simple, keep]. A lookup is [places, names, signature, purpose,
# required]. We add the object to try in `run`, and what to watch if the method keeps being missing.
use v5.36;
no warnings qw(experimental::builtin uninitialized);

use SlimBridge::Channel;
use SlimBridge::Guard;
use SlimBridge::Lookup;
use SlimBridge::Modules;
use SlimBridge::Session;
use SlimBridge::Signatures;

# The bell must ring before this many bytes of replies. Only there need we check a reply's size.
my $UNCHECKED_BYTES = 31 * 1024;
$UNCHECKED_BYTES = $SlimBridge::Channel::MAX_MESSAGE_BYTES
    if $UNCHECKED_BYTES > $SlimBridge::Channel::MAX_MESSAGE_BYTES;

# Filling in one reply is quicker than building each anew.
my @returned = ( undef, undef, undef );
my $returned = { returned => \@returned };
my $missing  = { missing  => undef };
my $packer   = $SlimBridge::Channel::PACKER;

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
                $lookup                        = $lookups->[ $step->[1] ];
                $invocant                      = $lookup->[5] //= _receiver($lookup);
                $method                        = ref $invocant
                    && ( $invocant->can( $name = $lookup->[1][0] )
                    || $invocant->can( $name = $lookup->[1][1] // $name ) );
                $signature
                    = $method
                    && $invocant->can('slim_method_signature')
                    && $invocant->slim_method_signature("$name");
                $signature &&= SlimBridge::Signatures::compile( ref $invocant, $signature );

                if ( $lookup->[6] && SlimBridge::Lookup::is_still_missing( $lookup->[6] ) ) {
                    $missing->{missing} = $step->[0];
                    $message = $packer->pack($missing);
                }
                elsif ( !$method
                    || $lookup->[2] != ( $signature && $signature->{id} )
                    || $signature && ( $signature->{count} // $step->[2]->@* ) != $step->[2]->@* )
                {
                    $message = _take( $step, $lookup, \$method );
                }
                else {
                    my $value = $invocant->$method(
                          $step->[3]->$*
                        ? $step->[2]->@*
                        : _arguments( $step->[2], $lookup->[2], $invocant, $name, $signature )
                    );
                    if (   ref $value
                        || builtin::is_bool($value)
                        || $step->[4]
                        || $trims && $value =~ /\s\z/a )
                    {
                        $message = _returned( $step, $lookup, $value, $signature );
                    }
                    else {
                        $returned[1]
                            = $signature && $signature->{converts_result}
                            ? $signature->{returns}{encode}->($value)
                            : defined $value ? "$value"
                            :                  undef;
                        $returned[0] = $step->[0];
                        $message = $packer->pack($returned);
                    }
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

# The object of a lookup's first place, or false if `run` cannot take its steps by itself.
sub _receiver ($lookup) {
    my $place = $lookup->[0][0];
    return 0
        if $place->[0] ne 'object'
        || !defined $lookup->[2]
        || $SlimBridge::Session::RULES->{wants_list}{ $lookup->[3] };
    my $object = $SlimBridge::Session::OBJECTS{ $place->[1] };
    return builtin::blessed($object) ? $object : 0;
}

# Any step at all, as its packed reply. `$found` gets the method before that is called.
sub _take ( $step, $lookup, $found ) {
    ( $$found, $lookup->[5] ) = ( undef, 0 );
    ( my $invocant, $$found, my ( $name, $signature ) )
        = SlimBridge::Lookup::find( $lookup->[0], $lookup->[1], scalar $step->[2]->@* );
    if ( !$$found ) {

        # A watch list pays only from the third miss on.
        if    ( $lookup->[4]->$* )      { @$SlimBridge::Session::STEPS = () }
        elsif ( !defined $lookup->[6] ) { $lookup->[6] = 0 }
        else { $lookup->[6] ||= SlimBridge::Lookup::watch_list( $lookup->@[ 0, 1 ] ) }
        $missing->{missing} = $step->[0];
        return $packer->pack($missing);
    }
    my ( $method, $purpose ) = ( $$found, $lookup->[3] );
    my @arguments
        = $step->[3]->$* && ( $lookup->[2] // -1 ) == ( $signature && $signature->{id} )
        ? $step->[2]->@*
        : _arguments( $step->[2], $lookup->[2], $invocant, $name, $signature );

    return _made( $step, $invocant, $name, scalar $invocant->$method(@arguments) )
        if $purpose eq 'make';
    return _returned( $step, $lookup, _whole( $purpose, $invocant->$method(@arguments) ), undef )
        if $SlimBridge::Session::RULES->{wants_list}{$purpose};
    return _returned( $step, $lookup, scalar $invocant->$method(@arguments), $signature );
}

# Loads the real one, which takes this sub's place.
sub _arguments (@call) {
    SlimBridge::Modules::load('SlimBridge::Arguments');
    no warnings 'redefine';
    *_arguments = \&SlimBridge::Arguments::for_call;
    return SlimBridge::Arguments::for_call(@call);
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
    my ( $rules, $type ) = ( $SlimBridge::Session::RULES, $signature && $signature->{returns} );
    my $purpose = $lookup->[3];

    # FitNesse discards these, and a setter often returns its data unawares, cycles and all.
    my ( $encoded, $class )
        = ref $value && ( $purpose eq 'setter' || $purpose eq 'optional' )
        ? eval { $rules->result( $value, $type, $purpose, 0 ) }
        : $rules->result( $value, $type, $purpose, $step->[4] );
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
        SlimBridge::Guard::log_stray($exception);
        SlimBridge::Channel::send_frame();
        return $room;
    }
    $SlimBridge::Guard::IN_FIXTURE = 0;
    my $error = SlimBridge::Guard::error($exception);
    SlimBridge::Guard::end_child($error) if $$ != $SlimBridge::Guard::PID;
    if ( SlimBridge::Lookup::learn_arity( $method, scalar $step->[2]->@*, $error ) ) {
        $lookup->[5] = 0;
        unshift @$steps, $step;
        return $room;
    }
    state $loaded = SlimBridge::Modules::load('SlimBridge::Failure');
    my ( $frame, $stop ) = SlimBridge::Failure::reply( $step->[0], $error, $lookup->[3], $method );
    @$steps = ()              if $stop                          || $step->[4];
    $room   = _checkpoint('') if ( $room -= length $frame ) < 0 || !@$steps;
    SlimBridge::Channel::send_frame($frame);
    return $room;
}

1;
