package SlimBridge::Channel;

# Messages to and from the front end. Only sysread and syswrite touch the descriptors, so nothing
# that a fixture does to `$/`, `$\` or `select` matters here.
use SlimBridge::Prelude;

use Data::MessagePack;

use SlimBridge::Guard;
use SlimBridge::Modules;

my $READ_BYTES = 65_536;

our $MAX_MESSAGE_BYTES = $ENV{SLIM_BRIDGE_MAX_MESSAGE_BYTES} // 64 * 1024 * 1024;
our $PACKER            = Data::MessagePack->new->utf8;
our ( $REPLIES, $MUST_RING );

# Bytes on their way in and out. Each changes within one statement, where no signal handler runs,
# so a handler that dies cannot make us lose or repeat any.
my $unread = '';
our $UNWRITTEN = '';

my ( $requests, $bell );

sub open_descriptors () {
    ( $requests, $REPLIES, $bell ) = ( _adopt( '<', 3 ), _adopt( '>', 4 ), _adopt( '>', 5 ) );
    return;
}

# Perl marks the descriptor close-on-exec, as it does any above 2.
sub _adopt ( $mode, $descriptor ) {
    open my $handle, "$mode&=", $descriptor
        or die "Descriptor $descriptor is not open: only slim-bridge can start this worker.\n";
    binmode $handle;
    return $handle;
}

# The next message as its name and content, or nothing when the front end has finished.
sub receive () {
    while ( length $unread < 4 || length $unread < 4 + unpack 'N', $unread ) {

        # A signal handler that a fixture left behind may die while we wait.
        my $count;
        if ( !eval { $count = sysread $requests, $unread, $READ_BYTES, length $unread; 1 } ) {
            SlimBridge::Guard::log_stray($@);
        }
        elsif ( !( $count // _was_interrupted() ) ) {
            return;
        }
    }
    my $length  = unpack 'N', substr $unread, 0, 4, '';
    my $message = substr $unread, 0, $length, '';

    # The library's C half reads only 32 levels deep.
    return ( eval { $PACKER->unpack($message) }
            // SlimBridge::Modules::load('Data::MessagePack::PP')->can('unpack')
            ->( $PACKER, $message ) )->%*;
}

sub _was_interrupted () {
    my $error = 0 + $!;
    return $error == SlimBridge::Modules::load('Errno')->EINTR;
}

sub frame ( $name, $content ) {
    my $message = $PACKER->pack( { $name => $content } );
    too_large() if length $message > $MAX_MESSAGE_BYTES;
    return pack 'N/a*', $message;
}

sub too_large () {
    die "The result is larger than the limit of $MAX_MESSAGE_BYTES bytes. "
        . "Return less, or raise the limit with --max-frame-bytes.\n";
}

# Writes whatever is unwritten, and then the frame.
sub send_frame ( $frame = '' ) {
    $UNWRITTEN .= $frame;
    no warnings 'uninitialized';
    while ( length $UNWRITTEN ) {
        substr $UNWRITTEN, 0, ( my $count = syswrite $REPLIES, $UNWRITTEN ), '';
        CORE::exit 1 if !defined $count && !_was_interrupted();
    }
    return;
}

sub ring () {
    $MUST_RING &&= !syswrite $bell, "\0";
    return;
}

1;
