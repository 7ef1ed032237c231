package Test::Slim::ConverterRegistry;

# The same module under its older name.
use SlimBridge::Prelude;
no warnings 'once';

use Test::FitNesse::Slim::ConverterRegistry;

our @ISA = 'Test::FitNesse::Slim::ConverterRegistry';
@Test::Slim::ConverterRegistry::List::ISA = 'Test::FitNesse::Slim::ConverterRegistry::List';

*Test::Slim::ConverterRegistry::List::from_string
    = \&Test::FitNesse::Slim::ConverterRegistry::List::from_string;
*Test::Slim::ConverterRegistry::List::to_string
    = \&Test::FitNesse::Slim::ConverterRegistry::List::to_string;

1;
