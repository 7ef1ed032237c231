package SlimBridge::Requirements;

# Ends the worker if this Perl cannot run it. An old Perl must be able to read this file.
use strict;
use warnings;

if ( $] < 5.026 ) {
    require SlimBridge::Unfit;
    SlimBridge::Unfit::too_old();
}

# The library would load its booleans on first sight, when fixture folders are in @INC.
if ( !eval { require Data::MessagePack; require Data::MessagePack::Boolean; 1 } ) {
    my $error = $@;
    require SlimBridge::Unfit;
    SlimBridge::Unfit::without_messagepack($error);
}

1;
