# Marks zsh's prompts and commands, and keeps our hooks in place around the user's.

typeset -g __dinotty_reported=  # D has been sent for the coming prompt
typeset -g __dinotty_prompted=  # and so has A
typeset -g __dinotty_running=   # C has been sent, and D has not
typeset -g __dinotty_traps_changed=yes # a typed command may have changed the user's traps

__dinotty_mark() {
  builtin printf '\e]133;%s;dinotty=%s\e\\' "$1" "$__dinotty_secret" >>/dev/tty
}

# Percent-encodes $1 into __dinotty_encoded.
__dinotty_encode() {
  builtin emulate -L zsh -o extendedglob
  local MATCH MBEGIN MEND
  __dinotty_encoded=${1//(#m)[%;$'\0'-$'\x1f\x7f']/%${(l:2::0:)$(( [##16] #MATCH ))}}
}

# Sends D with the status in __dinotty_status, and any further fields $1.
__dinotty_report() {
  builtin emulate -L zsh
  # From 124 on, a status comes from `timeout` or a signal, so the program had no time to tidy up.
  (( __dinotty_status < 124 || __dinotty_status == 127 )) || __dinotty_reset_terminal
  __dinotty_encode "$PWD"
  __dinotty_note_jobs
  __dinotty_watch_jobs
  __dinotty_mark "D;$__dinotty_status${1-};cwd=$__dinotty_encoded;jobs=$__dinotty_jobs"
  __dinotty_reported=yes
  precmd_functions=(${precmd_functions:#__dinotty_precmd} __dinotty_precmd)
}

__dinotty_reset_terminal() {
  builtin command -p stty ${(s: :)__dinotty_sane_modes} </dev/tty
}

__dinotty_precmd() {{
  __dinotty_status=$?
  builtin unsetopt localoptions
  # Plugins such as zsh-defer call the hooks again, at a prompt that is already showing.
  [[ -n ${1-} ]] || ! builtin zle || builtin return 0
  [[ -z $__dinotty_running ]] || __dinotty_end_command
  [[ -z $__dinotty_run ]] || __dinotty_end_run # interrupted before it began
  [[ -n $__dinotty_reported ]] || __dinotty_report
  [[ ! -o errexit ]] || __dinotty_hold_errexit
  [[ -o zle ]] || builtin setopt zle
  [[ -z $__dinotty_traps_changed ]] || __dinotty_read_traps
  __dinotty_hook_commands
  __dinotty_hook_editor
  __dinotty_mark A
  __dinotty_prompted=yes
} 2>/dev/null }

# They come by a file, which is emptied at once, because a subshell lists no traps.
__dinotty_read_traps() {
  builtin emulate -L zsh
  builtin trap >|"$__dinotty_folder/traps" || builtin return 0
  local index
  local -a words=("${(@z)"$(<"$__dinotty_folder/traps")"}")
  builtin : >|"$__dinotty_folder/traps"
  __dinotty_traps_changed= __dinotty_error_action= __dinotty_has_int_trap=
  # Each trap is four words: trap -- ACTION NAME.
  for (( index = 4; index <= $#words; index++ )); do
    case ${words[index-3]}:${words[index]} in
      trap:ERR | trap:ZERR) __dinotty_error_action=${(Q)words[index-1]} ;;
      trap:INT) __dinotty_has_int_trap=yes ;;
    esac
  done
}

# Runs at every prompt, as any command or hook may have undone it.
__dinotty_hook_commands() {
  builtin emulate -L zsh
  preexec_functions=(${preexec_functions:#__dinotty_preexec} __dinotty_preexec)
  zshexit_functions=(${zshexit_functions:#__dinotty_on_exit} __dinotty_on_exit)
  zshaddhistory_functions=(__dinotty_keep_line ${zshaddhistory_functions:#__dinotty_keep_line})
}

# Keeps the trigger out of the history.
__dinotty_keep_line() {{
  [[ -z $__dinotty_run ]]
} >/dev/null 2>&1 }

# Puts in __dinotty_private the field that says if the user keeps the command $1 out of the history.
__dinotty_note_privacy() {
  __dinotty_private=
  [[ -n ${DINOTTY_NO_HISTORY-} || ( $1 == ' '* && -o histignorespace ) ||
    ( -n ${HISTORY_IGNORE-} && $1 == ${~HISTORY_IGNORE-} ) ]] || builtin return 0
  __dinotty_private=';private=1'
}

__dinotty_preexec() {{
  builtin unsetopt localoptions
  __dinotty_note_setopt "$1"
  __dinotty_begin_command
  __dinotty_traps_changed=yes __dinotty_carried=
  __dinotty_note_privacy "$1"
  builtin sched +0 '{ __dinotty_catch_up && \builtin :; } 2>/dev/null'
  if [[ -n $1 && ${#1} -le $__dinotty_max_typed ]]; then
    __dinotty_encode "$1"
    __dinotty_mark "C;cmd=$__dinotty_encoded$__dinotty_private"
  else
    __dinotty_mark "C$__dinotty_private"
  fi
  [[ ! -o allexport ]] || __dinotty_unexport
} 2>/dev/null }

# Under allexport, our variables would reach the shell's children.
__dinotty_unexport() {
  builtin emulate -L zsh
  builtin typeset -g +x ${(k)parameters[(I)__dinotty_*]}
}

# Runs after the prompt's hooks, in case a typed command has removed ours.
__dinotty_catch_up() {
  __dinotty_status=$?
  builtin unsetopt localoptions
  [[ -z $__dinotty_running ]] || __dinotty_end_command
  builtin return "$__dinotty_status"
}

# After a command zsh prints its mark for a missing newline, and then calls `precmd`, both ahead of
# any hook. So both are put aside until the command has been reported.
__dinotty_begin_command() {
  __dinotty_running=yes __dinotty_prompt_sp= __dinotty_user_precmd=${functions[precmd]-}
  builtin unsetopt localoptions
  if [[ -o promptsp ]] && ! __dinotty_may_set promptsp; then
    __dinotty_prompt_sp=yes
    builtin unsetopt promptsp
  fi
  precmd() {{ __dinotty_first_precmd } 2>/dev/null }
}

__dinotty_first_precmd() {
  __dinotty_status=$?
  builtin unsetopt localoptions
  __dinotty_end_command
  [[ -n $__dinotty_user_precmd ]] || builtin return 0
  __dinotty_return "$__dinotty_status" && builtin :
  precmd 2>>/dev/tty
}

# Reports the command. With `early`, zsh has yet to print its mark for a missing newline.
__dinotty_end_command() {
  builtin unsetopt localoptions
  local __dinotty_run_fields=
  [[ -z $__dinotty_run ]] || __dinotty_end_run
  __dinotty_running=
  __dinotty_report "$__dinotty_run_fields"
  __dinotty_restore_pagers
  if [[ ${functions[precmd]-} == *__dinotty_first_precmd* ]]; then
    builtin unfunction precmd
    [[ -z $__dinotty_user_precmd ]] || __dinotty_set_function precmd "$__dinotty_user_precmd"
  fi
  if [[ -n $__dinotty_prompt_sp ]]; then
    builtin setopt promptsp
    [[ ! -o promptcr || ${1-} == early ]] || __dinotty_start_row
  fi
  (( ! ${#jobstates[@]} )) || __dinotty_print_job_notices
  [[ -z $__dinotty_run_fields ]] || __dinotty_send_state
}

# Does what PROMPT_SP would have: prints the mark and a row of spaces, which wrap only after a partial line.
__dinotty_start_row() {
  builtin emulate -L zsh -o extendedglob -o promptpercent
  local mark=${(%)${PROMPT_EOL_MARK-%B%S%#%s%b}}
  local width=${(m)#${mark//$'\e'[\[\(][0-9;]#[[:alpha:]]}}
  builtin printf '%s%*s\r%*s\r' "$mark" $(( COLUMNS - width )) '' $width '' >>/dev/tty
}

# An option that the command $1 names beside `setopt` is not ours to change for its duration, since
# changing it back would undo the command.
__dinotty_note_setopt() {
  __dinotty_setopt_text=
  [[ $1 != *setopt* ]] || __dinotty_setopt_text=${(L)1//_}
}

__dinotty_may_set() {
  [[ $__dinotty_setopt_text == *"${1#no}"* ]]
}

__dinotty_set_function() {
  builtin setopt localoptions noaliases
  builtin eval "function $1 {"$'\n'"$2"$'\n}'
}
