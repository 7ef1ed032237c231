package SlimBridge;

# What a fixture may import, though it need import nothing. docs/perl.md describes each name.
use SlimBridge::Prelude;

use SlimBridge::Date;
use SlimBridge::Executor;
use SlimBridge::Modules;
use SlimBridge::Stop;

BEGIN { *import = SlimBridge::Modules::load('Exporter')->can('import') }

our @EXPORT_OK = qw(
    get_symbol set_symbol replace_symbols
    add_converter get_converter remove_converter reset_converters
    stop_test stop_suite ignore_script_test ignore_all_tests
);
our %EXPORT_TAGS = ( all => \@EXPORT_OK );

my $executor = SlimBridge::Executor->new;

sub get_symbol      ($name)           { return $executor->get_symbol($name) }
sub set_symbol      ( $name, $value ) { return $executor->set_symbol( $name, $value ) }
sub replace_symbols ($text)           { return $executor->replace_symbols($text) }

sub add_converter    ( $type, $converter ) { return $executor->add_converter( $type, $converter ) }
sub get_converter    ($type)               { return $executor->get_converter($type) }
sub remove_converter ($type)               { return $executor->remove_converter($type) }
sub reset_converters () { return $executor->reset_converters }

sub stop_test          ( $why = '' ) { return SlimBridge::StopTest->throw($why) }
sub stop_suite         ( $why = '' ) { return SlimBridge::StopSuite->throw($why) }
sub ignore_script_test ( $why = '' ) { return SlimBridge::IgnoreScriptTest->throw($why) }
sub ignore_all_tests   ( $why = '' ) { return SlimBridge::IgnoreAllTests->throw($why) }

1;
