package SlimBridge::Seek;

# Looks for a method in a class that has no instance, for `slim-bridge check`.
use SlimBridge::Prelude;

use SlimBridge::Arity;
use SlimBridge::Classes;
use SlimBridge::Guard;
use SlimBridge::Lookup;
use SlimBridge::Modules;
use SlimBridge::Places;
use SlimBridge::Session;
use SlimBridge::Subs;

SlimBridge::Modules::load($_) for qw(mro File::Spec);

my $ADDS_METHODS  = qr/\*\{|\b(?:apply_roles_to_object|apply_all_roles|with_roles|add_method)\b/;
my $MAKES_ITS_OWN = qr/\bbless\b|->(?:SUPER::new|next::method)\b/;
my $HAS_A_FIELD_OF_ANY_NAME = qr/\bbless [\s(]* \{ [^}]* \$\w+ \s* =>/x;

sub method ( $classes, $kind, $names, $count ) {
    my $class = SlimBridge::Classes::resolve($classes) // return;
    my $text  = _text($class);
    my %found
        = $kind eq 'sut'             ? _system_under_test( $class, $text )
        : $kind eq 'sut_fallback'    ? ()
        : $kind eq 'object_fallback' ? _accessor( $classes, $class, $names, $count )
        : $kind eq 'new'             ? _first( $kind, $classes, $class, ['new'], $count )
        :                              _first( 'static', $classes, $class, $names, $count );
    %found = _unforeseen( $class, $text ) if !%found && $kind eq 'object';
    return ( class => $class, %found, adds_converters => _boolean( $text =~ /_converters?\b/ ) );
}

sub _boolean (@matches) {
    return @matches ? Data::MessagePack::true() : Data::MessagePack::false();
}

sub _first ( $kind, $classes, $class, $names, $count ) {
    return ( doubt => 'a catch-all method' ) if $class->can('can') != \&UNIVERSAL::can;
    my @declared = grep { $class->can($_) } @$names or return;

    # A run learns these from the errors of calls.
    SlimBridge::Arity::learn( $class->can($_), $count ) for @declared;

    # Without an instance, `slim_method_signature` gets the class, which it may not expect.
    my ( $code, $name, $signature );
    my $error = SlimBridge::Guard::attempt(
        sub {
            ( undef, $code, $name, $signature )
                = SlimBridge::Lookup::find( [ [ $kind, $classes ] ], \@declared, $count );
        }
    );
    ( $code, $name ) = ( $class->can( $declared[0] ), $declared[0] ) if defined $error;
    return if !ref $code;
    my @names = SlimBridge::Subs::parameter_names($code);
    my $types = $signature && $signature->{parameters};
    my @parameters
        = map { [ $names[$_] // '' . ( $_ + 1 ), $types ? $types->[$_]{protocol} : 'any' ] }
        0 .. $count - 1;
    return (
        method => {
            name       => "${class}::$name",
            parameters => \@parameters,
            location   => _location($code) || undef
        },
        doubt => defined $error ? 'types that only an instance can tell' : undef,
    );
}

sub _accessor ( $classes, $class, $names, $count ) {
    my @accessor = SlimBridge::Places::accessor( $class, $names, $count );
    return _first( 'static', $classes, $class, \@accessor, $count );
}

sub _system_under_test ( $class, $text ) {
    my $may_have_one = $text =~ $HAS_A_FIELD_OF_ANY_NAME
        || grep { $class->can($_) || $text =~ /\b$_\b/ } qw(system_under_test systemUnderTest);
    return $may_have_one ? ( doubt => 'a system under test' ) : ();
}

# What could give an instance a method that its class lacks.
sub _unforeseen ( $class, $text ) {
    return ( doubt => 'a catch-all method' ) if $class->can('AUTOLOAD');
    return ( doubt => 'methods that are added as a fixture runs' ) if $text =~ $ADDS_METHODS;
    my $makes_others = $text =~ /\bsub\s+new\b/ && $text !~ $MAKES_ITS_OWN
        || $text =~ /\bbless\b[^;]*,\s*["'](?!\Q$class\E["'])[^;,}]*;/;
    return $makes_others ? ( doubt => 'what a factory makes' ) : ();
}

# Of the fixtures' files that have a share in the class, less their comments.
sub _text ($class) {
    state %text_of;
    return $text_of{$class} //= do {
        my @lineage = mro::get_linear_isa($class)->@*;
        my @paths   = map { $INC{ SlimBridge::Modules::file_of($_) } // () } @lineage;
        my $new     = $class->can('new');
        push @paths, $new ? _location($new) =~ s/:\d+\z//r : ();
        my @folders = map { File::Spec->rel2abs($_) } $SlimBridge::Session::RULES->paths;
        my %is_own  = map { $_ => 1 } grep {
            my $path = $_;
            SlimBridge::Classes::is_fixture_file($path)
                || grep { index( $path, "$_/" ) == 0 }
                @folders
        } @paths;
        join "\n", map { SlimBridge::Modules::text_of($_) =~ s/^\s*#.*//mgr } sort keys %is_own;
    };
}

sub _location ($code) {
    my $start = B::svref_2object($code)->START;
    $start = $start->next while $$start && !$start->isa('B::COP');
    return $$start ? $start->file . ':' . $start->line : '';
}

1;
