package Shop::Back::OrderLine;

# Found before Shop::OrderLine once imported, because its import is longer.
use v5.36;
use parent 'Shop::OrderLine';

1;
