package SlimBridge::ChildFailures;

# Carries what fails in a forked child to the worker. The child writes it to a pipe and signals, so
# that no call has to look for it.
use SlimBridge::Prelude;

use SlimBridge::Guard;
use SlimBridge::SoftFailures;

# A pipe takes this much in one piece, and so never waits for a reader that has not been signalled.
my $MAX_BYTES = 4000;

my ( $reader, $writer );

sub start_listening () {
    pipe $reader, $writer or die "Cannot make a pipe for the tests of forked children: $!\n";
    binmode $_ for $reader, $writer;

    # Few programs use this signal, and by default it is ignored.
    $SIG{URG} = \&_collect;    ## no critic (RequireLocalizedPunctuationVars): it is to last
    return;
}

sub report ($text) {
    utf8::encode($text) if utf8::is_utf8($text);

    # The write then fails if the worker has gone.
    close $reader;
    local $SIG{PIPE} = 'IGNORE';
    kill URG => $SlimBridge::Guard::PID if syswrite $writer, $text, $MAX_BYTES;
    return;
}

sub _collect (@) {
    return if $$ != $SlimBridge::Guard::PID;

    # What fails between two calls is shown in the next.
    local ( $SlimBridge::Guard::IN_FIXTURE, $! ) = ( 1, 0 );
    vec( my $watched = '', fileno $reader, 1 ) = 1;
    while ( select( my $ready = $watched, undef, undef, 0 ) > 0 ) {
        sysread $reader, my $text, $MAX_BYTES or last;
        SlimBridge::SoftFailures::fail_call($text);
    }
    return;
}

1;
