package SlimBridge::Ops;

# The tree of ops that Perl compiles a sub to.
use SlimBridge::Prelude;

use SlimBridge::Modules;

SlimBridge::Modules::load('B');

sub import ( $, @names ) {
    no strict 'refs';    ## no critic (ProhibitNoStrict)
    *{ caller() . "::$_" } = __PACKAGE__->can($_) for @names;
    return;
}

# An op's name, or the one that it had before the optimiser took it out.
sub name_of ($op) { return $op->type ? $op->name : substr B::ppname( $op->targ ), 3 }

sub children ($op) {
    return if !( $op->flags & B::OPf_KIDS() );
    my @children;
    for ( my $child = $op->first; $$child; $child = $child->sibling ) { push @children, $child }
    return @children;
}

sub all_ops ($sub) {
    my @ops = $sub->ROOT;
    for ( my $next = 0; $next < @ops; $next++ ) { push @ops, children( $ops[$next] ) }
    return @ops;
}

# The children that stand for something in the source.
sub operands ($op) {
    return grep { name_of($_) !~ /\A(?:pushmark|padrange)\z/ } children($op);
}

sub is_scalar ($op) { return ( $op->flags & B::OPf_WANT() ) == B::OPf_WANT_SCALAR() }

# The constant or glob that an op holds. A Perl with threads keeps it in the sub's pad.
sub held_by ( $sub, $op ) {
    my $index = $op->can('padix') ? $op->padix : ${ $op->sv } ? return $op->sv : $op->targ;
    return in_pad( $sub, $index );
}

sub in_pad   ( $sub, $index ) { return ( $sub->PADLIST->ARRAY )[1]->ARRAYelt($index) }
sub variable ( $sub, $index ) { return ( $sub->PADLIST->ARRAY )[0]->ARRAYelt($index) }

# Whether the variable was declared outside the sub.
sub is_outer ( $sub, $index ) { return variable( $sub, $index )->FLAGS & B::SVf_FAKE() }

1;
