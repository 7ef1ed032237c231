package SlimBridge::ResultType;

# The type of a result that is not declared.
use SlimBridge::Prelude;

require SlimBridge::Modules;
require SlimBridge::Shapes;
require SlimBridge::Source;

# Nothing if it needs no type. The two subs tell whether a name is that of a question, and whether
# an object has attributes.
sub of ( $, $invocant, $method, $name, $is_question, $has_attributes ) {
    my @kinds = SlimBridge::Source::result_kinds($method);
    my $shape
        = grep( {ref} @kinds )
        || $has_attributes->($invocant)
        || $INC{'Class/Method/Modifiers.pm'}
        ? SlimBridge::Modules::load('SlimBridge::Callees')->new( $is_question, $has_attributes )
        ->shape( $invocant, $method, $name )
        : SlimBridge::Shapes::of( $name, scalar $is_question->($name), @kinds );
    return if $shape eq 'other';
    return SlimBridge::Modules::load('SlimBridge::Types')->inferred($shape)
        if $shape =~ /\A(?:list|hash|all|some)\z/;
    return SlimBridge::Modules::load('SlimBridge::Answers')->type($shape);
}

1;
