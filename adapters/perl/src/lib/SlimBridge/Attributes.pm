package SlimBridge::Attributes;

# The attributes of a class of Moose, Moo or DBIx::Class. An attribute is a hash of
#   name, init_arg, reader, writer   the last three only if it has them
#   constraint                       its `isa`, or for a column the type's name
#   is_coerced
#   listers                          the methods that give its items as a list
#   testers                          those that answer yes or no
#   delegates                        by method, the method of its value that does the work
use SlimBridge::Prelude;

use SlimBridge::Arguments;
use SlimBridge::Constraints;
use SlimBridge::Modules;
use SlimBridge::Results;
use SlimBridge::Types;

SlimBridge::Modules::load('mro');

my $GIVES_LIST   = qr/\A(?:elements|keys|values|sort|map|grep|uniq|shuffle)\z/;
my $GIVES_ANSWER = qr/\A(?:is_empty|exists|defined|not)\z/;

sub of ( $, $invocant ) {
    my $class = ref $invocant || $invocant;
    return _of_dbix_class($invocant) if $class->isa('DBIx::Class::Row');

    # The nearest class that either made knows them all. Moo's `meta` would load Moose.
    for my $ancestor ( mro::get_linear_isa($class)->@* ) {
        no warnings 'once';
        return _of_moo($ancestor) if ( $Moo::MAKERS{$ancestor} // {} )->{is_class};
        my $meta = Class::MOP->can('class_of') && Class::MOP::class_of($ancestor);
        next if !$meta || !$meta->isa('Moose::Meta::Class');
        return map { _of_moose($_) }
            grep { $_->isa('Moose::Meta::Attribute') } $meta->get_all_attributes;
    }
    return;
}

sub _of_moose ($attribute) {
    my %handles   = _handles( $attribute->handles );
    my $is_native = $attribute->does('Moose::Meta::Attribute::Native::Trait');
    my @listers   = grep { $is_native && $handles{$_} =~ $GIVES_LIST } keys %handles;
    push @listers, $attribute->get_read_method if $attribute->should_auto_deref;
    return {
        name       => $attribute->name,
        init_arg   => $attribute->init_arg,
        reader     => $attribute->get_read_method,
        writer     => $attribute->get_write_method,
        constraint => $attribute->type_constraint,
        is_coerced => $attribute->should_coerce,
        listers    => \@listers,
        testers    => [ grep { $is_native && $handles{$_} =~ $GIVES_ANSWER } keys %handles ],
        delegates  => $is_native ? {} : \%handles,
    };
}

sub _handles ( $handles = undef ) {
    return map                          { $_ => $_ } @$handles if ref $handles eq 'ARRAY';
    return ref $handles eq 'HASH' ? map { ref eq 'ARRAY' ? $_->[0] : $_ } %$handles : ();
}

sub _of_moo ($class) {
    my $specs = Moo->_constructor_maker_for($class)->all_attribute_specs // {};
    return map {
        my $spec = $specs->{$_};
        +{  name       => $_,
            init_arg   => exists $spec->{init_arg} ? $spec->{init_arg} : $_,
            reader     => $spec->{reader} // $spec->{accessor},
            writer     => $spec->{writer} // $spec->{accessor},
            constraint => $spec->{isa},
            is_coerced => $spec->{coerce},
            delegates  => { _handles( $spec->{handles} ) },
        }
    } sort keys %$specs;
}

sub _of_dbix_class ($row) {

    # A base class for rows has no table.
    local $@ = undef;
    my $columns = eval { $row->columns_info } // {};
    return map {
        my $column   = $columns->{$_};
        my $accessor = exists $column->{accessor} ? $column->{accessor} : $_;
        my $is_bool  = ( $column->{data_type} // '' ) =~ /\Abool(?:ean)?\z/i;
        +{  name       => $_,
            reader     => $accessor,
            writer     => $accessor,
            constraint => $is_bool && ( $column->{is_nullable} ? 'Maybe[Bool]' : 'Bool' ),
        }
    } sort keys %$columns;
}

# As SlimBridge::Inference::types_of, if the method belongs to an attribute of a type that we know.
sub types_of ( $self, $invocant, $method ) {
    for my $attribute ( $self->of($invocant) ) {
        return ( undef, SlimBridge::Types->inferred('list') )
            if grep { $_ eq $method } ( $attribute->{listers} // [] )->@*;
        return ( undef, SlimBridge::Types->simple('boolean') )
            if grep { $_ eq $method } ( $attribute->{testers} // [] )->@*;
        my ( $reads, $writes ) = map { ( $_ // '' ) eq $method } $attribute->@{qw(reader writer)};
        next if !$reads && !$writes;
        my $type = SlimBridge::Constraints::type_of( $attribute->{constraint} ) or return;
        return ( $writes ? _argument_type( $attribute, $type ) : undef, $type );
    }
    return;
}

# A coercion expects the cell's own text. One to Bool would take `false` for true.
sub _argument_type ( $attribute, $type ) {
    return $type && ( !$attribute->{is_coerced} || $type->{is_boolean} ) ? $type : undef;
}

# Converts the values among a constructor's arguments, if those are pairs of attribute and value.
sub convert_pairs ( $self, $class, @arguments ) {
    my %named = map  { defined $_->{init_arg} ? ( $_->{init_arg} => $_ ) : () } $self->of($class);
    my @keys  = grep { $_ % 2 == 0 } keys @arguments;
    return @arguments if @arguments % 2 || grep { !$named{ $_ // '' } } @arguments[@keys];
    for my $position (@keys) {
        my ( $attribute, $text ) = ( $named{ $arguments[$position] }, $arguments[ $position + 1 ] );
        next if ref $text || !defined $text;
        my $type
            = _argument_type( $attribute,
            scalar SlimBridge::Constraints::type_of( $attribute->{constraint} ) )
            or next;
        $arguments[ $position + 1 ]
            = SlimBridge::Arguments::ask(
            convert => [ SlimBridge::Results::encode($text), $type->{protocol} ] );
    }
    return @arguments;
}

1;
