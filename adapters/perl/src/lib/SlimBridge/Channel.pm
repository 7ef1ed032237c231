package SlimBridge::Channel;

# Messages to and from the front end. Only sysread and syswrite touch the descriptors, so nothing
# that a fixture does to `$/`, `$\` or `select` matters here.
use SlimBridge::Prelude;

require Data::MessagePack;

require SlimBridge::Guard;
require SlimBridge::Held;
require SlimBridge::Modules;

my $READ_BYTES = 65_536;
my $POLLS      = 100;

# Loading Fcntl and Errno would slow every start. EAGAIN is 35 on macOS and the BSDs.
my ( $F_DUPFD, $EINTR, $EBADF, $EAGAIN ) = ( 0, 4, 9, $^O eq 'linux' ? 11 : 35 );

our $MAX_MESSAGE_BYTES = $ENV{SLIM_BRIDGE_MAX_MESSAGE_BYTES} // 64 * 1024 * 1024;
our $PACKER            = Data::MessagePack->new->utf8;

# Bytes on their way in and out. Each changes within one statement, where no signal handler runs,
# so a handler that dies cannot make us lose or repeat any.
my $unread = '';
our $UNWRITTEN = '';
our $WRITTEN   = 0;

# Whether the next message is due so soon that we poll for it before we sleep.
our $LINGERS;

my ( $requests, $replies, $requests_bit, @log_file );

sub open_descriptors () {
    ( $requests, $replies ) = ( _adopt( '<', 3 ), _adopt( '>', 4 ) );
    SlimBridge::Held::share( _adopt( '+<', 5 ) );
    vec( $requests_bit, fileno $requests, 1 ) = 1;
    @log_file = ( stat STDERR )[ 0, 1 ];
    return;
}

# A new file gets the lowest free number. If a fixture closes descriptors that are not its own, the
# files that it opens next must not get the numbers that we write to, so ours move far up.
# Perl marks them close-on-exec, as it does any above 2.
sub _adopt ( $mode, $descriptor ) {
    open my $given, "$mode&=", $descriptor
        or die "Descriptor $descriptor is not open: only slim-bridge can start this worker.\n";
    my ( $floor, $moved ) = 2000;
    $moved = fcntl $given, $F_DUPFD, $floor >>= 1 while !$moved && $floor;
    close $given;
    open my $handle, "$mode&=", $moved or die "Descriptor $descriptor cannot be moved: $!\n";
    binmode $handle;
    return $handle;
}

# The next message as its name and content, or nothing when the front end has finished.
sub receive () {
    while ( length $unread < 4 || length $unread < 4 + unpack 'N', $unread ) {

        # A signal handler that a fixture left behind may die while we wait.
        my ( $count, $ready );
        my $survived = eval {
            my $polls = $LINGERS && $POLLS;
            1 while $polls-- && !select $ready = $requests_bit, undef, undef, 0;
            $count = sysread $requests, $unread, $READ_BYTES, length $unread;
            1;
        };
        if ( !$survived ) {
            SlimBridge::Guard::log_stray($@);
        }
        elsif ( !( $count // ( _can_retry() || _give_up() ) ) ) {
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

sub frame ( $name, $content ) {
    my $message = $PACKER->pack( { $name => $content } );
    too_large() if length $message > $MAX_MESSAGE_BYTES;
    return pack 'N/a*', $message;
}

sub too_large () {
    die "The result is larger than the limit of $MAX_MESSAGE_BYTES bytes. "
        . "Return less, or raise the limit with --max-frame-bytes.\n";
}

# Writes whatever is unwritten, as held replies are, and then the frame.
sub send_frame ( $frame = '' ) {
    $UNWRITTEN .= $frame;
    write_all( $replies, \$UNWRITTEN, \$WRITTEN ) or _give_up();
    substr $SlimBridge::Held::MEMORY, $SlimBridge::Held::START_AT, 8, pack 'Q', $WRITTEN
        if $SlimBridge::Held::ROOM;
    return;
}

# Empties `$$bytes` into the handle, adds their count to `$$total`, and tells whether it could.
sub write_all ( $handle, $bytes, $total = \my $unwanted ) {
    no warnings 'uninitialized';
    while ( length $$bytes ) {
        my $count;
        ( substr( $$bytes, 0, $count = syswrite( $handle, $$bytes ), '' ), $$total += $count );
        return 0 if !defined $count && !_can_retry();
    }
    return 1;
}

# A child, such as Node.js, may have made a pipe that it shares non-blocking.
sub _can_retry () {
    return $! == $EINTR if $! != $EAGAIN;
    select undef, undef, undef, 0.001;    ## no critic (ProhibitSleepViaSelect)
    return 1;
}

# Says why, unless the fixture's own file has taken the place of stderr too.
sub _give_up () {    ## no critic (RequireFinalReturn)
    print {*STDERR} "A fixture closed the descriptors on which the worker talks to slim-bridge. "
        . "Close only those that the fixture opened.\n"
        if $! == $EBADF && "@log_file" eq "@{[ ( stat STDERR )[ 0, 1 ] ]}";

    # Left to Perl, this would put warnings on stderr.
    close $_ for $requests, $replies;
    CORE::exit 1;
}

1;
