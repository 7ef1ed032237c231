package SlimBridge::Output;

# Makes STDOUT and STDERR write characters as UTF-8 and bytes as they are. Left alone, Perl would
# write the `é` of an argument as Latin-1; a :utf8 layer would encode bytes twice and forbid
# syswrite. A fixture that does more than print to one of them gets the plain handle back.
use SlimBridge::Prelude;
no warnings qw(untie uninitialized);

## no critic (RequireArgUnpacking, ProhibitOneArgSelect, RequireLocalizedPunctuationVars)

sub install () {
    for my $standard ( \*STDOUT, \*STDERR ) {
        open my $alias, '>&=', fileno $standard or next;    ## no critic (RequireBriefOpen)
        binmode $alias;
        _flush($alias);
        tie *$standard, __PACKAGE__, $alias, $standard;
    }
    return;
}

# Destructors may print after our objects have gone.
END {
    ref tied *$_ eq __PACKAGE__ && untie *$_ for \*STDOUT, \*STDERR;
}

# For the handles that a fixture has taken back.
sub flush () {
    tied *STDOUT or _flush( \*STDOUT );
    tied *STDERR or _flush( \*STDERR );
    return;
}

sub _flush ($handle) {
    my $selected = select $handle;
    $| = 1;
    select $selected;
    return;
}

sub TIEHANDLE ( $class, @handles ) { return bless \@handles, $class }

sub PRINT {
    my ( $self, @items ) = @_;
    for my $item (@items) {
        $item = "$item"     if ref $item;
        utf8::encode($item) if utf8::is_utf8($item);
    }
    return print { $self->[0] } @items;
}

sub PRINTF ( $self, $format = '', @items ) {
    local $\ = undef;
    return $self->PRINT( sprintf $format, @items );
}

sub WRITE ( $self, $bytes, $length = length $bytes, $offset = 0 ) {
    return syswrite $self->[0], $bytes, $length, $offset;
}

sub FILENO ($self) { return fileno $self->[0] }

# With `goto`, a handle's name in `open STDOUT, '>&SAVED'` is still that of the caller's package.
sub OPEN    { unshift @_, shift->_give_back; goto &CORE::open }
sub BINMODE { unshift @_, shift->_give_back; goto &CORE::binmode }

sub CLOSE ($self)           { return close $self->_give_back }
sub EOF   ( $self, @ )      { return eof $self->[0] }
sub TELL  ($self)           { return tell $self->[0] }
sub SEEK  ( $self, @where ) { return seek $self->[0], $where[0], $where[1] }

sub _give_back ($self) {
    my ( $alias, $standard ) = @$self;
    untie *$standard;
    close $alias;
    _flush($standard);
    return $standard;
}

1;
