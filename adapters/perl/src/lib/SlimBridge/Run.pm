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
sub IS_TRIED : prototype()    {7}

# The positions in a place.
sub KIND : prototype()   {0}
sub TARGET : prototype() {1}

## use critic

# The packer takes as long as a call, so bare replies are put together from these.
my $BARE_NIL = pack 'N/a*', "\xc0";
my @bare_starts;

# Filling in one reply is quicker than building each anew.
my @returned = ( undef, undef, undef );
my $returned = { returned => \@returned };
my $missing  = { missing  => undef };
my $packer   = $SlimBridge::Channel::PACKER;

my $MAX_FRAME_BYTES = 4 + $SlimBridge::Channel::MAX_MESSAGE_BYTES;

# By address, the methods that have been called.
my %is_tried;

$SlimBridge::Guard::CALLING_PACKAGE = __PACKAGE__;

sub run ($run) {
    my ( $lookups, $steps ) = $run->@{qw(lookups steps)};
    local $SlimBridge::Session::STEPS = $steps;
    $SlimBridge::Channel::LINGERS = $run->{linger};
    my ( $trims, $wants_list ) = $SlimBridge::Session::RULES->@{qw(trims_text wants_list)};
    my ( $quick, $clock, $monotonic, $began ) = $run->{quick};
    ( $clock, $monotonic, $began ) = SlimBridge::Modules::load('SlimBridge::Pace')->start if $quick;
    _release( $run->{release} ) if $run->{release}->@*;

    my ( $step, $lookup, $invocant, $method, $name, $count, $signature, $frame, $held );
    while (@$steps) {

        # One statement, so that a signal never finds the flag up outside the `eval`.
        ( my ( $survived, $is_open ), $SlimBridge::Guard::IN_FIXTURE ) = ( scalar eval {

            # A stray `next` in a fixture arrives here with the flag still up.
            while ( !$SlimBridge::Guard::IN_FIXTURE && ( $step = shift @$steps ) ) {
                $SlimBridge::Guard::IN_FIXTURE = 1;

                # The object of the lookup's first place, or false if `_take_step` must do the work.
                $invocant = ( $lookup = $lookups->[ $step->[LOOKUP] ] )->[RECEIVER]
                    //= $lookup->[PLACES][0][KIND] eq 'object'
                    && defined $lookup->[SIGNATURE]
                    && !$wants_list->{ $lookup->[PURPOSE] }
                    && !$SlimBridge::Loaded::BYTES_AT
                    && defined blessed(
                    $invocant = $SlimBridge::Session::OBJECTS{ $lookup->[PLACES][0][TARGET] } )
                    && $invocant;
                if (
                    (   $method = ref $invocant
                        && ( $invocant->can( $name = $lookup->[NAMES][0] )
                        || $invocant->can( $name = $lookup->[NAMES][1] // $name ) )
                    )
                    && (
                        (   $signature = ( !$SlimBridge::Session::UNTYPED{ refaddr($method) }
                                || $invocant->can('slim_method_signature') )
                            && SlimBridge::Lookup::signature( $invocant, $method, $name,
                                $count = $step->[ARGUMENTS]->@* )
                        )
                        ? $lookup->[SIGNATURE] == $signature->{id}
                        && !$signature->{gather}
                        && ( $signature->{count} // $count ) == $count
                        : !$lookup->[SIGNATURE]
                    )
                    )
                {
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
                        $frame = _returned( $step->@[ ID, KEEP ],
                            $lookup->[PURPOSE], $value, $signature );
                    }
                    elsif ( @$steps && !( $signature && $signature->{converts_result} ) ) {
                        use bytes;
                        $frame = !defined $value ? $BARE_NIL
                            : ( $bare_starts[ length $value ] // _bare_start( length $value ) )
                            . $value;
                    }
                    else {
                        $returned[1]
                            = $signature && $signature->{converts_result}
                            ? $signature->{returns}{encode}->($value)
                            : defined $value ? "$value"
                            :                  undef;
                        $returned[0] = $step->[ID];
                        $frame = pack 'N/a*', $packer->pack($returned);
                        SlimBridge::Channel::too_large() if length $frame > $MAX_FRAME_BYTES;
                    }
                }
                elsif ( $lookup->[WATCH_LIST]
                    && SlimBridge::WatchList::is_still_missing( $lookup->[WATCH_LIST] ) )
                {
                    $missing->{missing} = $step->[ID];
                    $frame = pack 'N/a*', $packer->pack($missing);
                }
                else { $frame = _take_step( $step, $lookup, \$method ) }
                _after_call()
                    if $SlimBridge::Guard::ABANDONED
                    || %INC != $SlimBridge::Loaded::COUNT
                    || !vec( $SlimBridge::Held::MEMORY, $SlimBridge::Held::UNFORKED_AT, 8 )
                    && $$ != $SlimBridge::Guard::PID;
                SlimBridge::Pace::end_slow_run()
                    if $quick && -$began + ( $began = $clock->($monotonic) ) > $quick;
                SlimBridge::Guard::restore() if !@$steps || $SlimBridge::Guard::IS_BUFFERED;

                # One statement, so that a signal finds the step either open or answered.
                $SlimBridge::Guard::IN_FIXTURE
                    = !( $held = length( $SlimBridge::Channel::UNWRITTEN .= $frame ) );

                # Only a write shows that a call closed our descriptors, so a first one is not held.
                if (   ( $lookup->[IS_TRIED] ||= $is_tried{ refaddr($method) // $method }++ )
                    && @$steps
                    && $held < $SlimBridge::Held::ROOM )
                {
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
        $frame = SlimBridge::Recovery::after_step( $step->@[ ID, ARGUMENTS, KEEP ],
            $lookup->[PURPOSE], $method, $exception );
        if ( !$frame ) { $lookup->[RECEIVER] = 0; unshift @$steps, $step; next }
        SlimBridge::Pace::end_slow_run()
            if $quick && -$began + ( $began = $clock->($monotonic) ) > $quick;
        SlimBridge::Guard::restore() if !@$steps;
        SlimBridge::Channel::send_frame($frame);
    }
    return;
}

# What comes before bare text of that many bytes.
sub _bare_start ($length) {
    SlimBridge::Channel::too_large() if $length > $SlimBridge::Channel::MAX_MESSAGE_BYTES - 5;
    my $start = pack 'NaN', 5 + $length, "\xdb", $length;
    return $length < 1000 ? $bare_starts[$length] = $start : $start;
}

# For a call that has failed without dying, has loaded a module, or has come back in a forked child.
sub _after_call () {
    SlimBridge::Loaded::look();
    die $SlimBridge::Guard::ABANDONED if $SlimBridge::Guard::ABANDONED;
    SlimBridge::Guard::end_child()    if $$ != $SlimBridge::Guard::PID;
    return;
}

# Any step at all, as its framed reply. `$found` gets the method before that is called.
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
        return SlimBridge::Channel::frame( missing => $step->[ID] );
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
        my ( $rows, $encoding ) = SlimBridge::Modules::load('SlimBridge::Rows')
            ->gather( $purpose, $invocant->$method(@arguments) );
        return $purpose eq 'query'
            && ref $rows eq 'ARRAY'
            && !$step->[KEEP]
            && SlimBridge::Modules::load('SlimBridge::PlainRows')->frame( $step->[ID], $rows )
            || _returned( $step->@[ ID, KEEP ], $purpose, $rows, $encoding );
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
    return SlimBridge::Channel::frame( returned => [ $step->[ID], undef, ref $object ] );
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
    SlimBridge::Guard::end_child()
        if !vec( $SlimBridge::Held::MEMORY, $SlimBridge::Held::UNFORKED_AT, 8 )
        && $$ != $SlimBridge::Guard::PID;
    return if $finished && !$SlimBridge::Guard::ABANDONED;
    my $exception = $finished ? undef : $@;
    SlimBridge::Guard::restore();
    return SlimBridge::Channel::send_frame(
        SlimBridge::Modules::load('SlimBridge::Recovery')->after_clean_up($exception) );
}

1;
