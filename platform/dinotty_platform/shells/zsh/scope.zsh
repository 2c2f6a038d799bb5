# Sets what holds for one run only, and takes it back: its folder, its variables and the pagers.

typeset -g __dinotty_undo=        # code that takes back what was changed for the run
typeset -g __dinotty_undo_pagers= # code that brings back the pager variables that the shell had
typeset -ga __dinotty_silenced    # the pager variables that the run has set

__dinotty_enter_scope() {
  builtin emulate -L zsh
  if [[ -n $__dinotty_cwd ]]; then
    __dinotty_undo+="__dinotty_go_back ${(q)OLDPWD} ${(q)PWD} ${(j: :)${(@q)dirstack}};"
    builtin cd -q -- $__dinotty_cwd || __dinotty_refuse "cannot enter $__dinotty_cwd" || builtin return
  fi
  [[ -z $__dinotty_awaits_substitution ]] || __dinotty_open_lifeline
  [[ -z $__dinotty_env_pipe ]] || __dinotty_read_env <$__dinotty_env_pipe
}

__dinotty_leave_scope() {
  builtin unsetopt localoptions
  builtin eval "$__dinotty_undo"
  __dinotty_undo=
}

# Takes OLDPWD, PWD and the folder stack. `cd -` goes by what zsh remembers, so that is visited first.
# If the folder has been deleted, the nearest one above it must do.
__dinotty_go_back() {
  builtin emulate -L zsh
  local folder=$2
  builtin cd -q -- $1
  until builtin cd -q -- $folder || [[ $folder == ${folder:h} ]]; do folder=${folder:h}; done
  dirstack=("${@[3,-1]}")
}

# Each NAME=VALUE ends in NUL, and an empty one ends the list.
__dinotty_read_env() {
  builtin setopt localoptions nomultibyte
  local __dinotty_pair __dinotty_name
  while IFS= builtin read -r -d '' __dinotty_pair; do
    [[ -n $__dinotty_pair ]] || builtin return 0
    __dinotty_name=${__dinotty_pair%%=*}
    [[ ${(tP)__dinotty_name} != (*readonly*|array*|association*) ]] || __dinotty_refuse "cannot set $__dinotty_name" || builtin return
    __dinotty_remember $__dinotty_name
    __dinotty_undo+=$__dinotty_restore
    builtin export $__dinotty_pair
  done
  __dinotty_refuse $__dinotty_env_lost
}

__dinotty_refuse() {
  builtin print -r -- "zsh: $1" >>/dev/tty
  builtin return 1
}

# Puts in __dinotty_restore the code that gives the variable $1 its present value and export flag.
__dinotty_remember() {
  case ${(tP)1} in
    '') __dinotty_restore="\\builtin unset $1;" ;;
    *export*) __dinotty_restore="\\builtin export $1=${(qP)1};" ;;
    *) __dinotty_restore="\\builtin typeset -g +x $1=${(qP)1};" ;;
  esac
}

__dinotty_silence_pagers() {
  builtin emulate -L zsh
  local __dinotty_name
  for __dinotty_name in ${(s: :)__dinotty_pagers}; do
    if (( ${(P)+__dinotty_name} )); then
      [[ ${(tP)__dinotty_name} != *readonly* ]] || builtin continue
      __dinotty_remember $__dinotty_name
      __dinotty_undo_pagers+="(( \$+$__dinotty_name )) || $__dinotty_restore"
    fi
    __dinotty_silenced+=($__dinotty_name)
  done
  (( ! $#__dinotty_silenced )) || builtin export $^__dinotty_silenced=cat
}

# Keeps a pager that the run has set, say from a sourced file.
__dinotty_restore_pagers() {
  builtin emulate -L zsh
  local __dinotty_name
  for __dinotty_name in $__dinotty_silenced; do
    [[ ${(P)__dinotty_name} != cat ]] || builtin unset $__dinotty_name
  done
  [[ -z $__dinotty_undo_pagers ]] || builtin eval $__dinotty_undo_pagers
  __dinotty_undo_pagers= __dinotty_silenced=()
}

# zsh does not wait for `>(...)`, whose output would come after the run's end. All that the run starts
# inherits the writing end of this pipe, so reading it ends when they all have, or after a second.
__dinotty_open_lifeline() {
  local pipe=$__dinotty_folder/lifeline
  builtin command -p mkfifo $pipe || builtin return 0
  builtin exec {__dinotty_writing}<>$pipe {__dinotty_reading}<$pipe
  __dinotty_undo+='\exec {__dinotty_writing}>&-; \builtin read -t 1 -u $__dinotty_reading _; \exec {__dinotty_reading}<&-;'
  builtin command -p rm $pipe
}
