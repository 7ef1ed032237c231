# shellcheck shell=bash
# The half of the adapter that lives in each instance's bash, 3.2 or newer.
#
# Bash's script is a pipe, down which the worker sends a line for each request and then the line
# `_slim_done`. Requests thus run at top level, where an expansion error drops no more than their
# line. No cell's text is ever on a line: it is read, as NUL-ended words, from descriptor 251.
# Reports go to descriptor 252; report.rs describes them.
#
# A fixture may name its functions `set`, `read` or `printf`, hence `builtin` throughout.

slim_return() {
  builtin printf 'v%s\0' "return $_slim_serial $#" "$@" >&252
}

slim_row() {
  builtin printf 'v%s\0' "row $_slim_serial $#" "$@" >&252
}

slim_read_row() {
  builtin local REPLY
  builtin read -r -d '' -u 251 || builtin return 1
  _slim_take "$REPLY"
  # shellcheck disable=SC2034 # Fixtures read it.
  slim_cells=("${_slim_words[@]:1}")
}

slim_fail() { _slim_raise fail "$@"; }
slim_stop_test() { _slim_raise stop-test "$@"; }
slim_stop_suite() { _slim_raise stop-suite "$@"; }
slim_ignore_script() { _slim_raise ignore-script "$@"; }
slim_ignore_all() { _slim_raise ignore-all "$@"; }

# COUNT: reads that many words. The array starts with a blank, as old `set -u` rejects an empty one.
_slim_take() {
  builtin local REPLY
  _slim_words=('')
  while ((${#_slim_words[@]} <= $1)); do
    builtin read -r -d '' -u 251
    _slim_words+=("$REPLY")
  done
}

# SERIAL COUNT: prepares for fixture code. `set -e` is on so that `set +e` can mean what it always
# does; the trap returns before it can end the shell.
_slim_begin() {
  _slim_take "$2"
  _slim_serial=$1 _slim_state=running
  builtin trap '_slim_on_error "$?" && builtin return "$_slim_status"' ERR
  builtin set -eE
}

# SERIAL COUNT: calls the function that the first word names, and never a command of that name.
_slim_call() {
  _slim_begin "$1" "$2"
  if builtin declare -f +t -- "${_slim_words[1]}"; then
    "${_slim_words[@]:1}"
    _slim_status=$? _slim_state=ended
  else
    _slim_state=missing
  fi
}

# Follows `source`, which must stand at top level for the file's `declare`s to be global.
_slim_loaded() {
  _slim_status=$? _slim_state=ended
}

_slim_done() {
  builtin printf '\0d%s\0' "$_slim_state $_slim_status" >&252
  _slim_state=idle _slim_status=0 _slim_unwinding=
}

_slim_list() {
  { builtin printf '\0f' && builtin compgen -A function; } >&252 || ((1))
}

# COUNT: lists those of the words that name functions.
_slim_probe() {
  _slim_take "$1"
  { builtin printf '\0f' && builtin declare -F -- "${_slim_words[@]:1}"; } >&252 || ((1))
}

# COUNT: the same, with the line and file of each.
_slim_locate() {
  builtin shopt -s extdebug
  _slim_probe "$1"
  builtin shopt -u extdebug
}

# One failing command must not keep the rest of a fixture's EXIT trap from cleaning up.
_slim_release() {
  builtin trap - ERR
  builtin set +e
}

# KIND WORD...: reports why the call is ending, and where it is.
_slim_report() {
  builtin local IFS=' ' 2>/dev/null || ((1))
  builtin printf 'v%s\0' "$1 $_slim_serial $((1 + 3 * ${#FUNCNAME[@]}))" "${*:2}" \
    "${FUNCNAME[@]}" "${BASH_SOURCE[@]}" "${BASH_LINENO[@]}" >&252
}

_slim_raise() {
  _slim_report "$@"
  _slim_abandon
}

# Makes every function return before its next command, even where failures are being ignored.
_slim_abandon() {
  _slim_unwinding=1
  builtin set -T
  builtin trap '_slim_is_nested && builtin return 2' DEBUG
}

# Whether a trap has a function or file to return from. If not, the call is over.
_slim_is_nested() {
  ((${#BASH_SOURCE[@]} > 2)) && builtin return 0
  builtin trap - DEBUG
  builtin set +eT
  _slim_state=ended
  builtin return 1
}

# STATUS: whether the function in which a command just failed is to return.
_slim_on_error() {
  _slim_status=$1
  [[ $- == *e* && $_slim_state == running ]] || builtin return 1
  if [[ ! $_slim_unwinding ]] && ((BASH_SUBSHELL == 0)); then
    _slim_unwinding=1
    _slim_report error "$BASH_COMMAND"
  fi
  ((${#BASH_SOURCE[@]} > 2)) && builtin return 0
  builtin set +e
  _slim_state=ended
  builtin return 1
}

_slim_on_interrupt() {
  [[ $_slim_state == running ]] && ((${#BASH_SOURCE[@]} > 2)) || builtin return 1
  _slim_report interrupt "$BASH_COMMAND"
}

_slim_on_exit() {
  [[ $_slim_state != running ]] || _slim_report exit "$BASH_COMMAND"
}

_slim_serial=0 _slim_state=idle _slim_status=0 _slim_unwinding=
builtin unset REPLY
builtin set +o posix
builtin shopt -s inherit_errexit 2>/dev/null || ((1))
builtin trap '_slim_on_interrupt && { _slim_abandon; builtin return 2; }' USR2
builtin trap _slim_on_exit EXIT
