# shellcheck shell=bash
# Runs the fixture's EXIT trap as ordinary code: inside a trap, bash would not say which command
# failed. A failure is reported, but must not keep the rest from cleaning up.

# STATUS COMMAND
_slim_on_clean_up_error() {
  ((BASH_SUBSHELL)) || _slim_report "status-$1" "$2"
}

builtin eval "_slim_words=($(builtin trap -p EXIT))"
builtin trap - EXIT
builtin trap '_slim_on_clean_up_error "$?" "$BASH_COMMAND"' ERR
builtin set +e
# The added line makes eval itself fail only for a syntax error.
# shellcheck disable=SC2154 # The eval above sets it.
builtin eval "${_slim_words[2]}
((1))"
