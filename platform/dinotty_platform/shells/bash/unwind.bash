# Makes what would end bash end only the run: `exit`, a failure under `set -e`, and the EXIT trap.
#
# __dinotty_arm and __dinotty_set_traps come before the text, and __dinotty_disarm after it. run.bash has
# __dinotty_before_unwind, for a run that is cut short, and __dinotty_before_exit, for one that ends
# the shell all the same. errexit stays the shell's own, so a failure that is missed here ends the
# shell with its true status.
# shellcheck shell=bash disable=SC2016,SC2034,SC2064,SC2317

__dinotty_result=       # the run's status, once its text has ended
__dinotty_held=         # letters of the user's options that are off while our code runs
__dinotty_armed_pid=    # the shell's process id, during a run
__dinotty_exit_action=  # the run's EXIT trap
__dinotty_error_action= # the user's ERR trap
__dinotty_shell_exit_action= # the EXIT trap that the shell has between runs

# Our traps are the user's action between these texts.
__dinotty_exit_head='{ __dinotty_on_exit && for _ in; do :; done; } >/dev/null 2>&1; '
__dinotty_exit_tail=$'\n\n''{ \builtin exit "$__dinotty_result"; } 2>/dev/null'
__dinotty_error_head='{ __dinotty_skips_error_action "$_"; } 2>/dev/null || { '
__dinotty_error_tail=$'\n\n''}; { __dinotty_survives_error "$_"; } 2>/dev/null || __dinotty_unwind'

__dinotty_return() {
  builtin return "$1"
}

