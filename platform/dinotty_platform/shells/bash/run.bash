# Runs the staged text. The run key enters the alias `_dy`, so that the text runs at top level.
#
# errexit has no effect within `eval ... &&` or `. ... &&`, but it has if they follow `builtin`.
# shellcheck shell=bash disable=SC1091,SC2016,SC2034,SC2154,SC2181,SC2317

__dinotty_run=      # the number of the run in progress
__dinotty_last_run= # the number of the last run that began
__dinotty_carried=  # the last run's status until a command is typed, as unwinding can change $?

# The prompt saved the cursor where it ended. Going down and up again from there finds the prompt's
# row whether or not Enter has scrolled the screen.
__dinotty_erase_trigger=$'\e8\e[B\e[A\e[J'

__dinotty_source='\builtin . "$__dinotty_folder/evaluate" && for _ in; do :; done'
# Only in a loop does bash 3.2 stop after a program that has died of SIGINT.
((BASH_VERSINFO[0] > 3)) || __dinotty_source="for _ in 1; do $__dinotty_source; done"

# A sourced file does not inherit the DEBUG trap, which is therefore taken off and set again in there.
__dinotty_trigger='{ { __dinotty_begin &&
{ [[ ! $__dinotty_debug_action ]] || \builtin trap - "${__dinotty_signal-DEBUG}"; }; } >/dev/null 2>&1 &&
'$__dinotty_source'
{ __dinotty_end_text; } >/dev/null 2>&1 || __dinotty_end_script
{ __dinotty_finish && for _ in; do :; done; } >/dev/null 2>&1; }'

__dinotty_with_pipes='{ \builtin eval -- "$__dinotty_piped" && for _ in; do :; done; }'
__dinotty_with_pipes+=' <"$__dinotty_stdin" >|"$__dinotty_stdout" 2>|"$__dinotty_stderr"'

# Reads the staged run, shows it and sends C. Fails if there is no run to start.
__dinotty_begin() {
  __dinotty_status=${__dinotty_carried:-$?} __dinotty_staged=''
  __dinotty_hold_options
  [[ ! $__dinotty_run ]] || { __dinotty_end_run; __dinotty_forget_run; }
  builtin unalias _dy
  builtin . "$__dinotty_folder/run"
  if [[ ! $__dinotty_staged || $__dinotty_staged == "$__dinotty_last_run" ]]; then
    __dinotty_forget_trigger
    builtin printf '%s\n' "$__dinotty_erase_trigger" >/dev/tty
    builtin return 1
  fi
  [[ ! $__dinotty_wants_state ]] || __dinotty_send_state
  [[ ! $__dinotty_is_raw ]] || __dinotty_reset_terminal
  __dinotty_run=$__dinotty_staged __dinotty_last_run=$__dinotty_staged __dinotty_open='' __dinotty_result=''
  builtin unset -v __dinotty_mark
  __dinotty_add_to_history
  __dinotty_note_jobs
  [[ $__dinotty_leaves ]] || __dinotty_arm
  __dinotty_announce >/dev/tty
  __dinotty_prepare_text
  __dinotty_enter_scope 2>/dev/tty || __dinotty_text='\builtin false'
}

