# Runs the staged text. The run key enters the alias `_dy`, whose value holds the text, so that zsh
# runs it at top level. Under eval or source, the first `&` would not start job %1.

typeset -g __dinotty_run=      # the number of the run in progress
typeset -g __dinotty_last_run= # the number of the last run that began
typeset -g __dinotty_carried=  # the last run's status until a command is typed, as unwinding changes $?
# These hold the run's text, which `set | grep` would otherwise find.
typeset -gH __dinotty_text __dinotty_shown __dinotty_entry __dinotty_setopt_text

# Called by the run key, with the line editor still active.
__dinotty_load() {
  builtin emulate -L zsh +o aliases +o verbose
  __dinotty_staged=
  builtin source "$__dinotty_folder/run"
  [[ -n $__dinotty_staged && $__dinotty_staged != $__dinotty_last_run ]] || builtin return 0
  [[ -z $__dinotty_wants_state ]] || __dinotty_send_state
  __dinotty_run=$__dinotty_staged __dinotty_last_run=$__dinotty_staged __dinotty_result=
  # The editor draws the command, and the trigger on a row of its own, which is easy to erase.
  PREDISPLAY=$__dinotty_shown$'\n' BUFFER=_dy CURSOR=3
}

__dinotty_prepare() {
  builtin unsetopt localoptions
  __dinotty_note_setopt "$__dinotty_text"
  # Comments, `exit`, `wait`, `rm *` and `pushd` then work as in a script, and errors name zsh.
  __dinotty_set_for_run interactivecomments nocheckjobs nohup nonotify noevallineno \
    rmstarsilent pushdsilent cdsilent
  __dinotty_define_trigger
  [[ -o aliases ]] || __dinotty_set_for_run aliases
  # The user's hooks are to hear of the command, and not of the trigger.
  __dinotty_preexec_hooks=("${(@)preexec_functions[@]:#__dinotty_preexec}")
  __dinotty_user_preexec=${functions[preexec]-}
  preexec_functions=()
  [[ -z $__dinotty_user_preexec ]] || builtin unfunction preexec
}

__dinotty_define_trigger() {
  local body=$__dinotty_text
  __dinotty_unparsed=
  __dinotty_parses "$body" || __dinotty_unparsed=yes
  if [[ $body != *$'\n'?* ]]; then
    [[ -z $__dinotty_unparsed ]] || body='\builtin eval -- "$__dinotty_text"'
  elif [[ -z $__dinotty_joinable || -n $__dinotty_unparsed ]]; then
    # Only source parses line by line: a line can use another's alias, or run ahead of a syntax error.
    body='\builtin source <(\builtin print -r -- "$__dinotty_text")'
  fi
  body+=$'\n\n{ __dinotty_result=${__dinotty_result:-$?}; [[ -z $__dinotty_exit_action ]]; } 2>/dev/null || __dinotty_run_exit_action'
  [[ -z $__dinotty_stdout ]] ||
    body="{ $body"$'\n} <"$__dinotty_stdin" >|"$__dinotty_stdout" 2>|"$__dinotty_stderr"'
  builtin alias _dy='{ __dinotty_begin && \builtin :; } >/dev/null 2>&1; '"$body"'
    { __dinotty_finish && \builtin :; } >/dev/null 2>&1'
}

# Whether the text is whole: whatever follows it must come out as a command of its own.
__dinotty_parses() {
  builtin setopt localoptions noallexport
  functions[__dinotty_parsed]=$':\n'$1$'\n\n__dinotty_next'
  local parsed=${functions[__dinotty_parsed]-}
  builtin unfunction __dinotty_parsed
  [[ ${parsed: -16} == $'\n\t__dinotty_next' ]]
}

# Sets options until the run ends, unless the run may set them for good.
__dinotty_set_for_run() {
  builtin unsetopt localoptions
  local option changed=
  for option; do
    [[ ! -o $option ]] && ! __dinotty_may_set "$option" && builtin setopt "$option" &&
      changed+=" $option"
  done
  __dinotty_undo+=${changed:+"\\builtin unsetopt$changed;"}
}

