package SlimBridge::Held;

# The memory in which replies are safe until they are written. Perl has no mmap, so the system call
# lays the front end's file over a part of a string. Where we do not know that call's number there
# is no room, and each reply is written at once.
use SlimBridge::Prelude;

require Config;

my %MMAP_AND_MADVISE = ( x86_64 => [ 9, 28 ], aarch64 => [ 222, 233 ] );
my ( $READ_WRITE, $SHARED_AND_FIXED, $WIPE_ON_FORK ) = ( 0x3, 0x11, 18 );
my $LARGEST_PAGE = 65_536;

# Never copy it, and replace bytes only with as many bytes, or Perl moves it away from the file.
our $MEMORY = '';

# Where it has the file's two numbers and its replies, and how many bytes of those fit.
our ( $START_AT, $END_AT, $REPLIES_AT );
our $ROOM = 0;

# Where it has a byte that is never set in a forked child. Reading `$$` takes a system call.
our $UNFORKED_AT = 0;

sub share ($file) {
    my ($processor) = $Config::Config{archname} =~ /\A(\w+)-linux/;
    my $calls = length pack( 'p', undef ) == 8 && $MMAP_AND_MADVISE{ $processor // '' } or return;
    my ( $mmap, $madvise ) = @$calls;
    my $size = -s $file or return;
    $size = $LARGEST_PAGE if $size > $LARGEST_PAGE;

    vec( $MEMORY, 3 * $LARGEST_PAGE, 8 ) = 0;
    my $address = unpack 'Q', pack 'p', $MEMORY;
    $START_AT = -$address % $LARGEST_PAGE;
    ( $END_AT, $REPLIES_AT, $UNFORKED_AT ) = map { $START_AT + $_ } 8, 16, $LARGEST_PAGE;

    my @mapping = ( $address + $START_AT, $size, $READ_WRITE, $SHARED_AND_FIXED );
    $ROOM = $size - 16 if syscall( $mmap, @mapping, fileno $file, 0 ) != -1;
    vec( $MEMORY, $UNFORKED_AT, 8 ) = 1
        if syscall( $madvise, $address + $UNFORKED_AT, 1, $WIPE_ON_FORK ) != -1;
    return;
}

1;
