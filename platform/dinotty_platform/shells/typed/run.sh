# The functions that do a run in any POSIX shell. They are typed without comments and indents, and
# must parse in dash and in zsh. `eval "$__dy_main"` starts the run that these variables describe:
#
#   secret, number   for its marks           text, history   its text, and its history entry
#   cwd              its folder, or empty    env             calls of __dy_export
#   pagers           variables to be `cat`   leaves          set if the text is a plain `exit`
#   pipes            arguments for relay.sh, or empty
#
# The shell's own errexit stays on. When `exit` is called, or the ERR trap fires under errexit, the
# run is ended and the shell sent back to its prompt. If the shell exits all the same, as dash does
# for want of an ERR trap, restart.sh takes over.
# shellcheck shell=sh disable=SC2016,SC2034,SC2059,SC2086,SC2154,SC3040,SC3041,SC3044,SC3045,SC3047,SC3060

# What calls a builtin, and not a function of its name.
__dy_plain='command'
[ -z "${BASH_VERSION-}${ZSH_VERSION-}" ] || __dy_plain=builtin

__dy_mark() {
  __dy_note_jobs
  set -- "\\033]133;$1;run=$__dy_number;dinotty=%s;jobs=$__dy_jobs\\033\\\\" "$2" "$__dy_secret"
  if [ -t 1 ]; then printf "$@"; else printf "$@" >/dev/tty; fi
}

# In a subshell, `jobs` does not clear pending job notifications.
__dy_note_jobs() {
  __dy_jobs=
  if [ "${ZSH_VERSION-}" ]; then
    eval '__dy_jobs="$(( $! ? $! : $$ )) ${(kj: :)jobstates[@]}"'
  elif [ "${BASH_VERSION-}" ]; then
    __dy_jobs=$$
    [ -z "$!" ] || __dy_jobs="$! $(jobs | sed -n 's/^\[\([0-9]*\)].*/\1/p' | tr '\n' ' ')"
  fi
}

__dy_return() {
  return "$1"
}

# Exports variable $1 with value $2, and adds the code that undoes this to $__dy_undo. That code
# runs only if the test $3 holds.
__dy_export() {
  eval "__dy_old_$1=\${$1-} __dy_name=\${$1+; $1=\\\$__dy_old_$1}"
  if [ "$__dy_name" ] && /bin/sh -c "[ \"\${$1+set}\" ]"; then __dy_name="$__dy_name; export $1"; fi
  eval "$1=\$2" && export "${1?}" &&
    __dy_undo="${3:-:} && { unset $1$__dy_name; }; unset __dy_old_$1; $__dy_undo"
}

# Unlike an assignment, this abandons nothing if the variable is read-only.
__dy_set_prompt_command() {
  printf -v PROMPT_COMMAND %s "$1" 2>/dev/null
}

# Whether this is the shell itself, in a run, and not one of its subshells.
__dy_is_in_run() {
  case ${KSH_VERSION-} in *93*) eval '[ "${.sh.subshell}" = 0 ]' || return ;; esac
  [ "${__dy_secret-}" ] && [ "$(exec /bin/sh -c 'echo $PPID')" = $$ ]
}

# Notes the status $1 with which the text has ended, and the options that it leaves.
__dy_stop() {
  __dy_result=$1 __dy_last_flags=$-
  set +aeuvx
  [ -z "${ZSH_VERSION-}" ] || unsetopt errreturn
}

# Stands in for `exit`.
__dy_exit() {
  { set -- "${1-$?}" && __dy_is_in_run && __dy_stop "$1"; } 2>/dev/null || $__dy_plain exit "$1"
  { set +x; } 2>/dev/null
  case $1 in '' | *[!0-9]*) __dy_result=$( ($__dy_plain exit "$1"); echo $?) ;; esac
  __dy_result=$((__dy_result % 256))
  __dy_unwind
}

