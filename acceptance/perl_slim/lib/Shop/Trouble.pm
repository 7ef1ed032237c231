package Shop::Trouble;

# Dies with the given text, as a string or as an object.
use v5.36;

use overload '""' => sub ( $self, @ ) { $self->{text} }, fallback => 1;

sub new ( $class, $text = undef ) {
    die "$text\n" if defined $text;
    return bless {}, $class;
}

sub fail           ( $, $text ) { die "$text\n" }
sub fail_as_object ( $, $text ) { die bless { text => $text }, __PACKAGE__ }
sub quit ($) { exit 3 }

1;
