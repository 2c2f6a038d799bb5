# Makes `set -e` end the job and not the shell.
#
# With ERR_EXIT on, even Ctrl-C or an unset variable ends the shell, past any trap. ERR_RETURN does
# not, but it reaches into functions whose status is being tested. So functions that stand in for
# the builtins turn on a carrier in its place, and the ZERR trap, which goes off just where ERR_EXIT
# would, ends the job. The carrier is an option that does nothing in a job, and that
# `emulate` and LOCAL_OPTIONS treat as they do ERR_EXIT. If the user wants the trap, it is
# ERR_RETURN itself.

typeset -g __dinotty_errexit=  # ERR_EXIT is on, as far as the user knows
typeset -g __dinotty_failure=  # the status that has ended the job
typeset -g __dinotty_carrier=errreturn
typeset -ga __dinotty_stand_ins=()
typeset -g __dinotty_named_errexit= # some job has, so a function that it defined may turn it on
typeset -g __dinotty_named_trap=    # and likewise the ZERR trap

__dinotty_hold_errexit() {
  [[ -o errexit ]] || return 0
  __dinotty_errexit=yes
  builtin unsetopt localoptions errexit
}

__dinotty_watch_errexit() {
  builtin unsetopt localoptions localtraps
  [[ $__dinotty_hints != *trap* ]] || __dinotty_named_trap=yes
  __dinotty_carrier=errreturn
  if __dinotty_trap_is_free; then
    functions[TRAPZERR]=$__dinotty_error_trap
    [[ -n $__dinotty_named_trap || -o cshjunkiehistory ]] || __dinotty_carrier=cshjunkiehistory
  fi
  [[ -z $__dinotty_hints$__dinotty_errexit$__dinotty_named_errexit ]] || __dinotty_choose_stand_ins
  [[ -z $__dinotty_errexit ]] || builtin setopt "$__dinotty_carrier"
}

__dinotty_trap_is_free() {
  builtin trap >|"$__dinotty_folder/traps"
  [[ ! -s $__dinotty_folder/traps || $(<"$__dinotty_folder/traps") != *ERR* ]]
}

# A trap that returns a failure drops the whole command line, but only an interrupt gets past
# `source` and `eval`. The real option is on if something has got past the stand-ins.
typeset -g __dinotty_error_trap='{
  __dinotty_error=$?
  [[ -o cshjunkiehistory && $__dinotty_carrier != errreturn || -o errexit ]] || \builtin return 0
  (( ZSH_SUBSHELL == 0 )) || \builtin exit "$__dinotty_error"
  __dinotty_failure=$__dinotty_error
  \builtin setopt nolocaloptions noerrexit "$__dinotty_carrier"
  [[ $ZSH_EVAL_CONTEXT != *file* && $ZSH_EVAL_CONTEXT != *eval* ]] || __dinotty_interrupt
  \builtin return "$__dinotty_failure"
} 2>/dev/null'

__dinotty_interrupt() {
  builtin emulate -L zsh
  builtin trap - INT
  builtin kill -INT $$
}

# Stand-ins are slower than the builtins and lose their status, so most jobs go without.
__dinotty_choose_stand_ins() {
  builtin emulate -L zsh
  local name
  [[ $__dinotty_hints != *errexit* ]] || __dinotty_named_errexit=yes
  if [[ -n $__dinotty_errexit$__dinotty_named_errexit ]]; then
    __dinotty_stand_ins=(set setopt unsetopt)
  elif [[ $__dinotty_hints == *source* ]]; then
    __dinotty_stand_ins=(set)
  fi
  for name in $__dinotty_stand_ins; do
    if (( $+functions[$name] )); then
      __dinotty_stand_ins=(${__dinotty_stand_ins:#$name})
    else
      functions[$name]="{ ${__dinotty_stand_in//NAME/$name} } 2>/dev/null"
    fi
  done
}

# A function's EXIT trap runs in its caller, whose arguments and local options are the ones to set.
# Inside another trap it would not run at all.
typeset -g __dinotty_stand_in='
  if [[ $ZSH_EVAL_CONTEXT == *trap* ]]; then \builtin NAME "$@"; \builtin return; fi
  \builtin emulate -L zsh
  \builtin trap "
    { [[ ! -o $__dinotty_carrier ]] ||
      \\builtin setopt no$__dinotty_carrier errexit; } 2>/dev/null
    { \\builtin NAME ${(j: :)${(@q)@}} 2>&9 || \\builtin :; } 9>&2 2>/dev/null
    { [[ ! -o errexit || \$ZSH_SUBSHELL -gt 0 ]] ||
      \\builtin setopt noerrexit $__dinotty_carrier; } 2>/dev/null
  " EXIT'

__dinotty_unwatch_errexit() {
  __dinotty_status=${__dinotty_failure:-$__dinotty_status} __dinotty_failure= __dinotty_errexit=
  [[ ! -o $__dinotty_carrier && ! -o errreturn && ! -o errexit ]] || __dinotty_errexit=yes
  builtin unsetopt localoptions localtraps errreturn errexit "$__dinotty_carrier"
  [[ ${functions[TRAPZERR]-} != *__dinotty_failure* ]] || builtin unfunction TRAPZERR
  (( ${#__dinotty_stand_ins[@]} == 0 )) || builtin unfunction "${__dinotty_stand_ins[@]}"
  __dinotty_stand_ins=()
}
