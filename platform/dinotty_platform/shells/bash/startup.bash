# The end of bash's rc file in a pane: reads the user's files, and then installs the hooks.
#
# The other scripts come before this one, so that no alias reaches into their functions, and they say
# `builtin`, so that no function of the user's does. Hooks are called with their output sent nowhere,
# which hides them from `set -x`, and before `&&`, which hides their status from errexit and an ERR
# trap. `for _ in; do :; done` after the `&&` does nothing, like `:`, but no trace or DEBUG trap sees it.
# shellcheck shell=bash disable=SC1090,SC1091,SC2034,SC2154

__dinotty_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
[[ ! ${DINOTTY_BASH_LEGACY-} ]] || __dinotty_version=302
case $OSTYPE in msys* | cygwin*) __dinotty_on_windows=yes ;; *) __dinotty_on_windows= ;; esac

__dinotty_install() {
  __dinotty_inherited=
  __dinotty_hold_options
  builtin unset -v __bp_preexec_interactive_mode
  if [[ ${DINOTTY_BIN-} ]]; then
    builtin local folder="$DINOTTY_BIN"
    [[ ! $__dinotty_on_windows ]] || folder=$(/usr/bin/cygpath -u "$folder")
    [[ :${PATH-}: == *:"$folder":* ]] || PATH=${PATH:+$PATH:}$folder
  fi
  [[ ! ${DINOTTY_NO_HISTORY-} ]] || HISTFILE=/dev/null
  # Apple's bash looks for this after the rc file, and otherwise advertises zsh in every pane.
  [[ $OSTYPE != darwin* ]] || builtin export BASH_SILENCE_DEPRECATION_WARNING=1
  if [[ ${BLE_VERSION-} ]]; then
    __dinotty_hook_ble
  elif __dinotty_is_writable PROMPT_COMMAND PS0 PS1 PS2; then
    __dinotty_bind_keys
    __dinotty_hook_prompt
  else
    __dinotty_release_options avx # With no marks at all, runs are typed.
  fi
}

# One command, so that bash has read it all before the user's files define aliases or `set -v`.
{
  if [[ $__dinotty_login ]]; then
    # Without it, Git Bash's profile leaves the pane's folder for the home folder.
    [[ ! -r /etc/profile ]] || CHERE_INVOKING=1 . /etc/profile
    __dinotty_files=(~/.bash_profile ~/.bash_login ~/.profile ~/.bashrc)
  else
    __dinotty_files=(~/.bashrc)
  fi
  for __dinotty_file in "${__dinotty_files[@]}"; do
    [[ ! -r $__dinotty_file ]] || break
  done
  # `command . FILE &&` keeps the file's `set -e` from ending the shell.
  [[ ! -r $__dinotty_file ]] || command . "$__dinotty_file" && builtin :
  # bash-preexec would otherwise install itself at the first prompt, behind our hooks.
  { [[ ${PROMPT_COMMAND[*]-} != *__bp_install* ]] || eval "${__bp_install_string-}"
    [[ ! $__dinotty_inherited_pipe ]] || { __dinotty_receive_state; builtin eval "$__dinotty_inherited"; } || builtin :
    __dinotty_install || builtin :; } >/dev/null 2>&1
}
