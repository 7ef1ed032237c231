package Shop::Label;

# An object with `to_string` and no overload. It is also the converter of its own type.
use v5.36;

sub new ( $class, $text = 'a label' ) { return bless { text => $text }, $class }

sub from_string ( $, $text )              { return Shop::Label->new( uc $text ) }
sub to_string   ( $self, $label = $self ) { return $label->{text} }

1;
