package SlimBridge::Date;

# A calendar day. Perl sees it as `2020-01-31`, and a table as `31-Jan-2020`.
use SlimBridge::Prelude;

use overload '""' => sub ( $self, @ ) { $self->ymd }, fallback => 1;

sub new ( $class, $year, $month, $day ) {
    my $is_leap = $year % 4 == 0 && ( $year % 100 != 0 || $year % 400 == 0 );
    my @lengths = ( 0, 31, $is_leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 );
    die "There is no date $year-$month-$day\n"
        if $month < 1 || $month > 12 || $day < 1 || $day > $lengths[$month];
    return bless { year => 0 + $year, month => 0 + $month, day => 0 + $day }, $class;
}

sub from_ymd ( $class, $text ) {
    my @parts = $text =~ /\A(\d{4})-(\d\d)-(\d\d)\z/a
        or die "'$text' is not a date of the form 2020-01-31\n";
    return $class->new(@parts);
}

sub year  ($self) { return $self->{year} }
sub month ($self) { return $self->{month} }
sub day   ($self) { return $self->{day} }
sub ymd   ($self) { return sprintf '%04d-%02d-%02d', $self->@{qw(year month day)} }

1;
