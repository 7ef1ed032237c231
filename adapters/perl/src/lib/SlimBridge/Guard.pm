package SlimBridge::Guard;

# Keeps the worker alive and in step, whatever a fixture does to the process.
use SlimBridge::Prelude qw(refaddr);
no warnings qw(closed once unopened);

## no critic (RequireLocalizedPunctuationVars, ProhibitOneArgSelect): these settings are to last

my $MAX_FRAMES = 40;

our $PID         = $$;
our $INTERRUPTED = "The call was interrupted.\n";

# True while fixture code may be running, and so may be abandoned.
our $IN_FIXTURE;

# Set while a fixture waits for the front end, to a flag that notes an interrupt for later.
our $POSTPONED_INTERRUPT;

# Why the running call has failed, even if the fixture's own `eval` hid that.
our $ABANDONED;

# What has failed in the running call without ending it, such as tests.
our $FAILURES;

# True while fixtures are being destroyed.
our $IS_CLEANING_UP;

our $HAS_FAILURES = "The call went on after a failure.\n";

# The latest exception (its address or text), then a [file, line, sub] for each of its callers.
our @LAST_DIE;

# The package that calls fixtures. The frames beyond it are of no interest.
our $CALLING_PACKAGE = '';

# True once a fixture has taken back the plain STDOUT or STDERR.
our $IS_BUFFERED;

my $is_serving;

sub install () {
    $is_serving         = 1;
    *CORE::GLOBAL::exit = \&_exit_or_abandon;
    $SIG{__DIE__}       = \&_note_callers;
    restore();
    return;
}

# END blocks and destructors may exit as in any program.
sub finish () {
    $is_serving       = 0;
    $DB::inhibit_exit = 0;    # Or `perl -d` would wait for one more command.
    return;
}

# Flushes the output, and takes back the signals that a fixture has left without a handler.
sub restore () {
    flush( grep { !tied *$_ } \*STDOUT, \*STDERR ) if !tied(*STDOUT) || !tied(*STDERR);
    $SIG{USR2} = \&interrupt                       if !ref $SIG{USR2};
    _guard_alarm()                                 if ref $SIG{ALRM} ne __PACKAGE__;
    return;
}

sub flush (@handles) {
    my $selected = select;
    for my $handle (@handles) { select $handle; $| = 1 }
    select $selected;
    return;
}

sub flush_every_step () { return $IS_BUFFERED = 1 }

# A timer may outlast its call, and its handler must then not die in the middle of our own work.
# Our handlers are blessed, to tell them from a fixture's.
sub _guard_alarm () {
    my $handler = $SIG{ALRM} || \&_on_alarm;
    return if ref $handler ne 'CODE';

    # Setting %SIG would defer a handler that was installed to run at once, as for DBI's timeouts.
    if ( $SIG{ALRM} && $INC{'POSIX.pm'} ) {
        POSIX::sigaction( POSIX::SIGALRM(), undef, my $action = POSIX::SigAction->new );
        return if !$action->safe;
    }
    $SIG{ALRM} = bless sub {
        goto &$handler if $IN_FIXTURE || $$ != $PID || !$is_serving;
        local $@ = undef;
        eval { &$handler; 1 } or log_stray($@);
    }, __PACKAGE__;
    return;
}

# Runs fixture code, and gives the exception that ended it, if any.
sub attempt ($code) {
    my $finished;
    eval {
        local $IN_FIXTURE = 1;
        { $code->(); $finished = 1 }    # The block catches a stray `last` or `next`.
        1;
    } or return error($@);
    return $finished && !$ABANDONED ? undef : error(undef);
}

# The reason why a call did not finish, given what it died with.
sub error ($exception) {
    undef $ABANDONED if defined $exception && ( $ABANDONED // '' ) eq $HAS_FAILURES;
    my $error = $ABANDONED // $exception
        // "The fixture used 'last' or 'next' outside a loop. To leave a sub, use 'return'.\n";
    undef $ABANDONED;
    return $error;
}

# A forked child that comes back from the fixture ends as if the fixture were the whole program.
sub end_child ( $error = undef ) {    ## no critic (RequireFinalReturn)
    print {*STDERR} $error if defined $error;
    CORE::exit( defined $error ? 255 : 0 );
}

# For an exception that belongs to no call. `warn` could run a handler that dies again.
sub log_stray ($exception) {
    print {*STDERR} "A signal handler died between two calls: $exception";
    return;
}

sub interrupt (@) {
    _abandon($INTERRUPTED)       if $IN_FIXTURE;
    $POSTPONED_INTERRUPT->$* = 1 if $POSTPONED_INTERRUPT;
    return;
}

# No signature, since Perl 5.26 and later ones disagree on its place beside a prototype.
sub _exit_or_abandon : prototype(;$) {
    my $status = shift // 0;
    CORE::exit $status if $$ != $PID || !$is_serving;
    my $why = "The fixture called exit($status).\n";
    die $why if !$IN_FIXTURE;
    return _abandon($why);
}

# Without a handler, an alarm that a fixture forgot to cancel would end the worker.
sub _on_alarm (@) {
    if ( $$ != $PID ) {
        $SIG{ALRM} = 'DEFAULT';
        kill ALRM => $$;
    }
    elsif ($IN_FIXTURE) {
        _abandon("An alarm that a fixture set went off, and \$SIG{ALRM} has no handler.\n");
    }
    return;
}

sub _abandon ($why) {
    local $SIG{__DIE__} = \&_note_callers;
    die $ABANDONED = $why;
}

sub _note_callers ( $error, @ ) {

    # This may be a new handler's first death, and its next may come before any `restore`.
    _guard_alarm() if ref $SIG{ALRM} eq 'CODE';
    @LAST_DIE = refaddr($error) // $error;
    for my $depth ( 0 .. $MAX_FRAMES ) {
        my ( $package, $file, $line, $sub ) = caller $depth or last;
        push @LAST_DIE, [ $file, $line, $sub ];
        last if $package eq $CALLING_PACKAGE;
    }
    return;
}

1;
