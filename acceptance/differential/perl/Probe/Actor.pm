package Probe::Actor;

use v5.36;

use Scalar::Util qw(refaddr);
use overload '""' => sub ( $self, @ ) { "Actor($self->{name} $self->{count})" }, fallback => 1;

use Probe::Engine;

my %SIGNATURES = (
    named   => { parameters => ['String'] },
    by_type => { parameters => ['int'] },
    is_self => { return     => 'boolean' },
    rest    => { return     => 'void' },
    rows    => { return     => 'java.util.List' },
);

sub slim_method_signature      ( $self, $name ) { return $SIGNATURES{$name} }
sub slim_constructor_signature ($class)         { return { parameters => ['String'] } }

sub new ( $class, $name ) {
    $name //= 'null';
    $class->fail      if $name eq 'broken';
    $class->stop_test if $name eq 'stop';
    return bless { name => $name, count => 0, engine => Probe::Engine->new }, $class;
}

sub named    ( $class, $name ) { return $class->new($name) }
sub greeting ($class)          { return 'hello' }

sub system_under_test ($self)            { return $self->{engine} }
sub bump              ($self)            { return ++$self->{count} }
sub child             ($self)            { return Probe::Actor->new('child') }
sub is_self           ( $self, $other )  { return ref $other && refaddr $other == refaddr $self }
sub everywhere        ($self)            { return 'actor' }
sub by_arity          ($self)            { return 'actor' }
sub by_type           ( $self, $number ) { return 'actor' }

sub echo    ( $self, $value ) { return $value }
sub nothing ($self)           { return }
sub rest    ($self)           { return }
sub rows    ( $self, $first ) { return [ $first, [ 'b', undef ] ] }

sub fail          ($self) { die "message:<<probe failed>>\n" }
sub stop_test     ($self) { die "StopTest\n" }
sub stop_suite    ($self) { die "StopSuite\n" }
sub ignore_script ($self) { die "IgnoreScriptTest\n" }
sub ignore_all    ($self) { die "IgnoreAllTests\n" }

1;
