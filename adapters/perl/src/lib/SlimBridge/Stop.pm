package SlimBridge::Stop;

# The exceptions that end a table, a page or a suite. Their class names do the work.
use SlimBridge::Prelude;

use overload '""' => sub ( $self, @ ) { $self->message }, bool => sub (@) {1}, fallback => 1;

@SlimBridge::StopTest::ISA         = __PACKAGE__;
@SlimBridge::StopSuite::ISA        = __PACKAGE__;
@SlimBridge::IgnoreScriptTest::ISA = __PACKAGE__;
@SlimBridge::IgnoreAllTests::ISA   = __PACKAGE__;

sub new     ( $class, $message = '' ) { return bless { message => $message }, $class }
sub throw   ( $class, $message = '' ) { die $class->new($message) }
sub message ($self) { return $self->{message} }

1;
