package SlimBridge::Session;

# What lasts from one message to the next.
use SlimBridge::Prelude;

# A SlimBridge::Rules.
our $RULES;

# Kept objects by handle, and the declared types of those that had one.
our ( %OBJECTS, %DECLARED_TYPES );

# Custom converters by type name.
our %CONVERTERS;

# The compiled signatures, and by address the subs for which none can be inferred.
our ( %SIGNATURES, %UNTYPED );

# [sub, least, most] by address, for each sub whose own signature has refused a call.
our %ARITY_OF;

# Serves any message that arrives before an answer.
our $SERVE;

# The steps of the present run that have not begun. Emptying it ends the run.
our $STEPS = [];

# Signatures depend on the converters.
sub forget_signatures () {
    %SIGNATURES = %UNTYPED = ();
    return;
}

sub release ($handles) {
    delete @DECLARED_TYPES{@$handles} if %DECLARED_TYPES;
    delete @OBJECTS{@$handles};
    return;
}

1;
