# Makes `set -e` end the job and not the shell.
#
# With ERR_EXIT on, even Ctrl-C or an unset variable ends the shell, past any trap. So a job gets
# ERR_RETURN in its place, from functions that stand in for the builtins that could turn it on.

typeset -g __dinotty_errexit=  # ERR_EXIT is on, as far as the user knows
typeset -ga __dinotty_stand_ins=()
typeset -g __dinotty_named_errexit= # some job has, so a function that it defined may turn it on

__dinotty_hold_errexit() {
  [[ -o errexit ]] || return 0
  __dinotty_errexit=yes
  builtin unsetopt localoptions errexit
}

__dinotty_watch_errexit() {
  [[ -z $__dinotty_hints$__dinotty_errexit$__dinotty_named_errexit ]] || __dinotty_choose_stand_ins
  builtin unsetopt localoptions
  [[ -z $__dinotty_errexit ]] || builtin setopt errreturn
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
    { [[ ! -o errreturn ]] || \\builtin setopt noerrreturn errexit; } 2>/dev/null
    { \\builtin NAME ${(j: :)${(@q)@}} 2>&9 || \\builtin :; } 9>&2 2>/dev/null
    { [[ ! -o errexit || \$ZSH_SUBSHELL -gt 0 ]] ||
      \\builtin setopt noerrexit errreturn; } 2>/dev/null
  " EXIT'

__dinotty_unwatch_errexit() {
  __dinotty_errexit=
  [[ ! -o errreturn && ! -o errexit ]] || __dinotty_errexit=yes
  builtin unsetopt localoptions errreturn errexit
  (( ${#__dinotty_stand_ins[@]} == 0 )) || builtin unfunction "${__dinotty_stand_ins[@]}"
  __dinotty_stand_ins=()
}
