package Shop::Session;

# Uses each method of the statement executor.
use v5.36;

sub new ( $class, $mood = 'willing' ) { return bless { mood => $mood }, $class }

sub set_statement_executor ( $self, $executor ) {
    die "no executor wanted\n" if $self->{mood} ne 'willing';
    return $self->{executor} = $executor;
}

sub mood    ($self)                  { return $self->{mood} }
sub symbol  ( $self, $name )         { return $self->{executor}->get_symbol($name) }
sub store   ( $self, $name, $value ) { return $self->{executor}->set_symbol( $name, $value ) }
sub fill    ( $self, $name )         { return $self->{executor}->replace_symbols("<\$$name>") }
sub resolve ( $self, $name )         { return $self->{executor}->resolve_class($name) }
sub raw     ( $, $text )             { return length $text }
sub clear   ( $self, $name )         { return $self->store( $name, undef ) }

sub is_actor ($self) { return $self->{executor}->instance('scriptTableActor') == $self }

sub as_double ( $self, $text ) {
    my $converter = $self->{executor}->get_converter('double');
    return $converter->to_string( $converter->from_string($text) );
}

sub table_entry ($self) {
    my $html = '<table><tr><td>a</td><td> b &amp; c </td></tr></table>';
    return $self->{executor}->replace_table_with_hash($html)->{a};
}

sub order ( $self, $quantity ) {
    my $executor = $self->{executor};
    $executor->add_import('shop');
    $executor->create( line => 'order line', [3] );
    $executor->call( line => 'setQuantity', $quantity );
    return $executor->call_and_assign( ordered => line => 'total' );
}

1;
