package SlimBridge::Arity;

# The numbers of arguments that subs' own signatures have refused.
use SlimBridge::Prelude qw(refaddr);

use SlimBridge::Modules;
use SlimBridge::Session;

sub is_refused ( $method, $count ) {
    my ( undef, $least, $most )
        = ( $SlimBridge::Session::ARITY_OF{ refaddr($method) } // return )->@*;
    return $count < $least || $count > ( $most // $count );
}

# Whether an error about arguments came from the sub's own signature, before any of its body ran.
# If so, lookups pass over it from now on. Waiting for that error keeps B out of most sessions.
sub learn ( $method, $count ) {
    return if ref $method ne 'CODE';
    SlimBridge::Modules::load('SlimBridge::Subs');
    my @arity = SlimBridge::Subs::arity($method) or return;
    $SlimBridge::Session::ARITY_OF{ refaddr($method) } = [ $method, @arity ];
    return is_refused( $method, $count );
}

1;
