package SlimBridge::Modifiers;

# Looks through the `before`, `after` and `around` of Moose and Moo.
use SlimBridge::Prelude;

use SlimBridge::Modules;

SlimBridge::Modules::load('mro');

# The subs that a method's result passes through: each `around`, outermost first, and the original.
sub layers ( $, $invocant, $name ) {
    my @layers;
    for my $class ( mro::get_linear_isa( ref $invocant || $invocant )->@* ) {
        my $meta = Class::MOP->can('class_of') && Class::MOP::class_of($class);
        my $method = $meta && $meta->can('get_method') && $meta->get_method($name);
        if ( $method && $method->isa('Class::MOP::Method::Wrapped') ) {
            while ( $method->isa('Class::MOP::Method::Wrapped') ) {
                push @layers, $method->around_modifiers;
                $method = $method->get_original_method;
            }
            return ( @layers, $method->body );
        }
        no warnings 'once';
        my $modified = ( $Class::Method::Modifiers::MODIFIER_CACHE{$class} // {} )->{$name};
        push @layers, $modified->{around}->@* if $modified;
        my $own
            = $modified ? $modified->{orig} : defined &{"${class}::$name"} && \&{"${class}::$name"};
        return ( @layers, $own ) if $own;
    }
    return;
}

1;
