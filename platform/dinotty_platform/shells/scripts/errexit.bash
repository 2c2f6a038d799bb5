# Makes `set -e` end the job and not the shell.
#
# A job is sourced where bash ignores errexit, because with it in force even an unset variable ends
# the shell, past any trap. An ERR trap then does errexit's work by returning from each function in
# turn. It stands in for the user's ERR trap, and calls it.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154

__dinotty_user_trap=    # the action of the user's ERR trap
__dinotty_trap_stale=yes # typed commands may have changed that
__dinotty_failure=      # the status that is ending the job

__dinotty_error_trap='{ __dinotty_failed "$_"; } >/dev/null 2>&1 || \builtin eval -- "$__dinotty_user_trap";'
__dinotty_error_trap+=' case $-$__dinotty_failure in *[e0-9]*) { __dinotty_give_up; } >/dev/null 2>&1;'
__dinotty_error_trap+=' \builtin "$__dinotty_leave" "$__dinotty_failure";; esac'

__dinotty_prepare_errexit() {
  __dinotty_failure='' __dinotty_errtrace=${-//[^E]} __dinotty_trap_depth=0
  case $__dinotty_text in *set\ -E* | *set\ -[a-z]E* | *set\ -[a-z][a-z]E* | *-o\ errtrace*) __dinotty_errtrace=E ;; esac
  # After an unset variable an interactive shell goes on with the next command, where a script
  # would end. So the text is made one command, if it can be parsed as one.
  case $-$__dinotty_text in *u*)
    if [[ -o nounset || $__dinotty_text == *set\ -* ]]; then __dinotty_join_text; fi ;;
  esac
  builtin return 0
}

__dinotty_join_text() {
  builtin local joined="case '' in *) $__dinotty_text"$'\n\nesac'
  [[ $__dinotty_text == *$'\n'* && $__dinotty_text != *alias\ * ]] &&
    __dinotty_parses "$joined" && __dinotty_text=$joined
}

__dinotty_parses() {
  builtin eval "\\builtin return 0; $1"
}

__dinotty_read_user_trap() {
  builtin eval "builtin set -- $1"
  __dinotty_user_trap=${3-}
}

__dinotty_watch_errors() {
  builtin set -E
  builtin trap -- "$__dinotty_error_trap" ERR
  [[ -o posix ]] || __dinotty_wrap_trap
}

__dinotty_unwatch_errors() {
  builtin unset -f trap
  builtin trap -- "${__dinotty_user_trap:--}" ERR
  [[ $__dinotty_errtrace ]] || builtin set +E
}

# Passes the status on if the user's trap is due, and else succeeds.
__dinotty_failed() {
  __dinotty_error=$?
  [[ $__dinotty_user_trap && ! $__dinotty_failure ]] || builtin return 0
  builtin return "$__dinotty_error"
}

__dinotty_give_up() {
  __dinotty_failure=$__dinotty_error __dinotty_leave=return
  ((BASH_SUBSHELL == 0)) || __dinotty_leave=exit
  __dinotty_hold_options
}

__dinotty_wrap_trap() {
  :
}
