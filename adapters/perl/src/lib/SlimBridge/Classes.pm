package SlimBridge::Classes;

# Finds and loads fixture classes.
use SlimBridge::Prelude;

require SlimBridge::Guard;
require SlimBridge::Modules;
require SlimBridge::Session;

my ( @paths, %resolved, %outcome_of );

sub paths () { return @paths }

# The adapter's own folder stays first, so that `use SlimBridge` always finds ours.
sub add_paths (@folders) {
    push @paths, @folders;
    splice @INC, 1, 0, @folders;
    return;
}

# The first of the [import, name] pairs that exists, loaded; undef if none does.
sub resolve ($candidates) {
    my $key = join "\0", map {@$_} @$candidates;
    return $resolved{$key} if $resolved{$key};
    my $rules = $SlimBridge::Session::RULES;
    for my $package ( map { $rules->packages(@$_) } @$candidates ) {
        next if $package !~ /\A\w+(?:::\w+)*\z/;
        if ( my $path = _load( $package, $rules->folders($package) ) ) {
            return $resolved{$key} = $package if is_defined($package);
            die SlimBridge::Modules::load('SlimBridge::BrokenFile')->lacks( $path, $package );
        }
        my ($outer) = $rules->{shares_files} ? $package =~ /(.*)::/ : () or next;
        return $resolved{$key} = $package if _load( $outer, @paths ) && is_defined($package);
    }
    return;
}

# Gives the path of the package's file, if one of the folders has it.
sub _load ( $package, @folders ) {
    my $file = SlimBridge::Modules::file_of($package);
    my ($folder) = grep { !ref && -f "$_/$file" } @folders or return;
    _load_file( $folder, $file );
    return "$folder/$file";
}

# Perl tells why a file is broken only once, so the outcome is remembered.
sub _load_file ( $folder, $file ) {
    my ($error) = ( $outcome_of{"$folder/$file"} //= [ _require( "$folder/$file", $file ) ] )->@*;
    die $error if defined $error;
    return;
}

sub _require ( $path, $file ) {

    # A module of the same name, loaded from elsewhere, must not pass for the fixture.
    my $is_taken = $INC{$file} && join( ':', ( stat $INC{$file} )[ 0, 1 ] ) ne join ':',
        ( stat $path )[ 0, 1 ];
    my $error = SlimBridge::Guard::attempt( sub { require( $is_taken ? $path : $file ) } );
    return defined $error
        ? SlimBridge::Modules::load('SlimBridge::BrokenFile')->explain($error)
        : undef;
}

# Whether Perl loaded that file from one of the paths, or for a table's class.
sub is_fixture_file ($path) {
    return $outcome_of{$path}
        || grep { index( $path, "$_/" ) == 0 && $INC{ substr $path, 1 + length } } @paths;
}

sub is_defined ($package) {
    return 1 if $package->can('new');
    SlimBridge::Modules::load('SlimBridge::Stashes');
    return grep { $package->can($_) } SlimBridge::Stashes::symbol_names($package);
}

1;
