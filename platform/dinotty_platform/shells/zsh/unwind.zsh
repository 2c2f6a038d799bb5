# Makes what would end zsh end only the run: `exit`, a failure under `set -e`, and the EXIT trap.
#
# Call __dinotty_arm before the run's text and __dinotty_disarm after it. errexit stays the shell's
# own, so a failure that is missed here ends the shell with its true status. One always is: at an
# error of its own under errexit, such as an unset variable, zsh exits and calls no trap or hook.

typeset -g __dinotty_result=       # the run's status, once its text has ended
typeset -g __dinotty_armed=        # set during a run
typeset -g __dinotty_errexit=      # errexit is on for runs. At the prompt a typo would end the shell.
typeset -g __dinotty_exit_action=  # the run's EXIT trap
typeset -g __dinotty_error_action= # the user's ZERR trap
typeset -g __dinotty_has_int_trap= # the user has a trap for Ctrl+C

# Our ZERR trap is the user's action between these texts. The last line puts $pipestatus and xtrace
# back. It is an empty `case`, because that is not traced and does not set $pipestatus itself.
typeset -g __dinotty_error_head='{ __dinotty_note_failure "${pipestatus[@]}" && \builtin :; } 2>/dev/null; '
typeset -g __dinotty_error_tail=$'\n\n''{ __dinotty_traced=${options[xtrace]}; \builtin unsetopt xtrace
  __dinotty_survives_error; } 2>/dev/null || __dinotty_unwind
{ __dinotty_posix=${options[posixtraps]}
  \builtin unsetopt posixtraps; ! __dinotty_would_hide_failure || \builtin trap "{ \builtin :; } 2>/dev/null" EXIT
  options[posixtraps]=$__dinotty_posix; } 2>/dev/null
case ${(A)pipestatus::=${(s: :)__dinotty_statuses}}${options[xtrace]::=$__dinotty_traced} in esac'

__dinotty_return() {
  builtin return "$1"
}

__dinotty_hold_errexit() {
  __dinotty_errexit=yes
  builtin unsetopt localoptions errexit
}

__dinotty_arm() {
  builtin unsetopt localoptions localtraps
  __dinotty_armed=yes __dinotty_result= __dinotty_exit_action= __dinotty_has_stand_ins=
  __dinotty_error_function=${functions[TRAPZERR]-}
  [[ -z $__dinotty_error_function ]] || __dinotty_error_action="() { $__dinotty_error_function"$'\n} && \\builtin :'
  __dinotty_error_action_before=$__dinotty_error_action __dinotty_errexit_before=$__dinotty_errexit
  __dinotty_options_off=()
  local option
  for option in errreturn nounset pipefail noclobber noglob xtrace; do
    [[ -o $option ]] || __dinotty_options_off+=($option)
  done
  builtin trap -- "$__dinotty_error_head$__dinotty_error_action$__dinotty_error_tail" ZERR
  # Under errexit, Ctrl+C would end the shell.
  [[ -n $__dinotty_has_int_trap${functions[TRAPINT]-} ]] || builtin trap '{ __dinotty_interrupt; } 2>/dev/null' INT
  [[ -z ${functions[exit]-}${functions[trap]-} ]] || builtin return 0
  __dinotty_has_stand_ins=yes
  function exit {
    { __dinotty_note_exit "$@" && builtin unsetopt xtrace } 2>/dev/null || builtin exit "$__dinotty_result"
    __dinotty_unwind
  }
  # A function's EXIT trap runs in its caller, which is where the caller's traps must be set.
  function trap {
    {
      __dinotty_take_traps "$@"
      builtin setopt localoptions noposixtraps
      builtin trap "{ $__dinotty_trap_commands } 2>/dev/null" EXIT
    } 2>/dev/null
  }
}

__dinotty_disarm() {
  builtin unsetopt localoptions localtraps
  __dinotty_armed=
  [[ -z $__dinotty_has_stand_ins ]] || builtin unfunction exit trap
  [[ ! -o errexit ]] || __dinotty_hold_errexit
  # A run that has turned on errexit or nounset is a script, and its options and ZERR trap end with it.
  local off=" ${(j: :)__dinotty_options_off[@]} "
  if [[ ( -n $__dinotty_errexit && -z $__dinotty_errexit_before ) ||
    ( -o nounset && $off == *' nounset '* ) || ( -o errreturn && $off == *' errreturn '* ) ]]; then
    # zsh puts xtrace back as each function returns, but a scheduled command runs at top level.
    [[ ! -o xtrace || $off != *' xtrace '* ]] || builtin sched +0 '{ \builtin unsetopt xtrace; } 2>/dev/null'
    builtin unsetopt "${__dinotty_options_off[@]}"
    __dinotty_errexit=$__dinotty_errexit_before __dinotty_error_action=$__dinotty_error_action_before
  fi
  if [[ -n $__dinotty_error_function && $__dinotty_error_action == "$__dinotty_error_action_before" ]]; then
    functions[TRAPZERR]=$__dinotty_error_function __dinotty_error_action=
  elif [[ -z ${functions[TRAPZERR]-} ]]; then
    builtin trap -- "${__dinotty_error_action:--}" ZERR
  fi
  [[ -n $__dinotty_has_int_trap${functions[TRAPINT]-} ]] || builtin trap - INT
}

