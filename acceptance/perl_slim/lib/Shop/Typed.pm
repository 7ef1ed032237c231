package Shop::Typed;

# `show_*` gives an argument as Perl has it, and `echo_*` returns it under its declared type.
use v5.36;

use Shop::Label;

my %TYPE_OF = (
    ( map { lc() => $_ } qw(String int long double boolean char Date Size List Unknown) ),
    boxed      => 'java.lang.Integer',
    array      => 'int[]',
    generic    => 'List<Size>',
    slim_list  => 'java.util.List',
    array_list => 'java.util.ArrayList',
    label      => 'Shop::Label',
    untyped    => undef,
);

sub slim_enum_types ($)            { return { Size       => [qw(S M Large)] } }
sub slim_constructor_signature ($) { return { parameters => ['int'] } }

sub slim_method_signature ( $, $name ) {
    my ( $verb, $type ) = $name =~ /\A(show|echo)_(\w+)/;
    return {
        parameters => [ $TYPE_OF{$type} ],
        return     => $verb eq 'echo' ? $TYPE_OF{$type} : undef
        }
        if $verb;
    return {
        nothing    => { return     => 'void' },
        size       => { return     => 'Size' },
        some_label => { return     => 'Object' },
        some_list  => { return     => 'Object' },
        use_labels => { parameters => [] },
    }->{$name};
}

for my $type ( keys %TYPE_OF ) {
    no strict 'refs';    ## no critic (ProhibitNoStrict)
    *{"echo_$type"} = sub ( $, $value ) {$value};
    *{"show_$type"} = sub ( $, $value ) {
        ref $value eq 'ARRAY' ? join '+', @$value : ref $value || $value // 'undef';
    };
}

sub new ( $class, $number ) { return bless { number => $number }, $class }

sub set_statement_executor ( $self, $executor ) { return $self->{executor} = $executor }

sub number ($self) { return $self->{number} }
sub nothing ($)    { return 'ignored' }
sub size ($)       { return 'large' }
sub some_label ($) { return Shop::Label->new }
sub some_list ($)  { return [ 'a', Shop::Label->new ] }

sub use_labels ($self) {
    $self->{executor}->add_converter( 'Shop::Label', Shop::Label->new );
    return;
}

sub use_braces ($self) {
    require Shop::Braces;
    $self->{executor}->add_converter( 'java.util.List', Shop::Braces->new );
    return;
}

sub reset_converters ($self) { return $self->{executor}->reset_converters }

1;
