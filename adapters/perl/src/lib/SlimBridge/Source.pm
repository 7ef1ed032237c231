package SlimBridge::Source;

# Reads from a sub's compiled code what it can return.
use SlimBridge::Prelude;
no warnings 'recursion';

use SlimBridge::Modules;
use SlimBridge::Ops qw(all_ops children held_by is_scalar name_of operands);

my %KIND_OF = (
    ( map { $_ => 'test' } qw(not xor defined exists match isa cmpchain_and anywhile) ),
    ( map { ( $_ => 'test', "s$_" => 'test', "i_$_" => 'test' ) } qw(lt gt le ge eq ne) ),
    ( map { $_ => 'list' } qw(padav rv2av sort mapwhile grepwhile split keys values flop) ),
    ( map { $_ => 'hash' } qw(padhv rv2hv kvhslice) ),
    ( map { $_ => 'nothing' } qw(stub nextstate dbstate) ),
    undef => 'undef',
);

# The kinds of result that the sub has, and two remarks on it:
#   one, zero, false       `1`; `0`; `''` or the left side of `&&`
#   undef, nothing         `undef`; a bare `return`
#   test                   a comparison or a match
#   list, hash, count      `@items` or `sort ...`; `%prices`; `scalar @items`
#   tuple                  `( $x, $y )`, which also adds the next three where they fit
#   yes, no, refusal       `( 1, $x )`; `( 0, $x )`; `( 0, 'why' )`
#   a hash ref             the result of a call, as SlimBridge::Calls describes it
#   other                  anything else
#   acts                   it returns `1`, and also does something
#   wantarray              it asks for its context
sub result_kinds ($code) {
    my $sub = B::svref_2object($code);
    return 'other' if $sub->XSUB || !${ $sub->ROOT };
    my @ops   = all_ops($sub);
    my @kinds = map { _kinds( $sub, operands($_) ) } $sub->ROOT, _returns( $sub->ROOT );
    push @kinds, 'wantarray' if grep { $_->name eq 'wantarray' } @ops;
    return @kinds if !grep { $_ eq 'one' } @kinds;

    # A check that dies or else returns 1 is an action too.
    push @kinds, 'acts'
        if !grep( { $_ eq 'zero' } @kinds ) && grep( { $_->name =~ /\A(?:die|entersub)\z/ } @ops )
        || SlimBridge::Modules::load('SlimBridge::Effects')->are_among( $sub, @ops );
    return @kinds;
}

# A `return` inside `eval` leaves only that.
sub _returns ($op) {
    return
        map { $_->name eq 'return' ? $_ : $_->name eq 'leavetry' ? () : _returns($_) }
        children($op);
}

sub _kinds ( $sub, @ops ) {
    return @ops ? _tuple( $sub, @ops ) : 'nothing' if @ops != 1;
    my ( $op, $name ) = ( $ops[0], name_of( $ops[0] ) );
    if ( my $kind = $KIND_OF{$name} ) {
        return ( $kind eq 'list' || $kind eq 'hash' ) && is_scalar($op) ? 'count' : $kind;
    }
    return _constant( held_by( $sub, $op ) ) if $name eq 'const' && $op->type;
    return SlimBridge::Modules::load('SlimBridge::Variables')->kinds( $sub, $op->targ, \&_kinds )
        if $op->name eq 'padsv';
    return if $name eq 'die';
    my ( $first, @rest ) = my @children = children($op) or return 'other';
    return _kinds( $sub, operands($op) ) if $name =~ /\A(?:null|list|return|scalar)\z/;
    return _kinds( $sub, $children[-1] ) if $name =~ /\A(?:lineseq|scope|leave)\z/;
    return ( 'undef', map { _kinds( $sub, $_ ) } $children[-1], _returns($op) )
        if $name eq 'leavetry';
    return SlimBridge::Modules::load('SlimBridge::Calls')->describe( $sub, $op )
        if $name eq 'entersub';
    return ( 'false', _kinds( $sub, @rest ) ) if $name eq 'and';
    return map { _kinds( $sub, $_ ) } @rest     if $name eq 'cond_expr';
    return map { _kinds( $sub, $_ ) } @children if $name eq 'or';

    # Of one string, `reverse` gives a string, and a slice of one item is meant as that item.
    my @items = $name eq 'reverse' ? @rest : $name =~ /\A[ah]slice\z/ ? $rest[0] : ();
    return !is_scalar($op)
        && grep( {/\A(?:list|tuple)\z/} _kinds( $sub, @items ) ) ? 'list' : 'other';
}

sub _tuple ( $sub, $first, @rest ) {
    my $verdict = @rest == 1 ? join ' ', _kinds( $sub, $first ) : '';
    return ( 'tuple', $verdict eq 'one' ? 'yes' : () ) if $verdict !~ /\A(?:zero|false|undef)\z/;
    my $why = $rest[0];
    my $is_text
        = $why->name eq 'const'
        ? ( ${ held_by( $sub, $why )->object_2svref } // '' ) =~ /[[:alpha:]]/
        : name_of($why) =~ /concat|stringify/;
    return ( 'tuple', $is_text ? 'refusal' : 'no' );
}

sub _constant ($constant) {
    return 'test' if $constant->isa('B::SPECIAL');
    my $value = ${ $constant->object_2svref } // return 'undef';
    return 'other' if ref $value;
    return 'false' if $value eq '';

    # Whoever writes '1' or 1.0 means text or a number.
    return 'other' if ( $constant->FLAGS & ( B::SVf_IOK() | B::SVf_POK() ) ) != B::SVf_IOK();
    return $value == 1 ? 'one' : $value == 0 ? 'zero' : 'other';
}

1;