# Takes the arguments of `exit`. Fails in a subshell, which is left to end in the ordinary way.
__dinotty_note_exit() {
  __dinotty_result=$(( ${1-$?} & 255 ))
  (( ZSH_SUBSHELL == 0 ))
}

__dinotty_note_failure() {
  __dinotty_failure=$? __dinotty_statuses=${(j: :)@}
  builtin return "$__dinotty_failure"
}

__dinotty_survives_error() {
  [[ -o errexit && $ZSH_SUBSHELL == 0 ]] || builtin return 0
  __dinotty_result=$__dinotty_failure
  builtin return 1
}

# After a ZERR trap for a function's last command, zsh applies neither errexit nor ERR_RETURN to the
# function's own failure, unless some command runs in between. An EXIT trap is one. So a function that
# may have other options than its caller gets an empty one, if it has none of its own.
__dinotty_would_hide_failure() {
  [[ -o localoptions || -o errreturn ]] || builtin return 1
  __dinotty_find_caller 2
  [[ -n $__dinotty_caller && ${functions[$__dinotty_caller]-} != *EXIT* && -z ${functions[TRAPEXIT]-} ]]
}

# Puts in __dinotty_caller the innermost function beyond the first $1 frames, skipping evals and files.
__dinotty_find_caller() {
  builtin emulate -L zsh
  for __dinotty_caller in ${funcstack[$1+1,-1]} ''; do
    [[ $__dinotty_caller != '(anon)' && -z ${functions[$__dinotty_caller]-} ]] || builtin return 0
  done
}

__dinotty_interrupt() {
  __dinotty_result=130
  __dinotty_unwind 2>>/dev/tty
}

# Leaves every function, eval and sourced file, and the rest of the command line, as Ctrl+C does.
__dinotty_unwind() {{
  __dinotty_run_exit_action 2>&9
  builtin unsetopt localoptions
  [[ ! -o errexit ]] || __dinotty_hold_errexit
  { builtin : } always { TRY_BLOCK_INTERRUPT=1 }
} 9>&2 2>/dev/null }

__dinotty_run_exit_action() {
  {
    local __dinotty_action=$__dinotty_exit_action
    [[ -n $__dinotty_action ]] || builtin return 0
    __dinotty_exit_action=
    builtin unsetopt localoptions xtrace
    # A failed run may be inside the ZERR trap, where a second failure would end the shell.
    [[ $__dinotty_result == 0 || ! -o errexit ]] || __dinotty_hold_errexit
  } 2>/dev/null
  __dinotty_return "$__dinotty_result" && builtin :
  builtin eval -- "$__dinotty_action"$'\n\n\\builtin :'
}

# Takes the arguments of `trap`. Joins a ZERR trap to ours, keeps the run's EXIT trap for its end, and
# leaves in __dinotty_trap_commands the code that sets the rest.
__dinotty_take_traps() {
  local is_posix=${options[posixtraps]} is_local=${options[localtraps]}
  builtin emulate -L zsh
  [[ ${1-} != -- ]] || builtin shift
  __dinotty_trap_commands='\builtin trap;'
  (( $# )) || builtin return 0
  local action=- name
  (( $# < 2 )) || [[ $1 == (<->|EXIT|INT|ERR|ZERR) ]] || { action=$1; builtin shift }
  __dinotty_find_caller 3
  __dinotty_trap_commands=
  for name; do
    case $ZSH_SUBSHELL:${name#SIG} in
      0:(EXIT|0)) [[ -n $__dinotty_caller && $is_posix == off ]] || { __dinotty_exit_action=${action#-}; builtin continue } ;;
      0:INT) [[ $is_local == on ]] || __dinotty_has_int_trap=${${action:-ignored}#-} ;;
      0:(ERR|ZERR))
        [[ $is_local == on ]] || __dinotty_error_action=${action#-}
        __dinotty_trap_commands+="\\builtin trap -- ${(q):-$__dinotty_error_head${action#-}$__dinotty_error_tail} ZERR;"
        builtin continue ;;
    esac
    __dinotty_trap_commands+="\\builtin trap -- ${(q)action} ${(q)name};"
  done
}
