# bash's rc file in a pane: loads the user's own, then marks prompts and typed commands.
#
# Functions are defined first, so that no alias reaches into them, and they say `builtin`, so that
# no function does. All of it must parse in bash 3.2.
# shellcheck shell=bash disable=SC1090,SC1091,SC2016,SC2034,SC2154

. "$__dinotty_folder/job.bash"
. "$__dinotty_folder/errexit.bash"

# Prompts name these variables and never hold the secret, as they may be exported. No variable
# holds a whole mark, as they may be printed.
__dinotty_seal=";dinotty=$__dinotty_secret"$'\e\\'
__dinotty_mark=$'\001\e]133;'
__dinotty_close=$__dinotty_seal$'\002'
__dinotty_close_saving_cursor=$__dinotty_seal$'\e7\002'
__dinotty_reported=

# If a command has done away with the prompt hooks, the prompt itself says that it has ended.
__dinotty_ps1_head='${__dinotty_unreported+${__dinotty_mark}D;$?$__dinotty_close}'
__dinotty_ps1_head+='${__dinotty_mark+${__dinotty_mark}A$__dinotty_close}'
__dinotty_ps2_head='${__dinotty_mark+${__dinotty_mark}A;k=s$__dinotty_close}'
__dinotty_prompt_tail='${__dinotty_mark+${__dinotty_mark}B$__dinotty_close_saving_cursor}'
__dinotty_ps0_tail='${__dinotty_mark+${__dinotty_keyed-${__dinotty_unreported=}$({ __dinotty_typed; } 2>/dev/null)}}'

__dinotty_first_hook='{ __dinotty_before_prompt "$_" && \builtin : "$_"; } >/dev/null 2>&1'
__dinotty_last_hook='{ __dinotty_after_hooks; } >/dev/null 2>&1'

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

__dinotty_report() {
  [[ ! $__dinotty_job ]] || __dinotty_end_job
  __dinotty_encode "${PWD-}"
  builtin printf '\e]133;D;%s;cwd=%s%s' "$1" "$__dinotty_encoded" "$__dinotty_seal" >/dev/tty
  builtin unset __dinotty_unreported
}

__dinotty_before_prompt() {
  builtin local status=$?
  [[ $__dinotty_reported ]] || __dinotty_report "$status"
  __dinotty_reported=yes
  __dinotty_hold_options
  builtin return "$status"
}

__dinotty_after_hooks() {
  [[ $__dinotty_reported ]] || __dinotty_report "$?"
  __dinotty_reported=
  builtin unset __dinotty_keyed
  __dinotty_hook_prompt
  if [[ ${PS1-} != "$__dinotty_ps1_head"*"$__dinotty_prompt_tail" ]]; then
    PS1=${PS1-} PS1=${PS1//"$__dinotty_ps1_head"}
    PS1=$__dinotty_ps1_head${PS1//"$__dinotty_prompt_tail"}$__dinotty_prompt_tail
  fi
  if [[ ${PS2-} != "$__dinotty_ps2_head"*"$__dinotty_prompt_tail" ]]; then
    PS2=$__dinotty_ps2_head${PS2-}$__dinotty_prompt_tail
  fi
  [[ ${PS0-} == *"$__dinotty_ps0_tail" ]] || PS0=${PS0-}$__dinotty_ps0_tail
  __dinotty_release_options avx
}

__dinotty_hook_prompt() {
  [[ ${PROMPT_COMMAND-} == "$__dinotty_first_hook"*"$__dinotty_last_hook" ]] ||
    PROMPT_COMMAND=$__dinotty_first_hook$'\n'${PROMPT_COMMAND-}$'\n'$__dinotty_last_hook
}

__dinotty_typed() {
  builtin printf '\e]133;C%s' "$__dinotty_seal"
}

__dinotty_run_key() {
  __dinotty_line=$READLINE_LINE __dinotty_point=$READLINE_POINT __dinotty_keyed=
  READLINE_LINE=_dy READLINE_POINT=3
  __dinotty_arm
}

__dinotty_resume_key() {
  READLINE_LINE=$__dinotty_line READLINE_POINT=$__dinotty_point
}

for __dinotty_map in emacs vi-insert vi-command; do
  bind -m $__dinotty_map -x '"\e[96~": __dinotty_run_key'
  bind -m $__dinotty_map '"\e[95~": accept-line'
  bind -m $__dinotty_map '"\e[24;8~": "\e[96~\e[95~"'
  bind -m $__dinotty_map -x '"\e[23;8~": __dinotty_resume_key'
done
[[ ! -r ~/.bashrc ]] || . ~/.bashrc
__dinotty_hook_prompt
