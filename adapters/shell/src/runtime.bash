# shellcheck shell=bash
# The half of the adapter that lives in each instance's bash, 4.4 or newer. Older ones must
# still get as far as reporting their version.
#
# Bash's script is a pipe, down which the worker sends a line for each request and then the line
# `@@`. Fixture code thus starts from top level, where a file's `declare`s are global and
# an error in an expansion drops no more than its line. Text that is not on the line is read from
# descriptor 251 (request.rs); reports go to descriptor 252 (report.rs).
#
# A fixture may name its functions `set`, `read` or `printf`, hence `builtin` throughout.
# ${#BASH_SOURCE[@]} is the depth of the stack: 1 at top level, and 2 in a handler called there.

builtin set +o posix
builtin unset _slim_runtime

builtin declare -i _slim_serial
_slim_reports=252

# Reports the functions before any fixture is loaded: ours, and those from the environment.
_slim_greet() {
  { builtin printf 'v%s\0v%s\0f' "version $_slim_serial 1" "$BASH_VERSION" && builtin declare -F; } >&"$_slim_reports"
}

slim_return() {
  builtin printf 'v%s\0' "return $_slim_serial $#" "$@" >&"$_slim_reports"
}

slim_row() {
  builtin printf 'v%s\0' "row $_slim_serial $#" "$@" >&"$_slim_reports"
}

slim_read_row() {
  builtin local REPLY
  builtin read -r -d '' -u 251 || builtin return 1
  slim_cells=()
  # To mapfile, 0 means all.
  # shellcheck disable=SC2034 # Fixtures read it.
  ((REPLY == 0)) || builtin mapfile -d '' -n "$REPLY" -u 251 slim_cells
}

slim_fail() { _slim_raise fail "$@"; }
slim_stop_test() { _slim_raise stop-test "$@"; }
slim_stop_suite() { _slim_raise stop-suite "$@"; }
slim_ignore_script() { _slim_raise ignore-script "$@"; }
slim_ignore_all() { _slim_raise ignore-all "$@"; }

# COUNT: reads that many words, into places that count from 1.
_slim_take() {
  builtin mapfile -d '' -n "$1" -O 1 -u 251 _slim_words
}

# Ends the report, and prepares for the next request while the worker is busy with this one.
# `set -e` is on so that `set +e` can mean what it always does; the trap returns before it can act.
@@() {
  builtin printf '\0d%s\0' "$? $_slim_failed" >&"$_slim_reports"
  _slim_serial+=1 _slim_failed='' _slim_left_depth=0
  builtin set -eE
}

# Before code that may close or reuse our descriptors. Until `_slim_list` has checked them, reports
# go to the pipe's path, which `>&` takes as well as a number.
# shellcheck disable=SC2154 # The worker sets _slim_paths.
_slim_guard() {
  _slim_reports=${_slim_paths[252]}
}

# STDOUT STDERR: paths. `builtin exec` would undo its redirections.
_slim_print_to() {
  if builtin declare -f +t exec; then command exec >|"$1" 2>|"$2"; else exec >|"$1" 2>|"$2"; fi
}

# Reports the functions and the EXIT trap, and takes back the ERR trap, after code that may have
# changed them. Bash is of no more use if that code has taken one of our descriptors.
_slim_list() {
  for _slim_descriptor in "${!_slim_paths[@]}"; do
    [[ /dev/fd/$_slim_descriptor -ef ${_slim_paths[_slim_descriptor]} ]] ||
      { _slim_report descriptor "$_slim_descriptor" && builtin exit 1; }
  done
  _slim_reports=252
  builtin trap -- "$_slim_error_trap" ERR
  { builtin printf '\0f' && builtin declare -F && builtin trap -p EXIT; } >&"$_slim_reports"
}

# OPTION NAME...: reports the text of each function for -f, and its line and file for -F.
_slim_show() {
  builtin shopt -s extdebug
  { builtin printf '\0f' && builtin declare "$1" -- "${@:2}"; } >&"$_slim_reports" || ((1))
  builtin shopt -u extdebug
}

# KIND TEXT: reports why the call is ending, and where it is.
_slim_report() {
  builtin printf 'v%s\0' "$1 $_slim_serial $((1 + 3 * ${#FUNCNAME[@]}))" "$2" \
    "${FUNCNAME[@]}" "${BASH_SOURCE[@]}" "${BASH_LINENO[@]}" >&"$_slim_reports"
}

