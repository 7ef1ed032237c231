package SlimBridge::Subs;

# What Perl's compiler knows about a sub.
use v5.36;

use SlimBridge::Modules;

SlimBridge::Modules::load('B');

# The least and the most arguments after the invocant, if the sub has a signature.
sub arity ($code) {
    my $sub = B::svref_2object($code);
    my $op  = $sub->START;
    $op = $op->next while $$op && $op->name =~ /\A(?:nextstate|dbstate|methstart)\z/;
    return if !$$op || $op->name ne 'argcheck';
    my ( $all, $optional, $slurpy ) = $op->aux_list($sub);

    # A `method` of the class feature does not list its invocant.
    my $most  = $sub->START->name eq 'methstart' ? $all : $all - 1;
    my $least = $most - $optional;
    return if $most < 0;
    return ( $least < 0 ? 0 : $least, $slurpy ? undef : $most );
}

# The names in the sub's signature, after the invocant.
sub parameter_names ( $code = undef ) {
    return if !$code;
    my $sub = B::svref_2object($code);
    return if !${ $sub->START };
    my ($pad) = $sub->PADLIST->ARRAY;
    my ( @names, %seen );
    for ( my $op = $sub->START; $$op && !$seen{$$op}++; $op = $op->next ) {
        next if $op->name ne 'argelem';
        my ($position) = $op->aux_list($sub);
        $names[$position] = $pad->ARRAYelt( $op->targ )->PV;
    }
    shift @names if $sub->START->name ne 'methstart';
    return @names;
}

# The file and line of the sub's last statement, if it is written in Perl.
sub last_place ($code) {
    my ( $statement, %seen );
    for ( my $op = B::svref_2object($code)->START; $$op && !$seen{$$op}++; $op = $op->next ) {
        $statement = $op if $op->isa('B::COP');
    }
    return $statement && $statement->file . ':' . $statement->line;
}

sub home_package ($code) { return B::svref_2object($code)->GV->STASH->NAME }

1;
