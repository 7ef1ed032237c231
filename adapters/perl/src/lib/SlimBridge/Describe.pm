package SlimBridge::Describe;

# What fixtures there are and what they offer, for error messages and `slim-bridge inspect`.
use SlimBridge::Prelude;

use SlimBridge::Accessors;
use SlimBridge::Classes;
use SlimBridge::Failure;
use SlimBridge::Guard;
use SlimBridge::Members;
use SlimBridge::Modules;
use SlimBridge::Places;
use SlimBridge::Session;
use SlimBridge::Stashes;
use SlimBridge::Subs;

# A path may be a whole home folder, and near names are not worth a long wait.
my $MAX_ENTRIES_FOR_NEARBY = 5_000;

# Near names are spelt as a table needs them: FitNesse drops `::`.
sub place ( $kind, $target ) {
    my $invocant = SlimBridge::Places::invocant( $kind, $target );
    return ( class => _class($invocant) ) if defined $invocant;
    my @modules = $kind eq 'new' ? _modules($MAX_ENTRIES_FOR_NEARBY) : ();
    return ( class => undef, nearby => [ map { _package_of( $_->[1] ) =~ s/::/./gr } @modules ] );
}

sub survey () {
    my ( @classes, @errors, %seen );
    for my $module ( grep { !$seen{ $_->[1] }++ } _modules( ~0 ) ) {
        my ( $folder, $file ) = @$module;
        my $package = _package_of($file);
        my $error   = SlimBridge::Guard::attempt(
            sub {
                SlimBridge::Classes::resolve( [ [ '', $package ] ] ) // return;
                push @classes, map { _class( $_, _docs("$folder/$file") ) }
                    grep { $_->can('new') } $package, _inner_packages( $package, $folder );
            }
        ) // next;
        push @errors,
            { source => "$folder/$file", message => SlimBridge::Failure::summary($error) };
    }
    return ( classes => \@classes, errors => \@errors );
}

# The packages below this one that have no file of their own.
sub _inner_packages ( $package, $folder ) {
    my @inner = map { /\A(\w+)::\z/ ? "${package}::$1" : () }
        sort keys SlimBridge::Stashes::stash($package)->%*;
    return
        grep { my $file = SlimBridge::Modules::file_of($_); !$INC{$file} && !-f "$folder/$file" }
        @inner;
}

# A [folder, file] for each module under the paths, from the first `$limit` entries.
sub _modules ($limit) {
    my ( @modules, %visited );
    my @pending = map { [ $_, '' ] } $SlimBridge::Session::RULES->paths;
    while ( $limit > 0 && ( my $next = shift @pending ) ) {
        my ( $folder, $prefix ) = @$next;
        opendir my $listing, "$folder/$prefix" or next;
        next if $visited{ join ':', $folder, ( stat $listing )[ 0, 1 ] }++;
        for my $entry ( sort grep {/\A[\w\x80-\xff]+(?:[.]pm)?\z/} readdir $listing ) {
            $limit--;
            push @modules, [ $folder, "$prefix$entry" ]  if $entry =~ /[.]pm\z/;
            push @pending, [ $folder, "$prefix$entry/" ] if -d "$folder/$prefix$entry";
        }
    }
    return @modules;
}

sub _package_of ($file) {
    utf8::decode( my $package = $file =~ s{[.]pm\z}{}r =~ s{/}{::}gr );
    return $package;
}

sub _class ( $invocant, $docs = {} ) {
    my $class   = ref $invocant || $invocant;
    my @names   = SlimBridge::Members::methods($class);
    my @methods = map { _method( $invocant, $_, $docs->{"${class}::$_"} ) } @names;
    if ( $SlimBridge::Session::RULES->{knows_idioms} ) {
        my @setters = map {"set_$_"}
            grep { !/\Aset(?![a-z])/ && SlimBridge::Accessors::can_set( $invocant, $_ ) } @names;
        push @methods,
            map { { name => $_, arity => [ 1, 1 ], parameters => [ [ substr( $_, 4 ), undef ] ] } }
            SlimBridge::Members::without_namesakes( \@names, @setters );
    }
    return {
        name        => $class,
        doc         => $docs->{$class},
        constructor => $class->can('new')
        ? _method( $class, 'new', $docs->{"${class}::new"} )
        : undef,
        methods => [ sort { $a->{name} cmp $b->{name} } @methods ],
    };
}

sub _method ( $invocant, $name, $doc ) {
    my $code  = $invocant->can($name);
    my @arity = SlimBridge::Subs::arity($code);
    my @names = SlimBridge::Subs::parameter_names($code);

    # Without an instance, `slim_method_signature` gets the class, which it may not expect.
    my $declared;
    SlimBridge::Guard::attempt( sub { $declared = _declaration( $invocant, $name ) } );
    my %declared = ref $declared eq 'HASH'              ? %$declared            : ();
    my $types    = ref $declared{parameters} eq 'ARRAY' ? $declared{parameters} : undef;
    @arity = ( 0 + @$types ) x 2 if $types;
    my @parameters
        = map { [ ( $names[$_] // 'argument' . ( $_ + 1 ) ) =~ s/\A\$//r, $types && $types->[$_] ] }
        keys @{ $types // \@names };
    return {
        name       => $name,
        arity      => @arity ? \@arity : undef,
        parameters => \@parameters,
        returns    => $declared{return},
        doc        => $doc,
    };
}

sub _declaration ( $invocant, $name ) {
    my $hook = $name eq 'new' ? 'slim_constructor_signature' : 'slim_method_signature';
    return $invocant->can($hook) && $invocant->$hook( $name eq 'new' ? () : $name );
}

# The first line of the comment above each package and sub, or else below the `package` line.
sub _docs ($path) {
    open my $source, '<', $path or return {};
    my @lines = do { local $/ = "\n"; readline $source };
    close $source;
    my ( $package, $comment, $follows_package, %docs ) = ('main');
    for my $line (@lines) {
        $line =~ s/\A\xEF\xBB\xBF//;
        if ( $line =~ /\A\s*#(?![!#])\s*(.*\S)/a ) {
            $comment //= $1;
            $docs{$package} //= $1 if $follows_package;
            next;
        }
        $docs{ $package = $1 }  //= $comment if $line =~ /\A\s*(?:package|class)\s+([\w:]+)/;
        $docs{"${package}::$1"} //= $comment if $line =~ /\A\s*(?:sub|method|has)\s+(\w+)/;
        $follows_package = $line =~ /\A\s*(?:package|class)\s/ if $line =~ /\S/;
        undef $comment;
    }
    return \%docs;
}

1;
