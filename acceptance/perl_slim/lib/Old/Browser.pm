package Old::Browser;

# Written for Test::Slim, where every capital starts a word.
use strict;
use warnings;

use Test::Slim::ConverterRegistry;

sub new       { return bless {}, shift }
sub get_u_r_l { return 'about:blank' }
sub bookmarks { return Test::Slim::ConverterRegistry::List::to_string( {}, [qw(a b)] ) }

1;
