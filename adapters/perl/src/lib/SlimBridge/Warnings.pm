package SlimBridge::Warnings;

# Fails the call for the two warnings that mean a wrong result.
use SlimBridge::Prelude;

use SlimBridge::Classes;
use SlimBridge::Guard;
use SlimBridge::SoftFailures;

sub judge ( $, $warning, $file ) {

    # All that is left of an exception in DESTROY.
    if ($SlimBridge::Guard::IS_CLEANING_UP) {
        SlimBridge::SoftFailures::fail_call($1) if $warning =~ /\A\t\(in cleanup\) (.*)/s;
    }

    # Perl goes on with 1 for `1,000` and 0 for `ten`. A blank is 0 in every language.
    elsif ($warning =~ /\AArgument ".+ isn't numeric/s
        && $warning !~ /\AArgument "" /
        && SlimBridge::Classes::is_fixture_file($file) )
    {
        SlimBridge::SoftFailures::fail_call(
            $warning . "If that is meant, say no warnings 'numeric' there.\n" );
    }
    return;
}

1;
