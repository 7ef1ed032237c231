package Shop::OrderLine;

# A decision table, and the spellings of method names.
use v5.36;

sub new ( $class, $price = 1 ) { return bless { price => $price }, $class }

sub set_quantity ( $self, $quantity ) { return $self->{quantity} = $quantity }
sub total        ($self)              { return $self->{price} * $self->{quantity} }
sub whose        ($self)              { return ref $self }

sub exactName ($)     { return 'exact' }
sub exact_name ($)    { return 'snake' }
sub get_http_code ($) { return 200 }
sub add_a_user ($)    { return 'added' }
sub is_ipv6 ($)       { return 'six' }

1;
