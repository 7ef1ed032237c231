package SlimBridge::Variables;

# The kinds of result, as in SlimBridge::Source, that a sub gives by returning a variable.
use SlimBridge::Prelude;

use SlimBridge::Ops qw(all_ops children is_outer variable);

# One variable that is given another's value is not followed further.
our $IS_FOLLOWING;

# Those of what the sub assigns to it, which `$kinds_of` tells, unless it changes in other ways too.
sub kinds ( $, $sub, $index, $kinds_of ) {
    return 'other' if is_outer( $sub, $index ) || $IS_FOLLOWING;
    local $IS_FOLLOWING = 1;
    my ( @kinds, %is_assigned );
    for my $op ( grep { $_->type } all_ops($sub) ) {
        my ( $value, $target ) = children($op);
        $target = $op if $op->name eq 'padsv_store';
        if (   $op->name =~ /\A(?:sassign|padsv_store)\z/
            && $target
            && $target->type
            && $target->targ == $index )
        {
            $is_assigned{$$target} = 1;
            push @kinds, $kinds_of->( $sub, $value );
        }
        elsif ( $op->targ == $index && !$is_assigned{$$op} && $op->name ne 'padrange' ) {
            my $is_bare_my = ( $op->flags & B::OPf_WANT() ) == B::OPf_WANT_VOID();
            return 'other' if $op->name ne 'padsv' || $op->flags & B::OPf_MOD() && !$is_bare_my;
            push @kinds, 'undef' if $is_bare_my;
        }
    }

    # Only its name tells such a flag from a number.
    push @kinds, 'test'
        if variable( $sub, $index )->PV =~ /\A\$(?:ok|success|(?:is|has|can)_\w+)\z/;
    return @kinds ? @kinds : 'other';
}

1;
