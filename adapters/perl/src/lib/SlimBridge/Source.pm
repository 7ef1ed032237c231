package SlimBridge::Source;

# Reads from a sub's compiled code what it can return.
use SlimBridge::Prelude;
no warnings 'recursion';

use SlimBridge::Modules;

SlimBridge::Modules::load('B');

my %KIND_OF = (
    ( map { $_ => 'test' } qw(not xor defined exists match isa cmpchain_and anywhile) ),
    ( map { ( $_ => 'test', "s$_" => 'test', "i_$_" => 'test' ) } qw(lt gt le ge eq ne) ),
    ( map { $_ => 'list' } qw(padav rv2av sort mapwhile grepwhile split keys values flop) ),
    ( map { $_ => 'hash' } qw(padhv rv2hv kvhslice) ),
    ( map { $_ => 'nothing' } qw(stub nextstate dbstate) ),
    undef => 'undef',
);

# All that a sub such as `sub version { my $self = shift; return 1 }` is made of.
my %IS_IDLE = map { $_ => 1 } qw(leavesub lineseq nextstate dbstate null const return pushmark list
    argcheck argelem multiparam methstart padsv padsv_store padrange shift sassign aassign rv2av gv);

# An op's name, or the one that it had before the optimiser took it out.
sub name_of ($op) { return $op->type ? $op->name : substr B::ppname( $op->targ ), 3 }

sub children ($op) {
    return if !( $op->flags & B::OPf_KIDS() );
    my @children;
    for ( my $child = $op->first; $$child; $child = $child->sibling ) { push @children, $child }
    return @children;
}

sub is_scalar ($op) { return ( $op->flags & B::OPf_WANT() ) == B::OPf_WANT_SCALAR() }

# The constant or glob that an op holds. A Perl with threads keeps it in the sub's pad.
sub operand ( $sub, $op ) {
    my $index = $op->can('padix') ? $op->padix : ${ $op->sv } ? return $op->sv : $op->targ;
    return ( $sub->PADLIST->ARRAY )[1]->ARRAYelt($index);
}

# The kinds of result that the sub has, as the keys of a hash:
#   one, false, undef, nothing   `1`; `0` or `''`; `undef`; a bare `return`
#   test                         a comparison, a match, or a call of `is`, `ok`, `any`...
#   list, hash, count            `@items` or `sort ...`; `%prices`; `scalar @items`
#   all                          `$results->all`, which in DBIx::Class is a list
#   call NAME                    the result of another method
#   other                        anything else
sub result_kinds ($code) {
    my $sub = B::svref_2object($code);
    return { other => 1 } if $sub->XSUB || !${ $sub->ROOT };
    my @last  = children( $sub->ROOT );
    my %kinds = map { $_ => 1 } _kinds( $sub, @last );

    # Most subs are settled by their last statement, which spares a walk through the rest.
    return \%kinds if $kinds{other};
    my ( $is_idle, @pending ) = ( 1, @last );
    while ( my $op = pop @pending ) {
        my $name = name_of($op);
        $is_idle &&= $IS_IDLE{$name};
        $kinds{$_} = 1 for $name eq 'return' ? _kinds( $sub, children($op) ) : ();

        # A `return` inside `eval` leaves only that.
        push @pending, children($op) if $name ne 'leavetry';
    }
    return $is_idle && $kinds{one} ? { other => 1 } : \%kinds;
}

sub _kinds ( $sub, @ops ) {
    @ops = grep { name_of($_) ne 'pushmark' } @ops;
    return @ops ? 'list' : 'nothing' if @ops != 1;
    my ( $op, $name ) = ( $ops[0], name_of( $ops[0] ) );
    if ( my $kind = $KIND_OF{$name} ) {
        return ( $kind eq 'list' || $kind eq 'hash' ) && is_scalar($op) ? 'count' : $kind;
    }
    return _constant( operand( $sub, $op ) ) if $name eq 'const' && $op->type;
    return                                   if $name eq 'die';
    my ( $first, @rest ) = my @children = children($op) or return 'other';
    return _kinds( $sub, @children )     if $name =~ /\A(?:null|list|return|scalar)\z/;
    return _kinds( $sub, $children[-1] ) if $name =~ /\A(?:lineseq|scope|leave)\z/;
    return _call( $sub, $children[-1], is_scalar($op) ) if $name eq 'entersub';
    return ( 'false', _kinds( $sub, @rest ) )           if $name eq 'and';
    return map { _kinds( $sub, $_ ) } @rest     if $name eq 'cond_expr';
    return map { _kinds( $sub, $_ ) } @children if $name eq 'or';

    # Of one string, `reverse` gives a string, and a slice of one item is meant as that item.
    my @items = $name eq 'reverse' ? @rest : $name =~ /\A[ah]slice\z/ ? $rest[0] : ();
    return !is_scalar($op) && grep( { $_ eq 'list' } _kinds( $sub, @items ) ) ? 'list' : 'other';
}

sub _constant ($constant) {
    return 'test' if $constant->isa('B::SPECIAL');
    my $value = ${ $constant->object_2svref } // return 'undef';
    return 'other' if ref $value;
    return 'false' if $value eq '';

    # Whoever writes '1' or 1.0 means text or a number.
    return 'other' if ( $constant->FLAGS & ( B::SVf_IOK() | B::SVf_POK() ) ) != B::SVf_IOK();
    return $value == 1 ? 'one' : $value == 0 ? 'false' : 'other';
}

sub _call ( $sub, $callee, $is_scalar ) {
    $callee = ( children($callee) )[-1] while name_of($callee) =~ /\A(?:list|rv2cv)\z/;
    if ( $callee->name eq 'method_named' ) {
        my $name
            = ${ $callee->meth_sv }
            ? $callee->meth_sv
            : ( $sub->PADLIST->ARRAY )[1]->ARRAYelt( $callee->targ );
        return $name->PV ne 'all' ? 'call ' . $name->PV : $is_scalar ? 'other' : 'all';
    }
    return 'other' if $callee->name ne 'gv';
    my $glob     = operand( $sub, $callee );
    my $function = $glob->isa('B::GV') ? $glob->CV : $glob->can('RV') && $glob->RV;
    return 'other' if !$function || !$function->isa('B::CV') || !$function->GV->isa('B::GV');
    my $name = $function->GV->STASH->NAME . '::' . $function->GV->NAME;
    return        if $name =~ /\A(?:Carp::(?:croak|confess)|SlimBridge::(?:stop|ignore)_\w+)\z/;
    return 'test' if $name =~ /\A(?:Test2?::|List::\w+::(?:any|all|none|notall)\z)/;
    return !$is_scalar && $name =~ /\AList::\w+::(?:uniq\w*|shuffle)\z/ ? 'list' : 'other';
}

1;
