# zsh's line editor: the keys that start a run and bring back a half-typed line, and the B mark.

typeset -g __dinotty_line= __dinotty_cursor=0 __dinotty_keymap= # the line that a run has set aside
typeset -g __dinotty_line_init= # what $widgets says of zle-line-init while it is ours
typeset -gi __dinotty_wrappers=0

__dinotty_install_widgets() {
  builtin emulate -L zsh
  builtin zle -N __dinotty_run_key
  builtin zle -N __dinotty_resume_key
  builtin zle -N __dinotty_skip_reply
  local map key
  for map in emacs viins vicmd; do
    # The terminal's reply to a query that no program has read would be taken for keys.
    for key in '>|' '!|' '0$' '1$' '0+'; do builtin bindkey -M $map "\eP$key" __dinotty_skip_reply; done
  done
  # Many rc files bind Home and End only as the terminal sends them at the prompt, in application
  # mode. During a run it sends these others, which reach the editor afterwards.
  for key in H F; do
    [[ $(builtin bindkey "\e[$key") != *undefined-key ]] || builtin bindkey -s "\e[$key" "\eO$key"
  done
}

__dinotty_run_key() {{
  builtin unsetopt localoptions
  [[ -z $BUFFER ]] || __dinotty_line=$BUFFER __dinotty_cursor=$CURSOR __dinotty_keymap=$KEYMAP
  BUFFER= POSTDISPLAY=
  __dinotty_load
  builtin zle .accept-line
  [[ -z $__dinotty_run ]] || __dinotty_prepare
} >/dev/null 2>&1 }

__dinotty_resume_key() {{
  [[ -n $__dinotty_line ]] || builtin return 0
  BUFFER=$__dinotty_line$BUFFER CURSOR=$__dinotty_cursor __dinotty_line=
  [[ $__dinotty_keymap != vicmd ]] || builtin zle -K vicmd
} 2>/dev/null }

# Reads up to the backslash that ends the reply.
__dinotty_skip_reply() {{
  local key
  while builtin read -k -t 1 key && [[ $key != '\' ]]; do builtin :; done
} 2>/dev/null }

# Runs at every prompt, as any command or hook may have undone it.
__dinotty_hook_editor() {
  builtin emulate -L zsh
  builtin bindkey -M main '\e[24;8~' __dinotty_run_key '\e[23;8~' __dinotty_resume_key \
    '^^' .split-undo
  builtin bindkey -M vicmd '\e[24;8~' __dinotty_run_key '\e[23;8~' __dinotty_resume_key
  [[ ${widgets[zle-line-init]-none} != $__dinotty_line_init ]] || builtin return 0
  # Each wrapper has a name of its own, because the widget that it wraps may wrap an earlier one.
  local wrapper=__dinotty_line_init_$(( ++__dinotty_wrappers ))
  functions[$wrapper]="{ __dinotty_editor_ready \$? $__dinotty_wrappers } 2>/dev/null"
  if builtin zle -A zle-line-init $wrapper; then
    functions[$wrapper]+=$'\n'"\\builtin zle $wrapper -- \"\$@\""
  fi
  builtin zle -N zle-line-init $wrapper
  __dinotty_line_init=user:$wrapper
}

# Takes the last command's status, and the number of the wrapper that calls.
__dinotty_editor_ready() {
  (( $2 == __dinotty_wrappers )) || builtin return 0
  case $CONTEXT in
    start)
      # A hook that fails keeps the later ones, ours among them, from running.
      [[ -n $__dinotty_prompted ]] || { __dinotty_return "$1" && builtin :; __dinotty_precmd late }
      __dinotty_reported= __dinotty_prompted= ;;
    cont) __dinotty_mark 'A;k=s' ;;
    *) return 0 ;;
  esac
  __dinotty_mark B
}