# Ends the run, and has the shell abandon the rest of it, as at Ctrl-C.
__dy_unwind() {
  __dy_end
  __dy_unwound=$__dy_result
  # At "too many arguments" an interactive bash goes back to its prompt. At SIGINT 3.2 may exit.
  [ -z "${BASH_VERSION-}" ] || shift 1 2 2>/dev/null
  $__dy_plain trap - INT
  kill -INT $$
  # A shell acts on a signal between commands. One that still goes on must not run the rest.
  /bin/sh -c :
  $__dy_plain exit "$__dy_result"
}

# Stands in for `trap`. The text's handlers for EXIT and ERR are called by ours.
__dy_trap() {
  [ "${1-}" != -- ] || shift
  case ${1--?} in -?*) $__dy_plain trap "$@"; return ;; esac
  __dy_handler=-
  [ $# = 1 ] || { __dy_handler=$1 && shift; }
  for __dy_name; do
    case $__dy_name in
      0 | EXIT | exit | SIGEXIT)
        # In zsh an EXIT trap belongs to the function that sets it: here, to this one's caller.
        if [ "${ZSH_VERSION-}" ] && { ! __dy_is_in_run || __dy_is_in_zsh_function; }; then
          eval 'builtin trap "builtin trap -- ${(q)__dy_handler} EXIT" EXIT' && continue
        fi
        __dy_is_in_run && __dy_at_exit=${__dy_handler#-} && continue ;;
      ERR | ZERR) [ "$__dy_has_err" ] && __dy_is_in_run && __dy_at_error=${__dy_handler#-} && continue ;;
      # bash would run this one as __dy_trap returns, and bring back either if it was removed.
      RETURN | DEBUG)
        __dy_action=${__dy_handler#-}
        [ "$__dy_name${BASH_VERSION:+.}${__dy_action:+.}" != RETURN.. ] ||
          printf -v __dy_action 'command trap -- %q RETURN' "$__dy_action"
        $__dy_plain trap -- "$__dy_action" "$__dy_name" && continue ;;
    esac
    $__dy_plain trap -- "$__dy_handler" "$__dy_name" || return
  done
}

# The two that are always there are this function and __dy_trap.
__dy_is_in_zsh_function() {
  eval '(( ${#${(@M)zsh_eval_context:#shfunc}} > 2 ))'
}

# bash and zsh get copies of these, since a function in between would be the one that a trap is for.
[ -z "${BASH_VERSION-}${ZSH_VERSION-}" ] ||
  __dy_exit_code=$(typeset -f __dy_exit) __dy_trap_code=$(typeset -f __dy_trap)

__dy_on_error='{ __dy_failure=$?; } 2>/dev/null
  [ -z "${__dy_at_error-}" ] || { __dy_return $__dy_failure && :; eval "$__dy_at_error"; }
  { case $- in *e*) __dy_is_in_run && __dy_stop $__dy_failure ;; *) false ;; esac; } 2>/dev/null && __dy_unwind'

__dy_set_traps() {
  __dy_has_err=
  $__dy_plain trap "$__dy_on_error" ERR 2>/dev/null && __dy_has_err=yes
  [ "${ZSH_VERSION-}" ] || trap '{ __dy_stop $?; } 2>/dev/null; __dy_restart' EXIT
  if [ "${ZSH_VERSION-}" ] || { [ "${BASH_VERSION-}" ] && ! shopt -qo posix; }; then
    eval "${__dy_exit_code#__dy_}; ${__dy_trap_code#__dy_}"
  else
    # These shells allow no function with the name of a special builtin.
    alias exit=__dy_exit trap=__dy_trap
  fi
  # Functions are to inherit the ERR trap.
  [ "${ZSH_VERSION-}${KSH_VERSION-}" ] || [ -z "$__dy_has_err" ] || set -E
}

