package Fixtures::Receipt;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Basket;
use TeaShop::Catalogue 'money';

# Table table. It gets every cell, and gives a verdict for each.
sub new ($class) { return bless {}, $class }

sub do_table ( $self, $rows ) {
    my $basket = TeaShop::Basket->new;
    my @verdicts;
    for my $row (@$rows) {
        my ( $quantity, $label, $expected ) = @$row;
        $basket->add( $quantity, $label ) if $quantity;
        my $actual = money( $quantity ? $basket->amount($label) : $basket->$label );
        push @verdicts, [ '', '', $actual eq $expected ? 'pass' : "fail:$actual" ];
    }
    return \@verdicts;
}

1;
