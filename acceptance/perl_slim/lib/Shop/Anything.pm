package Shop::Anything;

# Answers to every name, and remembers them.
use v5.36;

sub new ($class) { return bless { calls => [] }, $class }

sub calls ($self) { return join ' ', splice $self->{calls}->@* }

sub AUTOLOAD ( $self, @ ) {
    my $name = our $AUTOLOAD =~ s/.*:://r;
    die "message:<<NO_METHOD_IN_CLASS $name Shop::Anything>>\n" if $name eq 'execute';
    push $self->{calls}->@*, $name;
    return $name;
}

sub DESTROY ($) {return}

1;
