# Hooks for ble.sh, which takes the place of readline and of bash's own prompt hooks.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154

__dinotty_ble_command='\builtin eval "$__dinotty_trigger"'

__dinotty_hook_ble() {
  builtin local map
  # ble.sh runs the command of a key unseen, and keeps a half-typed line by itself.
  __dinotty_erase_trigger=''
  for map in emacs vi_imap vi_nmap; do
    ble-bind -m "$map" -c C-M-S-f12 "$__dinotty_ble_command"
    ble-bind -m "$map" -f C-M-S-f11 nop
    ble-bind -m "$map" -f 'C-^' nop
  done
  blehook PREEXEC+=__dinotty_ble_before_command
  blehook POSTEXEC+=__dinotty_before_prompt
  blehook PRECMD+=__dinotty_ble_before_prompt
}

__dinotty_ble_before_command() {
  [[ $1 != "$__dinotty_ble_command" ]] || builtin return 0
  __dinotty_encode "${1:0:__dinotty_max_typed}"
  builtin printf '\e]133;C;cmd=%s%s' "$__dinotty_encoded" "$__dinotty_seal" >/dev/tty
}

__dinotty_ble_before_prompt() {
  __dinotty_before_prompt
  __dinotty_reported=''
  builtin printf '\e]133;%s%s' A "$__dinotty_seal" B "$__dinotty_seal" >/dev/tty
  __dinotty_release_options avx
}
