package Engine;

# A class in no package, with the name of one that can be imported.
use v5.36;

sub new        ($class) { return bless {}, $class }
sub everywhere ($self)  { return 'bare engine' }

1;
