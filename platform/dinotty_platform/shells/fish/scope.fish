# Sets what holds for one run only, and takes it back: its folder, its variables and the pagers.

# Puts the run's NAME=VALUE pairs in __dinotty_env. Each ends in NUL, and an empty one ends the list.
function __dinotty_read_env
    while read --null --local pair
        test -n "$pair"; or return 0
        set -ga __dinotty_env $pair
    end
    return 1
end

# Prints what would fail. Once a line is entered, nothing can stop it.
function __dinotty_check_scope
    if test -n "$__dinotty_cwd"; and not test -x "$__dinotty_cwd"
        builtin echo "cannot enter $__dinotty_cwd"
        return
    end
    for __dinotty_pair in $__dinotty_env
        set -l __dinotty_name (string split --fields 1 = -- $__dinotty_pair)
        if not set -l $__dinotty_name 2>/dev/null
            builtin echo "cannot set $__dinotty_name"
            return
        end
    end
end

function __dinotty_enter_scope
    if test -n "$__dinotty_cwd"
        # If the shell's folder has been deleted, the nearest one above it must do.
        set -g __dinotty_home $PWD
        while not test -d $__dinotty_home
            set __dinotty_home (string split --right --max 1 / -- $__dinotty_home)[1]
            test -n "$__dinotty_home"; or set __dinotty_home /
        end
        builtin cd -- $__dinotty_cwd
    end
    for __dinotty_pair in $__dinotty_env
        set -l __dinotty_parts (string split --max 1 = -- $__dinotty_pair)
        __dinotty_remember $__dinotty_parts[1]
        set -a __dinotty_undo $__dinotty_restore
        set -gx $__dinotty_parts
    end
    set -eg __dinotty_env
    set -g __dinotty_silenced (string split --no-empty ' ' -- $__dinotty_pagers)
    for __dinotty_name in $__dinotty_silenced
        if set -qg $__dinotty_name
            __dinotty_remember $__dinotty_name
            set -a __dinotty_undo "set -qg $__dinotty_name; or $__dinotty_restore"
        end
        set -gx $__dinotty_name cat
    end
end

# Puts in __dinotty_restore the code that gives a variable its present value and export flag.
# A global hides a universal variable of the same name, so only a global needs putting back.
function __dinotty_remember
    if set -qg $argv[1]
        set -l flag --unexport
        set -qgx $argv[1]; and set flag --export
        set -l words (string escape -- $argv[1] $$argv[1])
        set -g __dinotty_restore "set -g $flag $words"
    else
        set -g __dinotty_restore "set -eg $argv[1]"
    end
end

function __dinotty_leave_scope
    # Keep a pager that the run has set, say from a sourced file.
    for __dinotty_name in $__dinotty_silenced
        test "$$__dinotty_name" = cat; and set -eg $__dinotty_name
    end
    for step in $__dinotty_undo
        eval $step
    end
    set -qg __dinotty_home; and builtin cd -- $__dinotty_home
    set -eg __dinotty_home __dinotty_undo __dinotty_silenced
end
