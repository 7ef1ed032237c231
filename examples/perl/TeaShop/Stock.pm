package TeaShop::Stock;

use v5.26;
use warnings;
use experimental 'signatures';
use List::Util 'sum0';
use TeaShop::Catalogue 'product';

sub picking_list (@items) {
    my %quantities;
    $quantities{$_}++ for @items;
    return map { { shelf => product($_)->{shelf}, product => $_, quantity => $quantities{$_} } }
      sort { product($a)->{shelf} cmp product($b)->{shelf} } keys %quantities;
}

sub new ($class) { return bless { on_shelf => {}, open_orders => {}, last_order => 0 }, $class }

sub receive ( $self, $quantity, $name ) {
    $self->{on_shelf}{$name} += $quantity;
    return;
}

sub on_shelf ( $self, $name ) { return $self->{on_shelf}{$name} // 0 }

sub available ( $self, $name ) {
    my @orders = grep { $_->{product} eq $name } values $self->{open_orders}->%*;
    return $self->on_shelf($name) - sum0 map { $_->{quantity} } @orders;
}

sub can_supply ( $self, $quantity, $name ) { return $quantity <= $self->available($name) }

sub reserve ( $self, $quantity, $name ) {
    die "only @{[ $self->available($name) ]} of $name available\n"
      if !$self->can_supply( $quantity, $name );
    my $order = ++$self->{last_order};
    $self->{open_orders}{$order} = { quantity => $quantity, product => $name };
    return $order;
}

sub cancel ( $self, $order ) { return defined delete $self->{open_orders}{$order} }

sub ship ( $self, $order ) {
    my $line = delete $self->{open_orders}{$order};
    $self->{on_shelf}{ $line->{product} } -= $line->{quantity} if $line;
    return defined $line;
}

1;
