package SlimBridge::Encoding;

# Without `use utf8`, the 'é' in a file is two bytes, which silently differ from the `é` in a cell.
use SlimBridge::Prelude qw(refaddr);
no warnings 'recursion';

use SlimBridge::Modules;
use SlimBridge::Stashes;

SlimBridge::Modules::load('B');

my $UTF8_HINT = 0x00800000;

# The first line with a character that Perl has read as bytes, if the file has one.
sub line_of_bytes ( $, $path, $source ) {
    $source =~ s/\A\xEF\xBB\xBF//;
    my ( $number, $is_pod, $found, @packages ) = 0;
    for my $line ( split /\n/, $source ) {
        $number++;
        last                  if $line =~ /\A__(?:END|DATA)__\b/;
        $is_pod = $1 ne 'cut' if $line =~ /\A=([a-z]+)/;
        next                  if $is_pod;
        my $code = $line =~ s/\A(?:[^'"#]++|'[^']*+'|"[^"]*+"|(?<=[^\s;])\#)*+\K\#.*//r;
        return if $code =~ /\b(?:use|no)\s+(?:utf8|Mojo::Base)\b/;
        push @packages, $code =~ /\b(?:package|class)\s+([\w:]+)/ga;

        # A file that was saved as Latin-1 is read rightly.
        $found //= $number if $code =~ /[\x80-\xff]/ && utf8::decode($code);
    }
    return if !$found || grep { _has_utf8_sub( $_, $path ) } @packages;
    return $found;
}

# Many modules turn the pragma on for the file that uses them.
sub _has_utf8_sub ( $package, $path ) {
    for my $name ( SlimBridge::Stashes::symbol_names($package) ) {
        my $start = B::svref_2object( UNIVERSAL::can( $package, $name ) || next )->START;
        return 1 if $start->isa('B::COP') && $start->file eq $path && $start->hints & $UTF8_HINT;
    }
    return 0;
}

sub refuse_accents ( $, $place, @pending ) {
    my %seen;
    while (@pending) {
        my $value = pop @pending // next;
        if ( ref $value ) {
            next if $seen{ refaddr($value) }++;
            push @pending, ref $value eq 'ARRAY' ? @$value : ref $value eq 'HASH' ? %$value : ();
        }
        elsif ( utf8::is_utf8($value) && $value =~ /([^\0-\x7f])/ ) {
            utf8::decode($place);
            die "An argument has the character '$1', and Perl reads such characters at $place as "
                . "bytes, which never equal a cell's text. Add 'use utf8;' to that file.\n";
        }
    }
    return;
}

1;
