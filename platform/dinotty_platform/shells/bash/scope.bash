# Sets what holds for one run only, and takes it back: its folder, its variables and the pagers.
# shellcheck shell=bash disable=SC2016,SC2034,SC2086,SC2154

__dinotty_undo=        # code that takes back the run's folder and variables
__dinotty_undo_pagers= # code that brings back the pager variables that the shell had
__dinotty_silenced=    # the pager variables that the run has set, each followed by a space

__dinotty_enter_scope() {
  __dinotty_silence_pagers 2>/dev/null
  if [[ $__dinotty_cwd ]]; then
    builtin printf -v __dinotty_undo '__dinotty_go_back %q;' "${PWD-}"
    __dinotty_remember OLDPWD
    __dinotty_undo+=$__dinotty_restore
    builtin cd -- "$__dinotty_cwd" || builtin return
  fi
  [[ ! $__dinotty_awaits_substitution ]] || __dinotty_open_lifeline
  [[ ! $__dinotty_env_pipe ]] || __dinotty_read_env <"$__dinotty_env_pipe"
}

__dinotty_leave_scope() {
  [[ ! $__dinotty_undo ]] || builtin eval "$__dinotty_undo"
  __dinotty_undo=
}

# If the folder has been deleted, the nearest one above it must do.
__dinotty_go_back() {
  builtin cd -- "${1:-/}" || [[ $1 != */* ]] || __dinotty_go_back "${1%/*}"
}

# Each NAME=VALUE ends in NUL, and an empty one ends the list.
__dinotty_read_env() {
  builtin local __dinotty_pair
  while LC_ALL=C IFS='' builtin read -r -d '' __dinotty_pair; do
    [[ $__dinotty_pair ]] || builtin return 0
    __dinotty_remember "${__dinotty_pair%%=*}"
    builtin export -- "${__dinotty_pair?}" || builtin return
    __dinotty_undo+=$__dinotty_restore
  done
  builtin printf '%s\n' "$__dinotty_env_lost" >&2
  builtin return 1
}

# Puts in __dinotty_restore the code that gives the variable $1 its present value and export flag.
__dinotty_remember() {
  builtin local __dinotty_flags
  __dinotty_restore="\\builtin unset -v $1;"
  [[ ${!1+set} ]] || builtin return 0
  if ((__dinotty_version >= 404)); then
    __dinotty_flags=${!1@a}
  else
    __dinotty_flags=$(builtin declare -p "$1")
    __dinotty_flags=${__dinotty_flags#declare -}
  fi
  builtin printf -v __dinotty_restore '\\builtin export %s=%q;' "$1" "${!1}"
  [[ ${__dinotty_flags%% *} == *x* ]] || __dinotty_restore+="\\builtin export -n $1;"
}

__dinotty_silence_pagers() {
  builtin local IFS=' ' __dinotty_name
  __dinotty_silenced=$__dinotty_pagers
  for __dinotty_name in $__dinotty_pagers; do
    [[ ${!__dinotty_name+set} ]] || builtin continue
    __dinotty_remember "$__dinotty_name"
    __dinotty_undo_pagers+="[[ \${$__dinotty_name+set} ]] || { $__dinotty_restore };"
  done
  # shellcheck disable=SC2163
  [[ ! $__dinotty_pagers ]] || builtin export ${__dinotty_pagers// /=cat }
}

# Keeps a pager that the run has set, say from a sourced file.
__dinotty_restore_pagers() {
  builtin local IFS=' ' __dinotty_name
  for __dinotty_name in $__dinotty_silenced; do
    [[ ${!__dinotty_name-} != cat ]] || builtin unset -v "$__dinotty_name"
  done
  [[ ! $__dinotty_undo_pagers ]] || builtin eval "$__dinotty_undo_pagers"
  __dinotty_undo_pagers='' __dinotty_silenced=''
}

# bash does not wait for `>(...)`, whose output would come after the run's end. All that the run starts
# inherits the writing end of this pipe, so reading it ends when they all have, or after a second.
__dinotty_open_lifeline() {
  builtin local pipe="$__dinotty_folder/lifeline"
  builtin command -p mkfifo "$pipe" || builtin return 0
  # shellcheck disable=SC2094
  \exec 218<>"$pipe" 219<"$pipe" &&
    __dinotty_undo+='\exec 218>&-; \builtin read -t 1 -u 219 _; \exec 219<&-;'
  builtin command -p rm "$pipe"
}
