package SlimBridge::Requirements;

# Says what is missing and how to get it. An old Perl must be able to read this file.
use strict;
use warnings;

sub _refuse {
    my @lines = @_;
    print {*STDERR} map {"$_\n"} @lines;
    exit 1;
}

if ( $] < 5.026 ) {
    _refuse( "slim-bridge needs Perl 5.26 or newer, but $^X is version $].",
        'Install one with `perlbrew install --switch stable`, or name one with --perl-command.' );
}

# The library would load its booleans on first sight, when fixture folders are in @INC.
if ( !eval { require Data::MessagePack; require Data::MessagePack::Boolean; 1 } ) {
    my $cause     = $@ =~ s/ \(you may need.*| \(\@INC .*|\s+\z//sr;
    my $is_debian = $^X eq '/usr/bin/perl' && -e '/etc/debian_version';
    my $remedy
        = $is_debian
        ? 'sudo apt-get install libdata-messagepack-perl'
        : "$^X -MCPAN -e 'install(q{Data::MessagePack})'";
    _refuse( "slim-bridge needs the module Data::MessagePack, which $^X cannot load: $cause",
        "Install it with `$remedy` or `cpanm Data::MessagePack`." );
}

1;