__dy_begin() {
  __dy_back=$PWD __dy_undo='' __dy_at_exit='' __dy_at_error='' __dy_folder='' __dy_streams=''
  __dy_in_prompt='' __dy_hook='{ __dy_stop $?; } 2>/dev/null; __dy_end;' __dy_had_pipefail=
  __dy_evaluate='$__dy_plain eval "$__dy_run"'
  set +u
  # Unwinding, like a restart, loses the shell's own `$?`.
  __dy_status=${__dy_unwound:-$__dy_status} __dy_unwound=
  case $(set +o) in *'-o pipefail'* | *--pipefail*) __dy_had_pipefail=yes ;; esac
  if [ "${BASH_VERSION-}" ]; then
    history -s -- "$__dy_history"
    # bash takes `return` only in a sourced file. An older one cannot make this one on a full disk.
    eval 'builtin . /dev/fd/19 19<<<:' 2>/dev/null &&
      __dy_evaluate="builtin . /dev/fd/19 19<<<'$__dy_evaluate'"
    # Ctrl-C abandons the whole line. A trap hears of it, except in bash, which has a prompt hook.
    __dy_set_prompt_command "$__dy_hook${PROMPT_COMMAND-}"
  else
    trap '{ __dy_stop 130; } 2>/dev/null; __dy_unwind' INT
    # mksh abandons the line at an error too, and can run code in its prompt.
    case ${KSH_VERSION-} in *MIRBSD*) __dy_in_prompt="\${|$__dy_hook}" && PS1=$__dy_in_prompt${PS1-} ;; esac
  fi
  if [ "${ZSH_VERSION-}" ]; then
    [ "${__dy_space-}" != off ] || unsetopt histignorespace
    unset __dy_space
    print -rs -- "$__dy_history"
  fi
  __dy_mark C%s ''
  if [ "$__dy_pipes" ]; then
    # The relay reads the terminal, so it has to stay in the foreground with the command.
    case $__dy_pipes in *input) set +m ;; esac
    __dy_modes=$(command -p stty -g)
    __dy_folder=$(eval "/bin/sh -c \"\$__dy_relay\" relay start $$ $__dy_pipes") || return
    __dy_streams='<"$__dy_folder/in" >"$__dy_folder/o" 2>"$__dy_folder/e"'
  fi
  [ "$__dy_leaves" ] || __dy_set_traps
  return 0
}

# A pager that the text itself chooses is kept after the run.
__dy_silence_pagers() {
  for __dy_pager; do __dy_export "$__dy_pager" cat "[ \"\${$__dy_pager-}\" = cat ]"; done
}

# Applies what holds for this run alone.
__dy_enter_scope() {
  $__dy_plain eval "__dy_silence_pagers $__dy_pagers" 2>/dev/null
  $__dy_plain eval "$__dy_env" || return
  unset __dy_env
  [ -z "$__dy_cwd" ] || $__dy_plain cd -- "$__dy_cwd"
}

