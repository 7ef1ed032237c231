package SlimBridge::Recovery;

# Deals with an exception in a run, so that the run can go on.
use SlimBridge::Prelude;

use SlimBridge::Channel;
use SlimBridge::Failure;
use SlimBridge::Guard;
use SlimBridge::Loaded;
use SlimBridge::Modules;
use SlimBridge::Session;

# The frame; or nothing, if the step is to be tried with another method.
sub after_step ( $id, $arguments, $keep, $purpose, $method, $exception ) {
    my $error = SlimBridge::Guard::error($exception);
    SlimBridge::Guard::end_child($error) if $$ != $SlimBridge::Guard::PID;
    if ( !ref $error && index( $error, ' arguments for subroutine' ) >= 0 ) {
        SlimBridge::Modules::load('SlimBridge::Arity');
        return if SlimBridge::Arity::learn( $method, scalar @$arguments );
    }
    SlimBridge::Loaded::look() if %INC != $SlimBridge::Loaded::COUNT;
    my ( $frame, $stop ) = SlimBridge::Failure::reply( $id, $error, $purpose, $method );
    @$SlimBridge::Session::STEPS = () if $stop || $keep;
    return $frame;
}

# A signal handler that a fixture left behind has died, perhaps while a reply was being written.
sub between_steps ($exception) {
    SlimBridge::Guard::log_stray($exception);
    return SlimBridge::Channel::send_frame();
}

sub after_clean_up ( $, $exception ) {
    return ( SlimBridge::Failure::reply( 0, SlimBridge::Guard::error($exception), 'clean-up' ) )[0];
}

1;
