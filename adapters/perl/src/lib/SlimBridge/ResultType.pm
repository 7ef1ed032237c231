package SlimBridge::ResultType;

# The type of a result, from the name of its method and the kinds of result that it has.
use SlimBridge::Prelude;

use SlimBridge::Modules;
use SlimBridge::Session;
use SlimBridge::Source;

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

# Nothing if it needs no type. `$is_question` tells whether a method's name is that of a question.
sub of ( $, $method, $name, $is_question ) {
    my %kinds = map { ( !/\Acall (.*)/ ? $_ : $is_question->("$1") ? 'question' : 'other' ) => 1 }
        keys SlimBridge::Source::result_kinds($method)->%*;
    my $kind = _kind( $name, $is_question->($name) ? 1 : 0, %kinds ) or return;
    return $TRUTH{$kind} // SlimBridge::Modules::load('SlimBridge::Types')->inferred($kind);
}

sub _kind ( $name, $is_question, %kinds ) {
    my $has_only = sub (@allowed) {
        keys %kinds == grep { $kinds{$_} } @allowed, qw(nothing undef);
    };
    return $has_only->(qw(one false test list hash count)) ? 'boolean' : 'answer' if $is_question;
    return $has_only->(qw(one false test question))        ? 'answer'  : ()
        if $kinds{test} || $kinds{question};
    return          if lc( $name =~ s/(?=[A-Z])/_/gr ) =~ $NUMBER;
    return 'answer' if $kinds{one}  && $has_only->(qw(one false));
    return 'list'   if $kinds{list} && $has_only->('list');
    return 'hash'   if $kinds{hash} && $has_only->('hash');
    return 'all'    if $kinds{all}  && $has_only->(qw(all list)) && $INC{'DBIx/Class.pm'};
    return;
}

1;
