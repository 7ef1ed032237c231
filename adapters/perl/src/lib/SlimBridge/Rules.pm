package SlimBridge::Rules;

# The native fixture rules, wherever another mode may differ. Such a mode is a subclass.
use SlimBridge::Prelude qw(is_bool);

require SlimBridge::Classes;
require SlimBridge::Modules;

sub new ($class) {
    return bless {

        # Whether `Shop::Cart` may live in Shop.pm.
        shares_files => 1,

        # Whether a sub may give an object's system under test, and not only a field.
        has_sut_accessors => 1,

        # Whether each object's AUTOLOAD is tried before the next object, and not as a last resort.
        autoloads_at_once => 0,

        # Whether a declared signature of another arity lets the search go on.
        arity_falls_through => 1,

        # The purposes whose methods are called in list context.
        wants_list => { query => 1, table => 1 },

        # Whether failed tests, promises, Moose's constructors and the like get any special care.
        knows_idioms => 1,

        # Whether `result` must see text that ends in white space.
        trims_text => 0,
    }, $class;
}

# The packages that a name may mean under an import, in the order to try them.
sub packages ( $self, $import, $name ) {
    my @segments    = split /[.]|::/, length $import ? "$import.$name" : $name, -1;
    my $capitalised = join '::', map {ucfirst} @segments;
    my $as_written  = join '::', @segments;
    return $capitalised eq $as_written ? $capitalised : ( $capitalised, $as_written );
}

# Where a package's file is sought. `Benchmark` must never mean Perl's own module.
sub folders ( $self, $package ) {
    return $package =~ /::/ ? @INC : SlimBridge::Classes::paths();
}

# The folders whose modules are taken for fixtures.
sub paths ($self) { return SlimBridge::Classes::paths() }

sub types    ($self) { return SlimBridge::Modules::load('SlimBridge::Types') }
sub executor ($self) { return SlimBridge::Modules::load('SlimBridge::Executor')->new }

# The types of a setter's one argument and of the result, where a method declares none.
sub inferred_types ( $self, @method ) {
    SlimBridge::Modules::load('SlimBridge::Inference');
    return SlimBridge::Inference::types_of(@method);
}

# The argument that a kept value is for a parameter of that type, or nothing if it does not fit.
sub fit ( $self, $value, $type ) {
    return $type && defined $value ? $type->{fit}->($value) : $value;
}

# A method's result as a protocol value. `$type` is its declared type, if it has one.
sub result ( $self, $value, $type, $purpose, $is_kept ) {
    return defined $value ? "$value" : undef
        if ( !$type || $type->{is_text} ) && !ref $value && !is_bool($value);
    return $type->{encode}->($value) if $type;
    state $loaded = SlimBridge::Modules::load('SlimBridge::Results');
    return $self->{wants_list}{$purpose}
        ? SlimBridge::Results::encode($value)
        : SlimBridge::Results::encode_by_own_type($value);
}

# A boolean, or a reference to anything but a plain array or hash, as a protocol value.
sub leaf { return &SlimBridge::Results::leaf }

# What a symbol holds after a result, and its class unless `$encoded` says all there is to know.
sub symbol {
    state $loaded = SlimBridge::Modules::load('SlimBridge::Symbols');
    return &SlimBridge::Symbols::to_keep;
}

# The `type`, `message` and `stop` of a `raised` reply.
sub failure ( $self, $error, $purpose ) { return SlimBridge::Failure::explain($error) }

1;
