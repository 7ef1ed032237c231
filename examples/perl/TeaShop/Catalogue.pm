package TeaShop::Catalogue;

use v5.26;
use warnings;
use experimental 'signatures';
use Exporter 'import';

our @EXPORT_OK = qw(product money);

my %PRODUCTS = (
    tea    => { cents => 450,  grams => 250,  shelf => 'B2' },
    mug    => { cents => 800,  grams => 400,  shelf => 'A1' },
    teapot => { cents => 2400, grams => 1500, shelf => 'C1' },
    kettle => { cents => 3900, grams => 2000, shelf => 'A3' },
);

sub product ($name) { return $PRODUCTS{$name} // die "the shop does not sell $name\n" }

sub money ($cents) { return sprintf '%.2f', $cents / 100 }

1;
