package SlimBridge::Inference;

# The types of a method that declares none: those of its Moose or Moo attribute, or what its name
# and its `return` statements say. Perl has no booleans or list results of its own to go by.
use SlimBridge::Prelude;

require SlimBridge::Modules;

# A `return` of a string, or of variables and arithmetic on them.
my $SCALAR_RETURN
    = qr/\breturn \s+ (?="[^"]|\$) (?: "[^"]*" | \$\w+ (?: (?:->)? \{\w+\} )* | [\d\s.+*\/()-] )++ [;}]/x;

my %text_of;

# Gives the type of the one argument that a setter takes, and the type of the result; or nothing.
# For an imported function that is no method, the latter only says so.
sub types_of ( $invocant, $method, $name ) {
    my @types
        = has_attributes($invocant)
        ? SlimBridge::Modules::load('SlimBridge::Attributes')->types_of( $invocant, $name )
        : ();
    return @types if @types;
    return        if !is_question($name) && _is_plain( ref $invocant || $invocant, $name );
    return ( undef, { is_function => 1 } )
        if SlimBridge::Modules::load('SlimBridge::Members')
        ->is_library_function( $invocant, $method );
    return ( undef,
        SlimBridge::Modules::load('SlimBridge::ResultType')->of( $method, $name, \&is_question ) );
}

sub has_attributes ($invocant) {
    return $invocant->can('BUILDARGS') || $invocant->isa('DBIx::Class::Row');
}

sub is_question ($name) {
    return
        lc( $name =~ s/(?<=[a-z0-9])(?=[A-Z])/_/gr )
        =~ /\A(?:is|are|was|were|has|have|can|should|must|does|needs)_
        |_(?:is|are|can)_|(?:\A|_)(?:exists|contains|includes)(?:_|\z)/x;
}

# Whether a glance at the sub's text shows that its result needs no type, as most setters' and
# getters' does. That spares the 3 ms of loading what reads compiled code.
sub _is_plain ( $class, $name ) {
    my $path   = $INC{ SlimBridge::Modules::file_of($class) } // return 0;
    my @bodies = ( $text_of{$path} //= SlimBridge::Modules::text_of($path) )
        =~ /\bsub \s+ \Q$name\E \b [^{;]* (\{ (?: [^{}]++ | (?1) )*+ \})/gx;
    return 0 if @bodies != 1 || $bodies[0] =~ /\b(?:sub|eval)\b|#.*return/;
    return $bodies[0] =~ $SCALAR_RETURN || $bodies[0] =~ /\A(?:(?!\breturn\b).)*return;?\s*\}\z/s;
}

1;
