package SlimBridge::PerlSlim::Executor;

# The further methods of Test::FitNesse::Slim's statement executor.
use SlimBridge::Prelude;

use SlimBridge::Arguments;
use SlimBridge::Classes;
use SlimBridge::Executor;
use SlimBridge::Questions;
use SlimBridge::Results;

our @ISA = 'SlimBridge::Executor';

sub replace_table_with_hash ( $self, $text ) {
    return $text if ref $text || !defined $text;
    return SlimBridge::Arguments::ask( convert => [ "$text", 'any' ] );
}

# Takes a list of arguments as well as one.
sub replace_symbols ( $self, @texts ) {
    my @replaced
        = map { defined && ( !ref || ref eq 'ARRAY' ) ? $self->SUPER::replace_symbols($_) : $_ }
        @texts;
    return wantarray ? @replaced : $replaced[-1];
}

sub resolve_class ( $self, $name ) {
    my @imports = SlimBridge::Questions::ask( imports => undef )->@*;
    return scalar SlimBridge::Classes::resolve( [ map { [ $_, $name ] } @imports, '' ] );
}

sub add_import ( $self, $import ) { return $self->_execute( import => $import ) }

sub create ( $self, $id, $class, @arguments ) {
    @arguments = $arguments[0]->@* if @arguments == 1 && ref $arguments[0] eq 'ARRAY';
    return $self->_execute( make => $id, $class, @arguments );
}

sub call            ( $self, @words ) { return $self->_execute( call          => @words ) }
sub call_and_assign ( $self, @words ) { return $self->_execute( callAndAssign => @words ) }

# An instruction holds only text and lists, so anything else goes by way of a symbol.
sub _execute ( $self, @words ) {
    my @borrowed;
    for my $word (@words) {
        next if defined $word && ( !ref $word || ref $word eq 'ARRAY' );
        state $count = 0;
        push @borrowed, 'slimBridgeArgument' . ++$count;
        $self->set_symbol( $borrowed[-1], $word );
        $word = "\$$borrowed[-1]";
    }
    my $result = SlimBridge::Arguments::ask( execute => SlimBridge::Results::encode( \@words ) );
    $self->set_symbol( $_, undef ) for @borrowed;
    return $result;
}

1;
