package SlimBridge::Pace;

# Under a time limit, a step that is not quick ends its run.
use SlimBridge::Prelude;

use SlimBridge::Channel;
use SlimBridge::Modules;
use SlimBridge::Session;

SlimBridge::Modules::load('Time::HiRes');

# Taken now, as a fixture may mock the clock.
my @CLOCK = ( \&Time::HiRes::clock_gettime, Time::HiRes::CLOCK_MONOTONIC() );

# The sub that reads the clock, its argument, and its reading now.
sub start ($) { return ( @CLOCK, $CLOCK[0]->( $CLOCK[1] ) ) }

# Should the step yet fail, it is announced twice, which says no more than once.
sub end_slow_run () {
    @$SlimBridge::Session::STEPS = ();
    return SlimBridge::Channel::send_frame( SlimBridge::Channel::frame( slow => undef ) );
}

1;
