package SlimBridge::Modules;

# Loads the parts that few sessions need, from where no fixture file can stand in for them.
use SlimBridge::Prelude;

require SlimBridge::Guard;

# A relative folder would change its meaning when a fixture changes directory.
for my $folder ( grep { !ref && !m{\A/} } @INC ) {
    require Cwd;
    $folder = Cwd::getcwd() . "/$folder";
}

my @OWN_INC = @INC;
my %loaded;

# Gives the module's name, so that a class method can be called on the result.
sub load ($module) {
    return $loaded{$module} //= do {
        my $file = file_of($module);
        local @INC = @OWN_INC;

        # An interrupt would leave the module half loaded for good.
        local ( $@, $_, $SIG{__DIE__}, $SlimBridge::Guard::IN_FIXTURE ) = ();
        my $is_shadowed = $INC{$file} && !grep { $INC{$file} eq "$_/$file" } @OWN_INC;
        delete local $INC{$file} if $is_shadowed;
        require $file;
        $module;
    };
}

# The file's bytes, or none if it cannot be read.
sub text_of ($path) {
    open my $file, '<:unix', $path or return '';
    sysread $file, my $text, -s $file;
    close $file;
    return $text // '';
}

sub file_of ($package) {
    utf8::encode( my $file = $package =~ s{::}{/}gr );
    return "$file.pm";
}

1;
