package SlimBridge::Effects;

# Tells a sub that does something from one that only works out a value.
use SlimBridge::Prelude;

use SlimBridge::Calls;
use SlimBridge::Ops qw(children is_outer name_of operands);

my $REACHES_OUT
    = qr/\A(?:leavetry|print|prtf|say|syswrite|system|kill|unlink|rename|mkdir|rmdir)\z/;
my $CHANGES_ITS_FIRST = qr/\A(?:push|unshift|splice|pop|delete|undef|emptyavhv|(?:or|dor|and)assign
    |(?:i_)?(?:add|subtract|multiply|divide|(?:pre|post)(?:inc|dec))|(?:multi)?concat)\z/x;

sub are_among ( $, $sub, @ops ) {
    return !!grep { _is_effect( $sub, $_ ) } @ops;
}

sub _is_effect ( $sub, $op ) {
    my $name = $op->name;
    return 1 if $name =~ $REACHES_OUT;

    # As in `$db->insert($row) or return 0`.
    if ( $name eq 'or' && name_of( $op->first ) eq 'entersub' ) {
        return grep { ref && $_->{has_arguments} } SlimBridge::Calls->describe( $sub, $op->first );
    }
    return 0 if ( $op->flags & B::OPf_WANT() ) != B::OPf_WANT_VOID();
    return !!( () = SlimBridge::Calls->describe( $sub, $op ) ) if $name eq 'entersub';
    return is_outer( $sub, $op->targ )                         if $name eq 'padsv_store';
    return !_is_own( $sub, ( children($op) )[-1] )             if $name =~ /\A[sa]assign\z/;
    return 0                                                   if $name !~ $CHANGES_ITS_FIRST;

    # Perl folds `$x = $y + 1` into one op, which holds `$x`.
    return is_outer( $sub, $op->targ ) if $op->targ && $op->private & B::OPpTARGET_MY();
    return !_is_own( $sub, ( operands($op) )[0] // return 0 );
}

# Whether the op stands for variables that end with the call.
sub _is_own ( $sub, $op ) {
    return !is_outer( $sub, $op->targ ) if $op->name =~ /\Apad[sah]v\z/;
    return name_of($op) =~ /\A(?:list|undef)\z/ && !grep { !_is_own( $sub, $_ ) } operands($op);
}

1;
