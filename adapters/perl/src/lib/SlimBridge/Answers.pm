package SlimBridge::Answers;

# The types of results that are meant as yes or no. They are not in SlimBridge::Types, which takes
# 2 ms to load.
use SlimBridge::Prelude qw(blessed);

use SlimBridge::Session;

# By the shapes of SlimBridge::Shapes.
my %TYPE_OF = (
    boolean   => { encode => \&_truth },
    question  => { encode => \&_question },
    answer    => { encode => \&_answer },
    any_items => { encode => \&_truth,  gather => sub (@items) { 0 + @items } },
    verdict   => { encode => \&_answer, gather => \&_verdict },
);

sub type ( $, $shape ) { return $TYPE_OF{$shape} }

sub _truth ($value) { return $value ? Data::MessagePack::true() : Data::MessagePack::false() }

sub _answer ($value) {
    return _truth($value) if !ref $value && ( $value // '' ) =~ /\A[01]?\z/;
    return $SlimBridge::Session::RULES->result( $value, undef, 'value', 0 );
}

# To Perl, an empty collection is true, and so is DBI's `0E0` for no rows.
sub _question ($value) {
    if ( blessed($value) ) {
        return _truth( $value->count ) if $value->isa('DBIx::Class::ResultSet');
        return _truth( $value->isa('Mojo::Collection') ? $value->size : $value );
    }
    return _truth( 0 + @$value )      if ref $value eq 'ARRAY';
    return _truth( 0 + keys %$value ) if ref $value eq 'HASH';
    return _truth( $value != 0 )
        if !ref $value && ( $value // '' ) =~ /\A(?:\d+(?:[.]\d+)?|0E0)\z/a;
    return _answer($value);
}

# Of `( $result, $why )`, the reason counts only where the result is neither yes nor no.
sub _verdict ( $result = undef, @reasons ) {
    return @reasons && $result && $result ne '1' ? [ $result, @reasons ] : $result;
}

1;
