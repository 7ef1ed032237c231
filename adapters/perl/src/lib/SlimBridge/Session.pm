package SlimBridge::Session;

# What lasts from one message to the next, and the way to put a question to the front end.
use SlimBridge::Prelude;

use SlimBridge::Channel;
use SlimBridge::Guard;

# A SlimBridge::Rules.
our $RULES;

# Kept objects by handle, and the declared types of those that had one.
our ( %OBJECTS, %DECLARED_TYPES );

# Custom converters by type name.
our %CONVERTERS;

# The compiled signatures, and by address the subs for which none can be inferred.
our ( %SIGNATURES, %UNTYPED );

# Serves any message that arrives before an answer.
our $SERVE;

# The steps of the present run that have not begun. Emptying it ends the run.
our $STEPS = [];

my $last_own_handle = 0;

sub keep ($object) {
    $OBJECTS{ --$last_own_handle } = $object;
    return 0 + $last_own_handle;
}

# Signatures depend on the converters.
sub forget_signatures () {
    %SIGNATURES = %UNTYPED = ();
    return;
}

sub release ($handles) {
    delete @DECLARED_TYPES{@$handles} if %DECLARED_TYPES;
    delete @OBJECTS{@$handles};
    return;
}

# Gives the answer as it arrived. A refusal is an exception.
sub ask ( $question, $content ) {
    die "Only a fixture that slim-bridge is calling can use the session, "
        . "and not from a forked child or a destructor.\n"
        if !$SlimBridge::Guard::IN_FIXTURE
        || $SlimBridge::Guard::IS_CLEANING_UP
        || $$ != $SlimBridge::Guard::PID;
    my $frame = SlimBridge::Channel::frame( ask => { $question => $content } );
    my ( $name, $response ) = _exchange( $frame, \my $was_interrupted );
    SlimBridge::Guard::interrupt() if $was_interrupted;
    die "$response\n"              if $name eq 'refusal';
    return $response;
}

sub _exchange ( $frame, $was_interrupted ) {    ## no critic (RequireFinalReturn)
    local $SlimBridge::Guard::POSTPONED_INTERRUPT = $was_interrupted;
    local ( $SlimBridge::Guard::IN_FIXTURE,
        $SlimBridge::Guard::ABANDONED, $SlimBridge::Guard::FAILURES, $@ )
        = ();
    @$STEPS = ();
    SlimBridge::Channel::ring();
    SlimBridge::Channel::send_frame($frame);
    while ( my ( $name, $content ) = SlimBridge::Channel::receive() ) {
        return ( $name, $content ) if $name eq 'answer' || $name eq 'refusal';
        $SERVE->( $name, $content );
    }
    SlimBridge::Guard::finish();
    CORE::exit 0;
}

1;