# Starts the alias: shows the command and sends C. Leaves $? as it was at the prompt.
__dinotty_begin() {
  __dinotty_status=${__dinotty_carried:-$?}
  builtin unsetopt localoptions localtraps
  [[ -z $__dinotty_is_raw ]] || __dinotty_reset_terminal
  __dinotty_announce >>/dev/tty
  __dinotty_begin_command
  [[ -n $__dinotty_leaves ]] || __dinotty_arm
  __dinotty_silence_pagers
  __dinotty_note_privacy "$__dinotty_entry"
  # Ctrl+C may follow the mark at once, so all that the run's end relies on comes before it.
  __dinotty_mark "C;run=$__dinotty_run$__dinotty_private;jobs=$__dinotty_jobs"
  __dinotty_enter_scope || { __dinotty_result=1; __dinotty_unwind }
  [[ ! -o allexport ]] || __dinotty_unexport
  [[ -z $__dinotty_errexit ]] || { __dinotty_errexit=; builtin setopt errexit }
  [[ -z $__dinotty_is_blank ]] || __dinotty_status=0
  builtin return "$__dinotty_status"
}

__dinotty_announce() {
  builtin printf '\e[A\e[2K'
  [[ -z $__dinotty_entry || ( $__dinotty_entry == ' '* && -o histignorespace ) ]] ||
    builtin print -rs -- "$__dinotty_entry"
  __dinotty_remove_trigger
  local __dinotty_hook
  for __dinotty_hook in ${__dinotty_user_preexec:+preexec} "${__dinotty_preexec_hooks[@]}"; do
    [[ -z $__dinotty_hook ]] || "$__dinotty_hook" "$__dinotty_entry" "$__dinotty_shown" "$__dinotty_entry"
  done
  __dinotty_note_jobs
}

__dinotty_remove_trigger() {
  builtin unalias _dy
  preexec_functions=("${__dinotty_preexec_hooks[@]}")
  [[ -z $__dinotty_user_preexec ]] || __dinotty_set_function preexec "$__dinotty_user_preexec"
}

# Ends the alias, unless the run was cut short. Leaves $? to the user's prompt hooks.
__dinotty_finish() {
  builtin unsetopt localoptions localtraps
  # Ctrl+Z can leave the rest of the run to a copy of the shell, whose end is not to be reported.
  (( ZSH_SUBSHELL )) && builtin return "$__dinotty_result"
  __dinotty_end_command early
  builtin return "$__dinotty_status"
}

# What must be done before the run's D. Puts the mark's further fields in __dinotty_run_fields.
__dinotty_end_run() {
  builtin unsetopt localoptions localtraps
  [[ -n $__dinotty_running ]] || __dinotty_remove_trigger
  __dinotty_run_fields=";run=$__dinotty_run"
  if [[ -z $__dinotty_result ]]; then # An error or `return` has ended it.
    __dinotty_run_fields+=';aborted=1' __dinotty_result=$__dinotty_status
    # An `exit` in the trap must not unwind this hook.
    { __dinotty_run_exit_action >>${__dinotty_stdout:-/dev/tty} 2>>${__dinotty_stderr:-/dev/tty} } always {
      TRY_BLOCK_INTERRUPT=0 TRY_BLOCK_ERROR=0
    }
  fi
  # A syntax error ends `source` with 126, and a script with 1.
  [[ $__dinotty_unparsed$__dinotty_result != yes126 ]] || __dinotty_result=1
  __dinotty_status=$__dinotty_result __dinotty_carried=$__dinotty_result
  [[ -z $__dinotty_armed ]] || __dinotty_disarm
  __dinotty_leave_scope
  __dinotty_run= __dinotty_text= __dinotty_entry=
}

# A zshexit hook: the run is ending the shell in spite of all.
__dinotty_on_exit() {
  {
    __dinotty_result=$?
    [[ -n $__dinotty_armed && $ZSH_SUBSHELL == 0 ]] || builtin return 0
  } 2>/dev/null
  __dinotty_run_exit_action
  { __dinotty_leave_scope; __dinotty_restore_pagers; __dinotty_send_state } 2>/dev/null
}
