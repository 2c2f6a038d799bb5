# The end of zsh's .zshenv in a pane: hands over to the user's files, and then installs the hooks.
#
# The other scripts come before this one, so that no alias reaches into their functions. Hooks send
# stderr nowhere, which hides them from `set -x`. The prompt is left alone, as it may be exported.

if [[ -n $__dinotty_has_zdotdir ]]; then ZDOTDIR=$__dinotty_zdotdir; else unset ZDOTDIR; fi

__dinotty_first_prompt() {{
  [[ -z $__dinotty_inherited_pipe ]] || __dinotty_receive_state
  if [[ -n ${DINOTTY_BIN-} && :$PATH: != *:"$DINOTTY_BIN":* ]]; then
    export PATH=$PATH:$DINOTTY_BIN
  fi
  [[ -z ${DINOTTY_NO_HISTORY-} ]] || builtin unset HISTFILE
  __dinotty_install_widgets
  __dinotty_precmd
} 2>/dev/null }

# zsh goes on to read the user's other files. They could remove a hook, but not a scheduled command.
sched +0 __dinotty_first_prompt
[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"