# Reports $__dy_result, with any further fields $1. Of the ways to end a run, only the first counts.
__dy_end() {
  [ "${__dy_secret-}" ] || return 0
  $__dy_plain trap - ERR 2>/dev/null
  __dy_handler=$__dy_at_exit __dy_at_exit=
  if [ "$__dy_handler" ]; then
    __dy_return "$__dy_result" && :
    eval "$__dy_plain eval \"\$__dy_handler\" ${__dy_streams#<* }"
    set +eu
  fi
  [ -z "$__dy_folder" ] || __dy_folder=$(/bin/sh -c "$__dy_relay" relay finish "$__dy_folder" "$__dy_modes")
  unset -f exit trap 2>/dev/null
  unalias exit trap 2>/dev/null
  if [ "${BASH_VERSION-}" ]; then
    __dy_set_prompt_command "${PROMPT_COMMAND#"$__dy_hook"}"
    # After a syntax error within `[[`, bash 5 misreads the next such command.
    eval '[[ 1 ]]' 2>/dev/null
  else
    $__dy_plain trap - INT
    [ -z "$__dy_in_prompt" ] || PS1=${PS1//"$__dy_in_prompt"}
  fi
  $__dy_plain trap - EXIT
  eval "$__dy_traps"
  # If the shell's folder has been deleted, the nearest one above it must do.
  while [ "$__dy_cwd" ] && [ "$__dy_back" ] && ! $__dy_plain cd -- "$__dy_back" 2>/dev/null; do
    case $__dy_back in /*/*) __dy_back=${__dy_back%/*} ;; /?*) __dy_back=/ ;; *) __dy_back= ;; esac
  done
  eval "$__dy_undo"
  __dy_keep_functions
  __dy_cwd=$PWD
  case $PWD in *[%\;[:cntrl:]]*)
    __dy_cwd=$(printf %s "$PWD" | od -An -v -tx1 | sed 's/[0-9a-f][0-9a-f]/%&/g' | tr -d ' \n') ;;
  esac
  # ksh counts signals from 256.
  __dy_mark "D;$((__dy_result > 256 ? __dy_result - 128 : __dy_result))${1-};cwd=%s" "$__dy_cwd"
  # A program that has died may have left the terminal raw, and then Ctrl-C would not work.
  case $(stty -a 2>/dev/null </dev/tty) in *-isig*) stty isig icanon iexten echo icrnl opost </dev/tty ;; esac
  unset __dy_secret __dy_text __dy_history __dy_env __dy_run __dy_lines __dy_undo __dy_handler
  [ "$__dy_had_pipefail" ] || $__dy_plain set +o pipefail 2>/dev/null
  case $__dy_flags in *E*) ;; *) case $- in *E*) [ "${ZSH_VERSION-}" ] || set +E ;; esac ;; esac
  __dy_turn_on "$__dy_flags" u
  [ -z "$__dy_pipes" ] || __dy_turn_on "$__dy_flags" m
  __dy_turn_on "$__dy_last_flags" a v x
}

# After an unset variable an interactive bash goes on with the next line, where a script would end.
# So the lines become one command, if they parse as one and no alias has to apply to later ones.
__dy_join_lines() {
  case $__dy_run in *alias*) return ;; *[[:cntrl:]]*) ;; *) return ;; esac
  printf -v __dy_lines '{ %s\n\n}' "$__dy_run"
  (eval "return 0; $__dy_lines") 2>/dev/null && __dy_run=$__dy_lines && return
  # This status says that the error is within `$(`. bash would run the lines after that too.
  (shopt -s extglob; eval "return 0; $__dy_lines") 2>/dev/null
  [ $? != 1 ] || __dy_run='(eval "__dy_f() $__dy_lines") || __dy_return 2'
}

# Turns on each of the options named after $1 that the flags $1 have.
__dy_turn_on() {
  for __dy_flag; do
    [ "$__dy_flag" = "$1" ] || case $1 in *"$__dy_flag"*) set "-$__dy_flag" ;; esac
  done
} 2>/dev/null

# Not a function, so that the text is evaluated at the top level. `command` keeps a syntax error
# from abandoning the line; zsh has `always` for that. zsh also undoes a function's `set +x`.
__dy_after_text='{ __dy_stop $?; set +x; } 2>/dev/null'
__dy_before_text='__dy_turn_on "$__dy_flags" a u v; __dy_return "$__dy_status" && :;'
if [ "${ZSH_VERSION-}" ]; then
  __dy_before_text="$__dy_before_text {" __dy_after_text="} always { $__dy_after_text; __dy_end }"
fi
# The space keeps a leading dash from being read as an option.
__dy_main='__dy_traps=$(trap) __dy_result=1 __dy_last_flags=$__dy_flags
  case $__dy_flags in *x*) __dy_run="set -x; $__dy_text" ;; *) __dy_run=" $__dy_text" ;; esac
  [ -z "${BASH_VERSION-}" ] || __dy_join_lines
  if __dy_begin; then
    eval "if __dy_enter_scope; then $__dy_before_text $__dy_evaluate; $__dy_after_text; fi $__dy_streams"
  fi
  __dy_end
  case $__dy_last_flags in *x*) set -x ;; esac
  { __dy_return $__dy_result; } 2>/dev/null'
