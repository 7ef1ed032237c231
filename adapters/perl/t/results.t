#!/usr/bin/env perl
use SlimBridge::Prelude;

use Test::More;

use SlimBridge::Arguments;
use SlimBridge::Results;
use SlimBridge::Rules;

$SlimBridge::Session::RULES = SlimBridge::Rules->new;

sub random_data ($depth) {
    my $choice = int rand( $depth ? 8 : 5 );
    return ( undef, int rand 1000, rand, '007', "\x{e9}\x{1F600}" )[$choice] if $choice < 5;
    my @items = map { scalar random_data( $depth - 1 ) } 1 .. rand 4;
    return $choice < 7 ? \@items : { map { ( "key$_" => $items[$_] ) } keys @items };
}

srand 1;
my $packer = $SlimBridge::Channel::PACKER;
my @data   = map { scalar random_data(4) } 1 .. 500;
my @copies = map {
    SlimBridge::Arguments::decode(
        $packer->unpack( $packer->pack( SlimBridge::Results::encode($_) ) ) )
} @data;
is_deeply \@copies, \@data, 'data survives the wire as Perl prints it';

is_deeply SlimBridge::Results::encode( { b => 1, a => [ x => 0.5 ] } ),
    { map => [ [ a => [ 'x', '0.5' ] ], [ b => '1' ] ] }, 'a hash is sorted';

my $shared = ['x'];
is_deeply SlimBridge::Results::encode( [ $shared, $shared ] ), [ ['x'], ['x'] ],
    'sharing is no cycle';

my $deep = ['x'];
$deep = [$deep] for 2 .. 127;
ok eval { SlimBridge::Results::encode( [ $deep, 'a' ] ) }, 'the deepest value passes';
ok !eval { SlimBridge::Results::encode( [ $deep, [$deep] ] ) },
    'a shared part counts where it is deepest';

done_testing;
