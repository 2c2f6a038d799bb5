# Marks fish's prompts and commands. fish reads our scripts after the user's configuration.

function __dinotty_mark
    builtin printf '\e]133;%s;dinotty=%s\e\\\\' $argv[1] $__dinotty_secret
end

function __dinotty_report --argument-names code folder run
    # Ctrl+C while the prompt is being made would leave it blank, and without its mark.
    function __dinotty_interrupted --on-signal INT
        commandline --function repaint
    end
    __dinotty_watch_jobs
    __dinotty_mark "D;$code$run;jobs=/$__dinotty_jobs;cwd="(string escape --style=url -- $folder)
    set -g __dinotty_reported
end

function __dinotty_postexec --on-event fish_postexec
    set -l code $status
    if set -q __dinotty_run
        __dinotty_finish $code
    else
        __dinotty_report $code $PWD
    end
end

# Handlers run in the order of their definition, and this one must follow the user's.
function __dinotty_hook_preexec
    function __dinotty_preexec --on-event fish_preexec
        functions --erase __dinotty_interrupted
        __dinotty_note_privacy
        if set -q __dinotty_run
            __dinotty_begin $argv
        else if test (string length -- $argv[1]) -le $__dinotty_max_typed
            __dinotty_mark "C$__dinotty_private;cmd="(string escape --style=url -- $argv[1])
        else
            __dinotty_mark "C$__dinotty_private"
        end
    end
end

function __dinotty_note_privacy
    set -g __dinotty_private ''
    test -n "$fish_private_mode"; and set __dinotty_private ';private=1'
end

function __dinotty_before_prompt --on-event fish_prompt
    set -l code $status
    set -q __dinotty_run; and __dinotty_finish $code # Ctrl-C has cut a handler short
    set -q __dinotty_reported; or __dinotty_report $code $PWD
    set -e __dinotty_reported
    __dinotty_hook_preexec
    __dinotty_bind_keys
    set -l details (functions --details --verbose fish_prompt)
    test "$details[5]" = 'Marks the end of the prompt'; or __dinotty_wrap_prompt
    __dinotty_mark A
end

# Each copy has a name of its own, because the prompt may call an earlier wrapper, as a venv's does.
function __dinotty_wrap_prompt
    set -ga __dinotty_prompts __dinotty_prompt_(count $__dinotty_prompts)
    set -l inner $__dinotty_prompts[-1]
    functions --copy fish_prompt $inner 2>/dev/null; or function $inner; end
    function fish_prompt --inherit-variable inner --description 'Marks the end of the prompt'
        set -l rows ($inner)
        builtin printf '%s\n' $rows[1..-2] "$rows[-1]"(__dinotty_mark B)
        functions --erase __dinotty_interrupted
    end
end

# The user's handlers are defined anew, which puts them after the one that ends a command's output.
for __dinotty_handler in (functions --handlers-type generic |
        string replace --regex --filter '^fish_postexec\s+(?!__dinotty)' '')
    functions $__dinotty_handler | source
end

test -n "$__dinotty_inherited_pipe"; and __dinotty_receive_state 2>/dev/null

test -n "$DINOTTY_NO_HISTORY"; and set -g fish_private_mode 1

if test -n "$DINOTTY_BIN"; and not contains -- $DINOTTY_BIN $PATH
    set -gxa PATH $DINOTTY_BIN
end
