package SlimBridge::BrokenFile;

# Says why a fixture's file gives no class.
use SlimBridge::Prelude;

use SlimBridge::SoftFailures;

sub explain ( $, $error ) {

    # The outcome is remembered, so it must hold the text of any failure that did not end the load.
    $error = join '', SlimBridge::SoftFailures::take_failures($error)
        if defined $SlimBridge::Guard::FAILURES;

    # The next class that needs a broken module then hears the cause as well.
    delete @INC{ grep { !defined $INC{$_} } keys %INC };
    return $error if ref $error;
    return $error =~ s/\A(.+[.]pm did not return a true value)\b.*/$1. End it with the line '1;'./r;
}

sub lacks ( $, $path, $package ) {
    utf8::decode($path);
    return "$path does not define $package. Begin it with 'package $package;', "
        . "or name the file after its package, letter case included.\n";
}

1;
