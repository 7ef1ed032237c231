# shellcheck shell=bash
calls=0

mirror() { slim_return "$1"; }
count() { slim_return $((calls += 1)); }
fail() { slim_fail "$1"; }
stop() { slim_stop_test; }
say() { printf '%s\n' "$1"; }
query() { slim_row name tea; }
nap() { sleep 60; }
launch() { sh -c "$1"; }
flood() { head -c "$1" /dev/zero | tr '\0' x; }

roar() {
    # Bash copies bytes far faster than characters.
    local LC_ALL=C
    slim_fail "$(flood "$1")"
}
