# The start of every line that is typed for a run. It keeps the line out of the history, and stops
# the shell from tracing or exporting the variables that follow.
# shellcheck shell=sh disable=SC2034,SC3044,SC3054

__dy_flags=$-
set +aevx
__dy_n=
if [ "${BASH_VERSION-}" ]; then
  # The line's own entry goes, before a prompt hook can write it to the file.
  __dy_n=$(HISTTIMEFORMAT='' history 1)
  case $__dy_n in *__dy_n=*)
    __dy_n=${__dy_n#"${__dy_n%%[0-9]*}"}
    history -d "${__dy_n%%[!0-9]*}" ;;
  esac
  __dy_n=
elif [ "${ZSH_VERSION-}" ]; then
  # zsh may write an entry before it runs the line, so this is for the next one.
  : "${__dy_space:=${options[histignorespace]}}"
  setopt histignorespace
fi