# KIND WORD...
_slim_raise() {
  builtin printf -v _slim_message '%s ' "${@:2}"
  _slim_report "$1" "${_slim_message% }"
  _slim_abandon
}

# Makes every function return before its next command, even where failures are being ignored.
# A command that is no shallower than the last return belongs to a RETURN trap, and is let run.
_slim_abandon() {
  [[ -z ${_slim_process-} ]] || builtin trap - RETURN # That of watch.bash.
  _slim_abandoned_depth=$((${#BASH_SOURCE[@]} + 1))
  builtin set -T
  builtin trap '
    if ((${#BASH_SOURCE[@]} == 1)); then
      builtin trap - DEBUG
      builtin set +T
    elif ((${#BASH_SOURCE[@]} < _slim_abandoned_depth)); then
      _slim_abandoned_depth=${#BASH_SOURCE[@]}
      builtin return 2
    fi' DEBUG
}

# Returning runs the function's RETURN trap, so one that fails must go, or it would run for ever.
# shellcheck disable=SC2016 # It is expanded when it fires.
_slim_error_trap='_slim_on_error "$?" "$BASH_COMMAND" && {
  ((_slim_is_first_at_depth)) || builtin trap - RETURN
  builtin return "$_slim_failed"
}'

# STATUS COMMAND: whether the function in which a command just failed is to return.
_slim_on_error() {
  if ((${#BASH_SOURCE[@]} > 2)) && [[ $- != *e* ]]; then
    _slim_failed='' _slim_left_depth=0
    builtin return 1
  fi
  if ((BASHPID == $$)); then
    ((_slim_left_depth)) || _slim_report error "$2"
  else
    [[ -z ${_slim_first-} ]] || _slim_note_subshell "$@"
    # In bash 4.4, a `<(…)` that returned from its parent's function would go on with the script.
    ((${#BASH_SOURCE[@]} > 2)) || builtin exit "$1"
  fi
  _slim_is_first_at_depth=$((${#BASH_SOURCE[@]} != _slim_left_depth))
  _slim_failed=$1 _slim_left_depth=${#BASH_SOURCE[@]}
  ((_slim_left_depth > 2)) || { builtin set +e && ((0)); }
}

# COMMAND: whether there is fixture code to abandon. The signal may cut into the ERR trap, which
# then never gets to keep `set -e` from ending bash.
_slim_on_interrupt() {
  builtin local outermost="${FUNCNAME[${#FUNCNAME[@]} - 2]}"
  [[ $outermost != _slim_* && $outermost != @@ ]] || builtin return 1
  builtin set +e
  builtin trap -- "$_slim_plain_interrupt_trap" USR2
  _slim_report interrupt "$1"
}

# shellcheck disable=SC2016 # It is expanded when it fires.
_slim_plain_interrupt_trap='_slim_on_interrupt "$BASH_COMMAND" && { _slim_abandon; builtin return 2; }'

# If the signal is pending as bash 5.2 starts to parse a `$(…)`, it takes the trap's text for the
# inside of that, and exits with status 2 for want of a `)`. Only there does `#)` end the
# here-document and supply one.
_slim_interrupt_trap=$_slim_plain_interrupt_trap$'\n((1)) || : <<\\#\n#)\n#'

# Undoes what an interrupt may leave behind. Drops the rest of its line.
_slim_after_interrupt() {
  # The parser may still think itself in that `$(…)`, where only the plain trap can be read.
  # A syntax error brings it out.
  builtin set +e
  builtin command eval ')' 2>/dev/null || builtin set -e
  builtin trap -- "$_slim_interrupt_trap" USR2
  # If a trap returns while bash is starting a pipeline, bash restores its signal mask from a stack
  # frame that is gone, and so may block USR2 for good. A surplus argument makes it reset the mask.
  builtin shift 1 1 2>/dev/null
}

# COMMAND
_slim_on_exit() {
  _slim_report exit "$1"
}

_slim_failed='' _slim_left_depth=0
# Off stderr, so that `set -x` cannot change a result.
BASH_XTRACEFD=254
builtin unset REPLY
builtin shopt -s inherit_errexit 2>/dev/null || ((1))
builtin trap -- "$_slim_interrupt_trap" USR2
builtin trap '_slim_on_exit "$BASH_COMMAND"' EXIT
builtin trap -- "$_slim_error_trap" ERR
builtin set -eE
