package SlimBridge::Failure;

# Turns what a fixture died with into a `raised` reply, or for the purpose `clean-up` into its like.
use SlimBridge::Prelude qw(blessed refaddr reftype);

use SlimBridge::Channel;
use SlimBridge::Guard;
use SlimBridge::Modules;
use SlimBridge::Session;
use SlimBridge::SoftFailures;

my $ADAPTER  = __FILE__ =~ s{lib/SlimBridge/Failure[.]pm\z}{}r;
my $OWN_FILE = qr{\Q$ADAPTER\E(?:lib/\S+[.]pm|\w+[.]pl)};
my $STOP     = qr/StopTest|StopSuite|IgnoreScriptTest|IgnoreAllTests/;

# Levels of data to show, in an exception that is data.
my $MAX_DEPTH = 2;

# Characters of a message or trace. The front end shows no more than this either.
my $MAX_TEXT = 20_000;
$MAX_TEXT = $SlimBridge::Channel::MAX_MESSAGE_BYTES >> 4
    if $MAX_TEXT > $SlimBridge::Channel::MAX_MESSAGE_BYTES >> 4;

# Gives the frame, and whether it is a stop.
sub reply ( $id, $error, $purpose = 'value', $method = undef ) {
    my $failures = '';
    ( $failures, $error ) = SlimBridge::SoftFailures::take_failures($error)
        if defined $SlimBridge::Guard::FAILURES;
    my ( $trace, $location ) = _trace($error);

    # An interrupt cuts a final `sleep` short, but Perl runs the handler only after the return.
    if ( !$location && ref $method && !ref $error && $error eq $SlimBridge::Guard::INTERRUPTED ) {
        SlimBridge::Modules::load('SlimBridge::Subs');
        $location = SlimBridge::Subs::last_place($method);
    }
    my ( $type, $message, $stop );

    # An exception object's own code may fail too.
    if ( !ref $error ) {
        ( $type, $message, $stop ) = $SlimBridge::Session::RULES->failure( $error, $purpose );
    }
    elsif (
        defined SlimBridge::Guard::attempt(
            sub {
                ( $type, $message, $stop )
                    = $SlimBridge::Session::RULES->failure( $error, $purpose );
            }
        )
        )
    {
        ( $type, $message ) = ( ref $error, 'The exception failed to give its text.' );
    }
    if ( length $failures ) {

        # Either may be bytes, which joining would take for Latin-1.
        utf8::is_utf8($_) || utf8::decode($_) for $failures, $message;
        $message = $failures . $message;
    }
    my $name   = $purpose eq 'clean-up' ? 'clean_up_failed' : 'raised';
    my %raised = (
        id       => $id,
        type     => $type,
        message  => substr( _without_our_frames($message), 0, $MAX_TEXT ),
        trace    => substr( $trace,                        0, $MAX_TEXT ),
        location => $location,
        stop     => $stop,
    );
    return ( pack( 'N/a*', $SlimBridge::Channel::PACKER->pack( { $name => \%raised } ) ), $stop );
}

sub summary ($error) {
    ( my $failures, $error ) = SlimBridge::SoftFailures::take_failures($error);
    return _without_our_frames( $failures . ( ref $error ? text_of($error) : $error ) );
}

# The type, the message and, for a stop, the class names from which the front end tells its kind.
sub explain ($error) {
    if ( !ref $error ) {
        my ($type) = $error =~ /\A((?:\w+::)*\w*?$STOP\w*)/ or return ( undef, $error );
        return ( $type, substr( $error, length $type ) =~ s/\A:?\s*//r, $type );
    }
    return ( undef, text_of($error) ) if !blessed($error);
    SlimBridge::Modules::load('mro');
    my $classes = join ' ', mro::get_linear_isa( ref $error )->@*;
    return ( ref $error, text_of($error), $classes =~ $STOP ? $classes : undef );
}

# The best text that a reference has to offer, which `HASH(0x…)` is not.
sub text_of ($error) {

    # Moose's text has a whole stack trace.
    return '' . $error->message if blessed($error) && $error->isa('Moose::Exception');
    my $text = "$error";
    return $text if $text ne overload::StrVal($error);
    for my $name ( blessed($error) ? qw(as_string to_string message) : () ) {
        return '' . ( $error->$name // '' ) if $error->can($name);
    }
    return '' . ( $$error // '' ) if reftype($error) eq 'SCALAR';
    return _contents( $error, $MAX_DEPTH ) // $text;
}

sub _contents ( $data, $depth ) {
    return join ', ', map { _item( $_, $depth ) } @$data if reftype($data) eq 'ARRAY';
    return if reftype($data) ne 'HASH';
    return join ', ', map { "$_ => " . _item( $data->{$_}, $depth ) } sort keys %$data;
}

sub _item ( $item, $depth ) {
    my $brackets = $depth && { ARRAY => '[%s]', HASH => '{%s}' }->{ ref $item };
    return $brackets ? sprintf $brackets, _contents( $item, $depth - 1 ) : $item // 'undef';
}

# Takes out the places in the adapter that `require`, `croak` and `confess` have put in.
sub _without_our_frames ($message) {
    if ( index( $message, $ADAPTER ) >= 0 ) {
        $message =~ s/^(?:\t.* called|Compilation failed in require) at $OWN_FILE line .*\n?//mg;
        $message =~ s/ at $OWN_FILE line \d+(?:, <\S*> \w+ \d+)?[.]?//g;
    }

    # Perl adds a file's name as bytes, even to a message of characters.
    $message
        =~ s{ at \K(/[\x20-\xff]{1,4096}?)(?= line \d)}{ utf8::decode( my $file = $1 ); $file }ge
        if utf8::is_utf8($message);
    return $message =~ s/\n\z//r;
}

# The fixture's frames when it last died, if that was with this error, and the innermost of them.
sub _trace ($error) {
    my ( $noted, @callers ) = splice @SlimBridge::Guard::LAST_DIE;
    return '' if !@callers || $noted ne ( refaddr($error) // $error );
    my ( $trace, $location ) = '';
    while ( my $caller = shift @callers ) {
        my ( $file, $line ) = @$caller;
        next if index( $file, $ADAPTER ) == 0 || substr( $file, -8 ) eq '/Carp.pm';
        $location //= "$file:$line";
        my $sub = @callers ? $callers[0][2] : '';
        utf8::encode($sub) if utf8::is_utf8($sub);
        $trace .= "  at $sub ($file:$line)\n";
    }
    return ( $trace, $location );
}

1;
