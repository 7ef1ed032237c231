package SlimBridge::Callees;

# Follows the calls that a method's result comes from, so that it takes after the sub that makes it.
use SlimBridge::Prelude qw(blessed refaddr reftype);

use SlimBridge::Classes;
use SlimBridge::Modules;
use SlimBridge::Packages;
use SlimBridge::Shapes;
use SlimBridge::Source;

# How many subs are read for one result. A search by name could otherwise take very long.
my $MAX_SUBS = 50;

# The kind of result that a call has, by the shape of what it calls.
my %KIND_OF = (
    ( map { $_ => 'test' } qw(boolean question answer) ),
    ( map { $_ => $_ } qw(list hash all some other) ),
    any_items => 'test',
    verdict   => 'refusal',
);

# Methods whose source does not tell, with the file that brings them and their kind of result.
my %LIBRARY_METHOD = (
    all             => [ 'DBIx/Class.pm',      'all' ],
    each            => [ 'Mojo/Collection.pm', 'all' ],
    selectrow_array => [ 'DBI.pm',             'row' ],
    fetchrow_array  => [ 'DBI.pm',             'row' ],
    map { $_ => [ 'Path/Tiny.pm', 'all' ] } qw(lines lines_raw lines_utf8 children),
);

# The two subs tell whether a name is that of a question, and whether an object has attributes.
sub new ( $class, $is_question, $has_attributes ) {
    return bless { is_question => $is_question, has_attributes => $has_attributes, open => {} },
        $class;
}

# As in SlimBridge::Shapes. `$invocant` is undef for a function.
sub shape ( $self, $invocant, $code, $name, $has_arguments = 0 ) {
    my $open = $self->{open};
    return 'other' if $open->{ refaddr($code) } || ++$self->{read} > $MAX_SUBS;
    local $open->{ refaddr($code) } = 1;
    my @kinds = $self->_attribute_kinds( $invocant, $name, $has_arguments );
    if ( !@kinds ) {
        my @layers
            = defined $invocant && ( $INC{'Class/MOP.pm'} || $INC{'Class/Method/Modifiers.pm'} )
            ? SlimBridge::Modules::load('SlimBridge::Modifiers')->layers( $invocant, $name )
            : ();
        @kinds = $self->_kinds( $invocant, @layers ? @layers : $code );
    }
    return SlimBridge::Shapes::of( $name, scalar $self->{is_question}->($name), @kinds );
}

# `@inner` are the subs that an `around` wraps.
sub _kinds ( $self, $invocant, $code, @inner ) {
    return map {
        my $call = $_;
        !ref $call ? $call
            : map { $call->{is_scalar} ? _in_scalar_context($_) : $_ }
            defined $call->{name} ? $self->_call_kind( $invocant, $call )
            : @inner              ? $self->_kinds( $invocant, @inner )
            : 'other'
    } SlimBridge::Source::result_kinds($code);
}

sub _in_scalar_context ($kind) {
    return $kind =~ /\A(?:list|hash|all|some|tuple|yes|no|refusal|row)\z/ ? 'other' : $kind;
}

sub _attribute_kinds ( $self, $invocant, $name, $has_arguments ) {
    return if !defined $invocant || !$self->{has_attributes}->($invocant);
    my $attributes = SlimBridge::Modules::load('SlimBridge::Attributes');
    if ( my ( undef, $type ) = $attributes->types_of( $invocant, $name ) ) {
        return 'list' if $type->{gather};
        return 'test' if $type->{protocol} eq 'boolean';
        return $type->{is_boolean} && !$has_arguments ? 'test' : 'other';
    }
    for my $attribute ( $attributes->of($invocant) ) {
        my $target = ( $attribute->{delegates} // {} )->{$name} // next;
        return $self->_call_kind(
            $invocant,
            {   name          => $target,
                receiver      => [ undef, $attribute->{name} ],
                has_arguments => $has_arguments
            }
        );
    }
    return;
}

sub _call_kind ( $self, $invocant, $call ) {
    my ( $name, $has_arguments ) = $call->@{qw(name has_arguments)};
    return $KIND_OF{ $self->shape( undef, $call->{code}, $name ) } if $call->{code};
    my $kind_in = sub ($owner) {
        $KIND_OF{ $self->shape( $owner, UNIVERSAL::can( $owner, $name ), $name, $has_arguments ) };
    };
    my ( $file, $known ) = ( $LIBRARY_METHOD{$name} // [''] )->@*;
    $known = undef if !$INC{$file};
    my $receiver = _receiver( $invocant, $call->{receiver} );
    if ( defined $receiver && UNIVERSAL::can( $receiver, $name ) ) {
        my $class = ref $receiver || $receiver;
        return $known && $class =~ /\A(?:DBI|Mojo::|Path::)/ ? $known : $kind_in->($receiver);
    }
    return $known if $known;
    return 'test' if $self->{is_question}->($name);

    return 'other' if $self->{read} > $MAX_SUBS;

    # The object is not there yet, so every loaded method of that name has a say.
    my $has_it = sub ($package) {
        my $code = UNIVERSAL::can( $package, $name );
        $code && !$self->{open}{ refaddr($code) };
    };
    my %is_own = SlimBridge::Packages->declared( \&SlimBridge::Classes::is_fixture_file )->%*;
    my %kinds  = map { $kind_in->($_) => 1 } grep { $has_it->($_) } keys %is_own or return 'other';
    $kinds{other} = 1
        if grep { !$is_own{$_} && !/\ASlimBridge/ && $has_it->($_) }
        map { s/[.]pm\z//r =~ s{/}{::}gr } keys %INC;
    return keys %kinds == 1 ? keys %kinds : $kinds{list} ? 'some' : 'other';
}

# The object or class that a method is called on, as it is now.
sub _receiver ( $invocant, $path ) {
    my ( $receiver, @fields ) = @{ $path || return };
    $receiver //= $invocant;
    for my $field (@fields) {
        return
               if ( reftype($receiver) // '' ) ne 'HASH'
            || tied %$receiver
            || !exists $receiver->{$field};
        $receiver = $receiver->{$field};
    }
    return blessed($receiver) || !ref $receiver && length $receiver ? $receiver : undef;
}

1;
