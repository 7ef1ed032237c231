package SlimBridge::PerlSlim;

# The conventions of Test::FitNesse::Slim, where they differ from ours. Its types and its executor
# are in PerlSlim/, and the front end's share is in src/session/rules/perl_slim.rs.
use SlimBridge::Prelude qw(blessed created_as_number);

use SlimBridge::Modules;
use SlimBridge::Rules;

our @ISA = 'SlimBridge::Rules';

# A symbol holds a hash as its table. `fit` refuses any text with a table in it, so the front end
# passes its own copy, and ours need only look like one.
my $A_TABLE = '<table>';

sub new ($class) {
    my $self = $class->SUPER::new;
    %$self = (
        %$self,
        shares_files        => 0,
        has_sut_accessors   => 0,
        autoloads_at_once   => 1,
        arity_falls_through => 0,
        wants_list          => {},
        knows_idioms        => 0,
        trims_text          => 1,
    );
    return $self;
}

sub packages ( $self, $import, $name ) {
    my $whole = length $import ? "$import.$name" : $name;
    return join '::', map {ucfirst} split /[.]|::/, $whole =~ s/\s+(\w?)/\u$1/gr, -1;
}

sub folders ( $self, $package ) { return @INC }
sub paths   ($self)             { return split /:/, $ENV{PERL5LIB} // '' }

sub types    ($self) { return SlimBridge::Modules::load('SlimBridge::PerlSlim::Types') }
sub executor ($self) { return SlimBridge::Modules::load('SlimBridge::PerlSlim::Executor')->new }

sub inferred_types ( $self, @method ) {return}

# A cell of a hash table that holds markup.
sub markup ( $self, $html ) {
    state $can_parse = eval { require HTML::TreeBuilder };
    return $can_parse ? scalar HTML::TreeBuilder->new_from_content($html)->disembowel : $html;
}

sub fit ( $self, $value, $type ) {
    return $value if ref $value || !defined $value;
    return        if $value =~ /<table/i;
    return $type ? $type->{fit}->($value) : $value;
}

sub result ( $self, $value, $type, $purpose, $is_kept ) {
    my $encoded = $type ? $type->{encode}->($value) : ref $value ? _untyped($value) : $value;
    if ( !ref $encoded ) {
        return $encoded if !defined $encoded;
        return "$encoded" =~ /\A(.*\S)/as ? $1 : ''
            if !$type || $type->{is_text};
        return $encoded if !created_as_number($encoded);
    }

    # A symbol holds the text of a double or a date.
    my $is_formatted = !ref $encoded || ref $encoded eq 'HASH' && $encoded->{date};
    return $encoded if !$is_kept     || !$is_formatted;
    SlimBridge::Modules::load('SlimBridge::Questions');
    return SlimBridge::Questions::ask( render => $encoded );
}

sub _untyped ($reference) {
    state $loaded = SlimBridge::Modules::load('SlimBridge::Results');
    return SlimBridge::Results::slim_list($reference);
}

sub leaf ( $self, $value, $is_in_hash ) {
    return "$value" if !ref $value;
    my $describe
        = $is_in_hash
        && blessed($value)
        && ( $value->can('to_string') || $value->can('toString') );
    return { opaque => '' . ( $describe ? $value->$describe // 'null' : $value ) };
}

sub symbol ( $self, $value, $encoded, $type ) {
    my $form = ref $encoded eq 'HASH' ? ( keys %$encoded )[0] : '';
    return ( $value, ref $value ) if $form eq 'opaque' || ref $value eq 'ARRAY' && $form ne 'void';
    return ( $A_TABLE, undef )    if $form eq 'map';
    return $self->SUPER::symbol( $encoded, $encoded, undef );
}

# The front end takes a type for a sign that the message goes unwrapped.
sub failure ( $self, $error, $purpose ) {
    my $text = ref $error ? SlimBridge::Failure::text_of($error) : $error;
    return ( undef, $text ) if $text =~ /\Amessage:<<.*>>/s;
    return ( undef, $2, $1 ) if $text =~ /\A\w*?(IgnoreScriptTest|IgnoreAllTests)\w*:(?!:)\s*(.*)/s;
    return ( undef, $2, $1 ) if $text =~ /(StopTest|StopSuite)\w*Exception:\s*(.*)/s;
    my ($java_class) = $purpose eq 'make' ? () : $text =~ /\A((?:java|fitnesse)[.][\w.\$]+):/;
    return ( $java_class, $text );
}

1;
