#!/usr/bin/env perl
# No module of the adapter names another that leads back to it.
use SlimBridge::Prelude;

use File::Find;
use Test::More;

my ( %named_by, %is_checked );

sub note_names () {
    my ($module) = $File::Find::name =~ m{/lib/(SlimBridge/.+)[.]pm\z} or return;
    open my $file, '<', $_ or die "$_: $!";
    my $code = join '', grep { !/\A\s*#/ } readline $file;
    close $file;
    $named_by{ $module =~ s{/}{::}gr } = [ $code =~ /\bSlimBridge(?:::[A-Z][a-z]\w*)+/g ];
    return;
}

sub loop_from ( $module, @path ) {
    return join ' -> ', @path, $module if grep { $_ eq $module } @path;
    return if $is_checked{$module}++;
    return map { loop_from( $_, @path, $module ) }
        grep { $_ ne $module && $named_by{$_} } $named_by{$module}->@*;
}

find( \&note_names, __FILE__ =~ s{t/layout[.]t\z}{src/lib}r );
cmp_ok scalar keys %named_by, '>', 10, 'the modules were found';
is_deeply [ map { loop_from($_) } sort keys %named_by ], [], 'they form no loop';

done_testing;
