package SlimBridge::Handles;

# What a fixture may do to the tied STDOUT and STDERR, other than `print`.
use SlimBridge::Prelude;
no warnings qw(untie uninitialized);

use SlimBridge::Channel;
use SlimBridge::Guard;

## no critic (RequireArgUnpacking)

my $UTF8_LAYER = qr/\A\s*:(?:utf8|encoding[(]utf-?8(?:-strict)?[)])\s*\z/i;

sub PRINTF ( $self, $format = '', @items ) {
    local $\ = undef;
    return $self->PRINT( sprintf $format, @items );
}

sub WRITE ( $self, $bytes, $length = length $bytes, $offset = 0 ) {
    $length = length( $bytes = substr $bytes, $offset, $length );
    return SlimBridge::Channel::write_all( $self->[0], \$bytes ) ? $length : undef;
}

sub FILENO ($self)           { return fileno $self->[0] }
sub EOF    ( $self, @ )      { return eof $self->[0] }
sub TELL   ($self)           { return tell $self->[0] }
sub SEEK   ( $self, @where ) { return seek $self->[0], $where[0], $where[1] }
sub CLOSE  ($self)           { return close _give_back($self) }

# With `goto`, a handle's name in `open STDOUT, '>&SAVED'` is still that of the caller's package.
sub OPEN { unshift @_, _give_back(shift); goto &CORE::open }

# Under the two layers that most programs ask for, the handle stays tied.
sub BINMODE ( $self, $layer = ':raw' ) {
    my $apply
        = $layer eq ':raw'      ? sub { utf8::downgrade( $_[0], 1 ) }
        : $layer =~ $UTF8_LAYER ? sub { utf8::upgrade( $_[0] ) }
        :                         return binmode _give_back($self), $layer;
    my $standard = $self->[1];
    local $SlimBridge::Guard::IS_BUFFERED = 0;
    untie *$standard;
    my $is_done = binmode $standard, $layer;
    $self->[3] = $apply;
    tie *$standard, ref $self, $self;
    return $is_done;
}

sub _give_back ($self) {
    my ( $alias, $standard, $synonym ) = @$self;
    untie *$standard;
    *$synonym = *$standard{IO};
    close $alias;
    SlimBridge::Guard::flush($standard);
    return $standard;
}

1;
