package SlimBridge::Shapes;

# What a method's result is meant as, from its name and the kinds of result that it has:
#   boolean      yes or no, by Perl's truth
#   question     the same, but text stays text, since `'too young'` is no yes
#   answer       yes or no if it is 1, 0, '' or undef
#   any_items    yes if the list has any
#   verdict      a list whose first item is yes or no
#   list, hash   its items
#   all          a list, or one reference to it
#   some         a list if there are several items
#   other        a scalar
use SlimBridge::Prelude;

my $NUMBER = qr/\A(?:count|number|num|total|how)_
    |(?:\A|_)(?:count|size|length|number|total|quantity|code|status)\z/x;

sub of ( $name, $is_question, @kinds ) {
    my %has = map { $_ => 1 } @kinds;
    my ( $acts, $picks_context ) = delete @has{qw(acts wantarray)};
    my $has_only = sub (@allowed) {
        keys %has == grep { $has{$_} } @allowed, 'nothing';
    };
    my $is_number = lc( $name =~ s/(?<=[a-z0-9])(?=[A-Z])/_/gr ) =~ $NUMBER;
    return 'other' if $is_number && ( !$is_question || $name =~ /\A(?:count|num|total|how)/ );

    if ( !$picks_context ) {
        return 'verdict'   if $has{refusal} || $has{no} && ( $has{yes} || $has{one} || $has{test} );
        return 'verdict'   if $is_question              && $has{tuple};
        return 'any_items' if $is_question              && $has{list} && $has_only->('list');
    }
    if ($is_question) {
        return $has_only->(qw(one zero false undef test list hash count found))
            ? 'boolean'
            : 'question';
    }
    my $has_items = !$picks_context && grep { $has{$_} } qw(list tuple all some row);
    if ( $has_items && !$has{test} && ( $has{tuple} || !$has{zero} ) ) {
        return 'list' if $has_only->(qw(list tuple yes no undef));
        return $has_only->(qw(list all undef)) ? 'all' : 'some';
    }
    return 'hash'   if !$picks_context && $has{hash} && $has_only->(qw(hash undef));
    return 'answer' if $has{test};

    # Where a method only chooses between 1 and 0, they may well be points or a fee.
    return 'answer'
        if $has{one}
        && $has_only->(qw(one zero false undef))
        && ( $acts || !$has{zero} && keys %has > 1 );
    return 'other';
}

1;
