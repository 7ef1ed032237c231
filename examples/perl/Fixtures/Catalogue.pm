package Fixtures::Catalogue;

use v5.26;
use warnings;
use experimental 'signatures';
use TeaShop::Catalogue qw(product money);

# Library.
sub new ($class) { return bless {}, $class }

sub price_of ( $, $name ) { return money( product($name)->{cents} ) }

sub shelf_of ( $, $name ) { return product($name)->{shelf} }

1;
