package SlimBridge::Unfit;

# Says what this Perl lacks and how to get it. An old Perl must be able to read this file.
use strict;
use warnings;

sub _refuse {
    my @lines = @_;
    print {*STDERR} map {"$_\n"} @lines;
    exit 1;
}

sub too_old {
    return _refuse( "slim-bridge needs Perl 5.26 or newer, but $^X is version $].",
        'Install one with `perlbrew install --switch stable`, or name one with --perl-command.' );
}

sub without_messagepack {
    my ($error)   = @_;
    my $cause     = $error =~ s/ \(you may need.*| \(\@INC .*|\s+\z//sr;
    my $is_debian = $^X eq '/usr/bin/perl' && -e '/etc/debian_version';
    my $remedy
        = $is_debian
        ? 'sudo apt-get install libdata-messagepack-perl'
        : "$^X -MCPAN -e 'install(q{Data::MessagePack})'";
    return _refuse( "slim-bridge needs the module Data::MessagePack, which $^X cannot load: $cause",
        "Install it with `$remedy` or `cpanm Data::MessagePack`." );
}

1;