__dinotty_add_to_history() {
  # The entry takes the trigger's place by itself, but not from inside an eval.
  if [[ ! $__dinotty_entry ]] || ! builtin shopt -q expand_aliases; then __dinotty_forget_trigger; fi
  __dinotty_private=';private=1'
  [[ -o history && $__dinotty_entry ]] || builtin return 0
  builtin history -s -- "$__dinotty_entry"
  [[ ! ${DINOTTY_NO_HISTORY-} ]] || builtin return 0
  [[ $__dinotty_entry != ' '* || ${HISTCONTROL-} != *ignore[sb]* ]] || builtin return 0
  builtin local rest="${HISTIGNORE:+$HISTIGNORE:}"
  while [[ $rest ]]; do
    # shellcheck disable=SC2053
    [[ $__dinotty_entry != ${rest%%:*} ]] || builtin return 0
    rest=${rest#*:}
  done
  __dinotty_private=
}

__dinotty_forget_trigger() {
  builtin local line
  line=$(HISTTIMEFORMAT='' builtin history 1)
  [[ $line == *' _dy' ]] || builtin return 0
  line=${line#"${line%%[0-9]*}"}
  builtin history -d "${line%%[!0-9]*}"
}

__dinotty_announce() {
  builtin local shown="$__dinotty_erase_trigger$__dinotty_shown"$'\eE' # a line end that does not flush
  # bash-preexec calls its hooks from the DEBUG trap, and what they print is no part of the output.
  if [[ ${preexec_functions-} ]]; then
    builtin printf %s "$shown"
    builtin eval -- "$__dinotty_debug_action" 2>&1
    shown=
  fi
  builtin printf '%s\e]133;C;run=%s' "$shown" "$__dinotty_run$__dinotty_private$__dinotty_jobs$__dinotty_seal"
  __dinotty_entry='' __dinotty_shown=''
}

__dinotty_prepare_text() {
  [[ ! $__dinotty_joinable || $__dinotty_held == *v* ]] || __dinotty_join_lines
  # Tracing resumes inside the eval, or the eval itself would be traced.
  [[ $__dinotty_held != *[vx]* ]] ||
    __dinotty_text='{ __dinotty_resume vx && \builtin :; } >/dev/null 2>&1'$'\n'$__dinotty_text
  [[ ! $__dinotty_stdout ]] || __dinotty_piped=$__dinotty_text __dinotty_text=$__dinotty_with_pipes
  # The entry point's last word evaluates this, so that `set | grep` does not find the text.
  __dinotty_clear='__dinotty_text=0'
  [[ $__dinotty_held != *a* ]] || __dinotty_clear=0
}

# After an unset variable an interactive bash goes on with the next line, where a script would end.
# So the lines are made one command, if they parse as one.
#
# At a syntax error within `$(` or `=(`, bash runs the following lines, even in a trial, and one within
# `[[` upsets its parser. In bash 3.2 others do too. So such text is tried in a subshell. The first kind
# of error ends that subshell, and then none of the text runs.
__dinotty_join_lines() {
  __dinotty_lines=$__dinotty_text
  if [[ $__dinotty_version == 302 || $__dinotty_text == *[\(\[]* ]]; then (__dinotty_parses); else __dinotty_parses; fi
  if (($? == 0)); then
    __dinotty_lines=
    __dinotty_text="{ $__dinotty_text"$'\n\n}'
  elif [[ $__dinotty_text == *[\$\<\>=]\(* ]] && ! (builtin shopt -s extglob; __dinotty_parses; builtin :); then
    __dinotty_text='(__dinotty_parses)' # only prints the error
  else
    __dinotty_lines=
  fi
}

__dinotty_parses() {
  builtin eval "\\builtin return 0; { $__dinotty_lines"$'\n\n}'
}

# The last step before the text. bash 3.2 would take back an ERR trap that __dinotty_begin had set.
__dinotty_start() {
  [[ ! $__dinotty_armed_pid ]] || __dinotty_set_traps
  [[ ! $__dinotty_debug_action ]] || builtin trap -- "$__dinotty_debug_trap" DEBUG
  __dinotty_resume ae
}

# Turns the held options in $1 on again, and leaves $? as it was at the prompt.
__dinotty_resume() {
  [[ ! $__dinotty_held ]] || __dinotty_release_options "$1"
  builtin return "$__dinotty_status"
}

# Fails if the run has an EXIT trap to run.
__dinotty_end_text() {
  __dinotty_result=$?
  __dinotty_hold_options
  [[ ! $__dinotty_exit_action ]]
}

__dinotty_end_script() {
  if [[ $__dinotty_stdout ]]; then
    __dinotty_run_exit_action >>"$__dinotty_stdout" 2>>"$__dinotty_stderr"
  else
    __dinotty_run_exit_action
  fi
}

# Follows a run that has reached its end, and leaves $? to the user's prompt hooks.
__dinotty_finish() {
  [[ $__dinotty_run ]] || builtin return "$__dinotty_status"
  # After a syntax error within `[[`, bash 5 misreads the next such command, which is this one.
  [[ $__dinotty_result == 0 ]] || builtin eval '[[ 1 ]]'
  __dinotty_report
  __dinotty_hook_prompt
  builtin return "$__dinotty_result"
}

# The first prompt hook reports a run that is unwound, and the run may have removed it.
__dinotty_before_unwind() {
  __dinotty_hook_prompt
}

__dinotty_before_exit() {
  __dinotty_leave_scope
  __dinotty_restore_pagers
  __dinotty_send_state
}

# What must be done before the run's D.
__dinotty_end_run() {
  [[ ! $__dinotty_armed_pid ]] || __dinotty_disarm
  __dinotty_leave_scope
}

# What can wait until after it.
__dinotty_forget_run() {
  builtin unset -v __dinotty_text __dinotty_piped __dinotty_lines
  __dinotty_run='' __dinotty_carried=$__dinotty_result
  __dinotty_restore_pagers
  __dinotty_send_state
}
