package SlimBridge::Questions;

# Puts a question to the front end while a step runs.
use SlimBridge::Prelude;

require SlimBridge::Channel;
require SlimBridge::Guard;
require SlimBridge::Session;

my $last_own_handle = 0;

sub keep ($object) {
    $SlimBridge::Session::OBJECTS{ --$last_own_handle } = $object;
    return 0 + $last_own_handle;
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
    @$SlimBridge::Session::STEPS = ();
    SlimBridge::Channel::send_frame($frame);
    while ( my ( $name, $content ) = SlimBridge::Channel::receive() ) {
        return ( $name, $content ) if $name eq 'answer' || $name eq 'refusal';
        $SlimBridge::Session::SERVE->( $name, $content );
    }
    SlimBridge::Guard::finish();
    CORE::exit 0;
}

1;
