package SlimBridge::Inference;

# The types of a method that declares none: those of its Moose or Moo attribute, or what its name
# and its `return` statements say. Perl has no booleans or list results of its own to go by.
use SlimBridge::Prelude;

use SlimBridge::Modules;
use SlimBridge::Session;
use SlimBridge::Source;

my $QUESTION = qr/\A(?:is|are|was|were|has|have|can|should|must|does|needs)_
    |_(?:is|are|can)_|(?:\A|_)(?:exists|contains|includes)(?:_|\z)/x;
my $NUMBER
    = qr/(?:\A|_)(?:count|size|length|number|num|many|total|sum|amount|quantity|index|code|status)(?:_|\z)/;

# These two are here because SlimBridge::Types takes 2 ms to load. An `answer` is a boolean if it
# is Perl's usual yes or no, and is otherwise shown as it is.
my %TRUTH = (
    boolean => { encode => \&_truth },
    answer  => {
        encode => sub ($value) {
            !ref $value && ( $value // '' ) =~ /\A[01]?\z/
                ? _truth($value)
                : $SlimBridge::Session::RULES->result( $value, undef, 'value', 0 );
        }
    },
);

sub _truth ($value) { return $value ? Data::MessagePack::true() : Data::MessagePack::false() }

# Gives the type of the one argument that a setter takes, and the type of the result; or nothing.
sub types_of ( $invocant, $method, $name ) {
    my @types
        = has_attributes($invocant)
        ? SlimBridge::Modules::load('SlimBridge::Attributes')->types_of( $invocant, $name )
        : ();
    return @types if @types;
    my $result = _result( _words($name), SlimBridge::Source::result_kinds($method) ) or return;
    return ( undef,
        $TRUTH{$result} // SlimBridge::Modules::load('SlimBridge::Types')->inferred($result) );
}

sub has_attributes ($invocant) {
    return $invocant->can('BUILDARGS') || $invocant->isa('DBIx::Class::Row');
}

sub _words ($name) { return lc $name =~ s/(?<=[a-z0-9])(?=[A-Z])/_/gr }

sub _result ( $name, $found ) {
    my %kinds    = map { ( _of_call($_) => 1 ) } keys %$found;
    my $has_only = sub (@allowed) {
        keys %kinds == grep { $kinds{$_} } @allowed, qw(nothing undef);
    };
    if ( $name =~ $QUESTION ) {
        return $has_only->(qw(one false test list hash count)) ? 'boolean' : 'answer';
    }
    return if $kinds{other};
    return $has_only->(qw(one false test question)) ? 'answer' : ()
        if $kinds{test} || $kinds{question};
    return          if $name =~ $NUMBER;
    return 'answer' if $kinds{one}  && $has_only->(qw(one false));
    return 'list'   if $kinds{list} && $has_only->('list');
    return 'hash'   if $kinds{hash} && $has_only->('hash');
    return 'all'    if $kinds{all}  && $has_only->(qw(all list)) && $INC{'DBIx/Class.pm'};
    return;
}

sub _of_call ($kind) {
    my ($method) = $kind =~ /\Acall (.*)/ or return $kind;
    return _words($method) =~ $QUESTION ? 'question' : 'other';
}

1;