__dinotty_hold_options() {
  __dinotty_held+=${-//[^aevx]}
  builtin set +aevx
}

# Turns on again those of the held options whose letters are in $1.
__dinotty_release_options() {
  builtin local letters="${__dinotty_held//[^$1]}"
  __dinotty_held=${__dinotty_held//[$1]}
  [[ $letters != *a* ]] || builtin export -n "${!__dinotty_@}"
  [[ ! $letters ]] || builtin set "-$letters"
}

__dinotty_arm() {
  __dinotty_armed_pid=$$ __dinotty_result='' __dinotty_exit_action=''
  [[ ! $__dinotty_error_action ]] || { __dinotty_note_callers; __dinotty_error_scope=$__dinotty_callers; }
  __dinotty_flags_before=$-$__dinotty_held __dinotty_held_before=$__dinotty_held
  __dinotty_options_before=$SHELLOPTS __dinotty_error_action_before=$__dinotty_error_action
  builtin set -E # Otherwise the ERR trap would miss a failure inside a function.
  # POSIX mode allows no functions of these names, and the user's own are left alone.
  __dinotty_has_stand_ins=
  if [[ -o posix ]] || builtin declare -F exit || builtin declare -F trap; then builtin return 0; fi >/dev/null
  __dinotty_has_stand_ins=yes
  function exit {
    { __dinotty_note_exit ${1+"$@"}; } 2>/dev/null || builtin exit "$__dinotty_result"
    __dinotty_unwind
  }
  function trap {
    { __dinotty_take_traps ${1+"$@"}; builtin trap "${__dinotty_other_traps[@]}" 2>&9; } 9>&2 2>/dev/null
  }
}

__dinotty_disarm() {
  __dinotty_armed_pid=
  [[ ! $__dinotty_has_stand_ins ]] || builtin unset -f exit trap
  # A run that has turned on errexit or nounset is a script, and its options and ERR trap end with it.
  builtin local option flags="$-$__dinotty_held"
  if [[ ($flags == *e* && $__dinotty_flags_before != *e*) || ($flags == *u* && $__dinotty_flags_before != *u*) ]]; then
    __dinotty_held=$__dinotty_held_before __dinotty_error_action=$__dinotty_error_action_before
    for option in nounset pipefail functrace noclobber noglob; do
      [[ $__dinotty_options_before == *"$option"* ]] || builtin set +o "$option"
    done
  fi
  builtin trap -- "${__dinotty_shell_exit_action:--}" EXIT
  builtin trap -- "${__dinotty_error_action:--}" ERR
  [[ $__dinotty_options_before == *errtrace* ]] || builtin set +E
}

__dinotty_set_traps() {
  builtin trap -- "$__dinotty_exit_head${__dinotty_exit_action:-builtin :}$__dinotty_exit_tail" EXIT
  builtin trap -- "$__dinotty_error_head${__dinotty_error_action:-builtin :}$__dinotty_error_tail" ERR
}

# False in a subshell, which is left to end in the ordinary way. bash 3.2 has no BASHPID.
__dinotty_is_armed_shell() {
  builtin test "${BASHPID-$(builtin exec /bin/sh -c 'echo $PPID')}" = "$__dinotty_armed_pid"
}

# Takes the arguments of `exit`. Fails if the process is really to exit.
__dinotty_note_exit() {
  __dinotty_result=$?
  __dinotty_hold_options
  [[ ${1-} != -- ]] || builtin shift
  __dinotty_return "${1-$__dinotty_result}" && builtin :
  __dinotty_result=$?
  __dinotty_is_armed_shell || { __dinotty_release_options e; builtin return 1; }
}

# Returns the failed command's status if the user's ERR trap is due, and 0 if not. Before bash 5, `[[`
# and `for` would change the BASH_COMMAND that the trap sees, so they are kept to a subshell.
__dinotty_skips_error_action() {
  __dinotty_failure=$?
  builtin test -n "$__dinotty_error_action" || builtin return 0
  __dinotty_is_armed_shell && builtin :
  (__dinotty_is_error_action_due $?) || builtin return 0
  builtin return "$__dinotty_failure"
}

# errtrace is on for our sake. So the trap is due only where bash would run it without that option, or
# if the run is about to end. $1 is 0 unless the failure was in a subshell.
__dinotty_is_error_action_due() {
  __dinotty_note_callers
  [[ $__dinotty_options_before == *errtrace* ]] ||
    [[ $1 == 0 && (-o errexit || $__dinotty_error_scope == *"$__dinotty_callers") ]]
}

# Lists the user's functions that are in progress, innermost first.
__dinotty_note_callers() {
  builtin local name
  __dinotty_callers=
  for name in "${FUNCNAME[@]}"; do
    [[ $name == __dinotty_* || $name == source || $name == trap ]] || __dinotty_callers+=" $name"
  done
}

__dinotty_survives_error() {
  [[ -o errexit ]] && __dinotty_is_armed_shell || builtin return 0
  __dinotty_result=$__dinotty_failure
  __dinotty_hold_options
  builtin return 1
}

# Leaves every function, eval and sourced file, and the rest of the command line.
__dinotty_unwind() {
  __dinotty_run_exit_action
  __dinotty_before_unwind >/dev/null 2>&1
  __dinotty_return "$__dinotty_result" && builtin :
  # At "too many arguments", unlike other errors, an interactive bash goes back to its prompt.
  builtin shift 1 2 2>/dev/null
  builtin exit "$__dinotty_result"
}

__dinotty_run_exit_action() {
  builtin local __dinotty_action="$__dinotty_exit_action"
  [[ $__dinotty_action ]] || builtin return 0
  __dinotty_exit_action=
  # A failed run may be inside the ERR trap, where a second failure would end the shell.
  [[ $__dinotty_result != 0 ]] || __dinotty_release_options e
  __dinotty_return "$__dinotty_result" && builtin :
  builtin eval -- "$__dinotty_action" && builtin :
  { __dinotty_hold_options; } 2>/dev/null
}

# The shell is ending in spite of all. Leaves $? to the run's own EXIT trap.
__dinotty_on_exit() {
  __dinotty_result=$? __dinotty_last_command=$BASH_COMMAND
  __dinotty_is_armed_shell || builtin return "$__dinotty_result"
  # When errexit ends bash 3.2 at an unset variable or a syntax error, $? is that of the command before.
  [[ ${BASH_VERSINFO[0]}:$__dinotty_result != 3:0 || ! -o errexit || $__dinotty_last_command == *exit* ]] ||
    __dinotty_result=1
  __dinotty_hold_options
  __dinotty_disarm
  __dinotty_before_exit
  builtin eval -- "$__dinotty_shell_exit_action"
  builtin return "$__dinotty_result"
}

# Takes the arguments of `trap`. Joins an EXIT or ERR trap to ours, and leaves the arguments that
# are still for the builtin in __dinotty_other_traps.
__dinotty_take_traps() {
  __dinotty_other_traps=(-p)
  [[ $# -gt 0 ]] || builtin return 0
  __dinotty_other_traps=("$@") __dinotty_traps_changed=yes
  [[ $1 != -?* || $1 == -- ]] || builtin return 0
  builtin local action=- name is_ours=
  ! __dinotty_is_armed_shell || is_ours=yes
  __dinotty_other_traps=(-p KILL) # prints nothing
  [[ $1 != -- ]] || builtin shift
  [[ $# -lt 2 || ($1 && $1 != *[!0-9]*) ]] || { action=$1 && builtin shift; }
  # It may be what `trap -p` has listed.
  for name in "$__dinotty_exit_head" "$__dinotty_exit_tail" "$__dinotty_error_head" "$__dinotty_error_tail"; do
    action=${action//"$name"}
  done
  for name; do
    case $is_ours:$name:$action in
      yes:0:* | yes:[Ee][Xx][Ii][Tt]:* | yes:SIGEXIT:*) __dinotty_exit_action=${action#-}; builtin continue ;;
      yes:[Ee][Rr][Rr]:*)
        __dinotty_note_callers
        __dinotty_error_action=${action#-} __dinotty_error_scope=$__dinotty_callers
        builtin continue ;;
      # When `trap` returns, bash would bring back such a trap if it was removed, but not if ignored.
      *:DEBUG:- | *:RETURN:-) builtin trap '' "$name"; builtin continue ;;
      # This one would go off as `trap` returns, so it is set by a trap that goes off then.
      *:RETURN:?*) [[ $# -gt 1 ]] || builtin printf -v action '\\builtin trap -- %q RETURN' "$action" ;;
    esac
    [[ ${__dinotty_other_traps[0]} == -- ]] || __dinotty_other_traps=(-- "$action")
    __dinotty_other_traps+=("$name")
  done
  [[ ! $is_ours ]] || __dinotty_set_traps
}
