package SlimBridge::Loaded;

# Looks at each module that a fixture has loaded, for test libraries and a missing `use utf8`.
use SlimBridge::Prelude;

require SlimBridge::Classes;
require SlimBridge::Modules;
require SlimBridge::Session;

# How many entries %INC had at the last look.
our $COUNT = 0;

# The file and line of a fixture's first accented character that Perl has read as bytes, if any.
our $BYTES_AT;

my %is_seen;

sub look () {
    if ( $SlimBridge::Session::RULES->{knows_idioms} ) {
        SlimBridge::Modules::load('SlimBridge::Assertions')->start_listening
            if $INC{'Test2/API.pm'};
        for my $path ( sort grep { defined && !$is_seen{$_}++ } values %INC ) {
            $BYTES_AT //= _bytes_at($path) if SlimBridge::Classes::is_fixture_file($path);
        }
    }
    $COUNT = %INC;
    return;
}

sub _bytes_at ($path) {
    my $source = SlimBridge::Modules::text_of($path);
    return if $source !~ /[\x80-\xff]/;
    my $line = SlimBridge::Modules::load('SlimBridge::Encoding')->line_of_bytes( $path, $source );
    return $line && "$path line $line";
}

1;
