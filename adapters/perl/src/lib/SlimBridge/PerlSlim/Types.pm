package SlimBridge::PerlSlim::Types;

# The types of Test::FitNesse::Slim, where they differ from ours.
use SlimBridge::Prelude qw(is_bool);

use SlimBridge::Modules;
use SlimBridge::Results;
use SlimBridge::Types;

our @ISA = 'SlimBridge::Types';

sub is_slim_list ( $types, $name ) { return $name eq 'java.util.List' }

# Every method is called in scalar context.
sub gatherer ( $types, @ ) {return}

sub simple ( $types, $name ) {
    state $own = {

        # Even for a String, a table becomes a hash.
        String => SlimBridge::Types->simple('Object'),
        ( map { $_ => _integer_as_text($_) } qw(int long BigInteger) ),
        BigDecimal => SlimBridge::Types::text_type('decimal'),
        boolean    => {
            _type( boolean => 'text', \&_read_boolean, \&_show_boolean )->%*,
            fit => \&_read_boolean
        },
        char => _type( char => { optional => 'char' }, \&_read_char, \&_show_char ),
        Date => SlimBridge::Types::optional( _type( Date => 'date', \&_read_date, \&_show_date ) ),
    };
    return $own->{$name} // $types->SUPER::simple($name);
}

sub _type ( $name, $protocol, $read, $show ) {
    return {
        protocol => SlimBridge::Types::wrapped( "perl-slim $name", $protocol, $read ),
        fit      => sub ($) { () },
        encode   => $show,
    };
}

sub _integer_as_text ($name) {
    my $show = sub ($value) {
        SlimBridge::Results::encode_by_own_type( is_bool($value) ? 0 + $value : $value );
    };
    return { SlimBridge::Types->simple($name)->%*, is_text => 1, encode => $show };
}

sub _read_boolean ($text)  { return $text =~ /\A\s*(?:true|yes)\s*\z/i ? 1      : 0 }
sub _show_boolean ($value) { return $value                             ? 'true' : 'false' }

sub _read_char ($character) { return ord( $character // "\0" ) }

sub _show_char ($code) {
    return defined $code && $code =~ /\A[0-9]+\z/ ? pack( 'U', $code ) : $code;
}

sub _read_date ($iso) {
    my ( $year, $month, $day ) = split /-/, $iso;
    SlimBridge::Modules::load('Time::Local');
    return 1000 * Time::Local::timelocal( 0, 0, 0, $day, $month - 1, $year );
}

sub _show_date ($milliseconds) {
    die "A Date must be a number of milliseconds since 1970, not '$milliseconds'.\n"
        if $milliseconds !~ /\A-?[0-9]+(?:[.][0-9]*)?\z/;
    my ( $day, $month, $year ) = ( localtime( $milliseconds / 1000 ) )[ 3 .. 5 ];
    return { date => sprintf '%04d-%02d-%02d', $year + 1900, $month + 1, $day };
}

# A result, too, is matched to a member.
sub enum ( $types, $name, $members ) {
    my $type   = $types->SUPER::enum( $name, $members );
    my %member = ( ( map { fc($_) => "$_" } @$members ), map { $_ => "$_" } @$members );
    my $show   = sub ($value) {
        defined $value ? $member{$value} // $member{ fc $value } // "$value" : undef;
    };
    return { %$type, is_text => 0, encode => $show };
}

1;
