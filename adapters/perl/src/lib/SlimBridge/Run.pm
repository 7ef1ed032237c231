package SlimBridge::Run;

# Takes the steps of a run. A sub call costs a tenth of a whole step, so the commonest step, which
# calls a method of the instance itself and gets text back, is spelled out in `run`.
use SlimBridge::Prelude qw(blessed is_bool refaddr);
no warnings qw(redefine uninitialized);

require SlimBridge::Channel;
require SlimBridge::Guard;
require SlimBridge::Held;
require SlimBridge::Loaded;
require SlimBridge::Lookup;
require SlimBridge::Modules;
require SlimBridge::Session;

## no critic (RequireFinalReturn): only a bare value makes a sub a constant

# The positions in a step.
sub ID : prototype()        {0}
sub LOOKUP : prototype()    {1}
sub ARGUMENTS : prototype() {2}
sub IS_SIMPLE : prototype() {3}
sub KEEP : prototype()      {4}

# The positions in a lookup. The last three are our own notes, which last for the run.
sub PLACES : prototype()      {0}
sub NAMES : prototype()       {1}
sub SIGNATURE : prototype()   {2}
sub PURPOSE : prototype()     {3}
sub IS_REQUIRED : prototype() {4}
sub RECEIVER : prototype()    {5}
sub WATCH_LIST : prototype()  {6}
sub TRIES : prototype()       {7}

# The positions in a place.
sub KIND : prototype()   {0}
sub TARGET : prototype() {1}

## use critic

# Filling in one reply is quicker than building each anew.
my @returned = ( undef, undef, undef );
my $returned = { returned => \@returned };
my $missing  = { missing  => undef };
my $packer   = $SlimBridge::Channel::PACKER;

$SlimBridge::Guard::CALLING_PACKAGE = __PACKAGE__;

