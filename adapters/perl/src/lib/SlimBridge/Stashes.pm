package SlimBridge::Stashes;

# Reads packages' symbol tables.
use SlimBridge::Prelude;

sub stash ($package) {
    my $stash = \%main::;
    $stash = *{ $stash->{"${_}::"} // return {} }{HASH} for split /::/, $package;
    return $stash;
}

sub symbol_names ($package) {
    return grep {/\A\w+\z/} keys stash($package)->%*;
}

1;
