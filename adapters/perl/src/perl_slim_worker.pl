#!/usr/bin/env perl
# The worker behind `slim-bridge perl-slim`. It finds fixtures in @INC.
use strict;
use warnings;

BEGIN {
    unshift @INC, map { __FILE__ =~ s{[^/]+\z}{$_}r } qw(lib perl_slim);
}
use SlimBridge::Requirements;
use SlimBridge::PerlSlim;
use SlimBridge::Worker;

SlimBridge::Worker::main( SlimBridge::PerlSlim->new );
