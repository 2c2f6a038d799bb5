# Sends the shell's state to the daemon, which gives it to the new shell if a run ends this one.
# state_pipe.py describes the message.

# Leaves out our own and, other than exported ones such as PATH, zsh's special variables.
__dinotty_list_state() {
  builtin setopt localoptions extendedglob
  __dinotty_names=(${(k)parameters[(R)(^(*special*|*local*|undefined)|scalar*export*special*)]})
  __dinotty_names=(${__dinotty_names:#(__dinotty_*|_*_funcs|_comp*|*_functions|${~__dinotty_own_variables})})
  # Completion's hundreds of functions come back with the rc file.
  __dinotty_functions=(${(k)functions[(I)^(__dinotty_*|_[^_]*|exit|trap|TRAP*|precmd)]})
}

__dinotty_send_state() {
  builtin emulate -L zsh
  # Writing to a missing pipe would make a file.
  [[ -p $__dinotty_state_pipe ]] || builtin return 0
  local -a __dinotty_names __dinotty_functions
  __dinotty_list_state
  {
    builtin printf '\0#state\n'
    builtin typeset -p -- $__dinotty_names
    (( ! $#__dinotty_functions )) || builtin functions -- $__dinotty_functions
    builtin printf '\\builtin cd -q -- %q\n' ${OLDPWD-$PWD} $PWD
    builtin printf '\\builtin umask '
    builtin umask
    builtin alias -L
    builtin printf '#end\0'
  } 1<>$__dinotty_state_pipe
}

# Replaces what the rc files have set up with the old shell's state.
__dinotty_receive_state() {
  builtin emulate -L zsh +o aliases +o multibyte
  local __dinotty_code __dinotty_name
  local -a __dinotty_names __dinotty_functions
  IFS= builtin read -r -d '' __dinotty_code <$__dinotty_inherited_pipe || builtin return 0
  __dinotty_list_state
  for __dinotty_name in $__dinotty_names; do
    [[ ${(tP)__dinotty_name} == *(special|hideval|tied)* ]] && builtin continue
    builtin typeset -g +r $__dinotty_name
    builtin unset $__dinotty_name
  done
  (( ! $#__dinotty_functions )) || builtin unfunction -- $__dinotty_functions
  builtin unalias -m '*'
  builtin eval $__dinotty_code
}
