package SlimBridge::Members;

# The methods of a class that a table may mean.
use SlimBridge::Prelude;

use SlimBridge::Classes;
use SlimBridge::Modules;
use SlimBridge::Stashes;
use SlimBridge::Subs;

# Subs that Perl, an object system or slim-bridge calls, and that no table would.
my $IS_MACHINERY = qr/\A(?:_|slim_\w+_(?:signature|types)\z|(?:new|import|unimport|meta|does
    |set_statement_executor|AUTOLOAD|BUILD|BUILDALL|BUILDARGS|DEMOLISH|DEMOLISHALL|DESTROY|DOES
    |META)\z)/x;

# Base classes with methods such as `delete` and `dump`, which a column of that name does not mean.
my $IS_FRAMEWORK = qr/\A(?:UNIVERSAL|Moo(?:se)?::Object|Mojo::Base
    |(?:DBIx::Class|Class::(?:Accessor|C3|Tiny))(?:::.*)?)\z/x;

# Libraries whose functions a class imports for its own use. Called as a method, `ok` would pass.
my $EXPORTS_FUNCTIONS
    = qr/\A(?:Test2?::.*|(?:List|Scalar)::\w*Utils?|Carp|POSIX|Moo(?:se)?|Try::Tiny)\z/;

sub is_library_function ( $, $invocant, $code ) {
    my ( $home, $name ) = SlimBridge::Subs::full_name($code);
    return
           $home =~ $EXPORTS_FUNCTIONS
        && $name ne '__ANON__'
        && !$invocant->isa($home)
        && !$invocant->DOES($home)
        && !SlimBridge::Classes::is_fixture_file( $INC{ SlimBridge::Modules::file_of($home) }
            // '' );
}

sub methods ($class) {
    SlimBridge::Modules::load('mro');
    my @lineage = grep { !/$IS_FRAMEWORK/ } mro::get_linear_isa($class)->@*;
    my %names   = map  { $_ => 1 } map { SlimBridge::Stashes::symbol_names($_) } @lineage;
    return grep { !/$IS_MACHINERY/ && _is_method( $class, $_ ) } sort keys %names;
}

# A function that was imported is no method. One that a role brought is, and so is a generated one.
sub _is_method ( $class, $name ) {
    my $code = UNIVERSAL::can( $class, $name ) or return 0;
    my ( $home, $own_name ) = SlimBridge::Subs::full_name($code);
    return 1 if $own_name ne $name || $home eq 'constant';
    return $home !~ $IS_FRAMEWORK && ( $class->isa($home) || $class->DOES($home) )
        || $home =~ /\AClass::(?:XSAccessor|MOP)/;
}

# The front end holds two names for the same if they differ only in letter case and underscores.
sub without_namesakes ( $taken, @names ) {
    my %is_taken = map { fc(tr/_//dr) => 1 } @$taken;
    return grep { !$is_taken{ fc tr/_//dr } } @names;
}

1;
