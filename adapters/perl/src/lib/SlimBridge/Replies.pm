package SlimBridge::Replies;

# The framed reply to a step whose result is more than plain text, or is to be kept.
use SlimBridge::Prelude qw(blessed);

use SlimBridge::Channel;
use SlimBridge::Session;

sub returned ( $id, $handle, $purpose, $value, $signature ) {
    my ( $rules, $type ) = ( $SlimBridge::Session::RULES, $signature && $signature->{returns} );

    # A Mojo::Promise or a Future has not done its work until someone waits for it.
    $value = $value->AWAIT_WAIT
        if blessed($value) && $rules->{knows_idioms} && $value->can('AWAIT_WAIT');

    # FitNesse discards these, and a setter often returns its data unawares, cycles and all.
    my ( $encoded, $class )
        = ref $value && ( $purpose eq 'setter' || $purpose eq 'optional' )
        ? eval { $rules->result( $value, $type, $purpose, 0 ) }
        : $rules->result( $value, $type, $purpose, $handle );
    if ($handle) {
        ( $SlimBridge::Session::OBJECTS{$handle}, $class )
            = $rules->symbol( $value, $encoded, $type );
        $SlimBridge::Session::DECLARED_TYPES{$handle} = $type if $type && $class;
    }
    return SlimBridge::Channel::frame( returned => [ $id, $encoded, $class ] );
}

1;
