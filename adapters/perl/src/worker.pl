#!/usr/bin/env perl
# The worker behind `slim-bridge --perl`. Its arguments are the folders that hold fixtures.
use strict;
use warnings;

BEGIN { unshift @INC, __FILE__ =~ s{[^/]+\z}{lib}r }
use SlimBridge::Requirements;
use SlimBridge::Rules;
use SlimBridge::Worker;

SlimBridge::Worker::main( SlimBridge::Rules->new, splice @ARGV );
