# Runs the staged text. It is entered in the line editor, which is the only way into the history of
# fish 3. Text that the editor cannot take is sourced.

function __dinotty_bind_keys
    for mode in default insert visual replace
        bind --mode $mode \e\[24\;8~ __dinotty_run_key
        bind --mode $mode \e\[23\;8~ __dinotty_resume_key
    end
end

function __dinotty_run_key
    set -l rows (commandline)
    if test -n "$rows"
        set -g __dinotty_line (commandline | string collect)
        set -g __dinotty_cursor (commandline --cursor)
        set -g __dinotty_mode $fish_bind_mode
    end
    commandline --replace ''
    set -g __dinotty_staged $__dinotty_last_run
    source $__dinotty_folder/run 2>/dev/null
    if test "$__dinotty_staged" = "$__dinotty_last_run"
        commandline --function execute
        return
    end
    test -n "$__dinotty_wants_state"; and __dinotty_send_state
    set -g __dinotty_run $__dinotty_staged
    set -g __dinotty_last_run $__dinotty_staged
    __dinotty_enter_run
    __dinotty_press_enter
end

# Themes bind Enter to a function of their own, and would go on showing a stale prompt without it.
function __dinotty_press_enter
    set -l binding (bind --user --mode $fish_bind_mode \r 2>/dev/null | string split ' ')
    if functions --query -- "$binding[-1]"
        $binding[-1]
    else
        commandline --function execute
    end
end

function __dinotty_enter_run
    set -g __dinotty_env
    set -l problem
    if test -n "$__dinotty_env_pipe"; and not __dinotty_read_env <$__dinotty_env_pipe
        set problem $__dinotty_env_lost
    else if test -n "$__dinotty_cwd$__dinotty_env"
        set problem (__dinotty_check_scope)
    end
    set -eg __dinotty_is_sourced
    if test -n "$problem"
        set -g __dinotty_text "builtin echo fish: $(string escape -- $problem); builtin false"
        set -g __dinotty_cwd ''
        set -g __dinotty_env
    else if test -n "$__dinotty_fits_editor" -a -z "$__dinotty_stdout"
        # With the cursor after a space, no abbreviation is expanded.
        commandline --replace -- "$__dinotty_entry "
        commandline --is-valid; and return
    end
    __dinotty_enter_source
end

# The leading space keeps the line out of the history, and its own row makes it easy to erase.
function __dinotty_enter_source
    set -g __dinotty_is_sourced
    test -n "$__dinotty_is_blank"; and set -g __dinotty_text 'builtin true'
    set -l input '</dev/tty'
    set -l streams
    if test -n "$__dinotty_stdout"
        set input "<$(string escape -- $__dinotty_stdin)"
        set streams '>$__dinotty_stdout' '2>$__dinotty_stderr'
    end
    # Read from stdin, the text has no file name for errors to show. It gets its own input back.
    set -g __dinotty_text "begin; $__dinotty_text"\n\n"end $input"
    commandline --replace -- ' '\n(string join ' ' -- 'builtin echo $__dinotty_text | source' $streams)
end

function __dinotty_resume_key
    set -q __dinotty_line; or return
    commandline --cursor 0
    commandline --insert -- $__dinotty_line
    commandline --cursor $__dinotty_cursor
    set -g fish_bind_mode $__dinotty_mode
    set -e __dinotty_line
end

function __dinotty_begin
    if set -q __dinotty_is_sourced
        builtin printf '\e[A\e[2K%s\n' $__dinotty_shown
        # fish 3 cannot add to its history.
        if not string match --quiet '3.*' $version
            builtin history delete --exact --case-sensitive -- $argv[1]
            builtin history append -- $__dinotty_entry
        end
    end
    set -g __dinotty_undo
    functions --query __trap_handler_EXIT; or set -g __dinotty_lacks_trap
    # Before the mark, because a change of variable may run handlers that print.
    __dinotty_enter_scope
    test -n "$__dinotty_stdout"; and __dinotty_redirect_not_found
    test -n "$__dinotty_leaves"; or functions --query exit; or __dinotty_replace_exit
    # A loop of builtins that Ctrl-C ends has the status of the last one. While this handler exists
    # the signal ends nothing, so it is sent again.
    function __dinotty_note_interrupt --on-signal INT
        functions --erase __dinotty_note_interrupt
        set -g __dinotty_was_interrupted
        command sh -c 'kill -INT $0' $fish_pid
    end
    string match --quiet -- ' *' "$__dinotty_entry"; and set __dinotty_private ';private=1'
    __dinotty_mark "C;run=$__dinotty_run$__dinotty_private"
end

# In a sourced file `exit` ends only that file. Elsewhere it is made to end the run, as Ctrl+C would.
function __dinotty_replace_exit
    set -a __dinotty_undo 'functions --erase exit'
    function exit
        set -l code $argv $status
        set -lx LC_ALL C
        status stack-trace | string match --quiet '*from sourcing file*'; and builtin exit $code[1]
        set -g __dinotty_result $code[1]
        functions --erase __dinotty_note_interrupt
        /bin/sh -c 'kill -INT $0' $fish_pid
    end
end

# fish reports an unknown command on its own standard error, whatever the command's is.
function __dinotty_redirect_not_found
    functions --copy fish_command_not_found __dinotty_not_found 2>/dev/null; or return
    function fish_command_not_found
        __dinotty_not_found $argv >$__dinotty_stderr 2>&1
    end
    set -a __dinotty_undo 'functions --erase fish_command_not_found' \
        'functions --copy __dinotty_not_found fish_command_not_found' 'functions --erase __dinotty_not_found'
end

function __dinotty_finish --argument-names code
    functions --erase __dinotty_note_interrupt
    set -q __dinotty_was_interrupted; and test $code -le 128; and set code 130
    set -q __dinotty_result; and set code $__dinotty_result
    # An EXIT trap that the run has set ends with it.
    if set -q __dinotty_lacks_trap; and functions --query __trap_handler_EXIT
        __trap_handler_EXIT
        functions --erase __trap_handler_EXIT
    end
    set -q __dinotty_home; or set -l __dinotty_home $PWD
    __dinotty_report $code $__dinotty_home ";run=$__dinotty_run"
    __dinotty_leave_scope
    for name in run text entry env lacks_trap result was_interrupted
        set -eg __dinotty_$name
    end
    __dinotty_send_state
end
