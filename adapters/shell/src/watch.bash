# shellcheck shell=bash
# Notes the failures that `set -e` overlooks: in `$(…)`, early in a pipeline, before `&&`, after `!`.
# It slows every command, so only calls that have such code get it. failures.rs reads the notes.

# `case` keeps PIPESTATUS as it was, and the last argument keeps $_.
# The handler fails only if the time limit interrupts it. One line keeps line numbers right.
# shellcheck disable=SC2016 # It is expanded when it fires.
_slim_debug_trap='case ${FUNCNAME-} in ""|@@|*slim_*) ;; *) _slim_on_command '\
'"$BASH_COMMAND" "${PIPESTATUS[@]}" "$_" || builtin return 2; esac'

_slim_watch() {
  _slim_process=$BASHPID _slim_last=('' '' '')
  builtin set -T
  # A command that follows each function's last pipeline, for the DEBUG trap to run before.
  builtin trap '((1))' RETURN
  builtin trap -- "$_slim_debug_trap" DEBUG
}

# COMMAND STATUS... $_: runs before each command, with the statuses of the pipeline before it.
_slim_on_command() {
  # Keeps all this out of the trace of `set -x`, at a cost that is not worth paying otherwise.
  [[ $- != *x* ]] || builtin trap -- "{ $_slim_debug_trap; } 254>/dev/null" DEBUG
  if ((BASHPID != _slim_process)); then
    _slim_process=$BASHPID _slim_first=()
    if [[ $- == *e* ]]; then
      _slim_first=("${FUNCNAME[1]}" "${BASH_SOURCE[1]}" "$1")
      # This handler will just have run for that trap too, so the command is the one before.
      builtin trap '_slim_note_subshell "$?" "$_slim_before_last"' EXIT
    fi
  elif (($# > 3)) || [[ $2 != 0 && ${_slim_last[2]} != [[\(]* ]]; then
    # Bash's own tests, which start with a bracket, fail too often to be worth a note.
    _slim_note_pipeline "${@:2:$#-2}"
  fi
  _slim_before_last=${_slim_last[2]} _slim_last=("${FUNCNAME[1]}" "${BASH_SOURCE[1]}" "$1")
}

# STATUS COMMAND: for the subshell's first failure, or else its exit.
_slim_note_subshell() {
  (($1 == 0 || ${#_slim_first[@]} == 0)) || _slim_note "$1" "${_slim_first[@]}" "$2"
  _slim_first=()
}

# STATUS...
_slim_note_pipeline() {
  builtin local IFS=' '
  [[ $- != *e* || $* != *[1-9]* ]] ||
    _slim_note "$*" "${_slim_last[0]}" "${_slim_last[1]}" '' "${_slim_last[2]}"
}

# STATUSES FUNCTION FILE FIRST_COMMAND LAST_COMMAND: one short write, which no other can cut into.
# Only a subshell has a first command.
_slim_note() {
  builtin local first="${4::400}" last="${5::400}"
  if ! [[ -p /dev/fd/253 ]] ||
    ! builtin printf '%s\0' "$1" "$2" "$3" "${first//$'\n'/ }" "${last//$'\n'/ }" >&253; then
    _slim_report descriptor 253
  fi
}
