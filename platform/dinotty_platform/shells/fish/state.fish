# Sends the shell's state to the daemon, which gives it to the new shell if a run ends this one.
# state_pipe.py describes the message.

# Listing a function that fish loads on demand would load it, so those that it knew at first are left out.
set -g __dinotty_first_functions (functions --all --names | string escape --style=regex | string join '|')

function __dinotty_send_state
    # Writing to a missing pipe would make a file.
    test -p $__dinotty_state_pipe; or return 0
    begin
        builtin printf '\0#state\n'
        set -l not_own "^(?!(?:$__dinotty_own_variables)(?: |\$))"
        set --global --long | string replace --filter --regex $not_own 'set -gu '
        set --global --export --names | string replace --filter --regex "$not_own.+" 'set -gx $0 $$$0'
        set -l added (functions --all --names | string match --invert --regex "^(__dinotty_.*|exit|$__dinotty_first_functions)\$")
        set -q added[1]; and functions --no-details -- $added
        builtin printf 'builtin cd -- %s\n#end\0' (string escape -- $PWD)
    end >$__dinotty_state_pipe
end

function __dinotty_receive_state
    read --null --local code <$__dinotty_inherited_pipe; and eval $code
end

function __dinotty_on_exit --on-event fish_exit
    set -q __dinotty_run; or return 0
    __dinotty_leave_scope
    __dinotty_send_state
end
