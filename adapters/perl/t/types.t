#!/usr/bin/env perl
use SlimBridge::Prelude;

use Test::More;

use SlimBridge::Rules;
use SlimBridge::Signatures;
use SlimBridge::Types;

$SlimBridge::Session::RULES = SlimBridge::Rules->new;

sub list_of ($type) { return { optional => { list => $type } } }

my %PROTOCOL_OF = (
    'java.lang.Integer'               => { optional => 'int' },
    'int[][]'                         => list_of( list_of('int') ),
    'java.util.List<String>[]'        => list_of( list_of('text') ),
    ' Map< String , Map<int, long> >' => { map => [ 'text',         { map => [qw(int long)] } ] },
    'Map<List<int>, char>'            => { map => [ list_of('int'), 'char' ] },
    'Shop::Cart'                      => { object => 'Shop::Cart' },
);
is_deeply( SlimBridge::Types->named($_)->{protocol}, $PROTOCOL_OF{$_}, $_ )
    for sort keys %PROTOCOL_OF;

for my $name ( '', 'List<>', 'List<int>>', 'List<int,>', 'List<int, int>', '[]' ) {
    like eval { SlimBridge::Types->named($name) } // $@, qr/is not a type name/,
        "'$name' is refused";
}

sub id_of ( $class, @types ) {
    return SlimBridge::Signatures::compile( $class, { parameters => \@types } )->{id};
}
is id_of( 'A', 'List<int>' ), id_of( 'B', 'int[]' ), 'equal types have one signature';
isnt id_of( 'A', 'int' ),     id_of( 'A', 'long' ),  'other types have another';

for my $declared ( ['int'], { parameters => 'int' }, { returns => 'int' } ) {
    SlimBridge::Signatures::compile( 'A', {} );
    like eval { SlimBridge::Signatures::compile( 'A', $declared ) } // $@, qr/not of the form/,
        'a misspelt signature is refused';
}

done_testing;
