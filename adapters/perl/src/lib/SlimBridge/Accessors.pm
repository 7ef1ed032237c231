package SlimBridge::Accessors;

# Subs such as `quantity`, which get with no argument and set with one. They are the last resort of
# a column that has no `set_quantity`.
use SlimBridge::Prelude;

use SlimBridge::Inference;
use SlimBridge::Modules;
use SlimBridge::Ops;
use SlimBridge::Subs;

# The name of the accessor that does what a setter of one of these names would.
sub for_setter ( $, $invocant, $names ) {
    for my $name ( map { /\Aset(?:_|(?![a-z]))(.+)/ ? ( lcfirst $1, $1 ) : () } @$names ) {
        next         if !$invocant->can($name);
        return $name if can_set( $invocant, $name );
        next         if !_attribute( $invocant, $name );
        die "The attribute $name of ", ref $invocant || $invocant, " is read-only. Declare it with "
            . "is => 'rw', or if the column is an output, end its header with '?'.\n";
    }
    return;
}

# A sub that would ignore the value must not pass for a setter.
sub can_set ( $invocant, $name ) {
    state %known;
    my $code = $invocant->can($name);
    $known{ 0 + $code } //= [ $code, !!_can_set( $invocant, $name, $code ) ];
    return $known{ 0 + $code }[1];
}

sub _attribute ( $invocant, $name ) {
    return if !SlimBridge::Inference::has_attributes($invocant);
    my @attributes = SlimBridge::Modules::load('SlimBridge::Attributes')->of($invocant);
    return ( grep { ( $_->{reader} // '' ) eq $name } @attributes )[0];
}

sub _can_set ( $invocant, $name, $code ) {
    if ( my $attribute = _attribute( $invocant, $name ) ) {
        return ( $attribute->{writer} // '' ) eq $name;
    }
    if ( my ( $least, $most ) = SlimBridge::Subs::arity($code) ) {
        return $least == 0 && ( $most // 1 ) >= 1;
    }

    # An accessor that is written in C refuses a value that it cannot set.
    my $sub = B::svref_2object($code);
    return $sub->XSUB ? !$sub->const_sv->isa('B::SV') : ${ $sub->ROOT } && _looks_for_a_value($sub);
}

# Whether it counts `@_`, or takes a second argument and asks whether something is defined.
sub _looks_for_a_value ($sub) {
    my ( %count, @pending );
    for ( my $op = $sub->ROOT; $op; $op = pop @pending ) {
        my @children = SlimBridge::Ops::children($op);
        my $name     = $op->name;
        push @pending, @children;
        $count{$name}++;
        if ( $name eq 'aassign' ) {
            $count{shift}
                += grep { $_->name eq 'padsv' } SlimBridge::Ops::children( $children[1] );
        }
        $count{shift} += 2 if $name eq 'aelemfast' && $op->private == 1;
        next               if $name ne 'rv2av' || $children[0]->name ne 'gv';
        next               if SlimBridge::Ops::held_by( $sub, $children[0] )->NAME ne '_';
        return 1           if SlimBridge::Ops::is_scalar($op) && !( $op->flags & B::OPf_REF() );
    }
    return $count{defined} && ( $count{shift} // 0 ) > 1;
}

1;
