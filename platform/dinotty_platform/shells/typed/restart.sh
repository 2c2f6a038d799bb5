# Keeps the session when a run makes the shell exit: its EXIT trap puts a new shell in its place,
# in the same process, and hands that the old one's state through a FIFO. It follows run.sh.
# shellcheck shell=sh disable=SC2016,SC2034,SC2154,SC3028,SC3044

__dy_restart() {
  # Without a terminal the shell is exiting at a hangup.
  (: </dev/tty) 2>/dev/null || return 0
  # When errexit ends bash 3.2 at an unset variable, `$?` is that of the command before.
  case ${BASH_VERSION-}:$__dy_result:$__dy_last_flags in 3.*:0:*e*) __dy_result=1 ;; esac
  __dy_end ";restarted=$__dy_secret"
  __dy_unwound=$__dy_result
  set +aeuvx
  [ -t 0 ] || exec </dev/tty
  [ -t 1 ] || exec >/dev/tty
  [ -t 2 ] || exec 2>/dev/tty
  __dy_fifo=${TMPDIR:-/tmp}/dinotty-$$-$__dy_number
  if command mkfifo -m 600 "$__dy_fifo"; then
    (__dy_print_state >"$__dy_fifo" 2>/dev/null &)
  else
    __dy_fifo=/dev/null
  fi
  export __dy_fifo
  # bash 3.2 reads nothing from an rc file that is a FIFO.
  [ -z "${BASH_VERSION-}" ] ||
    PROMPT_COMMAND='unset PROMPT_COMMAND; eval "$(cat "$__dy_fifo")" 2>/dev/null' exec "$BASH" --norc -i
  set -- "${0#-}"
  command -v "$1" >/dev/null || set -- busybox "$1"
  command -v "$1" >/dev/null || set -- /bin/sh
  ENV=$__dy_fifo exec "$@" -i
}

__dy_print_state() {
  # In the background, bash 3.2 would take `command rm` for the last thing to do.
  \rm -f "$__dy_fifo"
  __dy_state=$(
    unset __dy_fifo
    if [ "${BASH_VERSION-}" ]; then
      # A pattern in a function may need an option. The new shell sets its own BASH variables.
      shopt -p
      compgen -v | grep -Ev '^(BASH.*|FUNCNAME|LINENO|RANDOM|_)$' |
        while IFS= read -r __dy_name; do declare -p "$__dy_name"; done
      alias -p
      complete -p
    else
      # An assignment to a read-only variable would end the reading.
      set | grep -Ev '^(PPID|PGRP|USER_ID|BASHPID|EPOCHREALTIME|KSH[A-Z_]*)=|PIPESTATUS'
      export -p
      alias | sed 's/^[^ =]*=/alias &/'
    fi
    if command -v typeset >/dev/null; then typeset -f; else __dy_print_kept_functions; fi
    set +o | grep -v -e interactive -e stdin -e login -e monitor
  )
  printf 'unset ENV __dy_fifo\n%s\n%s\n' "$__dy_state" "$__dy_traps"
}

# dash and BusyBox cannot list a function, so its definition is kept from the text of the run that
# made it. That is the shortest text from `NAME() {` to a `}` that the shell can parse.
__dy_keep_functions() {
  command -v typeset >/dev/null || [ ${#__dy_text} -gt 65536 ] && return
  while [ "$__dy_text" != "${__dy_text#*'()'}" ]; do
    __dy_name=${__dy_text%%'()'*} __dy_text=${__dy_text#*'()'}
    __dy_name=${__dy_name% }
    __dy_name=${__dy_name##*[!A-Za-z0-9_]}
    case ${__dy_text#"${__dy_text%%[![:space:]]*}"} in '{'*) ;; *) continue ;; esac
    case $(type "$__dy_name" 2>&1) in *' function') ;; *) continue ;; esac
    __dy_definition="$__dy_name()" __dy_rest=$__dy_text
    while [ "$__dy_rest" != "${__dy_rest#*\}}" ]; do
      __dy_definition=$__dy_definition${__dy_rest%%\}*}\} __dy_rest=${__dy_rest#*\}}
      (eval "$__dy_definition") 2>/dev/null || continue
      eval "__dy_function_$__dy_name=\$__dy_definition"
      __dy_text=$__dy_rest
      break
    done
  done
}

__dy_print_kept_functions() {
  for __dy_name in $(set | sed -n 's/^__dy_function_\([A-Za-z0-9_]*\)=.*/\1/p'); do
    case $(type "$__dy_name") in *' function') eval "printf '%s\n' \"\$__dy_function_$__dy_name\"" ;; esac
  done
}
