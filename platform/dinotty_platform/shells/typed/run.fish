# Does one run in a fish that has no injector. It is typed without comments and indents, and
# evaluated after the variables that describe the run have been set. run.sh lists those.

# fish sends this event after Ctrl-C too, which abandons the rest of the line.
function __dy_end --on-event fish_postexec
    set -l code $status
    functions -e __dy_end
    set -q __dy_finished; or set code "$code;aborted=1"
    if test -n "$__dy_folder"
        set __dy_folder (/bin/sh -c $__dy_relay relay finish $__dy_folder $__dy_modes)
        status job-control interactive
    end
    test -z "$__dy_cwd"; or builtin cd $__dy_back
    printf '\e]133;D;%s;run=%s;cwd=%s;dinotty=%s\e\\' $code $__dy_number (string escape --style=url -- $PWD) $__dy_secret
    set -e __dy_secret __dy_text __dy_env __dy_finished
end

for __dy_name in (string split -n ' ' -- $__dy_pagers)
    set __dy_env "$__dy_name=cat $__dy_env"
end
# If the shell's folder has been deleted, the nearest one above it must do.
set -g __dy_back $PWD
while not test -d $__dy_back
    set __dy_back (string split -r -m 1 / -- $__dy_back)[1]
    test -n "$__dy_back"; or set __dy_back /
end
set -g __dy_folder
set -g __dy_streams '</dev/tty'
printf '\e]133;C;run=%s;dinotty=%s\e\\' $__dy_number $__dy_secret
if test -n "$__dy_pipes"
    # The relay reads the terminal, so it has to stay in the foreground with the command.
    status job-control none
    set -g __dy_modes (stty -g)
    set __dy_streams '<$__dy_folder/in >$__dy_folder/o 2>$__dy_folder/e'
    set __dy_folder (/bin/sh -c $__dy_relay relay start $fish_pid (string split ' ' -- $__dy_pipes))
end
and if test -n "$__dy_leaves"
    eval $__dy_text
else
    # `return` and `exit` end a sourced file, where they would not end an eval or would end the shell.
    eval "begin
        test -z \"\$__dy_cwd\"; or builtin cd \$__dy_cwd
        and printf 'begin; %s\n\nend %s' \$__dy_text (string split ' ' -- \$__dy_streams)[1] | $__dy_env source
    end $__dy_streams"
end
set -g __dy_finished $status
function __dy_status
    return $__dy_finished
end
__dy_status
