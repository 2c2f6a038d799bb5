# bash's line editor: the keys that start a run, and the mark of a typed command.
#
# Before 4.4 there is no PS0, and in 3.2 a key's function cannot see the line. There a DEBUG trap
# sends the mark, and a half-typed line waits in the kill ring.
# shellcheck shell=bash disable=SC2016,SC2034,SC2139,SC2154,SC2317

__dinotty_line='' __dinotty_point=0 # the half-typed line that a run has set aside
__dinotty_keymap=                   # `vi-command` if it was being edited in that mode
__dinotty_at_prompt=                # before 4.4: no command has begun since the prompt

# The run key sets __dinotty_keyed, which spares a run the fork. Unlike `$(`, backquotes are not
# parsed until they are needed.
__dinotty_ps0_tail='${__dinotty_mark+${__dinotty_keyed-${__dinotty_open=}'
__dinotty_ps0_tail+='`{ __dinotty_mark_typed || builtin :; } 2>/dev/null`}}'
__dinotty_debug_head='{ __dinotty_before_command "$_" && \builtin : "$_"; } 9>&1 >/dev/null 2>&1
'

# The run key is a macro of several steps. Each has a key sequence that nobody types, so that the
# user's own bindings do not matter.
__dinotty_bind_keys() {
  builtin local map insert reply
  [[ -o vi ]] || builtin set -o emacs
  for map in emacs vi-insert vi-command; do
    if ((__dinotty_version >= 404)); then
      # After Ctrl+C bash may abort the next key's command, so Ctrl+^ has one that does not matter.
      builtin bind -m "$map" -x '"\036": { __dinotty_idle_key; } >/dev/null 2>&1'
      builtin bind -m "$map" -x '"\e[91~": { __dinotty_run_key; } 2>/dev/null'
      builtin bind -m "$map" -x '"\e[94~": { __dinotty_run_key vi-command; } 2>/dev/null'
      builtin bind -m "$map" -x '"\e[92~": { __dinotty_resume_key; } >/dev/null 2>&1'
      builtin bind -m "$map" '"\e[90~": accept-line' '"\e[24;8~": "\e[91~\e[90~"' \
        '"\e[93~": ""' '"\e[23;8~": "\e[92~\e[93~"'
      [[ $map != vi-command ]] || builtin bind -m "$map" '"\e[24;8~": "\e[94~\e[90~"'
    else
      builtin bind -m "$map" '"\036": set-mark'
      # In a macro, Escape would make bash 3.2 leave vi's insert mode.
      # The space gives an empty line something to kill, or an older kill would come back.
      if [[ $map == vi-command ]]; then insert='\C-x96'; else insert=; fi
      builtin bind -m "$map" '"\C-x90": accept-line' '"\C-x92": end-of-line' \
        '"\C-x93": kill-whole-line' '"\C-x94": yank' '"\C-x95": backward-delete-char' \
        '"\C-x96": vi-insertion-mode' '"\e[23;8~": "\C-x94\C-x95"' \
        '"\e[24;8~": "'"$insert"'\C-x92 \C-x93_dy\C-x90"'
    fi
    # A reply to a query that no program has read would start a history search, which takes all keys.
    for reply in '>|' '!|' '0$' '1$' '0+'; do
      if ((__dinotty_version >= 404)); then
        builtin bind -m "$map" -x '"\eP'"$reply"'": { __dinotty_skip_reply; } 2>/dev/null'
      else
        builtin bind -m "$map" '"\eP'"$reply"'": ""'
      fi
    done
  done
}

