package Shop::Schema::Result::Product;

use strict;
use warnings;
use parent 'DBIx::Class::Core';

__PACKAGE__->table('product');
__PACKAGE__->add_columns( qw(name unit_price in_stock), organic => { data_type => 'boolean' } );
__PACKAGE__->set_primary_key('name');

sub stock_value {
    my ($self) = @_;
    return $self->unit_price * $self->in_stock;
}

1;
