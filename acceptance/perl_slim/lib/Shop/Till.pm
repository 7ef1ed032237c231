package Shop::Till;

# Passes calls on to a system under test, which the named field holds.
use v5.36;

use Shop::OrderLine;

sub new ( $class, $field ) { return bless { $field => Shop::OrderLine->new(5) }, $class }

sub line ( $, $price ) { return Shop::OrderLine->new($price) }

1;
