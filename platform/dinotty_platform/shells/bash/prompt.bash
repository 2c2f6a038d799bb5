# Marks bash's prompts and the ends of commands, and keeps our hooks in place around the user's.
# shellcheck shell=bash disable=SC1003,SC2016,SC2034,SC2154,SC2178

__dinotty_reported=         # D has been sent for the coming prompt
__dinotty_traps_changed=yes # a command may have changed the user's traps
__dinotty_debug_action=     # the user's DEBUG trap
__dinotty_child_action=     # the user's CHLD trap
__dinotty_contested=        # PROMPT_COMMAND as it was when our hooks were last found out of place
__dinotty_known_pwd='' __dinotty_encoded_pwd='' # Converting a folder starts a program on Windows.

# Prompts name these variables and never hold the secret, as they may be exported. No variable
# holds a whole mark, as they may be printed.
__dinotty_seal=";dinotty=$__dinotty_secret"$'\e\\'
__dinotty_mark_text=$'\001\e]133;'
__dinotty_mark=$__dinotty_mark_text # unset during a run, which may print its prompt
__dinotty_close=$__dinotty_seal$'\002'
__dinotty_save_cursor=$'\001\e7\002'

# __dinotty_open is set from C to D. If a command has removed the hooks, the prompt itself sends D.
__dinotty_ps1_head='${__dinotty_mark+${__dinotty_open+${__dinotty_mark}D;$?$__dinotty_close}}'
__dinotty_ps1_head+='${__dinotty_mark+${__dinotty_mark}A$__dinotty_close}'
__dinotty_ps2_head='${__dinotty_mark+${__dinotty_mark}A;k=s$__dinotty_close}'
__dinotty_prompt_tail='${__dinotty_mark+$__dinotty_save_cursor${__dinotty_mark}B$__dinotty_close}'

__dinotty_first_hook='{ __dinotty_before_prompt && for _ in; do :; done; } >/dev/null 2>&1'
__dinotty_last_hook='\builtin eval "$__dinotty_rehook"'
# This is no function, because one sees none of its caller's traps. Readline needs stdin and stderr.
__dinotty_rehook='__dinotty_late_status=$? __dinotty_history_before=${HISTCMD-}
[[ $__dinotty_seal && -t 0 && -t 2 ]] || \exec </dev/tty 2>/dev/tty
{ [[ ! $__dinotty_traps_changed ]] || \builtin trap -p DEBUG ERR EXIT CHLD >|"$__dinotty_folder/traps" ||
__dinotty_traps_changed=; __dinotty_after_hooks || \builtin trap -- "$__dinotty_debug_trap" DEBUG; } >/dev/null 2>&1'
# Keeps the user's DEBUG trap from our commands, each of which has this word in it for the purpose.
__dinotty_debug_filter='case $BASH_COMMAND in *__dinotty_*) ;; *) '
__dinotty_debug_filter_end=$'\n\nesac'

