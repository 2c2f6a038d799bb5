# Sends the shell's state to the daemon, which gives it to the new shell if a run ends this one.
# state_pipe.py describes the message.
# shellcheck shell=bash disable=SC2016,SC2034,SC2046,SC2154

__dinotty_send_state() {
  # Writing to a missing pipe would make a file.
  [[ $__dinotty_on_windows || -p $__dinotty_state_pipe ]] || builtin return 0
  {
    builtin printf '\0#state\n'
    if ((BASH_VERSINFO[0] > 3)); then
      builtin declare -p
    else
      builtin local IFS=$'\n'
      builtin declare -p $(builtin compgen -v -X IFS)
    fi
    builtin declare -f
    builtin umask -p
    builtin printf '\\builtin cd -- %q; OLDPWD=%q\n' "${PWD-}" "${OLDPWD-}"
    builtin alias -p # last, so that no alias changes the lines before
    builtin printf '#end\0'
  } 1<>"$__dinotty_state_pipe"
}

# Puts in __dinotty_inherited the code that replaces what the rc files have set up with the old
# shell's state. It is evaluated at top level, where `declare` makes global variables.
__dinotty_receive_state() {
  builtin local name
  LC_ALL=C IFS='' builtin read -r -d '' __dinotty_inherited <"$__dinotty_inherited_pipe" || __dinotty_inherited=
  [[ $__dinotty_inherited ]] || builtin return 0
  __dinotty_inherited=$'\\builtin shopt -s extglob\n'$__dinotty_inherited$'\n'$(builtin shopt -p extglob)
  builtin unalias -a
  builtin local IFS=$'\n'
  builtin unset -f $(builtin compgen -A function -X '__dinotty_*')
  for name in $(builtin compgen -v); do
    [[ $name =~ ^($__dinotty_own_variables|IFS|name)$ ]] || builtin unset -v "$name"
  done
}
