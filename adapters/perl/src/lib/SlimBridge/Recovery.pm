package SlimBridge::Recovery;

# Gives the frames for a step that has died and for a clean-up that has failed.
use SlimBridge::Prelude;

use SlimBridge::Failure;
use SlimBridge::Guard;
use SlimBridge::Loaded;
use SlimBridge::Modules;

# The frame and whether it is a stop; or nothing, if the step is to be tried with another method.
sub after_step ( $id, $purpose, $method, $count, $exception ) {
    my $error = SlimBridge::Guard::error($exception);
    SlimBridge::Guard::end_child($error) if $$ != $SlimBridge::Guard::PID;
    if ( !ref $error && index( $error, ' arguments for subroutine' ) >= 0 ) {
        SlimBridge::Modules::load('SlimBridge::Arity');
        return if SlimBridge::Arity::learn( $method, $count );
    }
    SlimBridge::Loaded::look() if %INC != $SlimBridge::Loaded::COUNT;
    return SlimBridge::Failure::reply( $id, $error, $purpose, $method );
}

sub after_clean_up ( $, $exception ) {
    return ( SlimBridge::Failure::reply( 0, SlimBridge::Guard::error($exception), 'clean-up' ) )[0];
}

1;
