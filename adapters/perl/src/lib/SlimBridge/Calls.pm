package SlimBridge::Calls;

# Reads from a compiled call what is called. A call is a hash of
#   name           of the method or function; none for `$self->$original` or `$original->(...)`
#   code           the function
#   receiver       for a method, [ a class or object, or undef for `$self`; the fields to follow ]
#   has_arguments
#   is_scalar      whether it is always in scalar context
use SlimBridge::Prelude;

use SlimBridge::Ops qw(children held_by in_pad is_outer is_scalar name_of operands variable);

# The call; or its kind of result as in SlimBridge::Source, which is none if it never returns.
sub describe ( $, $sub, $op ) {
    my ( $callee, @arguments ) = _parts($op);
    my %call = ( is_scalar => is_scalar($op), has_arguments => 0 + @arguments );
    if ( $callee->name =~ /\Amethod_(?:named|super)\z/ ) {
        my $receiver = $callee->name eq 'method_named' && _receiver( $sub, $arguments[0] );
        return {
            %call,
            name          => _method_name( $sub, $callee ),
            receiver      => $receiver,
            has_arguments => $#arguments
        };
    }
    return \%call  if $callee->name =~ /\A(?:method|padsv)\z/;
    return 'other' if $callee->name ne 'gv';
    my $glob     = held_by( $sub, $callee );
    my $function = $glob->isa('B::GV') ? $glob->CV : $glob->can('RV') && $glob->RV;
    return 'other' if !$function || !$function->isa('B::CV') || !$function->GV->isa('B::GV');
    my $name = $function->GV->STASH->NAME . '::' . $function->GV->NAME;
    return         if $name =~ /\A(?:Carp::(?:croak|confess)|SlimBridge::(?:stop|ignore)_\w+)\z/;
    return 'test'  if $name =~ /\A(?:Test2?::|List::\w+::(?:any|all|none|notall)\z)/;
    return 'found' if $name =~ /\AList::\w+::first\z/;
    return is_scalar($op) ? 'count' : 'list' if $name =~ /\AList::\w+::(?:uniq\w*|shuffle)\z/;
    return { %call, name => $function->GV->NAME, code => $function->object_2svref };
}

# The op of what is called, and then those of the arguments.
sub _parts ($op) {
    my @parts = operands($op);
    @parts = operands( $parts[0] ) if @parts == 1 && name_of( $parts[0] ) eq 'list';
    my $callee = pop @parts;
    $callee = $callee->first while name_of($callee) eq 'rv2cv';
    return ( $callee, @parts );
}

sub _method_name ( $sub, $op ) {
    return ( ${ $op->meth_sv } ? $op->meth_sv : in_pad( $sub, $op->targ ) )->PV;
}

# False unless it can be reached without running any code. An accessor counts as its field.
sub _receiver ( $sub, $op ) {
    my $name = name_of($op);
    return [ ${ held_by( $sub, $op )->object_2svref } ] if $op->name eq 'const';
    return [undef]                                      if $name eq 'shift' && !children($op);
    return _variable( $sub, $op->targ )                 if $name eq 'padsv';
    if ( $name eq 'entersub' ) {
        my ( $callee, $owner, @arguments ) = _parts($op);
        my $path = $callee->name eq 'method_named' && !@arguments && _receiver( $sub, $owner );
        return $path && [ @$path, _method_name( $sub, $callee ) ];
    }
    $op = $op->first while !$op->type && children($op);
    return [undef]
        if $op->name eq 'aelemfast' && !$op->private && held_by( $sub, $op )->NAME eq '_';
    return 0 if $op->name ne 'multideref';
    my ( $start, $fields ) = $op->string($sub) =~ /\A(\$_\[0\]|\$\w+)((?:(?:->)?\{"\w+"\})+)\z/
        or return 0;
    return $start eq '$_[0]' || $start eq _own_name($sub) ? [ undef, $fields =~ /\w+/g ] : 0;
}

sub _variable ( $sub, $index ) {
    return [ ${ in_pad( $sub, $index )->object_2svref } // return 0 ] if is_outer( $sub, $index );
    return variable( $sub, $index )->PV eq _own_name($sub) && [undef];
}

# What the sub calls its object: `$self`, or a short name if that is the first that it declares.
sub _own_name ($sub) {
    my @names = map { $_->can('PV') && !( $_->FLAGS & B::SVf_FAKE() ) && $_->PV || () }
        ( $sub->PADLIST->ARRAY )[0]->ARRAY;
    my ($first) = grep {/\A\$/} @names;
    return ( $first // '' ) =~ /\A\$(?:s|me|this|class)\z/ ? $first : '$self';
}

1;
