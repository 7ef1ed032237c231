package SlimBridge::SoftFailures;

# What fails in a call without ending it, such as a test.
use SlimBridge::Prelude;

use SlimBridge::Guard;

# Lets the running call go on, and makes it an exception with that text when it ends.
sub fail_call ($text) {
    return if !$SlimBridge::Guard::IN_FIXTURE || $$ != $SlimBridge::Guard::PID;
    $SlimBridge::Guard::ABANDONED //= $SlimBridge::Guard::HAS_FAILURES;
    $SlimBridge::Guard::FAILURES .= $text;
    return;
}

# Gives the text of those failures, and the call's error unless they are all there is to it.
sub take_failures ($error) {
    my $failures = $SlimBridge::Guard::FAILURES // return ( '', $error );
    undef $SlimBridge::Guard::FAILURES;
    return ( $failures, !ref $error && $error eq $SlimBridge::Guard::HAS_FAILURES ? '' : $error );
}

1;