# Percent-encodes $1 into __dinotty_encoded.
__dinotty_encode() {
  __dinotty_encoded=$1
  [[ $1 == *[%\;[:cntrl:]]* ]] || builtin return 0
  builtin local code hex character
  for code in 37 59 127 {1..31}; do
    builtin printf -v hex %02X "$code"
    builtin printf -v character %b "\\x$hex"
    __dinotty_encoded=${__dinotty_encoded//"$character"/%$hex}
  done
}

# Sends D with the status in __dinotty_result, and any further field $1.
__dinotty_report() {
  __dinotty_hold_options
  if [[ $__dinotty_run ]]; then __dinotty_end_run; else __dinotty_traps_changed=yes __dinotty_carried=''; fi
  # From 124 on, a status comes from `timeout` or a signal, so the program had no time to tidy up.
  # Ctrl+C at the prompt ends no command, and readline may still count on the modes that it has set.
  [[ ! ${__dinotty_open+set} || $__dinotty_result -lt 124 || $__dinotty_result == 127 ]] || __dinotty_reset_terminal
  [[ ${PWD-} == "$__dinotty_known_pwd" ]] || __dinotty_note_pwd
  __dinotty_watch_jobs
  builtin printf '\e]133;D;%s;cwd=%s%s' "$__dinotty_result" "$__dinotty_encoded_pwd" \
    "${__dinotty_run:+;run=$__dinotty_run}$__dinotty_jobs${1-}$__dinotty_seal" >/dev/tty
  __dinotty_reported=yes __dinotty_mark=${__dinotty_mark-$__dinotty_mark_text}
  builtin unset -v __dinotty_open __dinotty_keyed
  [[ ! $__dinotty_run ]] || __dinotty_forget_run
}

__dinotty_reset_terminal() {
  builtin eval "builtin command -p stty $__dinotty_sane_modes" </dev/tty
}

__dinotty_note_pwd() {
  builtin local native="${PWD-}"
  [[ ! $__dinotty_on_windows ]] || native=$(/usr/bin/cygpath -w "$native")
  __dinotty_encode "$native"
  __dinotty_known_pwd=${PWD-} __dinotty_encoded_pwd=$__dinotty_encoded
}

# The first prompt hook. Leaves $? to the user's.
__dinotty_before_prompt() {
  __dinotty_status=$?
  if [[ $__dinotty_run ]]; then
    __dinotty_report_cut_run
  elif [[ ! $__dinotty_reported ]]; then
    __dinotty_result=$__dinotty_status
    __dinotty_report
  fi
  builtin return "$__dinotty_status"
}

# The run was unwound, or else an error or Ctrl+C has ended it. Only Ctrl+C can leave a status of 0.
__dinotty_report_cut_run() {
  builtin local aborted=
  __dinotty_hold_options
  if [[ ! $__dinotty_result ]]; then
    aborted=';aborted=1' __dinotty_result=$((__dinotty_status ? __dinotty_status : 130))
    __dinotty_end_script >/dev/tty 2>&1
  fi
  __dinotty_status=$__dinotty_result
  __dinotty_report "$aborted"
  # Unwound from within a trap, bash believes that it is still there, and BASH_COMMAND stands still.
  # Running a CHLD trap is the one thing that sets it right.
  builtin test "${BASH_COMMAND#*BASH_COMMAND}" = "$BASH_COMMAND" || builtin return 0
  builtin trap -- "${__dinotty_child_action:-builtin :}" CHLD
  (builtin :)
  builtin trap -- "${__dinotty_child_action:--}" CHLD
}

# The last prompt hook. Fails if the DEBUG trap is to be set, which a function cannot do in bash 3.2.
__dinotty_after_hooks() {
  builtin local changed="$__dinotty_traps_changed"
  [[ ! ${__dinotty_open+set} ]] || { __dinotty_result=$__dinotty_late_status; __dinotty_report; }
  __dinotty_reported=''
  [[ ! $changed ]] || __dinotty_read_traps
  if ! __dinotty_hook_prompt; then
    # A typed command has changed the hooks, and a later one may yet replace this prompt.
    builtin printf '\e]133;B%s\e7' "$__dinotty_seal" >/dev/tty
  fi
  builtin shopt -s promptvars
  [[ ${PS1-} == "$__dinotty_ps1_head"*"$__dinotty_prompt_tail" ]] ||
    __dinotty_wrap_prompt PS1 "$__dinotty_ps1_head"
  [[ ${PS2-} == "$__dinotty_ps2_head"*"$__dinotty_prompt_tail" ]] ||
    __dinotty_wrap_prompt PS2 "$__dinotty_ps2_head"
  __dinotty_hook_editor
  # errexit stays off at the prompt, where it would end the shell at a person's first typo.
  [[ ! $__dinotty_held ]] || __dinotty_release_options avx
  [[ ! $changed || ! $__dinotty_debug_trap ]]
}

# They come by a file, which is emptied at once, because a subshell of bash 3.2 lists no traps.
__dinotty_read_traps() {
  builtin local listing words index on_debug=''
  IFS='' builtin read -r -d '' listing <"$__dinotty_folder/traps"
  builtin : >|"$__dinotty_folder/traps"
  builtin eval "words=($listing)"
  __dinotty_traps_changed='' __dinotty_error_action='' __dinotty_shell_exit_action='' __dinotty_child_action=''
  # Each trap is four words: trap -- ACTION NAME.
  for ((index = 2; index < ${#words[@]}; index += 4)); do
    case ${words[index]}:${words[index + 1]} in
      -:*) ;; # how POSIX mode says that there is none
      *:ERR) __dinotty_error_action=${words[index]} ;;
      *:EXIT) __dinotty_shell_exit_action=${words[index]} ;;
      *CHLD) __dinotty_child_action=${words[index]} ;;
      *:DEBUG) on_debug=${words[index]//"$__dinotty_debug_head"} ;;
    esac
  done
  if [[ $on_debug == "$__dinotty_debug_filter"*"$__dinotty_debug_filter_end" ]]; then
    on_debug=${on_debug#"$__dinotty_debug_filter"}
    on_debug=${on_debug%"$__dinotty_debug_filter_end"}
  fi
  __dinotty_debug_action=$on_debug
  # Without the filter, a trap that waits for the typed command would take one of ours for it.
  __dinotty_debug_trap=${on_debug:+$__dinotty_debug_filter$on_debug$__dinotty_debug_filter_end}
  ((__dinotty_version >= 404)) || __dinotty_debug_trap=$__dinotty_debug_head$__dinotty_debug_trap
}

# Puts the head $2 and the tail around the prompt variable $1, and nowhere inside it.
__dinotty_wrap_prompt() {
  builtin local prompt="${!1-}"
  prompt=${prompt//"$2"}
  builtin printf -v "$1" %s "$2${prompt//"$__dinotty_prompt_tail"}$__dinotty_prompt_tail"
}

# Puts our hooks around the user's, once each. Fails if the last one was out of place.
__dinotty_hook_prompt() {
  builtin local hooks="${PROMPT_COMMAND[*]-}" first="$__dinotty_first_hook" last="$__dinotty_last_hook"
  [[ ! ${BLE_VERSION-} ]] || builtin return 0
  builtin export -n PROMPT_COMMAND # A child shell has no such functions.
  [[ $hooks != "$first"*"$last" ]] || { __dinotty_has_own_element && builtin return 0; }
  [[ $hooks != __bp_precmd_invoke_cmd*__bp_interactive_mode ]] || { __dinotty_join_preexec; builtin return; }
  # Another hook insists on being first or last too.
  [[ $hooks != "$__dinotty_contested" || $hooks != *"$first"*"$last"* ]] || builtin return 0
  __dinotty_is_writable PROMPT_COMMAND || builtin return 0
  __dinotty_contested=$hooks
  __dinotty_unhook_prompt "$first"
  __dinotty_unhook_prompt "$last"
  PROMPT_COMMAND=$first${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
  if ((__dinotty_version < 501)); then PROMPT_COMMAND+=$'\n'$last; else PROMPT_COMMAND+=("$last"); fi
  [[ $hooks == *"$last" ]]
}

# bash-preexec moves its hooks back to both ends of PROMPT_COMMAND, which takes it seconds in an old
# bash. So ours go just inside them, and our first hook also heads its precmd_functions.
__dinotty_join_preexec() {
  builtin local index text end=__bp_interactive_mode
  [[ ${PROMPT_COMMAND[*]} != *"$__dinotty_first_hook"*"$__dinotty_last_hook"* ]] || builtin return 0
  __dinotty_is_writable PROMPT_COMMAND || builtin return 0
  __dinotty_unhook_prompt "$__dinotty_first_hook"
  __dinotty_unhook_prompt "$__dinotty_last_hook"
  text=${PROMPT_COMMAND%%$'\n'*}
  PROMPT_COMMAND=$text$'\n'$__dinotty_first_hook${PROMPT_COMMAND#"$text"}
  for index in "${!PROMPT_COMMAND[@]}"; do text=${PROMPT_COMMAND[index]}; done
  text=${text%"$end"}$__dinotty_last_hook$'\n'$end
  if ((index == 0)); then PROMPT_COMMAND=$text; else PROMPT_COMMAND[index]=$text; fi
  [[ ${precmd_functions-} == __dinotty_before_prompt ]] ||
    precmd_functions=(__dinotty_before_prompt ${precmd_functions+"${precmd_functions[@]}"})
}

# Whether the last hook is an array element by itself, which `PROMPT_COMMAND=theme` does not replace.
__dinotty_has_own_element() {
  ((__dinotty_version < 501)) || [[ ${PROMPT_COMMAND[*]: -1} == "$__dinotty_last_hook" ]]
}

__dinotty_unhook_prompt() {
  builtin local index hooks
  for index in "${!PROMPT_COMMAND[@]}"; do
    hooks=${PROMPT_COMMAND[index]}
    [[ $hooks == *"$1"* ]] || builtin continue
    hooks=$'\n'$hooks$'\n'
    hooks=${hooks//$'\n'"$1"$'\n'/$'\n'}
    hooks=${hooks//"$1"/builtin :}
    hooks=${hooks#$'\n'}
    hooks=${hooks%$'\n'}
    if ((index == 0)); then
      builtin printf -v PROMPT_COMMAND %s "$hooks"
    elif [[ $hooks ]]; then
      PROMPT_COMMAND[index]=$hooks
    else
      builtin unset -v 'PROMPT_COMMAND[index]'
    fi
  done
}

# `local` fails for a read-only variable.
__dinotty_is_writable() {
  builtin local "$@"
}
