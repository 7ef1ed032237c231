package SlimBridge::Requests;

# The messages other than runs: show, describe, seek and survey.
use SlimBridge::Prelude;

use SlimBridge::Channel;
use SlimBridge::Guard;
use SlimBridge::Modules;
use SlimBridge::Results;
use SlimBridge::Session;

my %REPLY_TO = ( show => \&_show, describe => \&_describe, seek => \&_seek, survey => \&_survey );

sub serve ( $name, $request ) {
    my $reply_to = $REPLY_TO{$name} or die "The Perl worker got an unknown message, '$name'.\n";
    my $frame;
    my $error = SlimBridge::Guard::attempt(
        sub { $frame = SlimBridge::Channel::frame( $reply_to->($request) ) } );
    SlimBridge::Guard::end_child($error) if $$ != $SlimBridge::Guard::PID;
    if ( defined $error ) {
        SlimBridge::Modules::load('SlimBridge::Failure');
        ($frame) = SlimBridge::Failure::reply( $request->{id}, $error );
    }
    SlimBridge::Guard::restore();
    SlimBridge::Channel::send_frame($frame);
    return;
}

sub _show ($request) {
    my $object = $SlimBridge::Session::OBJECTS{ $request->{handle} };
    my $type   = $SlimBridge::Session::DECLARED_TYPES{ $request->{handle} };
    my $skips_converter
        = $request->{items}
        && %SlimBridge::Session::CONVERTERS
        && ref($object) =~ /\A(?:ARRAY|HASH)\z/
        && ( $type && $type->{is_custom} || SlimBridge::Results::converter_for($object) );
    my $value
        = $skips_converter
        ? SlimBridge::Results::encode($object)
        : $SlimBridge::Session::RULES->result( $object, $type, 'value', 0 );
    return ( returned => [ $request->{id}, $value, undef ] );
}

sub _describe ($request) {
    SlimBridge::Modules::load('SlimBridge::Describe');
    my %found = SlimBridge::Describe::place( $request->{place}->@* );
    return ( described => { id => $request->{id}, %found } );
}

sub _seek ($request) {
    SlimBridge::Modules::load('SlimBridge::Seek');
    my %found = SlimBridge::Seek::method( $request->{method}->@{qw(classes kind names count)} );
    return ( sought => { id => $request->{id}, %found } );
}

sub _survey ($request) {
    SlimBridge::Modules::load('SlimBridge::Describe');
    return ( surveyed => { id => $request->{id}, SlimBridge::Describe::survey() } );
}

1;
