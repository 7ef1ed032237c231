package Discount;

# Orders of 100 or more get a tenth off.
use v5.26;
use warnings;
use experimental 'signatures';

sub new ($class) {
    return bless { total => 0 }, $class;
}

sub set_order_total ( $self, $total ) {
    $self->{total} = $total;
    return;
}

sub amount_due ($self) {
    my $total = $self->{total};
    return $total >= 100 ? $total - int( $total / 10 ) : $total;
}

1;
