#!/usr/bin/env perl
# A fixture's own unit tests load the module with no worker around it.
use SlimBridge::Prelude;

use Test::More;

use SlimBridge qw(get_symbol stop_test);

my $stop = eval { stop_test('why') } // $@;
isa_ok $stop, 'SlimBridge::StopTest';
is "$stop", 'why', 'a stop is its message';

like eval { get_symbol('a') } // $@, qr/Only a fixture that slim-bridge is calling/, 'no session';

is( SlimBridge::Date->new( 2020, 2, 29 ), '2020-02-29', 'a date prints as ISO' );
like eval { SlimBridge::Date->from_ymd('2100-02-29') } // $@, qr/no date/, 'a date must exist';

done_testing;
