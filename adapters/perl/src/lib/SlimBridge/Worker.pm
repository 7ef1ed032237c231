package SlimBridge::Worker;

# Greets the front end and serves its messages until there are no more.
use SlimBridge::Prelude;

# The modules that most sessions load say `require`, which is quicker to compile than `use`.
require SlimBridge::Channel;
require SlimBridge::Classes;
require SlimBridge::Guard;
require SlimBridge::Modules;
require SlimBridge::Output;
require SlimBridge::Run;
require SlimBridge::Session;

my $PROTOCOL = 1;

sub main ( $rules, @paths ) {
    SlimBridge::Channel::open_descriptors();
    SlimBridge::Classes::add_paths(@paths);
    SlimBridge::Guard::install();
    SlimBridge::Output::install();
    $SIG{__WARN__} //= \&_on_warning if $rules->{knows_idioms};
    $SlimBridge::Session::RULES = $rules;
    $SlimBridge::Session::SERVE = \&_serve;

    my %hello = (
        protocol => $PROTOCOL,
        language => 'Perl',
        features => [qw(interrupt quick seek survey)],
        pid      => 0 + $$,
    );
    SlimBridge::Channel::send_frame( SlimBridge::Channel::frame( hello => \%hello ) );
    while ( my ( $name, $content ) = SlimBridge::Channel::receive() ) {
        $name eq 'run' ? SlimBridge::Run::run($content) : _serve( $name, $content );
    }

    # Global destruction would take a fixture's parts away before its DESTROY ran.
    SlimBridge::Guard::finish();
    SlimBridge::Session::release( [ keys %SlimBridge::Session::OBJECTS ] );
    return;
}

sub _on_warning ( $warning, @ ) {
    warn $warning;
    return if ref $warning || $warning !~ /\A(?:Argument "|DBD::|\t\(in cleanup\))/;
    return SlimBridge::Modules::load('SlimBridge::Warnings')->judge( $warning, (caller)[1] );
}

sub _serve ( $name, $content ) {
    return SlimBridge::Run::run($content) if $name eq 'run';
    SlimBridge::Modules::load('SlimBridge::Requests');
    return SlimBridge::Requests::serve( $name, $content );
}

1;