sub run ($run) {
    my ( $lookups, $steps ) = $run->@{qw(lookups steps)};
    local $SlimBridge::Session::STEPS = $steps;
    my $trims = $SlimBridge::Session::RULES->{trims_text};
    my ( $quick, $clock, $monotonic, $began ) = $run->{quick};
    ( $clock, $monotonic, $began ) = SlimBridge::Modules::load('SlimBridge::Pace')->start if $quick;
    _release( $run->{release} ) if $run->{release}->@*;

    my ( $step, $lookup, $invocant, $method, $name, $signature, $message, $held );
    while (@$steps) {

        # One statement, so that a signal never finds the flag up outside the `eval`.
        ( my ( $survived, $is_open ), $SlimBridge::Guard::IN_FIXTURE ) = ( scalar eval {

            # A stray `next` in a fixture arrives here with the flag still up.
            while ( !$SlimBridge::Guard::IN_FIXTURE && ( $step = shift @$steps ) ) {
                $SlimBridge::Guard::IN_FIXTURE = 1;
                $invocant = ( $lookup = $lookups->[ $step->[LOOKUP] ] )->[RECEIVER]
                    //= _receiver($lookup);
                $method = ref $invocant
                    && ( $invocant->can( $name = $lookup->[NAMES][0] )
                    || $invocant->can( $name = $lookup->[NAMES][1] // $name ) );

                # As SlimBridge::Lookup::signature.
                $signature
                    = $method
                    && $invocant->can('slim_method_signature')
                    && ( $signature = $invocant->slim_method_signature("$name") )
                    && SlimBridge::Lookup::compile( ref $invocant, $signature );
                $signature
                    = SlimBridge::Lookup::with_inferred( $signature, $invocant, $method, $name,
                    scalar $step->[ARGUMENTS]->@* )
                    if $method
                    && !( $signature && $signature->{returns} )
                    && !$SlimBridge::Session::UNTYPED{ refaddr($method) };

                if ( $lookup->[WATCH_LIST]
                    && SlimBridge::WatchList::is_still_missing( $lookup->[WATCH_LIST] ) )
                {
                    $missing->{missing} = $step->[ID];
                    $message = $packer->pack($missing);
                }
                elsif (
                      !$method
                    || $lookup->[SIGNATURE] != ( $signature && $signature->{id} )
                    || $signature && ( $signature->{gather}
                        || ( $signature->{count} // $step->[ARGUMENTS]->@* )
                        != $step->[ARGUMENTS]->@* )
                    )
                {
                    $message = _take_step( $step, $lookup, \$method );
                }
                else {
                    my $value = $invocant->$method(
                          $step->[IS_SIMPLE]->$*
                        ? $step->[ARGUMENTS]->@*
                        : _arguments(
                            $step->[ARGUMENTS], $lookup->[SIGNATURE], $invocant,
                            $name, $signature
                        )
                    );
                    if (   ref $value
                        || is_bool($value)
                        || $step->[KEEP]
                        || $trims && $value =~ /\s\z/a )
                    {
                        $message = _returned( $step->@[ ID, KEEP ],
                            $lookup->[PURPOSE], $value, $signature );
                    }
                    else {
                        $returned[1]
                            = $signature && $signature->{converts_result}
                            ? $signature->{returns}{encode}->($value)
                            : defined $value ? "$value"
                            :                  undef;
                        $returned[0] = $step->[ID];
                        $message = $packer->pack($returned);
                    }
                }
                _after_call()
                    if $SlimBridge::Guard::ABANDONED
                    || %INC != $SlimBridge::Loaded::COUNT
                    || !vec( $SlimBridge::Held::MEMORY, $SlimBridge::Held::UNFORKED_AT, 8 )
                    && $$ != $SlimBridge::Guard::PID;
                SlimBridge::Channel::too_large()
                    if length $message > $SlimBridge::Channel::MAX_MESSAGE_BYTES;
                SlimBridge::Pace::end_slow_run()
                    if $quick && -$began + ( $began = $clock->($monotonic) ) > $quick;
                SlimBridge::Guard::restore() if !@$steps || $SlimBridge::Guard::IS_BUFFERED;

                # One statement, so that a signal finds the step either open or answered.
                ( $held, $SlimBridge::Guard::IN_FIXTURE )
                    = length( $SlimBridge::Channel::UNWRITTEN .= pack 'N/a*', $message );

                # A first reply is not held: only a write shows that the call closed our descriptors.
                if ( $lookup->[TRIES]++ && @$steps && $held < $SlimBridge::Held::ROOM ) {
                    substr $SlimBridge::Held::MEMORY, $SlimBridge::Held::REPLIES_AT, $held,
                        $SlimBridge::Channel::UNWRITTEN;
                    substr $SlimBridge::Held::MEMORY, $SlimBridge::Held::END_AT, 8, pack 'Q',
                        $SlimBridge::Channel::WRITTEN + $held;
                }
                else { SlimBridge::Channel::send_frame() }
            }
            1;
        }, $SlimBridge::Guard::IN_FIXTURE, 0 );
        next if $survived && !$is_open;
        my $exception = $survived ? undef : $@;
        SlimBridge::Guard::restore() if $SlimBridge::Guard::IS_BUFFERED;
        state $loaded = SlimBridge::Modules::load('SlimBridge::Recovery');
        if ( !$is_open ) { SlimBridge::Recovery::between_steps($exception); next }
        my $frame = SlimBridge::Recovery::after_step( $step->@[ ID, ARGUMENTS, KEEP ],
            $lookup->[PURPOSE], $method, $exception );
        if ( !$frame ) { $lookup->[RECEIVER] = 0; unshift @$steps, $step; next }
        SlimBridge::Pace::end_slow_run()
            if $quick && -$began + ( $began = $clock->($monotonic) ) > $quick;
        SlimBridge::Guard::restore() if !@$steps;
        SlimBridge::Channel::send_frame($frame);
    }
    return;
}

# For a call that has failed without dying, has loaded a module, or has come back in a forked child.
sub _after_call () {
    SlimBridge::Loaded::look();
    die $SlimBridge::Guard::ABANDONED if $SlimBridge::Guard::ABANDONED;
    SlimBridge::Guard::end_child()    if $$ != $SlimBridge::Guard::PID;
    return;
}

# The object of a lookup's first place, or false if `run` cannot take its steps by itself.
sub _receiver ($lookup) {
    my $place = $lookup->[PLACES][0];
    return 0
        if $place->[KIND] ne 'object'
        || !defined $lookup->[SIGNATURE]
        || $SlimBridge::Loaded::BYTES_AT
        || $SlimBridge::Session::RULES->{wants_list}{ $lookup->[PURPOSE] };
    my $object = $SlimBridge::Session::OBJECTS{ $place->[TARGET] };
    return blessed($object) ? $object : 0;
}

# Any step at all, as its packed reply. `$found` gets the method before that is called.
sub _take_step ( $step, $lookup, $found ) {
    ( $$found, $lookup->[RECEIVER] ) = ( undef, 0 );
    ( my $invocant, $$found, my ( $name, $signature ) )
        = SlimBridge::Lookup::find( $lookup->[PLACES], $lookup->[NAMES],
        scalar $step->[ARGUMENTS]->@* );
    if ( !$$found ) {

        # A watch list pays only from the third miss on.
        if ( $lookup->[IS_REQUIRED]->$* ) { @$SlimBridge::Session::STEPS = () }
        elsif ( !defined $lookup->[WATCH_LIST] ) { $lookup->[WATCH_LIST] = 0 }
        else {
            $lookup->[WATCH_LIST] ||= SlimBridge::Modules::load('SlimBridge::WatchList')
                ->for_lookup( $lookup->@[ PLACES, NAMES ] );
        }
        $missing->{missing} = $step->[ID];
        return $packer->pack($missing);
    }
    my ( $method, $purpose ) = ( $$found, $lookup->[PURPOSE] );
    my @arguments
        = $step->[IS_SIMPLE]->$*
        && ( $lookup->[SIGNATURE] // -1 ) == ( $signature && $signature->{id} )
        ? $step->[ARGUMENTS]->@*
        : _arguments( $step->[ARGUMENTS], $lookup->[SIGNATURE], $invocant, $name, $signature );

    SlimBridge::Loaded::look() if %INC != $SlimBridge::Loaded::COUNT;
    SlimBridge::Encoding->refuse_accents( $SlimBridge::Loaded::BYTES_AT, @arguments )
        if $SlimBridge::Loaded::BYTES_AT;

    if ( $purpose eq 'make' ) {
        @arguments = _for_attributes( $invocant, @arguments )
            if @arguments > 1 && !$signature && $name eq 'new';
        return _made( $step, $invocant, $name, scalar $invocant->$method(@arguments) );
    }
    if ( $SlimBridge::Session::RULES->{wants_list}{$purpose} ) {
        return _returned(
            $step->@[ ID, KEEP ],
            $purpose,
            SlimBridge::Modules::load('SlimBridge::Rows')
                ->gather( $purpose, $invocant->$method(@arguments) )
        );
    }
    my $gather = $signature && $signature->{gather};
    my $value
        = $gather ? $gather->( $invocant->$method(@arguments) ) : $invocant->$method(@arguments);
    return _returned( $step->@[ ID, KEEP ], $lookup->[PURPOSE], $value, $signature );
}

# Loads the real one, which takes this sub's place.
sub _arguments (@call) {
    SlimBridge::Modules::load('SlimBridge::Arguments');
    *_arguments = \&SlimBridge::Arguments::for_call;
    return SlimBridge::Arguments::for_call(@call);
}

# The arguments of a constructor, converted if they name attributes of a Moose or Moo class.
sub _for_attributes ( $class, @arguments ) {
    return @arguments if !$SlimBridge::Session::RULES->{knows_idioms} || !$class->can('BUILDARGS');
    return SlimBridge::Modules::load('SlimBridge::Attributes')->convert_pairs( $class, @arguments );
}

sub _made ( $step, $class, $name, $object ) {
    blessed($object)
        or die "$class->$name returned ", $object // 'undef', ", which is not an object.\n";
    $object->set_statement_executor( $SlimBridge::Session::RULES->executor )
        if $object->can('set_statement_executor');
    $SlimBridge::Session::OBJECTS{ $step->[KEEP] } = $object;
    return $packer->pack( { returned => [ $step->[ID], undef, ref $object ] } );
}

# Loads the real one, which takes this sub's place.
sub _returned (@result) {
    SlimBridge::Modules::load('SlimBridge::Replies');
    *_returned = \&SlimBridge::Replies::returned;
    return SlimBridge::Replies::returned(@result);
}

# Drops objects, which runs their destructors.
sub _release ($handles) {
    my $finished = eval {

        # Without warnings, Perl says nothing of an exception in DESTROY.
        local ( $SlimBridge::Guard::IN_FIXTURE, $SlimBridge::Guard::IS_CLEANING_UP, $^W )
            = ( 1, 1, 1 );
        SlimBridge::Session::release($handles);
        1;
    };
    SlimBridge::Guard::end_child() if $$ != $SlimBridge::Guard::PID;
    return                         if $finished && !$SlimBridge::Guard::ABANDONED;
    my $exception = $finished ? undef : $@;
    SlimBridge::Guard::restore();
    return SlimBridge::Channel::send_frame(
        SlimBridge::Modules::load('SlimBridge::Recovery')->after_clean_up($exception) );
}

1;