__dinotty_hook_editor() {
  [[ -o emacs || -o vi ]] || __dinotty_bind_keys
  # In older versions HISTCMD is always 1 inside a hook.
  ((__dinotty_version >= 501)) || HISTTIMEFORMAT='' builtin history 1 >|"$__dinotty_folder/history"
  if ((__dinotty_version >= 404)); then
    [[ ${PS0=} == *"$__dinotty_ps0_tail" ]] || PS0=${PS0//"$__dinotty_ps0_tail"}$__dinotty_ps0_tail
  else
    builtin alias _dy="$__dinotty_trigger"
    builtin shopt -q expand_aliases || _dy() { builtin eval "$__dinotty_trigger"; }
    # Only with functrace does the trap see a command that is all in parentheses.
    [[ $__dinotty_at_prompt ]] || __dinotty_at_prompt=yes __dinotty_functrace=${-//[^T]}
    builtin set -T
    # bash 3.2 leaves in FUNCNAME what a run was in when it was cut short. Two entries are current.
    __dinotty_stale_frames=$((${#FUNCNAME[@]} - 2))
    __dinotty_traps_changed=yes
  fi
}

__dinotty_run_key() {
  [[ ! $READLINE_LINE ]] || __dinotty_line=$READLINE_LINE __dinotty_point=$READLINE_POINT __dinotty_keymap=${1-}
  builtin alias _dy="$__dinotty_trigger"
  READLINE_LINE=_dy __dinotty_keyed=
  # A hook cannot turn aliases on: bash puts the option back as it returns.
  builtin shopt -q expand_aliases || READLINE_LINE='eval "$__dinotty_trigger" # _dy'
}

__dinotty_idle_key() {
  builtin :
}

# Brings the line back. The macro's next step returns to vi's command mode, which moves the cursor left.
__dinotty_resume_key() {
  [[ ! -o vi ]] || builtin bind -m vi-insert '"\e[93~": ""'
  [[ $__dinotty_line ]] || builtin return 0
  READLINE_LINE=$__dinotty_line$READLINE_LINE READLINE_POINT=$__dinotty_point __dinotty_line=
  [[ $__dinotty_keymap == vi-command ]] || builtin return 0
  READLINE_POINT=$((READLINE_POINT + 1))
  builtin bind -m vi-insert '"\e[93~": vi-movement-mode'
}

# Reads up to the backslash that ends the reply.
__dinotty_skip_reply() {
  builtin read -r -s -t 1 -d "\\" _
}

# The DEBUG trap before 4.4: marks the first command after the prompt. Leaves $? to the user's trap.
__dinotty_before_command() {
  builtin local status="$?"
  [[ ! ${__dinotty_open+set} || $__dinotty_run ]] || __dinotty_hook_prompt
  [[ $__dinotty_at_prompt && ! ${COMP_LINE-} && ! ${READLINE_POINT-} ]] || builtin return "$status"
  # A subshell that does not write to the terminal is taken to be part of the prompt.
  [[ $BASH_SUBSHELL -eq 0 || -t 9 ]] || builtin return "$status"
  builtin local caller=
  ((${#FUNCNAME[@]} == __dinotty_stale_frames + 1)) || caller=${FUNCNAME[1]-}
  case $caller:$BASH_COMMAND in
    :_dy | :__dinotty_begin* | :__dinotty_before_prompt*) ;;
    *__dinotty_* | *__bp_*) builtin return "$status" ;;
    *) __dinotty_open=; __dinotty_mark_typed >/dev/tty ;;
  esac
  __dinotty_at_prompt=
  [[ $__dinotty_functrace ]] || builtin set +T
  builtin return "$status"
}

# Only the history knows what was typed, and only if it has taken a new entry.
__dinotty_mark_typed() {
  builtin local entry field=
  entry=$(HISTTIMEFORMAT='' builtin history 1)
  if __dinotty_is_new "$entry" && ((${#entry} <= __dinotty_max_typed)); then
    __dinotty_encode "${entry#*[0-9][ *] }"
    field=";cmd=$__dinotty_encoded"
  elif [[ ! -o history || ${HISTIGNORE-} ]]; then
    field=';private=1'
  fi
  [[ ! ${DINOTTY_NO_HISTORY-} ]] || field+=';private=1'
  builtin printf '\e]133;C%s%s' "$field" "$__dinotty_seal"
}

__dinotty_is_new() {
  if ((__dinotty_version >= 501)); then
    builtin local number
    IFS=' *' builtin read -r number _ <<<"$1"
    [[ $number && $number == "$__dinotty_history_before" ]]
  else
    [[ $1 && $1 != "$(<"$__dinotty_folder/history")" ]]
  fi
}
