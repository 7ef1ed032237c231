package SlimBridge::Assertions;

# Makes a failed test of Test::More, Test2 or anything built on them fail the call that it is in.
use SlimBridge::Prelude;

use SlimBridge::Guard;
use SlimBridge::SoftFailures;

my $hub;

# Older tools explain a failure in events of their own, which follow it.
my $follows_failure;

sub start_listening ($) {
    return if $hub;
    $hub = ( Test2::API::test2_stack()->all )[0] // Test2::API::test2_stack()->top;
    $hub->listen( sub ( $, $event, @ ) { _note($event) } );

    # A test may have run already, in the call that loaded the library.
    SlimBridge::SoftFailures::fail_call("A test failed. The execution log has the details.\n")
        if $hub->failed;
    return;
}

# The cells have the failures, so the worker needs no plan and no exit status to tell of them.
END { $hub->set_no_ending(1) if $hub }

sub _note ($event) {
    if ( $event->causes_fail ) {
        _note($_) for $event->can('subevents') ? $event->subevents->@* : ();
        $follows_failure = 1;

        # Test::More names the test in its explanation.
        SlimBridge::SoftFailures::fail_call( $event->isa('Test2::Event::Ok') ? '' : _text($event) );
    }
    elsif ( $event->increments_count ) {
        $follows_failure = 0;
    }
    elsif ($follows_failure
        && $event->isa('Test2::Event::Diag')
        && defined $SlimBridge::Guard::FAILURES )
    {
        SlimBridge::SoftFailures::fail_call( $event->message =~ s/\A\s+|\s+\z//gr . "\n" );
    }
    return;
}

sub _text ($event) {
    return $event->summary . "\n" if !$event->can('facet_data');
    my $facets = $event->facet_data;
    my $name   = $facets->{assert} && $facets->{assert}{details};
    my @lines
        = $facets->{assert}
        ? join ' ', 'Failed test', $name ? "'$name'" : (), $event->trace->debug . '.'
        : ();
    push @lines, map { $_->{details} // () } $facets->{control} // (),
        map { @{ $_ // [] } } $facets->@{qw(errors info)};
    return join '', map {s/\s*\z/\n/r} @lines;
}

1;
