package SlimBridge::Packages;

# The packages that loaded files declare.
use SlimBridge::Prelude;

use SlimBridge::Modules;

my %packages_in;

# As the keys of a hash, for the files whose path passes the test.
sub declared ( $, $is_wanted ) {
    my @paths = grep { defined && $is_wanted->($_) } values %INC;
    $packages_in{$_}
        //= [ SlimBridge::Modules::text_of($_) =~ /(?:^|[;{}])\h*(?:package|class)\s+([\w:]+)/mg ]
        for @paths;
    return { map { $_ => 1 } map {@$_} @packages_in{@paths} };
}

1;
