package Shop::Values;

# Arguments and results that have no declared type.
use v5.36;

use overload '""' => sub ( $self, @ ) {"values of $self->{owner}"}, fallback => 1;

use Shop::Label;

sub new ( $class, $owner = 'nobody' ) { return bless { owner => $owner }, $class }

sub echo ( $, $value ) { return $value }

sub kind_of ( $, $value ) {
    return defined $value ? ref $value || 'text of ' . length $value : 'undef';
}

sub entry ( $, $hash, $key ) {
    my $value = $hash->{$key};
    return ref $value ? $value->tag . ' element: ' . $value->as_text : $value;
}

sub nothing ($)    {return}
sub padded ($)     { return "tea \n" }
sub utf8_bytes ($) { return "caf\xc3\xa9 \xc3\xa0" }
sub latin1 ($)     { return "caf\xe9" }
sub truth ($)      { return 1 == 1 }
sub falsehood ($)  { return '<' . ( 1 == 0 ) . '>' }
sub list ($)       { return [ 'a', undef, [ 1 == 1 ] ] }
sub hash ($)       { return { b => [ 1, 2 ], a => Shop::Label->new, c => { d => 'x<y' } } }
sub flat_hash ($)  { return { b => 2, a => 1 } }
sub itself ($self) { return $self }
sub label ($)      { return Shop::Label->new }

sub count ($) {
    my @items = qw(a b c);
    return @items;
}

sub query ($) {
    return [ [ [ name => 'tea' ], [ price => 3 ] ], { name => 'mug', price => 8 } ];
}

sub do_table ( $, $rows ) {
    return [ map { [ $_->[0] eq 'tea' ? 'pass' : 'fail' ] } @$rows ];
}

1;
