package SlimBridge::Subs;

# What Perl's compiler knows about a sub.
use SlimBridge::Prelude;

require SlimBridge::Modules;

SlimBridge::Modules::load('B');

# The least and the most arguments after the invocant, if the sub has a signature.
sub arity ($code) {
    my ( $least, $most, $slurpy ) = _signature($code) or return;
    return if $most < 0;
    return ( $least < 0 ? 0 : $least, $slurpy ? undef : $most );
}

# The names in the sub's signature, after the invocant.
sub parameter_names ( $code = undef ) {
    my ( undef, undef, undef, @variables ) = $code ? _signature($code) : () or return;
    my ($pad) = B::svref_2object($code)->PADLIST->ARRAY;
    pop @variables while @variables && !$variables[-1];
    return map { $_ ? $pad->ARRAYelt($_)->PV : undef } @variables;
}

# The least and the most arguments, the slurpy sigil, and each parameter's place in the pad.
sub _signature ($code) {
    my $sub = B::svref_2object($code);
    my $op  = $sub->START;
    $op = $op->next while $$op && $op->name =~ /\A(?:nextstate|dbstate|methstart)\z/;
    return if !$$op;

    # From Perl 5.44 on, one op does it all.
    if ( $op->name eq 'multiparam' ) {
        my ( $least, $most, $slurpy, undef, @variables ) = $op->aux_list($sub);
        return ( $least - 1, $most - 1, $slurpy, @variables );
    }
    return if $op->name ne 'argcheck';
    my ( $all, $optional, $slurpy ) = $op->aux_list($sub);
    my ( @variables, %seen );
    for ( ; $$op && !$seen{$$op}++; $op = $op->next ) {
        $variables[ ( $op->aux_list($sub) )[0] ] = $op->targ if $op->name eq 'argelem';
    }

    # A `method` of the class feature has taken its invocant already.
    if ( $sub->START->name ne 'methstart' ) {
        shift @variables;
        $all--;
    }
    return ( $all - $optional, $all, $slurpy, @variables );
}

# The file and line of the sub's last statement, if it is written in Perl.
sub last_place ($code) {
    my ( $statement, %seen );
    for ( my $op = B::svref_2object($code)->START; $$op && !$seen{$$op}++; $op = $op->next ) {
        $statement = $op if $op->isa('B::COP');
    }
    return $statement && $statement->file . ':' . $statement->line;
}

# The package and the name that the sub was defined under.
sub full_name ($code) {
    my $glob = B::svref_2object($code)->GV;
    return ( $glob->STASH->isa('B::HV') ? $glob->STASH->NAME : '', $glob->NAME );
}

1;
