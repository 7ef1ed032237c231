package Fixtures::PickingList;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Stock;

# Ordered query table. The signature turns the cell into an array.
sub slim_constructor_signature ($) { return { parameters => ['List<String>'] } }

sub new ( $class, $items ) { return bless { items => $items }, $class }

sub query ($self) { return TeaShop::Stock::picking_list( $self->{items}->@* ) }

1;
