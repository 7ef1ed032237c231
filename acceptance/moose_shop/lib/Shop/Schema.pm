package Shop::Schema;

use v5.26;
use warnings;
use parent 'DBIx::Class::Schema';

__PACKAGE__->load_namespaces;

# The shop's one database, which lasts as long as the process.
sub shared {
    my ($class) = @_;
    state $schema = do {
        my $connected = $class->connect( 'dbi:SQLite::memory:', '', '', { sqlite_unicode => 1 } );
        $connected->storage->dbh->do(<<~'SQL');
            CREATE TABLE product (name TEXT PRIMARY KEY, unit_price, in_stock INTEGER, organic BOOLEAN)
            SQL
        $connected;
    };
    return $schema;
}

1;
